import json
import subprocess
from xml.etree import ElementTree

import numpy as np
import processing
import pytest
from osgeo import gdal
from qgis.core import QgsApplication, QgsProcessingException, QgsProcessingFeedback, QgsVectorLayer

from qgis_plugin.helpers import degrees
from support.desktop import environment
from support.scenes import UTM, box, hills, write_buildings, write_dem, write_weather


@pytest.fixture(params=["desktop", "qgis_process"])
def run(request, home):
    def in_desktop(name, **values):
        return processing.run(f"cesiumterrain:{name}", {k: str(v) for k, v in values.items()})

    def in_qgis_process(name, **values):
        words = ["run", f"cesiumterrain:{name}", "--", *(f"{k}={v}" for k, v in values.items())]
        done = subprocess.run(
            ["qgis_process", "--json", *words],
            env=environment(home),
            capture_output=True,
            text=True,
        )
        if "Command --noversioncheck not known" in done.stderr:
            pytest.skip("Debian 12's qgis_process starts with a flag that it does not know itself")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout[done.stdout.index("{") :])["results"]

    return in_desktop if request.param == "desktop" else in_qgis_process


def write_points(path, *places):
    points = [
        ({"type": "Point", "coordinates": degrees(*place)}, {"name": "a"}) for place in places
    ]
    return write_buildings(path, *points, epsg=4326)


@pytest.fixture
def tower(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((200, 200)))
    town = write_buildings(tmp_path / "town.geojson", ([box(90, 90, 20, 20)], {"tall": 30}))
    grid = "499900,500100,5199900,5200100 [EPSG:32632]"
    scene = {"TERRAIN": dem, "BUILDINGS": town, "HEIGHT_FIELD": "tall", "EXTENT": grid}
    return scene | {"CRS": f"EPSG:{UTM}", "RESOLUTION": 1, "OUTPUT": tmp_path / "map.tif"}


def pixels(result):
    return gdal.Open(result["OUTPUT"]).ReadAsArray()


def test_sample(run, ridge, tmp_path):
    points = write_points(tmp_path / "points.geojson", (10, 10), (9.75, 10.6))
    result = run("sample", INPUT=points, TERRAIN=ridge / "layer.json", OUTPUT=tmp_path / "z.gpkg")
    heights = [feature["height"] for feature in QgsVectorLayer(result["OUTPUT"]).getFeatures()]
    assert heights == pytest.approx([180, 132])


def test_sample_a_dem(run, tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.full((9, 9), 100), 7, 47, step=0.1, epsg=4326)
    point = {"type": "Point", "coordinates": (7.4, 46.6)}
    points = write_buildings(tmp_path / "points.geojson", (point, {"name": "a"}), epsg=4326)
    result = run("sample", INPUT=points, TERRAIN=dem, TERRAIN_UNIT="ft", OUTPUT=tmp_path / "z.gpkg")
    (feature,) = QgsVectorLayer(result["OUTPUT"]).getFeatures()
    assert feature["height"] == pytest.approx(30.48)


def test_export(run, ridge, serve, tmp_path):
    (west, south), (east, north) = degrees(9.5, 10.5), degrees(10.5, 9.5)
    extent = f"{west},{east},{south},{north} [EPSG:4326]"
    url = f"CesiumTerrain:{serve(ridge).url}"
    result = run("export", TERRAIN=url, EXTENT=extent, OUTPUT=tmp_path / "dem.tif")
    assert pixels(result).tolist() == [[100, 100, 100], [100, 180, 100], [100, 100, 100]]


def test_shade(run, tower):
    shadow = pixels(run("shade", **tower, LAYER="Shadow", AZIMUTH=180, ALTITUDE=45))
    assert (shadow[60:90, 90:110].sum(), shadow.sum()) == (600, 600)


def parameters_of(name):
    algorithm = QgsApplication.processingRegistry().algorithmById(f"cesiumterrain:{name}")
    return {parameter.name(): parameter for parameter in algorithm.parameterDefinitions()}


