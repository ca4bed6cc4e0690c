"""What every map product promises. The products come from the driver, so a new one is tested too."""

from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import gdal

from support.scenes import box, draw, hills, open_scene, write_buildings, write_dem

OPTIONS = gdal.GetDriverByName("TerrainShade").GetMetadataItem("DMD_OPENOPTIONLIST")
PRODUCTS = [v.text for v in ElementTree.fromstring(OPTIONS).findall("*[@name='LAYER']/Value")]


@pytest.fixture(params=PRODUCTS)
def open_map(request, tmp_path):
    """Opens one product of rough hills with a void and some houses, under a low sun."""
    random = np.random.default_rng(1)
    heights = hills(600, 120)
    heights[300:340, 230:290] = -9999
    dem = write_dem(tmp_path / "dem.tif", heights, nodata=-9999)
    houses = [
        ([box(x, y, 25, 14)], {"height": height})
        for x, y, height in random.uniform([0, 0, 5], [570, 250, 40], (60, 3)).tolist()
    ]
    options = {
        "LAYER": request.param,
        "LIKE": dem,
        "BUILDINGS": write_buildings(tmp_path / "houses.geojson", *houses),
        "TIME": "2027-01-10T14:00Z",
        "STEP": 180,
    }
    return lambda: open_scene(dem, **options)


def test_any_window_is_the_whole_on_any_number_of_threads(open_map, monkeypatch):
    whole = open_map().ReadAsArray()
    assert whole.std() > 0
    random = np.random.default_rng(0)
    for threads in (1, 2, 7):
        monkeypatch.setenv("GDAL_NUM_THREADS", str(threads))
        assert_array_equal(open_map().ReadAsArray(), whole)
        x, y, width, height = random.integers(1, 300, 4).tolist()
        window = open_map().ReadAsArray(x, y, width, height)
        assert_array_equal(window, whole[..., y : y + height, x : x + width])


def test_a_written_map_reads_the_same_and_masks_the_void(open_map, tmp_path):
    drawn = open_map()
    gdal.Translate(str(tmp_path / "map.tif"), drawn)
    written = gdal.Open(str(tmp_path / "map.tif"))
    assert_array_equal(written.ReadAsArray(), drawn.ReadAsArray())
    assert np.isfinite(written.ReadAsArray()).all()
    is_valid = written.GetRasterBand(1).GetMaskBand().ReadAsArray() > 0
    assert is_valid.any()
    assert not is_valid[301:339, 231:289].any()


@pytest.mark.parametrize("layer", ["slope", "aspect"])
@pytest.mark.parametrize(
    ("epsg", "west", "north"), [(32632, 200_000, 5_200_000), (2056, 2_800_000, 1_150_000)]
)
def test_slope_and_aspect_are_gdaldems(tmp_path, layer, epsg, west, north):
    heights = np.round(hills(600, 900) * 64) / 64  # Sums of these are exact in any order.
    heights[200:230, 300:340] = -9999
    heights[400:450, 100:150] = 77
    dem = write_dem(tmp_path / "dem.tif", heights, west, north, 5, epsg, nodata=-9999)
    expected = gdal.DEMProcessing("", str(dem), layer, format="MEM").ReadAsArray()
    ours = draw(dem, layer)
    is_known = expected != -9999
    assert is_known.mean() > 0.97
    assert np.abs((ours - expected + 180) % 360 - 180)[is_known].max() < 1e-4
    assert_array_equal(ours[401:449, 101:149], expected[401:449, 101:149])
    assert (ours[heights == -9999] == -9999).all()


def test_level_ground_has_no_aspect_on_uneven_pixels(tmp_path):
    heights = np.round(hills(600, 30))
    dem = gdal.Open(str(write_dem(tmp_path / "dem.tif", heights)), gdal.GA_Update)
    dem.SetGeoTransform([499_600.13, 5.0012, 0, 4_797_000.7, 0, -4.9992])
    dem.FlushCache()
    is_level = gdal.DEMProcessing("", dem, "aspect", format="MEM").ReadAsArray()[1:-1, 1:-1] < 0
    assert is_level.sum() > 1000
    assert_array_equal(draw(tmp_path / "dem.tif", "aspect")[1:-1, 1:-1] < 0, is_level)


def test_slope_is_that_on_the_ground_where_the_crs_stretches_it(tmp_path):
    # At 60 degrees north, a metre of Web Mercator is half a metre on the ground.
    heights = np.tile(np.arange(50) * 0.5, (50, 1))
    dem = write_dem(tmp_path / "dem.tif", heights, 0, 8_399_738, 1, 3857)
    assert_allclose(draw(dem, "slope"), 45, atol=0.1)
    assert_allclose(draw(dem, "aspect"), 270, atol=0.01)


def test_aspect_from_true_north(tmp_path):
    # Three degrees east of its meridian at 60 degrees north, UTM's north is 2.6 degrees east of true.
    dem = write_dem(tmp_path / "dem.tif", np.tile(np.arange(50.0), (50, 1)), 667_295, 6_655_205)
    assert_allclose(draw(dem, "aspect", NORTH="true"), 270 + 3 * np.sin(np.radians(60)), atol=0.01)
