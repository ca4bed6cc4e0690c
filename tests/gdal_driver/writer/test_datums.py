"""Datums and units are applied exactly once."""

import os
import struct

import numpy as np
import pytest
from osgeo import gdal, osr

import cesium_terrain
from support import rasters
from support.rasters import open_raster
from support.scenes import write_dem
from support.tilesets import write_file
from support.writing import write

GEOID = 40  # All over the world, in the grid that these tests give to PROJ's programs.
PLACE = (7.2, 45.8)


@pytest.fixture(autouse=True)
def level_geoid(tmp_path, monkeypatch):
    grid = struct.pack(">4d2i15f", -90, -180, 90, 90, 3, 5, *[GEOID] * 15)
    folder = write_file(tmp_path / "proj/egm96_15.gtx", grid).parent
    own = [p for p in osr.GetPROJSearchPaths() if os.path.exists(f"{p}/proj.db")]
    (folder / "proj.db").symlink_to(f"{own[0]}/proj.db")
    monkeypatch.setenv("TEST_PROJ_DATA", str(folder))


def run(*command, **options):
    """Only the programs get the grid: this process would keep it for the tests that follow."""
    return rasters.run("env", f"PROJ_DATA={os.environ['TEST_PROJ_DATA']}", *command, **options)


def tile(source, *words, status=0):
    """Return the new tileset and what was said."""
    tiles = source.with_name(f"{source.name}-tiles")
    done = run("gdal_translate", "-of", "CesiumTerrain", *words, source, tiles, status=status)
    return tiles, done.stderr


def height_from(source, *words):
    return pytest.approx(cesium_terrain.sample(tile(source, *words)[0], *PLACE), abs=0.21)


def level_dem(path, metres=500, crs=None, unit=""):
    dem = gdal.Open(str(write_dem(path, np.full((50, 50), metres), 7, 46, 0.01, 4326)), 1)
    if crs:
        reference = osr.SpatialReference()
        reference.SetFromUserInput(crs)
        dem.SetSpatialRef(reference)
    if unit:
        dem.GetRasterBand(1).SetUnitType(unit)
    return path


@pytest.fixture
def srtm(tmp_path):
    return write_file(tmp_path / "N45E007.hgt", np.full((1201, 1201), 500, ">i2").tobytes())


def test_srtm_and_dted_are_above_the_geoid(tmp_path, srtm):
    run("gdalbuildvrt", tmp_path / "mosaic.vrt", srtm, copy_as(srtm, "N45E008.hgt"))
    run("gdalwarp", "-t_srs", "EPSG:32632", tmp_path / "mosaic.vrt", tmp_path / "utm.vrt")
    run("gdal_translate", "-of", "DTED", "-outsize", 121, 121, srtm, tmp_path / "n45.dt0")
    for name in (srtm.name, "mosaic.vrt", "utm.vrt", "n45.dt0"):
        assert height_from(tmp_path / name, "-co", "MAXZOOM=6") == 500 + GEOID
    assert height_from(srtm, "-projwin", 7.1, 45.9, 7.3, 45.7) == 500 + GEOID
    assert height_from(srtm, "-co", "MAXZOOM=6", "-co", "VERTICAL_CRS=NONE") == 500


def copy_as(file, name):
    return write_file(file.with_name(name), file.read_bytes())


@pytest.mark.parametrize("target", ["EPSG:4979", "EPSG:4326"])
def test_srtm_that_gdalwarp_has_converted(tmp_path, srtm, target):
    run("gdalwarp", "-s_srs", "EPSG:4326+5773", "-t_srs", target, srtm, tmp_path / "done.vrt")
    assert height_from(tmp_path / "done.vrt", "-co", "MAXZOOM=6") == 500 + GEOID


@pytest.mark.parametrize("kind", ["HEIGHTMAP", "MESH"])
def test_the_outside_is_at_sea_level(tmp_path, kind):
    dem = level_dem(tmp_path / "dem.tif", crs="EPSG:4326+5773")
    tiles, said = tile(dem, "-co", f"FORMAT={kind}")
    lon, lat = [6.99, 7.6, 30, -120], [45.8, 45.8, -40, 10]
    assert np.isnan(cesium_terrain.sample(tiles, lon, lat)).all()
    stored = cesium_terrain.sample(open_raster(tiles, SHOW_FILL="YES"), lon, lat)
    assert stored == pytest.approx([GEOID] * 4, abs=0.1)
    assert not said


def test_the_sea_goes_on_past_a_countrys_geoid(tmp_path):
    grid = write_file(tmp_path / "own.gtx", struct.pack(">4d2i4f", 40, 0, 10, 10, 2, 2, *[47] * 4))
    crs = f"+proj=longlat +datum=WGS84 +geoidgrids={grid} +vunits=m +type=crs"
    tiles, _ = tile(level_dem(tmp_path / "dem.tif"), "-co", f"VERTICAL_CRS={crs}")
    stored = cesium_terrain.sample(open_raster(tiles, SHOW_FILL="YES"), [6.99, -120], 45.8)
    assert stored == pytest.approx([47, GEOID], abs=0.1)


