import os
import signal
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support.rasters import open_raster, run, size
from support.scenes import NORTH, WEST, box, hills, open_scene, write_buildings, write_dem
from support.writing import contents


@pytest.fixture
def dem(tmp_path):
    return write_dem(tmp_path / "dem.tif", hills(64, 10))


def shade(*arguments, **options):
    return run("cesium-terrain", "shade", *arguments, **options)


@pytest.mark.parametrize("extension", ["tif", "png"])
def test_flags_are_the_open_options(tmp_path, dem, extension):
    files = [write_buildings(tmp_path / f"{x}.geojson", ([box(x, 9, 9, 9)], {})) for x in (5, 30)]
    out = tmp_path / f"out.{extension}"
    done = shade(
        "--buildings",
        files[0],
        dem,
        out,
        "--buildings",
        files[1],
        "--like",
        dem,
        "--no-shadows",
        "--azimuth",
        -30,
    )
    assert done.stderr.endswith(
        "100 - done.\n2 buildings drawn, 2 with the default height; 0 skipped\n"
    )
    scene = open_scene(dem, BUILDINGS=f"{files[0]}|{files[1]}", LIKE=dem, SHADOWS="NO", AZIMUTH=330)
    written = open_raster(out)
    assert_array_equal(written.ReadAsArray(), scene.ReadAsArray())
    assert written.GetGeoTransform() == (WEST, 1, 0, NORTH, 0, -1)
    assert written.GetSpatialRef().IsSame(scene.GetSpatialRef())
    assert written.GetMetadataItem("SUN_AZIMUTH") == "330"


def test_extent_with_spaces_and_jpeg(tmp_path, dem):
    shade(
        dem,
        tmp_path / "out.jpg",
        "--extent",
        WEST,
        NORTH - 20,
        WEST + 30,
        NORTH,
        "--resolution",
        0.5,
    )
    out = open_raster(tmp_path / "out.jpg")
    assert (*size(out), out.RasterCount) == (60, 40, 3)


def test_night_is_said(tmp_path, dem):
    assert "night" in shade(dem, tmp_path / "out.tif", "-q", "--time", "2027-01-01T00:00Z").stderr


def test_nothing_is_replaced_unasked_or_left_half_done(tmp_path, dem):
    out = tmp_path / "out.png"
    out.write_text("precious")
    cut = tmp_path / "cut.tif"
    cut.write_bytes(dem.read_bytes()[:9000])
    assert "--overwrite" in shade(dem, out, status=1).stderr
    assert "input too" in shade(dem, dem, "--overwrite", status=1).stderr
    assert "cut.tif" in shade(cut, out, "--overwrite", "--layer", "hillshade", status=1).stderr
    assert "cannot hold" in shade(dem, out, "--overwrite", "--layer", "surface", status=1).stderr
    assert "20 billion" in shade(dem, out, "--overwrite", "--resolution", 1e-4, status=1).stderr
    shade(dem, out, "--sparkle", status=2)
    assert out.read_text() == "precious"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cut.tif", "dem.tif", "out.png"]
    shade(dem, out, "--overwrite")
    assert np.all(open_raster(out).ReadAsArray()[3] == 255)


def test_interrupt_leaves_nothing(tmp_path, dem):
    command = ["cesium-terrain", "shade", dem, tmp_path / "out.tif", "--resolution", "0.004"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        assert process.stderr.read(2) == b"0."
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
    assert [path.name for path in tmp_path.iterdir()] == ["dem.tif"]


def test_a_dem_that_is_cut_short_meanwhile(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", hills(1300, 400))
    command = ["cesium-terrain", "shade", dem, tmp_path / "out.tif", "--resolution", "0.1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        assert process.stderr.read(2) == b"0."
        os.truncate(dem, 9999)
        assert b"dem.tif: " in process.stderr.read()
        assert process.wait() == 1
    assert list(tmp_path.iterdir()) == [dem]


@pytest.mark.parametrize(
    ("terrain", "out", "flags"),
    [
        ("outer.vrt", "dem.tif", []),
        ("other.tif", "dem.tif", ["--drape", "inner.vrt"]),
        ("other.tif", "dem.tif", ["--like", "dem.tif"]),
        ("dem.tif", "site.asc", ["--buildings", "site.shp", "--layer", "surface"]),
    ],
)
def test_no_input_is_replaced(tmp_path, dem, monkeypatch, terrain, out, flags):
    monkeypatch.chdir(tmp_path)
    run("gdal_translate", "-q", dem, "other.tif")
    run("gdalbuildvrt", "inner.vrt", "dem.tif")
    run("gdalbuildvrt", "outer.vrt", "inner.vrt")
    run("ogr2ogr", "site.shp", write_buildings(tmp_path / "a.geojson", ([box(9, 9, 9, 9)], {})))
    before = contents(tmp_path)
    assert "is an input too" in shade(terrain, out, "--overwrite", *flags, status=1).stderr
    assert contents(tmp_path) == before


def test_a_vrt_is_refused(tmp_path, dem):
    assert "a.vrt: a VRT holds no pixels" in shade(dem, tmp_path / "a.vrt", status=1).stderr