def test_stored_models_keep_their_choices():
    maps, formats = parameters_of("shade")["LAYER"], parameters_of("write")["FORMAT"]
    assert maps.options()[:5] == ["picture", "hillshade", "shadow", "surface", "building-id"]
    assert formats.options()[:2] == ["heightmap", "mesh"]
    assert (maps.defaultValue(), formats.defaultValue()) == (0, 2)


def test_the_drivers_options_are_parameters_and_its_maps_are_in_the_panel(plugin):
    listed = gdal.GetDriverByName("TerrainShade").GetMetadataItem("DMD_OPENOPTIONLIST")
    options = {option.get("name"): option for option in ElementTree.fromstring(listed)}
    parameters = parameters_of("shade")
    assert options.keys() - parameters.keys() == {
        "STEP",
        "WEATHER",
        "TURBIDITY",
        "FULL_SIZE",
        "UNKNOWN_FIELDS",
    }
    maps, box = [value.text for value in options["LAYER"]], plugin.panel.kind
    assert [box.itemData(i) for i in range(box.count())] == maps
    assert set(parameters["LAYER"].options()) == set(maps) - {"sun-hours", "irradiation"}
    assert parameters["ALTITUDE"].help().startswith(options["ALTITUDE"].get("description"))
    assert (parameters["ALTITUDE"].minimum(), parameters["ALTITUDE"].maximum()) == (0, 90)
    assert parameters["LEVEL_HEIGHT"].defaultValue() == float(
        options["LEVEL_HEIGHT"].get("default")
    )


def test_messages_name_parameters_and_the_usual_default_height_can_be_given(tower):
    values = {k: str(v) for k, v in tower.items() if k != "HEIGHT_FIELD"} | {"LAYER": "surface"}
    write_buildings(tower["BUILDINGS"], ([box(90, 90, 20, 20)], {"top_height_x": 30}))
    with pytest.raises(QgsProcessingException, match=" HEIGHT_FIELD"):
        processing.run("cesiumterrain:shade", values)
    assert pixels(processing.run("cesiumterrain:shade", values | {"DEFAULT_HEIGHT": 9})).max() == 9


def test_advanced_parameters_reach_the_driver(run, tower):
    values = {"LAYER": "surface", "HEIGHT_UNIT": "ft"}
    assert pixels(run("shade", **tower, **values)).max() == pytest.approx(30 * 0.3048)
    relief = tower | {"LAYER": "hillshade", "AZIMUTH": 180}
    assert (
        pixels(run("shade", **relief))[70, 100]
        > pixels(run("shade", **relief, SHADOWS="yes"))[70, 100]
    )


def test_slope_and_aspect(run, tower):
    write_dem(tower["TERRAIN"], np.tile(np.arange(200.0), (200, 1)))  # It rises to the east.
    assert pixels(run("shade", **tower, LAYER="slope"))[20, 20] == pytest.approx(45, abs=0.05)
    assert pixels(run("shade", **tower, LAYER="aspect"))[20, 20] == pytest.approx(270, abs=0.05)


def test_sun_hours(run, tower):
    hours = pixels(run("sunhours", **tower, DATE="2027-03-20", OPTIONS="STEP=5"))
    assert hours[190, 100] == pytest.approx(12.1, abs=0.2)
    assert hours[89, 100] < 1


def test_irradiation(run, tower, tmp_path):
    weather = write_weather(tmp_path / "overcast.epw", direct=0, diffuse=100)
    energy = pixels(run("irradiation", **tower, DATE="2027-03-20", WEATHER=weather))
    assert energy[190, 100] == pytest.approx(1.21, abs=0.04)  # 100 W for 12.1 hours.
    assert energy[89, 100] < 0.9


def test_write_and_check(run, tmp_path):
    dem = write_dem(tmp_path / "dem.tif", hills(64, 50), step=30)
    tiles = run("write", INPUT=dem, FORMAT=1, OUTPUT=tmp_path / "tiles")["OUTPUT"]
    assert json.loads((tmp_path / "tiles/layer.json").read_text())["format"] == "quantized-mesh-1.0"
    assert run("check", TILESET=tiles)["OK"] is True
    (tmp_path / "tiles/0/0/0.terrain").unlink()
    assert run("check", TILESET=tiles, REPORT=tmp_path / "report.json")["OK"] is False
    assert "missing-root" in (tmp_path / "report.json").read_text()


