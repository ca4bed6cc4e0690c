"""A map made with no options shows what was asked for, or says why it cannot."""

import math
import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.rasters import open_raster, run, size
from support.scenes import NORTH, WEST, box, draw, open_scene, write_buildings, write_dem
from support.tilesets import block, flat, write_tileset


@pytest.fixture
def tower(tmp_path):
    return write_buildings(tmp_path / "tower.geojson", ([box(0, 0, 20, 20)], {"height": 80}))


def shade(*arguments, **options):
    return run("cesium-terrain", "shade", *arguments, **options)


def shaded_m2(scene):
    return (scene.ReadAsArray() == 1).sum() * scene.GetGeoTransform()[1] ** 2


@pytest.mark.parametrize(("azimuth", "altitude"), [(0, 30), (90, 5), (180, 12), (270, 45)])
def test_the_frame_holds_the_whole_shadow(tower, azimuth, altitude):
    scene = open_scene("flat", BUILDINGS=tower, LAYER="shadow", AZIMUTH=azimuth, ALTITUDE=altitude)
    assert shaded_m2(scene) == pytest.approx(20 * 80 / math.tan(math.radians(altitude)), rel=0.03)
    assert max(size(scene)) < 3000


def test_the_frame_follows_a_shadow_downhill(tmp_path, tower):
    # The ground falls 0.3 m for each metre east of the tower, and the shadow's top 0.5 m.
    east = np.arange(-95, 1000, 10)
    heights = np.tile(500 - 0.3 * np.maximum(0, east - 20), (30, 1))
    dem = write_dem(tmp_path / "dem.tif", heights, WEST - 100, NORTH + 150, 10)
    sun = {"AZIMUTH": 270, "ALTITUDE": math.degrees(math.atan(0.5))}
    scene = open_scene(dem, BUILDINGS=tower, LAYER="shadow", **sun)
    assert shaded_m2(scene) == pytest.approx(20 * 80 / 0.2, rel=0.03)


def test_the_frame_ends_at_twenty_heights(tower):
    day = {"LAYER": "sun-hours", "TIME": "2027-03-20", "STEP": 2}
    scene = open_scene("flat", BUILDINGS=tower, **day)
    west, step = scene.GetGeoTransform()[:2]
    assert [WEST - west, west + step * size(scene)[0] - WEST] == pytest.approx([1700] * 2, abs=100)


@pytest.mark.parametrize("make", [gdal.Translate, gdal.Warp])
def test_stored_and_new_vrts_each_get_their_frame(tmp_path, tower, make):
    for version in (1, 2):
        scene = open_scene(
            "flat", BUILDINGS=tower, LAYER="shadow", ALTITUDE=20, GRID_VERSION=version
        )
        assert (size(scene) == (1400, 1400)) == (version == 1)  # 60 m around, in 0.1 m.
        vrt = tmp_path / f"{version}.vrt"
        make(str(vrt), scene)
        text, count = re.subn('<OOI key="GRID_VERSION">.</OOI>', "", vrt.read_text())
        assert count == 1
        vrt.write_text(text if version == 2 else re.sub("<SourceProperties[^>]*>", "", text))
        run("gdal_translate", vrt, tmp_path / "a.tif")
        assert_array_equal(open_raster(tmp_path / "a.tif").ReadAsArray(), scene.ReadAsArray())


def test_a_picture_is_smaller_than_its_terrain_but_a_dataset_is_not(tmp_path, warnings):
    tiles = write_tileset(
        tmp_path / "tiles", flat([*block(0, 0, 0, 2, 1), (7, 130, 9), (7, 240, 99)])
    )
    whole = size(open_scene(tiles, LAYER="hillshade"))
    assert whole == size(open_raster(tiles))
    assert math.prod(whole) > 36e6
    assert "--full-size" in shade(tiles, tmp_path / "a.tif", "--layer", "hillshade").stderr
    small = size(open_raster(tmp_path / "a.tif"))
    assert 9e6 < math.prod(small) <= 36e6
    assert cesium_terrain.shade(tiles, layer="hillshade").shape == small[::-1]
    assert "full_size" in warnings[0].lower()


@pytest.mark.parametrize("extension", ["png", "gif", "jpg"])
def test_a_shadow_mask_is_legible_as_a_picture(tmp_path, tower, extension):
    out = tmp_path / f"a.{extension}"
    shade("flat", out, "--buildings", tower, "--layer", "shadow", "--resolution", 1)
    mask = open_scene("flat", BUILDINGS=tower, LAYER="shadow", RESOLUTION=1).ReadAsArray()
    image = open_raster(out)
    if extension != "jpg":
        assert_array_equal(image.ReadAsArray(), mask)
        image = gdal.Translate("", image, format="MEM", rgbExpand="rgb")
    green = image.ReadAsArray()[1]
    assert np.median(green[mask == 0]) > 240
    assert np.median(green[mask == 1]) < 70


