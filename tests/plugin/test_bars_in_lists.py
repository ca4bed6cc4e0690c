"""A "|" joins the values of an option that repeats, and may also be part of one."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cesium_terrain
from support.rasters import open_raster, run
from support.scenes import box, ring, write_buildings, write_dem


@pytest.fixture
def dem(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old | new").mkdir()
    names = ["a.json", "b.json", "n|s.json", "old | new/c|d.json", "b.json|a.json"]
    for i, name in enumerate(names, 1):
        write_buildings(tmp_path / name, ([box(10 * i, 10, 5, 5)], {"height": i}))
    return write_dem(tmp_path / "d|em.tif", np.zeros((40, 80)))


@pytest.mark.parametrize(
    ("buildings", "heights"),
    [
        ("n|s.json", {3}),
        ("a.json|b.json", {1, 2}),
        ("a.json | b.json|", {1, 2}),
        ("a.json|n|s.json|old | new/c|d.json", {1, 3, 4}),
        (["n|s.json", "a.json"], {1, 3}),
        ("b.json|a.json", {5}),
        (["b.json", "a.json"], {1, 2}),
    ],
)
def test_buildings(dem, buildings, heights):
    roofs = cesium_terrain.shade(dem, like=dem, buildings=buildings, layer="surface")
    assert set(roofs.ravel()) == {0, *heights}


def test_the_program_and_a_stored_vrt(dem):
    flags = [
        "--like",
        dem,
        "--layer",
        "surface",
        "--buildings",
        "n|s.json",
        "--buildings",
        "a.json",
    ]
    run("cesium-terrain", "shade", dem, "out.tif", *flags)
    options = ["-oo", f"LIKE={dem}", "-oo", "LAYER=surface", "-oo", "BUILDINGS=n|s.json|a.json"]
    run("gdal_translate", "-of", "VRT", *options, f"TerrainShade:{dem}", "out.vrt")
    for name in ("out.tif", "out.vrt"):
        assert set(open_raster(name).ReadAsArray().ravel()) == {0, 1, 3}


def test_lines(dem, tmp_path):
    road = {"type": "LineString", "coordinates": ring((5, 5), (70, 30))}
    for name in ("up|down", "plain"):
        lines = write_buildings(tmp_path / f"{name}.json", (road, {}))
        run("cesium-terrain", "view", dem, f"{name}.png", "--size", "64x48", "--lines", lines)
    assert_array_equal(*(open_raster(f"{name}.png").ReadAsArray() for name in ("up|down", "plain")))


def test_an_absent_file_is_named_whole(dem):
    with pytest.raises(cesium_terrain.TerrainError, match=r"e\|w\.json: No such file"):
        cesium_terrain.shade(dem, buildings="e|w.json")


def test_lights_and_settings(dem):
    picture = cesium_terrain.shade(dem, light="90,30|200,40", as_dataset=True)
    assert (picture.ReadAsArray() != cesium_terrain.shade(dem, light="90,30")).any()
    cesium_terrain.save(picture, "out.png", title="north|south", author="us")
    assert open_raster("out.png").GetMetadata().items() >= {
        ("Title", "north|south"),
        ("Author", "us"),
    }