def test_publish_update_and_copy(run, tmp_path):
    sheets, tiles = tmp_path / "sheets", tmp_path / "tiles"
    sheets.mkdir()
    region = write_dem(tmp_path / "region.tif", np.full((64, 64), 100.0), step=30)
    values = {"SOURCES": region, "VERTICAL_CRS": "NONE", "OUTPUT": tiles}
    first = run("tile", **values)
    assert first["TILES"] == len(list(tiles.rglob("*.terrain")))
    assert run("check", TILESET=tiles, AGAINST=region)["OK"] is True

    write_dem(sheets / "town.tif", np.full((200, 200), 100.5), step=2)
    updated = run("tile", **values, FILES=sheets, UPDATE="true")
    assert updated["TILES"] == len(list(tiles.rglob("*.terrain"))) > first["TILES"]
    assert np.nanmax(gdal.Open(str(tiles)).ReadAsArray()) == pytest.approx(100.5, abs=0.05)

    run("copy", TILESET=tiles, MAXZOOM=5, OUTPUT=tmp_path / "top")
    assert {path.name for path in (tmp_path / "top").iterdir()} == {
        *"012345",
        "layer.json",
        "coverage",
    }


def test_write_keeps_a_tilesets_format_and_logs_an_unknown_datum(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", hills(64, 50), step=30)
    feedback = QgsProcessingFeedback()
    values = {"INPUT": str(dem), "FORMAT": 1, "UNIT": "ft", "OUTPUT": str(tmp_path / "a")}
    processing.run("cesiumterrain:write", values, feedback=feedback)
    assert "VERTICAL_CRS=EGM96" in feedback.textLog()
    values = {"INPUT": str(tmp_path / "a/layer.json"), "OUTPUT": str(tmp_path / "b")}
    processing.run("cesiumterrain:write", values)
    copy = gdal.Open(str(tmp_path / "b"))
    assert copy.GetMetadataItem("FORMAT") == "quantized-mesh-1.0"
    assert copy.ReadAsArray().max() == pytest.approx(50 * 0.3048, abs=0.5)


def test_a_local_time_needs_its_offset(tower):
    values = {k: str(v) for k, v in tower.items()} | {"LAYER": 2, "TIME": "2027-03-20T12:31:00"}
    with pytest.raises(QgsProcessingException, match="UTC offset"):
        processing.run("cesiumterrain:shade", values)
    shadow = pixels(processing.run("cesiumterrain:shade", values | {"UTC_OFFSET": 1}))
    assert shadow[:90, 100].sum() == 32  # 30 m times the tangent of the latitude, 47°.


@pytest.mark.parametrize(
    "name", ["sample", "export", "shade", "sunhours", "write", "tile", "copy", "check"]
)
def test_progress_and_cancel(name, ridge, tower, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    values = {
        "sample": {"INPUT": write_points(tmp_path / "p.geojson", (1, 1)), "TERRAIN": ridge},
        "export": {"TERRAIN": ridge},
        "shade": tower,
        "sunhours": tower | {"DATE": "2027-03-20"},
        "write": {"INPUT": tower["TERRAIN"]},
        "tile": {"SOURCES": tower["TERRAIN"]},
        "copy": {"TILESET": ridge},
        "check": {"TILESET": ridge},
    }[name]
    suffix = {"sample": ".gpkg", "write": "", "tile": "", "copy": ""}.get(name, ".tif")
    values = values | {"OUTPUT": out / f"result{suffix}", "REPORT": out / "report.json"}
    values = {key: str(value) for key, value in values.items()}

    cancelled = QgsProcessingFeedback()
    cancelled.cancel()
    assert processing.run(f"cesiumterrain:{name}", values, feedback=cancelled) == {}
    assert not list(out.iterdir())

    feedback = QgsProcessingFeedback()
    processing.run(f"cesiumterrain:{name}", values, feedback=feedback)
    assert feedback.progress() == 100
    assert list(out.iterdir())