def test_no_building_drawn_is_an_error_with_its_cause(tmp_path, tower):
    point = {"type": "Point", "coordinates": [WEST, NORTH]}
    points = write_buildings(tmp_path / "points.geojson", (point, {}))
    void = write_dem(tmp_path / "void.tif", np.full((30, 30), -1), nodata=-1)
    for terrain, flags, cause in [
        ("flat", [points], "points, open lines"),
        ("flat", [tower, "--where", "height > 99"], "passes the filter"),
        (void, [tower], "has a void"),
        (void, [tower, "--buildings-crs", "EPSG:32633"], "x and y may be swapped"),
    ]:
        assert cause in shade(terrain, tmp_path / "a.tif", "--buildings", *flags, status=1).stderr
    assert not (tmp_path / "a.tif").exists()


def test_an_empty_layer_or_tile_is_drawn_with_a_warning(tmp_path, tower, warnings):
    dem = write_dem(tmp_path / "dem.tif", np.full((9, 9), 7), west=WEST + 9000)
    assert (draw(dem, "surface", BUILDINGS=write_buildings(tmp_path / "none.geojson")) == 7).all()
    assert not open_scene("flat", BUILDINGS=tower, LIKE=dem, LAYER="surface").ReadAsArray().any()
    assert "none.geojson: is empty" in warnings[0]
    assert "tower.geojson: no building is on the map" in warnings[1]


def test_a_stored_vrt_without_buildings_still_opens(tmp_path, tower):
    dem, vrt = write_dem(tmp_path / "dem.tif", np.full((30, 30), 7)), tmp_path / "a.vrt"
    scene = open_scene(dem, LAYER="surface", LIKE=dem, BUILDINGS=tower, WHERE="height = 80")
    gdal.Translate(str(vrt), scene)
    vrt.write_text(vrt.read_text().replace("height = 80", "height = 81"))
    assert run("gdallocationinfo", "-valonly", vrt, 5, 5).stdout == "7\n"


def test_a_drape_that_misses(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((30, 300)))
    beside = write_dem(tmp_path / "beside.tif", np.eye(9), west=WEST + 200)
    away = write_dem(tmp_path / "away.tif", np.eye(9), epsg=32633)
    for command in ("shade", "view"):
        done = run("cesium-terrain", command, dem, tmp_path / "a.png", "--drape", away, status=1)
        assert "away.tif: the drape misses the map" in done.stderr
    tile = ["--extent", f"{WEST},{NORTH - 30},{WEST + 30},{NORTH}"]
    assert "Warning" in shade(dem, tmp_path / "a.png", "--drape", beside, *tile).stderr


@pytest.mark.parametrize("overviews", [[], [2, 4]])
def test_ground_of_any_height_casts_its_whole_shadow(tmp_path, overviews):
    heights = np.zeros((32, 600))
    heights[:, :10] = 30_000
    dem = write_dem(tmp_path / "dem.tif", heights, step=100, epsg=None)
    if overviews:
        run("gdaladdo", dem, *overviews)
    shadow = draw(dem, "shadow", AZIMUTH=270, ALTITUDE=60)
    expected_m = 30_000 / math.tan(math.radians(60))
    assert 100 * shadow[16].sum() == pytest.approx(expected_m, rel=0.02)


def test_warnings_of_a_save_reach_the_callers_handler(tmp_path, warnings, capfd):
    scene = open_scene(write_dem(tmp_path / "dem.tif", np.zeros((9, 9))))
    cesium_terrain.save(scene, tmp_path / "a.tif", sparkle="YES")
    assert any("SPARKLE" in message.upper() for message in warnings)
    assert capfd.readouterr().err == ""


def test_warnings_of_other_threads_reach_the_callers_handler(tmp_path, warnings, capfd):
    dem = tmp_path / "dem.tif"
    plain = write_dem(tmp_path / "plain.tif", np.zeros((1500, 1500)))
    gdal.Translate(str(dem), str(plain), creationOptions=["COMPRESS=LZW", "TILED=YES"])
    # libtiff warns whenever it meets the width after the height, as each thread does.
    data = bytearray(dem.read_bytes())
    tags = int.from_bytes(data[4:8], "little") + 2
    data[tags], data[tags + 12] = data[tags + 12], data[tags]
    dem.write_bytes(data)
    open_scene(dem, LAYER="hillshade").ReadAsArray()
    assert any("ascending order" in message for message in warnings)
    assert capfd.readouterr().err == ""


def test_a_sheet_beside_the_terrain_is_only_a_warning(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((200, 200)))
    near = write_buildings(tmp_path / "near.geojson", ([box(90, 90, 20, 20)], {"height": 30}))
    far = write_buildings(tmp_path / "far.geojson", ([box(9000, 90, 20, 20)], {"height": 30}))
    words = ["cesium-terrain", "shade", dem, tmp_path / "map.png", "--overwrite", "--buildings"]
    assert "far.geojson: misses the terrain" in run(*words, near, far).stderr
    assert "far.geojson: misses the terrain" in run(*words, far, status=1).stderr
