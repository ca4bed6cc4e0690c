"""The algorithms and the panel read each sort of layer as QGIS shows it."""

import json
import shutil

import processing
import pytest
import qgis.utils
from osgeo import gdal
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsGeometry,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import Qt

from qgis_plugin import towers
from qgis_plugin.helpers import messages, wait_until
from qgis_plugin.towers import (
    PLOTS,
    SORTS,
    add_dem,
    add_shaded,
    add_towers,
    plots_drawn_dark,
    plots_in_shadow,
    run_over_site,
    tower,
)
from support.desktop import PLUGIN
from support.tilesets import heightmap, write_tileset


def selected(folder):
    layer = add_towers(folder / "towers.gpkg", PLOTS)
    layer.selectByExpression("plot <> 80")
    return QgsProcessingFeatureSourceDefinition(layer.id(), True)


@pytest.mark.parametrize("sort", [*SORTS, selected])
def test_algorithms(sort, tmp_path):
    scene = {"TERRAIN": add_dem(tmp_path), "BUILDINGS": sort(tmp_path), "HEIGHT_FIELD": "metres"}
    assert plots_in_shadow(tmp_path, **scene) == [20, 140]

    output = run_over_site("sunhours", tmp_path, **scene, DATE="2027-03-20", STEP=60)
    hours = gdal.Open(output).ReadAsArray()[98]
    assert [plot for plot in PLOTS if hours[plot + 10] < 4] == [20, 140]

    level = write_tileset(tmp_path / "level", {(0, x, 0): heightmap(50) for x in (0, 1)})
    values = {"INPUT": scene["BUILDINGS"], "TERRAIN": str(level), "OUTPUT": f"{tmp_path}/z.gpkg"}
    draped = QgsVectorLayer(processing.run("cesiumterrain:sample", values)["OUTPUT"])
    assert draped.crs().authid() == towers.CRS
    found = [(f["metres"], f.geometry().vertexAt(0).z()) for f in draped.getFeatures()]
    assert found == [(30, 50)] * 2


@pytest.mark.parametrize("sort", SORTS)
def test_panel(plugin, sort, tmp_path):
    assert plots_drawn_dark(add_shaded(plugin.panel, add_dem(tmp_path), sort(tmp_path))) == [
        20,
        140,
    ]
    assert messages() == ""


def test_an_algorithm_on_a_thread_as_from_its_dialog(project, tmp_path):
    values = {"TERRAIN": add_dem(tmp_path, None).id(), "BUILDINGS": towers.edited(tmp_path).id()}
    values |= {"HEIGHT_FIELD": "metres", "LAYER": 2, "AZIMUTH": 180}
    values |= {"EXTENT": towers.SITE, "RESOLUTION": 1, "OUTPUT": str(tmp_path / "map.tif")}
    context, feedback = QgsProcessingContext(), QgsProcessingFeedback()
    context.setProject(project)
    algorithm = QgsApplication.processingRegistry().algorithmById("cesiumterrain:shade")
    task, ends = QgsProcessingAlgRunnerTask(algorithm, values, context, feedback), []
    task.executed.connect(lambda is_done, _: ends.append(is_done))
    QgsApplication.taskManager().addTask(task)
    wait_until(lambda: ends)
    assert ends == [True], feedback.textLog()
    assert gdal.Open(values["OUTPUT"]).ReadAsArray().sum() == 2 * 20 * 30


def test_a_chosen_feature_may_be_invalid(tmp_path):
    layer = add_towers(None, [20])
    bow_tie = tower(layer, 80)
    a, b, c, d, _ = bow_tie.geometry().asPolygon()[0]
    bow_tie.setGeometry(QgsGeometry.fromPolygonXY([[a, c, b, d, a]]))
    layer.dataProvider().addFeature(bow_tie)
    layer.selectAll()
    chosen = QgsProcessingFeatureSourceDefinition(layer.id(), True)
    scene = {"TERRAIN": add_dem(tmp_path), "BUILDINGS": chosen, "HEIGHT_FIELD": "metres"}
    assert plots_in_shadow(tmp_path, **scene) == [20, 80]


@pytest.mark.parametrize("name", [None, "towers.gpkg"])
def test_the_shadow_follows_a_sketch_without_saving(plugin, tmp_path, name):
    sketch = add_towers(name and tmp_path / name, [])
    shaded = add_shaded(plugin.panel, add_dem(tmp_path), sketch)
    assert plots_drawn_dark(shaded) == []
    sketch.startEditing()
    for plot in (20, 140):
        sketch.addFeature(tower(sketch, plot))
    wait_until(lambda: plots_drawn_dark(shaded) == [20, 140])
    sketch.undoStack().undo()
    wait_until(lambda: plots_drawn_dark(shaded) == [20])
    sketch.rollBack()
    assert (plots_drawn_dark(shaded), messages()) == ([], "")


def test_a_layer_that_shows_no_buildings_is_left_out(plugin, tmp_path):
    layer = add_towers(tmp_path / "towers.gpkg", [20])
    shaded = add_shaded(plugin.panel, add_dem(tmp_path), layer)
    layer.setSubsetString("plot = 0")
    assert "BUILDINGS" not in shaded.source()
    layer.setSubsetString("")
    assert plots_drawn_dark(shaded) == [20]
    layer.startEditing()
    layer.deleteFeature(1)
    wait_until(lambda: "BUILDINGS" not in shaded.source())
    assert messages() == ""


