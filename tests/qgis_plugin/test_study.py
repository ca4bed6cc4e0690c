import numpy as np
import processing
import pytest
from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsProcessingException,
    QgsRectangle,
    QgsVectorLayer,
)

from qgis_plugin.helpers import render
from support.scenes import NORTH, UTM, WEST, box, write_buildings, write_dem


def sketch(kind, *shapes):
    """A scratch layer whose edits are not saved."""
    layer = QgsVectorLayer(f"{kind}?crs=EPSG:{UTM}&field=height:double", "sketch", "memory")
    layer.startEditing()
    for shape, height in shapes:
        feature = QgsFeature(layer.fields())
        feature.setGeometry(QgsGeometry.fromWkt(shape))
        feature["height"] = height
        layer.addFeature(feature)
    return layer


def square(x, y, side):
    return QgsRectangle(WEST + x, NORTH - y - side, WEST + x + side, NORTH - y)


@pytest.fixture
def town(tmp_path):
    canopy = np.zeros((200, 200))
    canopy[20:30, 20:30] = 12
    return {
        "TERRAIN": str(write_dem(tmp_path / "dem.tif", np.zeros((200, 200)))),
        "BUILDINGS": str(
            write_buildings(tmp_path / "town.geojson", ([box(90, 70, 20, 10)], {"height": 6}))
        ),
        "TREES": str(write_dem(tmp_path / "canopy.tif", canopy)),
        "DATE": "2027-03-20",
    }


def test_a_sketch_becomes_a_study_with_styled_layers(project, town, tmp_path):
    results = processing.runAndLoadResults(
        "cesiumterrain:study",
        town
        | {
            "PROPOSAL": sketch("Polygon", (square(90, 100, 20).asWktPolygon(), 40)),
            "AREAS": sketch("Polygon", (square(95, 90, 8).asWktPolygon(), None)),
            "ZONE": "Europe/Zurich",
            "STEP": 20,
            "OUTPUT": str(tmp_path / "study"),
        },
    )
    assert "Europe/Zurich" in (tmp_path / "study/report.html").read_text()
    assert results["REPORT"].endswith("report.html")
    layers = {layer.name(): layer for layer in project.mapLayers().values()}
    assert layers.keys() == {
        "Hours lost on 2027-03-20",
        "New shadow",
        "Neighbours",
        "Walls",
        "Site",
        "Areas",
    }
    (garden,) = layers["Areas"].getFeatures()
    assert garden["before_h"] > 10 > 7 > garden["after_h"]
    blue, _, red, _ = render(layers["Hours lost on 2027-03-20"], square(96, 92, 6))[32, 32]
    assert red > blue + 60
    assert tuple(render(layers["Site"], square(95, 105, 10))[32, 32, :3]) == (0x5E, 0x1F, 0x3B)


def test_an_empty_sketch_is_refused(town, tmp_path):
    with pytest.raises(QgsProcessingException, match="sketch a building"):
        processing.run(
            "cesiumterrain:study",
            town | {"PROPOSAL": sketch("Polygon"), "OUTPUT": str(tmp_path / "study")},
        )


def test_sunlight_at_a_window(town, tmp_path):
    window = sketch("Point", (f"POINT({WEST + 100} {NORTH - 80.4})", 3))
    result = processing.run(
        "cesiumterrain:sunlight", town | {"WINDOWS": window, "OUTPUT": str(tmp_path / "sun.gpkg")}
    )
    (feature,) = QgsVectorLayer(result["OUTPUT"]).getFeatures()
    assert feature["facing_deg"] == pytest.approx(180, abs=0.1)
    assert feature["sky_pct"] == pytest.approx(39.62, abs=0.05)
    assert feature["sun_h"] == pytest.approx(12, abs=0.25)
