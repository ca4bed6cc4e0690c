"""Views, figures and a day of sun, from the canvas."""

import numpy as np
import processing
import pytest
from osgeo import gdal
from qgis.core import QgsApplication, QgsCoordinateReferenceSystem, QgsRectangle
from qgis.utils import iface

from qgis_plugin.helpers import wait_until
from qgis_plugin.towers import add_dem, add_shaded, add_towers
from support.animations import gif_frames
from support.scenes import NORTH, UTM, WEST


@pytest.fixture
def scene(tmp_path):
    return {"TERRAIN": add_dem(tmp_path), "BUILDINGS": add_towers(None, [20, 140], field="height")}


def test_a_view_starts_from_the_canvas(scene, tmp_path):
    canvas = iface.mapCanvas()
    canvas.setDestinationCrs(QgsCoordinateReferenceSystem(f"EPSG:{UTM}"))
    tower = next(scene["BUILDINGS"].getFeatures()).geometry().boundingBox()
    canvas.setExtent(tower.buffered(15))
    canvas.setRotation(90)
    view = QgsApplication.processingRegistry().createAlgorithmById("cesiumterrain:view")
    shown = {
        name: view.parameterDefinition(name).defaultValueForGui() for name in ("EXTENT", "HEADING")
    }
    canvas.setRotation(0)
    assert shown["HEADING"] == 270
    values = {
        "SIZE": "120x90",
        "PITCH": -90,
        "BUILDING_COLORS": "red",
        "OUTPUT": str(tmp_path / "a.png"),
    }
    result = processing.run(view, scene | shown | values)
    rows, columns = np.nonzero(gdal.Open(result["OUTPUT"]).ReadAsArray()[1] < 30)
    assert [rows.mean(), columns.mean()] == pytest.approx([45, 60], abs=2)
    with open(result["PAGE"]) as page:
        assert "a.png" in page.read()


def test_a_map_as_an_animation(scene, tmp_path):
    extent = QgsRectangle(WEST, NORTH - 200, WEST + 200, NORTH)
    values = {"TIME": "2027-03-20", "FRAMES": 3, "EXTENT": extent, "RESOLUTION": 2, "FIGURE": True}
    processing.run("cesiumterrain:mappicture", scene | values | {"OUTPUT": str(tmp_path / "a.gif")})
    assert len({frame for _, frame in gif_frames(tmp_path / "a.gif")}) == 3


def test_the_panel_plays_until_sunset(plugin, scene):
    panel = plugin.panel
    layer = add_shaded(panel, *scene.values(), "")
    panel.minutes.setValue(17 * 60 + 45)
    panel.play_button.click()
    assert panel.play_button.isChecked()
    wait_until(lambda: not panel.play_button.isChecked())
    # At 9° E the equinox's sun sets at 18:35, an hour ahead of UTC.
    assert "T18:30+01:00" in layer.source()
