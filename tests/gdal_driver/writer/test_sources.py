"""DEMs in unusual projections and units, or with undeclared gaps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from osgeo import gdal

import cesium_terrain
from support.scenes import write_dem
from support.writing import write


@pytest.mark.parametrize("crs", ["ESRI:54009", "ESRI:54052"], ids=["Mollweide", "Goode"])
def test_a_map_of_the_world(tmp_path, crs):
    lon, lat = np.meshgrid(np.arange(-179.5, 180), np.arange(89.5, -90, -1))
    world = write_dem(tmp_path / "world.tif", 3000 + 5 * lon + 10 * lat, -180, 90, 1, 4326)
    options = f"-t_srs {crs} -tr 5e4 5e4 -r bilinear -et 0 -dstnodata -1"
    gdal.PushErrorHandler("CPLQuietErrorHandler")  # Its corners are off the globe.
    dem = gdal.Warp(str(tmp_path / "map.tif"), str(world), options=options)
    gdal.PopErrorHandler()
    tiles = write(dem, tmp_path / "tiles", MAXZOOM=6)
    lon, lat = np.meshgrid(np.arange(-167.5, 170, 5), np.arange(67.5, -70, -5))
    assert_allclose(cesium_terrain.sample(tiles, lon, lat), 3000 + 5 * lon + 10 * lat, atol=8)


@pytest.mark.parametrize("gap", [np.nan, -3.4e38])
def test_undeclared_gaps_do_not_spread_in_an_average(tmp_path, gap):
    heights = np.where(np.random.default_rng(1).random((600, 600)) < 0.05, gap, 700)
    dem = write_dem(tmp_path / "dem.tif", heights, 7, 46, 1e-4, 4326)
    lon, lat = np.meshgrid(np.linspace(7.01, 7.05, 40), np.linspace(45.95, 45.99, 40))
    assert_allclose(cesium_terrain.sample(write(dem, tmp_path / "t", MAXZOOM=11), lon, lat), 700)


@pytest.mark.parametrize(
    ("unit", "value"),
    [
        ("centimetre", 91440),
        ("dm", 9144),
        ("km", 0.9144),
        ("fathom", 500),
        ("Foot_International", 3000),
        ("US survey foot", 2999.994),
        ("USSurveyFoot", 2999.994),
        ("in", 36000),
        ("m a.s.l.", 914.4),
    ],
)
def test_units(tmp_path, unit, value):
    dem = gdal.Open(str(write_dem(tmp_path / "a.tif", np.full((9, 9), value), 7, 46, 0.1, 4326)))
    dem.GetRasterBand(1).SetUnitType(unit)
    assert cesium_terrain.sample(write(dem, tmp_path / "t"), 7.4, 45.6) == pytest.approx(914.4)


def test_signed_bytes_are_never_read_as_unsigned(tmp_path):
    dem = write_dem(tmp_path / "a.tif", np.full((9, 9), -10), 7, 46, 0.1, 4326)
    if hasattr(gdal, "GDT_Int8"):
        signed = gdal.Translate("", str(dem), options="-of MEM -ot Int8")
        assert cesium_terrain.sample(write(signed, tmp_path / "t"), 7.4, 45.6) == pytest.approx(-10)
    else:
        gdal.Translate(
            str(tmp_path / "b.tif"), str(dem), options="-ot Byte -co PIXELTYPE=SIGNEDBYTE"
        )
        with pytest.raises(RuntimeError, match="b.tif.*has signed bytes"):
            write(tmp_path / "b.tif", tmp_path / "t")


def test_the_world_in_web_mercator_is_averaged_and_has_no_seam(tmp_path):
    half = 20037508.342789244
    noise = np.random.default_rng(2).uniform(500, 1500, (2048, 2048))
    dem = write_dem(tmp_path / "dem.tif", noise, -half, half, half / 1024, 3857)
    lon, lat = np.meshgrid(np.linspace(-180, 180, 257), np.linspace(-45, 45, 65))
    heights = cesium_terrain.sample(write(dem, tmp_path / "t", MAXZOOM=1), lon, lat)
    assert heights.min() > 750
    assert heights.std() < noise.std() / 4  # An average of 16 pixels or more.


def test_a_fine_dem_keeps_its_detail_beside_its_own_seam(tmp_path):
    half, columns = 20037508.342789244, 20_000
    heights = np.tile(np.where(np.arange(columns) // 4 % 2, 900, 100), (40, 1))
    dem = write_dem(tmp_path / "dem.tif", heights, -half, 4e4, 2 * half / columns, 3832)
    middles = np.r_[-40:40] * 4 + 2  # Of the stripes on both sides of 30° W.
    found = cesium_terrain.sample(write(dem, tmp_path / "t"), middles * 360 / columns - 30, 0)
    assert_allclose(found, heights[0, middles])
