"""A shrunk read comes from the level whose detail its pixels need."""

import numpy as np
import pytest
from osgeo import gdal

import cesium_terrain
from support.meshes import MESH, flat_mesh
from support.rasters import open_raster, pixel_centres, read_doubles, size
from support.scenes import hills, write_dem
from support.tilesets import block, flat, with_ancestors, write_tileset
from support.writing import write

TILES = with_ancestors(block(8, 16, 32, 8, 8))


@pytest.fixture
def meshes(tmp_path):
    """Each is flat, at 100 m times its level."""
    return write_tileset(tmp_path, {key: flat_mesh(100 * key[0]) for key in TILES}, **MESH)


@pytest.mark.parametrize("oversample", [1, 2, 4])
@pytest.mark.parametrize(("pixels_a_tile", "level"), [(128, 8), (64, 8), (40, 8), (32, 7), (16, 6)])
def test_a_mesh_has_the_detail_of_64_cells(meshes, oversample, pixels_a_tile, level):
    dataset, side = open_raster(meshes, OVERSAMPLE=oversample), 8 * pixels_a_tile
    assert (dataset.ReadAsArray(buf_xsize=side, buf_ysize=side) == 100 * level).all()
    warped = gdal.Warp("", dataset, format="MEM", width=side, height=side)
    assert warped.ReadAsArray().min() == 100 * level


def test_a_small_buffer_is_no_reason_for_a_coarse_level(tmp_path):
    dataset = open_raster(write_tileset(tmp_path, flat(TILES)))
    assert dataset.ReadAsArray(100, 100, 2, 2, buf_xsize=1, buf_ysize=1) == 700
    assert (dataset.ReadAsArray(100, 100, 9, 9, buf_xsize=3, buf_ysize=3) == 700).all()


def test_a_meshs_water_mask_has_the_detail_of_its_pixels(tmp_path):
    tiles = {key: flat_mesh(0, extensions=[(2, bytes([key[0]]) * 65536)]) for key in TILES}
    water = open_raster(f'CesiumTerrain:"{write_tileset(tmp_path, tiles, **MESH)}":water_mask')
    assert (water.ReadAsArray(buf_xsize=1024, buf_ysize=1024) == 7).all()


def test_a_warp_to_the_sources_grid_loses_nothing_to_overviews(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", hills(128, 900), 9, 46, 1e-3, 4326)
    tiles = open_raster(write(dem, tmp_path / "tiles", FORMAT="MESH"))
    grid = {"format": "MEM", "outputBounds": (9, 45.872, 9.128, 46), "width": 128, "height": 128}
    usual, best = (gdal.Warp("", tiles, overviewLevel=o, **grid) for o in ("AUTO", "NONE"))
    assert (usual.ReadAsArray() == best.ReadAsArray()).all()


@pytest.mark.parametrize("name", ["pietersberg", "vcs-demo", "tin-terrain-mercator"])
def test_other_producers_meshes_shrunk_fourfold_are_the_deepest_level(outside_data, name):
    dataset = open_raster(outside_data / "mesh" / name)
    width, height = (side // 4 for side in size(dataset))
    shrunk = gdal.Translate("", dataset, format="MEM", width=width, height=height)
    x, y = pixel_centres(shrunk)
    if "mercator" in name:
        x, y = np.degrees(x / 6378137), np.degrees(np.arctan(np.sinh(y / 6378137)))
    assert np.nanmax(np.abs(read_doubles(shrunk) - cesium_terrain.sample(dataset, x, y))) < 0.01
