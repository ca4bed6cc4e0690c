"""A tower 30 m high on level ground at 45° N, where the sun is due south at 11:40 UTC."""

import re

import pytest
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsRectangle,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate
from qgis.utils import iface

from qgis_plugin.helpers import degrees, messages, render, wait_until


def add_tower(layer, column, height):
    feature = QgsFeature(layer.fields())
    corners = *degrees(column - 0.5, 40.4), *degrees(column + 0.5, 39.6)
    feature.setGeometry(QgsGeometry.fromRect(QgsRectangle(*corners)))
    feature["tall"] = height
    layer.startEditing()
    layer.addFeature(feature)
    assert layer.commitChanges()


@pytest.fixture(params=["file", "memory"])
def town(request, project, tmp_path):
    layer = QgsVectorLayer("Polygon?crs=EPSG:4326&field=tall:double", "town", "memory")
    add_tower(layer, 40, 30)
    add_tower(layer, 30, 4)
    if request.param == "file":
        path, options = str(tmp_path / "town.gpkg"), QgsVectorFileWriter.SaveVectorOptions()
        QgsVectorFileWriter.writeAsVectorFormatV3(layer, path, project.transformContext(), options)
        layer = QgsVectorLayer(f"{path}|layername=town", "town")
    return project.addMapLayer(layer)


@pytest.fixture
def shaded(plugin, ridge, town):
    panel = plugin.panel
    panel.terrain.setLayer(iface.addRasterLayer(str(ridge), "ridge"))
    panel.buildings.setLayer(town)
    panel.height_field.setField("tall")
    panel.moment.setDate(QDate(2027, 3, 20))
    panel.minutes.setValue(11 * 60 + 40)
    assert panel.offset.value() == 0
    panel.add_button.click()
    assert messages() == ""
    return iface.activeLayer()


def is_dark(layer, column, row):
    def brightness(*place):
        wgs84 = QgsCoordinateReferenceSystem("EPSG:4326")
        to_map = QgsCoordinateTransform(wgs84, layer.crs(), QgsProject.instance())
        centre = to_map.transform(QgsPointXY(*degrees(*place)))
        return render(layer, QgsRectangle.fromCenterAndSize(centre, 2, 2), 8)[..., :3].mean()

    return brightness(column, row) < 0.9 * brightness(35, 41)


def test_the_shadow_follows_the_clock(plugin, shaded):
    # A cell is 19 m from north to south and 13 m across.
    assert [is_dark(shaded, 40, 38.6), is_dark(shaded, 37.5, 39.3)] == [True, False]
    plugin.panel.minutes.setValue(15 * 60 + 40)
    wait_until(lambda: "15:40" in shaded.source())
    assert [is_dark(shaded, 40, 38.6), is_dark(shaded, 42, 39.3)] == [False, True]


def test_it_follows_edits_and_filters(shaded, town):
    assert not is_dark(shaded, 36, 38.6)
    add_tower(town, 36, 31)
    assert is_dark(shaded, 36, 38.6)
    town.setSubsetString("tall < 30.5")
    assert [is_dark(shaded, 36, 38.6), is_dark(shaded, 40, 38.6)] == [False, True]


@pytest.mark.parametrize("town", ["file"], indirect=True)
@pytest.mark.parametrize("subset", ["", "tall > 0"])
def test_a_saved_project_reopens(project, shaded, town, tmp_path, subset):
    town.setSubsetString(subset)
    project.write(str(tmp_path / "saved.qgs"))
    assert not re.search("<datasource>.*buildings.gpkg", (tmp_path / "saved.qgs").read_text())
    project.clear()
    assert project.read(str(tmp_path / "saved.qgs"))
    assert [layer.isValid() for layer in project.mapLayers().values()] == [True] * 3
    assert is_dark(project.mapLayersByName("ridge, shaded")[0], 40, 38.6)


@pytest.mark.parametrize("town", ["memory"], indirect=True)
def test_a_failure_is_told_and_leaves_the_layer(plugin, shaded):
    plugin.panel.moment.setDate(QDate(2400, 1, 1))
    wait_until(messages)
    assert "outside the years 1800 to 2300" in messages()
    assert is_dark(shaded, 40, 38.6)