def test_the_shadow_follows_an_expression(plugin, tmp_path):
    layer = towers.virtual_field(tmp_path)
    shaded = add_shaded(plugin.panel, add_dem(tmp_path), layer)
    layer.updateExpressionField(layer.fields().indexOf("metres"), "if(plot = 20, 30, 10)")
    layer.triggerRepaint()
    wait_until(lambda: plots_drawn_dark(shaded) == [20])


def test_the_shadow_follows_a_joined_table(plugin, tmp_path):
    layer = towers.joined_field(tmp_path)
    shaded = add_shaded(plugin.panel, add_dem(tmp_path), layer)
    table = layer.vectorJoins()[0].joinLayer()
    table.startEditing()
    table.changeAttributeValue(3, table.fields().indexOf("metres"), 10)
    wait_until(lambda: plots_drawn_dark(shaded) == [20])


@pytest.mark.parametrize("epsg", [None, 32610])
def test_a_crs_assigned_to_a_dem(plugin, tmp_path, epsg):
    dem, buildings = add_dem(tmp_path, epsg), add_towers(None, [80], field="height")
    assert plots_in_shadow(tmp_path, TERRAIN=dem, BUILDINGS=buildings) == [80]
    assert plots_drawn_dark(add_shaded(plugin.panel, dem, buildings, "")) == [80]
    values = {"INPUT": dem, "MAXZOOM": 12, "OUTPUT": str(tmp_path / "tiles")}
    processing.run("cesiumterrain:write", values)
    # 9° E is in column (180 + 9) / 180 * 2**12.
    assert (tmp_path / "tiles/12/4300").is_dir()


def test_several_layers_with_their_own_fields_filters_and_crs(plugin, project, tmp_path):
    dem, first = add_dem(tmp_path), towers.filtered(tmp_path, where="plot = 20")
    second = add_towers(tmp_path / "second.shp", [80], field="height", crs="EPSG:32610")
    second.setCrs(QgsCoordinateReferenceSystem(towers.CRS))
    third = add_towers(tmp_path / "third.gpkg", [140], field="height")
    more = [second, third, add_towers(None, [])]
    scene = {"TERRAIN": dem, "HEIGHT_FIELD": "metres"}
    assert plots_in_shadow(tmp_path, **scene, BUILDINGS=first, MORE_BUILDINGS=more) == PLOTS
    assert plots_in_shadow(tmp_path, **scene, BUILDINGS=[first, third]) == [20, 140]

    box = plugin.panel.more_buildings
    for layer in more:
        box.setItemCheckState(box.findData(layer.id()), Qt.CheckState.Checked)
    shaded = add_shaded(plugin.panel, dem, first)
    assert plots_drawn_dark(shaded) == PLOTS
    project.removeMapLayer(first.id())
    wait_until(lambda: plots_drawn_dark(shaded) == [80, 140])


@pytest.mark.parametrize(
    ("sort", "epsg"),
    [(towers.filtered, 32632), (towers.filtered_with_bars, None), (towers.virtual_field, 32632)],
)
def test_a_project_reopens_without_the_plugin_or_moved(plugin, project, tmp_path, sort, epsg):
    def reopened(folder):
        project.clear()
        assert project.read(str(folder / "plan.qgz"))
        return plots_drawn_dark(*project.mapLayersByName("dem, shaded"))

    (here := tmp_path / "here").mkdir()
    add_shaded(plugin.panel, add_dem(here, epsg), sort(here))
    assert project.write(str(here / "plan.qgz"))
    assert (here / "plan_shaded").exists() == (sort is not towers.filtered)
    project.clear()
    qgis.utils.unloadPlugin(PLUGIN)
    try:
        assert reopened(here) == [20, 140]
    finally:
        project.clear()
        qgis.utils.loadPlugin(PLUGIN)
        qgis.utils.startPlugin(PLUGIN)

    valid_at_once = []
    project.layerWasAdded.connect(note := lambda layer: valid_at_once.append(layer.isValid()))
    assert reopened(shutil.move(here, tmp_path / "there")) == [20, 140]
    project.layerWasAdded.disconnect(note)
    assert (valid_at_once, messages()) == ([True] * 3, "")


def test_a_project_of_the_first_release(project, tmp_path):
    """It stored filtered buildings as the bare terrain, with a recipe of four parts."""
    dem, buildings = add_dem(tmp_path), towers.filtered(tmp_path)
    layer = project.addMapLayer(QgsRasterLayer(f"TerrainShade:{dem.source()}", "old"))
    recipe = {"terrain": dem.id(), "buildings": buildings.id(), "height_field": "metres"}
    layer.setCustomProperty(
        "cesium_terrain/shade", json.dumps(recipe | {"time": "2027-03-20T12:30+01:00"})
    )
    project.write(str(tmp_path / "old.qgz"))
    assert project.read(str(tmp_path / "old.qgz"))
    assert plots_drawn_dark(*project.mapLayersByName("old")) == [20, 140]
