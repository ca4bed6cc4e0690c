import inspect
import pydoc
import re
import sys
from datetime import datetime, timedelta, timezone
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.rasters import open_raster, run
from support.requirements import has_rasterio
from support.scenes import NORTH, WEST, box, write_buildings, write_dem
from support.tilesets import flat, heightmap, with_ancestors, write_file, write_tileset
from support.writing import write


@pytest.fixture
def tileset(tmp_path):
    """300 m from 0 to 22.5° E and N, and lower steps over the rest of the eastern hemisphere."""
    return write_tileset(tmp_path, flat(with_ancestors([(3, 8, 4)])))


def test_shapes_and_types(tileset):
    assert cesium_terrain.sample(tileset, 10, 10).shape == ()
    assert cesium_terrain.sample(str(tileset), [], []).shape == (0,)
    heights = cesium_terrain.sample(tileset, np.float32([10, 30, 60, 100])[::-1], [[10], [-10]])
    assert heights.dtype == np.float64
    assert_array_equal(heights, [[0, 100, 200, 300], [0, 0, 0, 0]])


def test_no_terrain_is_nan(tileset):
    lon = np.ma.array([-10, np.nan, np.inf, 1e300, 10, 10] * 20, mask=[0, 0, 0, 0, 1, 0] * 20)
    assert_array_equal(cesium_terrain.sample(tileset, lon, 10), ([np.nan] * 5 + [300]) * 20)


def test_level_comes_from_the_argument_or_the_dataset(tileset):
    assert cesium_terrain.sample(tileset, 10, 10, level=1) == 100
    assert cesium_terrain.sample(open_raster(tileset, LEVEL=2), 10, 10) == 200
    assert cesium_terrain.sample(open_raster(tileset, LEVEL=2), 10, 10, level=3) == 300


def test_errors(tileset):
    for source, level, message in [
        (tileset / "nothing", None, "nothing: no such file"),
        (tileset, 4, "there is no level 4"),
        (gdal.GetDriverByName("MEM").Create("plain", 1, 1), None, "plain: not a CesiumTerrain"),
        (write_file(tileset / "lost.terrain", heightmap(0)), None, "give TILE="),
    ]:
        with pytest.raises(cesium_terrain.TerrainError, match=message):
            cesium_terrain.sample(source, 10, 10, level=level)
    write_file(tileset / "3/8/4.terrain", b"\0")
    with pytest.raises(cesium_terrain.TerrainError, match=r"3/8/4\.terrain: 1 bytes"):
        cesium_terrain.sample(tileset, [10] * 1000, 10)
    with pytest.raises(TypeError):
        cesium_terrain.sample(None, 10, 10)


@pytest.fixture
def tower(tmp_path):
    """A tower 30 m high and 20 m square on level ground, with the sun 45° high in the south."""
    dem = write_dem(tmp_path / "dem.tif", np.zeros((200, 300)))
    town = write_buildings(tmp_path / "town.geojson", ([box(90, 90, 20, 20)], {"height": 30}))
    return {"terrain": dem, "like": dem, "buildings": [town], "azimuth": 180, "altitude": 45}


def test_shade(tower):
    expected = np.zeros((200, 300), np.uint8)
    expected[60:90, 90:110] = 1
    assert_array_equal(cesium_terrain.shade(**tower, layer="shadow"), expected)
    part = cesium_terrain.shade(**tower, layer="shadow", window=(80, 50, 20, 30))
    assert_array_equal(part, expected[50:80, 80:100])
    assert cesium_terrain.shade(**tower, shadows=False).shape == (4, 200, 300)

    extent = (WEST, NORTH - 50, WEST + 100.0, NORTH)
    moment = datetime(2027, 6, 21, 12, tzinfo=timezone(timedelta(hours=2)))
    scene = cesium_terrain.shade(tower["terrain"], as_dataset=True, extent=extent, time=moment)
    assert scene.GetGeoTransform() == (WEST, 1, 0, NORTH, 0, -1)
    assert scene.GetMetadataItem("SUN_TIME") == "2027-06-21T12:00:00+02:00"


@pytest.mark.parametrize("switch", [gdal.DontUseExceptions, gdal.UseExceptions])
def test_shade_errors(tower, switch):
    switch()
    try:
        with pytest.raises(TypeError, match="no option 'azimut'"):
            cesium_terrain.shade(**tower, azimut=3)
        with pytest.raises(cesium_terrain.TerrainError, match="no UTC offset"):
            cesium_terrain.shade(tower["terrain"], time=datetime(2027, 6, 21, 12))
    finally:
        gdal.UseExceptions()


def test_lists_dicts_and_numpy_values(tower, sample_tiles):
    as_text = cesium_terrain.shade(**tower, tint="#9b7,white", light="135,30,0.4,#ffd9b0")
    as_lists = {"tint": ["#9b7", "white"], "light": [(135, 30, 0.4, "#ffd9b0")]}
    window = np.array([80, 50, 20, 60])
    assert_array_equal(
        cesium_terrain.shade(**tower, **as_lists, window=window), as_text[:, 50:110, 80:100]
    )
    coarse = cesium_terrain.shade(sample_tiles, as_dataset=True, terrain_option={"level": 13})
    assert coarse.RasterXSize == open_raster(sample_tiles, LEVEL=13).RasterXSize
    with pytest.raises(cesium_terrain.TerrainError, match="User terminated"):
        cesium_terrain.check(sample_tiles, progress=lambda _: np.False_)