def test_an_unknown_datum_is_named_in_the_closing_line(tmp_path):
    dem = level_dem(tmp_path / "dem.tif")
    said = tile(dem)[1].splitlines()[-1]
    assert f"geoid is {GEOID} m above" in said
    assert "VERTICAL_CRS=EGM96" in said
    tiles, said = tile(dem, "-co", "VERTICAL_CRS=NONE")
    assert not said
    run("gdal_translate", tiles, tmp_path / "export.tif")
    assert not tile(tmp_path / "export.tif")[1]
    assert "such as EGM96" in tile(dem, "-co", "VERTICAL_CRS=sea", status=1)[1]
    assert not tile(level_dem(tmp_path / "3d.tif", crs="EPSG:4979"))[1]


@pytest.fixture
def exported(tmp_path):
    """500 m above the ellipsoid, as heights above the geoid."""
    tiles, _ = tile(level_dem(tmp_path / "dem.tif"))
    run("gdal_translate", "-oo", "VERTICAL_CRS=EGM96", tiles, tmp_path / "export.tif")
    return tmp_path / "export.tif"


@pytest.mark.parametrize(
    "steps",
    [
        [],
        ["-t_srs EPSG:32632"],
        ["-s_srs EPSG:4326+5773 -t_srs EPSG:4979"],
        ["-s_srs EPSG:4326+5773 -t_srs EPSG:4326"],
        ["-s_srs EPSG:4326+5773 -t_srs EPSG:4979", "-t_srs EPSG:32632"],
        ["-s_srs EPSG:4326+5773 -t_srs EPSG:32632+5773"],
    ],
)
def test_an_export_comes_back_at_its_height_after_gdalwarp(tmp_path, exported, steps):
    for i, step in enumerate(steps):
        run("gdalwarp", *step.split(), exported, exported := tmp_path / f"step-{i}.tif")
    assert height_from(exported) == 500


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("gdalwarp -t_srs EPSG:4326+5773", "a second time"),
        ("gdalwarp -t_srs EPSG:4979", "are unchanged"),
        ("gdal_translate -scale 0 1 100 101", "have been changed"),
    ],
)
def test_a_tag_that_the_heights_contradict(tmp_path, exported, command, message):
    run(*command.split(), exported, tmp_path / "odd.tif")
    said = tile(tmp_path / "odd.tif", status=1)[1]
    assert message in said
    assert "VERTICAL_CRS" in said


def test_a_tileset_that_is_opened_above_the_geoid(tmp_path):
    tiles, _ = tile(level_dem(tmp_path / "dem.tif"))
    assert height_from(tiles, "-oo", "VERTICAL_CRS=EGM96") == 500
    assert height_from(tiles, "-co", "VERTICAL_CRS=EGM96") == 500 + GEOID
    assert height_from(tiles, "-oo", "VERTICAL_CRS=EGM96", "-co", "VERTICAL_CRS=NONE") == 460


def test_depths_point_down(tmp_path):
    dem = level_dem(tmp_path / "dem.tif", 200, crs="EPSG:4326+5715")
    assert height_from(dem, "-co", "VERTICAL_CRS=EGM96") == GEOID - 200
    assert height_from(dem, "-co", "VERTICAL_CRS=NONE") == -200
    marked = gdal.Open(str(level_dem(tmp_path / "marked.tif", 200)))
    marked.GetRasterBand(1).SetMetadataItem("positive", "down")
    assert cesium_terrain.sample(write(marked, tmp_path / "t"), *PLACE) == pytest.approx(-200)


@pytest.mark.parametrize(
    ("unit", "metres"),
    [
        ("metres (Ordnance Survey)", 500),
        ("Meters above sea level, adjusted for subsidence", 500),
        ("height in feet", 152.4),
        ("Elevation [ftUS]", 152.4),
        ("Foot_US", 152.4),
        ("unknown", 500),
    ],
)
def test_a_unit_is_matched_by_whole_words(tmp_path, unit, metres):
    assert height_from(level_dem(tmp_path / "dem.tif", unit=unit)) == metres


def test_an_open_unit_stops_the_write_and_names_the_option(tmp_path):
    in_feet = write_dem(tmp_path / "ny.tif", np.full((50, 50), 500), 984e3, 200e3, 100, 2263)
    for dem, message in [
        (in_feet, "US survey foot"),
        (level_dem(tmp_path / "a.tif", unit="cubits"), '"cubits"'),
        (level_dem(tmp_path / "b.tif", unit="m or ft"), '"m or ft"'),
        (level_dem(tmp_path / "c.tif", unit="ft", crs="EPSG:4326+5773"), "its CRS"),
    ]:
        said = tile(dem, status=1)[1]
        assert message in said
        assert "UNIT=" in said
    for unit, metres in [("us-ft", 152.4), ("m", 500)]:
        tiles, _ = tile(in_feet, "-co", f"UNIT={unit}")
        assert cesium_terrain.sample(tiles, -73.99, 40.71) == pytest.approx(metres)
    drawn = run("gdalinfo", f"TerrainShade:{in_feet}")
    assert "TERRAIN_UNIT" in drawn.stderr


def test_a_picture_reaches_past_the_grid_of_its_sea_level(tmp_path):
    tiles, _ = tile(level_dem(tmp_path / "dem.tif"), "-co", "VERTICAL_CRS=EGM96")
    small = struct.pack(">4d2i4f", 45, 6, 2, 1.2, 2, 2, *[GEOID] * 4)  # It ends at 7.2° east.
    write_file(tmp_path / "proj/egm96_15.gtx", small)
    run("cesium-terrain", "shade", tiles, tmp_path / "map.tif")
    opacity = open_raster(tmp_path / "map.tif").ReadAsArray()[3]
    assert (opacity[2:-2, 2:-2] == 255).all()
