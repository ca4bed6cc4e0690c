"""The default error of meshes, their normals, and water masks."""

import numpy as np
import pytest
from osgeo import gdal

import cesium_terrain
from support.meshes import read_mesh
from support.rasters import open_raster, pixel_centres
from support.scenes import hills, write_dem
from support.writing import write


@pytest.mark.parametrize(("step", "relief"), [(0.01, 60), (0.01, 2000), (0.3, 5000)])
def test_the_default_error_follows_the_relief(tmp_path, step, relief):
    dem = write_dem(tmp_path / "dem.tif", hills(100, relief), 0, 40, step, 4326)
    mesh = cesium_terrain.sample(
        write(dem, tmp_path / "tiles", FORMAT="MESH"), *pixel_centres(open_raster(dem))
    )
    assert np.abs(mesh - hills(100, relief)).max() <= np.clip(relief / 400, 0.25, 4)


def normals_along(tile, side):
    """The two bytes of each normal on the west, south, east or north edge."""
    return np.frombuffer(tile.extensions[1], np.uint8).reshape(-1, 2)[tile.edges[side]].astype(int)


@pytest.mark.parametrize("west", [7, 179.5], ids=["anywhere", "across-180"])
@pytest.mark.parametrize("source", ["dem", "tileset"])
def test_normals_agree_across_edges_on_every_level(tmp_path, source, west):
    heights = hills(600, 3000)
    heights[hills(600, 1, seed=1) < 0.3] = -1
    dem = write_dem(tmp_path / "dem.tif", heights, west, 0.5, 0.002, 4326, nodata=-1)
    dem = dem if source == "dem" else write(dem, tmp_path / "heightmaps")
    files = write(dem, tmp_path / "t", FORMAT="MESH", NORMALS="YES").glob("*/*/*.terrain")
    tiles = {tuple(map(int, f.with_suffix("").parts[-3:])): read_mesh(f) for f in files}
    seams = 0
    for (z, x, y), tile in tiles.items():
        for neighbour, side in [((z, (x + 1) % 2 ** (z + 1), y), 2), ((z, x, y + 1), 3)]:
            if z > 0 and (other := tiles.get(neighbour)):
                apart = normals_along(tile, side) - normals_along(other, side - 2)
                # On the equator and on 180°, one normal has two codes, which mirror each other.
                mirrored = normals_along(tile, side) + normals_along(other, side - 2) - 255
                assert np.minimum(np.abs(apart), np.abs(mirrored)).max() <= 1
                seams += 1
    assert seams > 300


def water_at(tiles, lon):
    window = [lon, 45.8, lon + 0.001, 45.799]
    name = f"CesiumTerrain:{tiles}:water_mask"
    return gdal.Translate("", name, format="MEM", projWin=window).ReadAsArray().max()


def write_with_water(tmp_path, row):
    dem = write_dem(tmp_path / "dem.tif", np.ones((50, 50)), 7, 46, 0.01, 4326)
    water = write_dem(tmp_path / "water.tif", np.tile(row, (50, 1)), 7, 46, 0.01, 4326, nodata=9)
    return write(dem, tmp_path / "tiles", WATER_MASK=water)


@pytest.mark.parametrize(
    "row",
    [
        np.repeat([1, 9, 0, 0, 0], 10),
        np.repeat([255, 255, 0, 0, 0], 10),
        np.linspace(2, -1, 50).clip(0, 1),
        np.linspace(500, -200, 50).clip(0, 255).round(),
    ],
    ids=["ones", "bytes", "fractions", "shades"],
)
def test_water_masks_that_are_plain(tmp_path, row):
    tiles = write_with_water(tmp_path, row)
    assert (water_at(tiles, 7.05), water_at(tiles, 7.45)) == (255, 0)


@pytest.mark.parametrize("values", [(0, 1, 2), (1, 2), (0, 1, 255), (0, 50, 100), (0, 80), (-1, 1)])
def test_water_masks_of_classes_are_refused(tmp_path, values):
    with pytest.raises(RuntimeError, match="water.tif: has values such as .* gdal_calc"):
        write_with_water(tmp_path, np.resize(values, 50))