def test_a_misspelt_option_is_never_dropped(sample_tiles):
    for option in ("LEVLE=13", "LEVEL 13"):
        with pytest.raises(cesium_terrain.TerrainError, match="TERRAIN_OPTION must be NAME=VALUE"):
            cesium_terrain.shade(sample_tiles, terrain_option=option)
    with pytest.raises(TypeError, match="no option 'levle'"):
        cesium_terrain.check(sample_tiles, levle=2)


@pytest.mark.parametrize(
    ("function", "driver", "option_list"),
    [
        (cesium_terrain.shade, "TerrainShade", "DMD_OPENOPTIONLIST"),
        (cesium_terrain.open_terrain, "CesiumTerrain", "DMD_OPENOPTIONLIST"),
        (cesium_terrain.check, "CesiumTerrain", "DMD_OPENOPTIONLIST"),
        (cesium_terrain.write_tileset, "CesiumTerrain", "DMD_CREATIONOPTIONLIST"),
    ],
)
def test_each_of_gdals_options_is_a_typed_keyword_with_help(function, driver, option_list):
    parameters, help_text = inspect.signature(function).parameters, pydoc.render_doc(function)
    assert inspect.Parameter.VAR_KEYWORD not in [each.kind for each in parameters.values()]
    listed = ElementTree.fromstring(gdal.GetDriverByName(driver).GetMetadataItem(option_list))
    assert len(listed) > 10
    for option in listed:
        name, choices = option.get("name").lower(), {value.text for value in option}
        kind = get_args(parameters[name].annotation)[0]
        if choices:
            assert choices <= set(get_args(kind)) <= choices | {word.lower() for word in choices}
        else:
            types = {"int": int, "float": float, "boolean": bool, "string": str}
            assert kind is types[option.get("type")]
        if (function, name) != (cesium_terrain.check, "vertical_crs"):  # There it is the DEM's.
            assert f"{name}: {option.get('description').split('`')[0]}" in help_text


def test_drape_takes_the_flags_of_the_sample_command(tileset, tmp_path):
    assert {"crs", "x_column"} < inspect.signature(cesium_terrain.drape).parameters.keys()
    (tmp_path / "in.csv").write_text("a,b\n10,11\n")
    cesium_terrain.drape(
        tileset, tmp_path / "in.csv", tmp_path / "out.csv", x_column="a", y_column="b"
    )
    assert float((tmp_path / "out.csv").read_text().split(",")[-1]) == 300


def test_errors_and_warnings_spell_options_as_keywords(tower, tmp_path, warnings):
    odd = write_buildings(tmp_path / "odd.geojson", ([box(90, 90, 20, 20)], {"top_height_x": 30}))
    with pytest.raises(cesium_terrain.TerrainError, match="`height_field"):
        cesium_terrain.shade(tower["terrain"], buildings=odd)
    warnings.clear()
    cesium_terrain.shade(tower["terrain"], buildings=odd, unknown_fields="warn")
    assert ["`height_field" in text for text in warnings] == [True]


def test_what_progress_raises_comes_out_and_leaves_nothing(tileset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    terrain = cesium_terrain.open_terrain(tileset)
    with pytest.raises(ZeroDivisionError):
        cesium_terrain.save(terrain, folder / "dem.tif", progress=lambda _: 1 / 0)
    assert not list(folder.iterdir())
    cesium_terrain.save(terrain, folder / "dem.tif", compress="deflate")
    assert gdal.Info(str(folder / "dem.tif")).count("COMPRESSION=DEFLATE") == 1


@pytest.mark.parametrize("first", ["pass", "from osgeo import gdal", "import rasterio"])
def test_importing_needs_no_variable_and_comes_before_gdals_own(tileset, serve, monkeypatch, first):
    if "rasterio" in first and not has_rasterio():
        pytest.skip("needs rasterio")
    mbtiles, url = write(tileset, tileset / "t.mbtiles", MAXZOOM=3), serve(tileset).url
    monkeypatch.delenv("GDAL_DRIVER_PATH")
    script = f"""{first}
import cesium_terrain
from osgeo import gdal
for name in ["{tileset}", "{mbtiles}", "{url}/layer.json"]:
    print(gdal.OpenEx(name).GetDriver().ShortName, cesium_terrain.sample(gdal.Open(name), 10, 10))
"""
    assert run(sys.executable, "-c", script).stdout == "CesiumTerrain 300.0\n" * 3


def test_every_part_has_one_version(sample_tiles):
    for file in ["pyproject.toml", "plugin/packaging/recipe.yaml", "plugin/qgis/*/metadata.txt"]:
        text = next(sample_tiles.parent.glob(file)).read_text()
        assert re.search(r"^ *version\W+([\d.]+)", text, re.M)[1] == cesium_terrain.__version__
