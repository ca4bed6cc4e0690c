"""A level sea stays level in the tiles, and is found again on the geoid."""

import numpy as np
import pytest
from osgeo import gdal

import cesium_terrain
from support.requirements import require_geoid
from support.scenes import hills, open_scene, write_dem
from support.writing import manifest_of, write

SIDE, STEP_DEG = 160, 1 / 1200
WEST, NORTH = 7.3, 43.8  # The geoid is some 48 m high there, and falls to the south.


@pytest.fixture
def coast(tmp_path):
    """Mountains in whole metres, whose shore has bays. The south is sea."""
    y, x = np.mgrid[:SIDE, :SIDE]
    inland = 80 + 14 * np.sin(x / 7) - y
    heights = np.round(np.clip(inland, 0, None) ** 1.5 * (1 + hills(SIDE, 1)))
    return write_dem(tmp_path / "coast.tif", heights, WEST, NORTH, STEP_DEG, 4326), heights


def test_a_mesh_raises_no_pixel_of_the_sea(coast, tmp_path):
    dem, heights = coast
    write(dem, tmp_path / "tiles", FORMAT="MESH", VERTICAL_CRS="NONE")
    rows, columns = np.nonzero(heights[1:-1, 1:-1] == 0)
    found = cesium_terrain.sample(
        tmp_path / "tiles", WEST + (columns + 1.5) * STEP_DEG, NORTH - (rows + 1.5) * STEP_DEG
    )
    assert np.abs(found).max() < 0.05


@pytest.mark.parametrize("tile_format", ["MESH", "HEIGHTMAP"])
def test_a_picture_finds_the_sea_on_the_geoid(coast, tmp_path, tile_format):
    require_geoid()
    dem, heights = coast
    write(dem, tmp_path / "tiles", FORMAT=tile_format, VERTICAL_CRS="EGM96")
    red, _, blue = open_scene(tmp_path / "tiles", LIKE=dem).ReadAsArray()[:3].astype(int)
    is_water = blue > red + 15
    assert is_water[100:-2, 2:-2].all()
    assert not is_water[heights > 20].any()


def test_copies_and_checks_remember_the_datum(coast, tmp_path):
    require_geoid()
    dem, _ = coast
    write(dem, tmp_path / "tiles", FORMAT="MESH", VERTICAL_CRS="EGM96")
    cesium_terrain.copy(tmp_path / "tiles", tmp_path / "copied")
    write(tmp_path / "copied", tmp_path / "rewritten")
    assert manifest_of(tmp_path / "rewritten")["sea_level_epsg"] == 5773
    against = cesium_terrain.check(tmp_path / "copied", against=dem)["against"]
    assert against["worst_error_m"] < 4
    told = cesium_terrain.check(tmp_path / "copied", against=dem, vertical_crs="NONE")["against"]
    assert told["worst_error_m"] == pytest.approx(48, abs=5)
    assert gdal.Open(str(tmp_path / "copied")).ReadAsArray()[-9, 9] == pytest.approx(47, abs=2)
