import numpy as np
import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.rasters import open_raster
from support.tilesets import flat, heightmap, with_ancestors, write_file, write_tileset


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
