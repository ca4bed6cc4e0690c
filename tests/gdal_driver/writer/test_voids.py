"""No data is not ground: voids, edges, and where the real data ends."""

import shutil
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.rasters import open_raster, read_doubles, run
from support.scenes import hills, write_dem
from support.writing import contents, posts_of, write, write_checked

STEP = 0.0004  # Level 13 has posts 0.86 of this apart, and a subtree is 440 pixels wide.
KINDS = ["HEIGHTMAP", "MESH"]


def dem_of(path, heights, nodata=-1, west=7.01):
    return write_dem(path, heights, west, 46.01, STEP, 4326, nodata=nodata)


def centres(shape, west=7.01):
    rows, columns = np.mgrid[: shape[0], : shape[1]]
    return (west + (columns + 0.5) * STEP + 180) % 360 - 180, 46.01 - (rows + 0.5) * STEP


def plane(side):
    rows, columns = np.mgrid[:side, :side]
    return 800 + 0.3 * columns - 0.2 * rows


def as_cesium_has_it(tiles, lon, lat):
    return cesium_terrain.sample(open_raster(tiles, SHOW_FILL="YES"), lon, lat)


@pytest.mark.parametrize("projection", ["EPSG:4326", "EPSG:3857"])
@pytest.mark.parametrize("kind", KINDS)
def test_voids_are_bridged_and_read_as_nodata(tmp_path, kind, projection):
    ground = plane(500)
    is_void = np.random.default_rng(1).random(ground.shape) < 0.01
    is_void[[0, 1, -2, -1]] = is_void[:, [0, 1, -2, -1]] = False
    is_void[60:470, 200:230] = is_void[300:330, 2:497] = True
    dem = dem_of(tmp_path / "dem.tif", np.where(is_void, -1, ground))
    tiles = write_checked(dem, tmp_path / "t", FORMAT=kind, PROJECTION=projection, MAXZOOM=14)
    lon, lat = centres(ground.shape)
    assert_array_equal(np.isnan(cesium_terrain.sample(tiles, lon, lat)), is_void)
    assert_allclose(as_cesium_has_it(tiles, lon, lat), ground, atol=1)


@pytest.mark.parametrize("west", [7.01, 179.7], ids=["anywhere", "across-180"])
def test_a_void_that_is_wider_than_a_subtree(tmp_path, west):
    ground = plane(1500)
    heights = ground.copy()
    heights[40:-40, 40:-40] = -1
    dem = dem_of(tmp_path / "dem.tif", heights, west=west)
    tiles = write_checked(dem, tmp_path / "tiles")
    lon, lat = (degrees[45:-45:7, 45:-45:7] for degrees in centres(ground.shape, west))
    assert np.isnan(cesium_terrain.sample(tiles, lon, lat)).all()
    assert_allclose(as_cesium_has_it(tiles, lon, lat), ground[45:-45:7, 45:-45:7], atol=0.6)
    for shard in ("2/3", "3/3", "1/3", "FINISH"):
        write(dem, tmp_path / "shards", SHARD=shard)
    assert contents(tmp_path / "shards") == contents(tiles)


def test_tiles_share_their_edges_through_voids_and_along_shores(tmp_path):
    heights = hills(1000, 2000, seed=3)
    heights[hills(1000, 1, seed=4) < 0.45] = -1
    tiles = write(dem_of(tmp_path / "dem.tif", heights), tmp_path / "tiles")
    files = tiles.glob("*/*/*.terrain")
    posts = {tuple(map(int, f.with_suffix("").parts[-3:])): posts_of(f) for f in files}
    for (z, x, y), own in posts.items():
        assert_array_equal(own[:, -1], posts.get((z, x + 1, y), own[:, ::-1])[:, 0])
        assert_array_equal(own[0], posts.get((z, x, y + 1), own[::-1])[-1])


def test_a_bay_is_outside_however_far_it_winds(tmp_path):
    heights = np.full((1000, 1000), 700.0)
    heights[100:120, :900] = heights[100:900, 880:900] = heights[880:900, 100:900] = -1
    tiles = write(dem_of(tmp_path / "dem.tif", heights), tmp_path / "tiles")
    lon, lat = centres(heights.shape)
    assert as_cesium_has_it(tiles, lon[890, 110], lat[890, 110]) == 0


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("west", [7.01, 7.03125 - 0.6 * STEP, 7.03125 - 39.3 * STEP])
def test_heights_hold_out_to_the_edge(tmp_path, kind, west):
    """7.03125 is a border of tiles, which the last two reach past by less than a cell."""
    dem = dem_of(tmp_path / "dem.tif", np.full((40, 40), 3000), west=west)
    tiles = write_checked(dem, tmp_path / "tiles", FORMAT=kind)
    lon, lat = centres((40, 40), west)
    assert_allclose(cesium_terrain.sample(tiles, lon, lat), 3000, atol=0.8)
    for east, south in [(1, 0), (-1, 0), (0, 1), (0, -1)]:
        away = lon + 40.1 * STEP * east, lat - 40.1 * STEP * south
        assert np.isnan(cesium_terrain.sample(tiles, *away)).all()
    assert np.isnan(cesium_terrain.sample(tiles, [-100, 100], 0)).all()


@pytest.mark.parametrize("kind", KINDS)
def test_no_level_and_no_overview_shows_the_fall_to_the_fill(tmp_path, kind):
    rows, columns = np.mgrid[:700, :700]
    heights = np.where(np.hypot(rows - 350, columns - 350) < 340, 2000, -1)
    heights[np.random.default_rng(2).random(heights.shape) < 0.02] = -1
    tiles = write(dem_of(tmp_path / "dem.tif", heights), tmp_path / "tiles", FORMAT=kind)
    reads = [read_doubles(open_raster(tiles, LEVEL=level)) for level in (13, 11, 9)]
    reads += [read_doubles(open_raster(tiles), buf_xsize=n, buf_ysize=n) for n in (300, 60)]
    for found in reads:
        assert_allclose(found[~np.isnan(found)], 2000, atol=3)
        assert 0.6 < np.mean(~np.isnan(found)) < 0.76  # The disc has 0.74 of the square.


@pytest.mark.parametrize("options", [{}, {"MAXZOOM": 11}], ids=["every-pixel", "averaged"])
@pytest.mark.parametrize("void", [-9999, -32767, -32768, -99999])
def test_undeclared_voids(tmp_path, void, options):
    heights = np.where(np.random.default_rng(3).random((200, 200)) < 0.05, void, 400)
    heights[[0, -1]] = heights[:, [0, -1]] = 400
    dem = dem_of(tmp_path / "dem.tif", heights, nodata=None)
    tiles = write(dem, tmp_path / "tiles", FORMAT="MESH", **options)
    lon, lat = (degrees[5:-5, 5:-5] for degrees in centres(heights.shape))
    assert_allclose(as_cesium_has_it(tiles, lon, lat), 400, atol=0.1)


def test_a_spike_is_no_height_in_a_mesh_either(tmp_path):
    heights = np.full((50, 50), 400)
    heights[20:23, 20:23] = 32767
    with pytest.raises(RuntimeError, match="32767 m near longitude 7.01.*nodata"):
        write(dem_of(tmp_path / "dem.tif", heights), tmp_path / "tiles", FORMAT="MESH")


@pytest.mark.parametrize("type_name", ["Byte", "Int16", "Float32"])
@pytest.mark.parametrize("options", [{}, {"MAXZOOM": 11}], ids=["every-pixel", "averaged"])
def test_an_alpha_band(tmp_path, type_name, options):
    heights = np.full((60, 60), 100)
    heights[20:40, 20:40] = 250
    source = str(dem_of(tmp_path / "dem.tif", heights, nodata=0))
    dem = gdal.Translate("", source, options=f"-of MEM -ot {type_name} -b 1 -b 1")
    dem.GetRasterBand(2).SetColorInterpretation(gdal.GCI_AlphaBand)
    dem.GetRasterBand(2).WriteArray(np.where(heights == 100, 255, 0))
    tiles = write(dem, tmp_path / "tiles", **options)
    lon, lat = centres(heights.shape)
    assert np.isnan(cesium_terrain.sample(tiles, lon[30, 30], lat[30, 30]))
    assert_allclose(as_cesium_has_it(tiles, lon[5:-5, 5:-5], lat[5:-5, 5:-5]), 100)


@pytest.mark.parametrize("flags", [[], ["-a_srs", "EPSG:4326"]], ids=["plain", "wrapped"])
def test_a_mosaic_without_nodata_has_none_between_its_sheets(tmp_path, flags):
    sheets = [
        write_dem(tmp_path / f"{i}.tif", np.full((40, 40), 600), west, north, STEP, 4326)
        for i, (west, north) in enumerate([(7, 46), (7.02, 46), (9, 44)])
    ]
    run("gdalbuildvrt", tmp_path / "all.vrt", *sheets)
    run("gdal_translate", "-of", "CesiumTerrain", *flags, tmp_path / "all.vrt", tmp_path / "t")
    assert len(list(tmp_path.glob("t/13/*/*"))) < 12
    found = cesium_terrain.sample(tmp_path / "t", [7.01, 7.018, 7.03, 9.01], [45.99] * 3 + [43.99])
    assert_array_equal(found, [600, np.nan, 600, 600])


def test_a_missing_sheet_is_bridged(tmp_path):
    frame = [(0, 0, 1500, 20), (0, 1480, 1500, 20), (0, 0, 20, 1500), (1480, 0, 20, 1500)]
    sheets = [
        write_dem(
            tmp_path / f"{i}.tif", np.full((h, w), 600), 7 + x * STEP, 46 - y * STEP, STEP, 4326
        )
        for i, (x, y, w, h) in enumerate(frame)
    ]
    tiles = write_checked(gdal.BuildVRT("", list(map(str, sheets))), tmp_path / "tiles")
    lon, lat = np.meshgrid(np.linspace(7.02, 7.58, 30), np.linspace(45.42, 45.98, 30))
    assert_allclose(as_cesium_has_it(tiles, lon, lat), 600)
    assert np.isnan(cesium_terrain.sample(tiles, lon, lat)).all()


def test_every_store_knows_where_the_data_ends(tmp_path, serve):
    heights = np.full((50, 50), 500.0)
    heights[20:30, 20:30] = -1
    dem = dem_of(tmp_path / "dem.tif", heights)
    folder = write(dem, tmp_path / "tiles")
    with zipfile.ZipFile(tmp_path / "tiles.zip", "w") as archive:
        for file in folder.rglob("*.*"):
            archive.write(file, file.relative_to(tmp_path))
    names = [tmp_path / "tiles.zip", write(dem, tmp_path / "a.mbtiles")]
    for name in [*names, f"{serve(folder).url}/layer.json"]:
        found = cesium_terrain.sample(name, *centres(heights.shape))
        assert_array_equal(found, np.where(heights < 0, np.nan, 500))


def test_coverage_files_that_are_missing_or_damaged(tmp_path):
    tiles = write(dem_of(tmp_path / "dem.tif", np.full((50, 50), 500)), tmp_path / "tiles")
    for file in tiles.glob("coverage/*"):
        file.write_bytes(file.read_bytes()[:-9])
    failed = run("cesium-terrain", "sample", tiles, stdin="7.0101 46", status=1)
    assert "coverage/10-" in failed.stderr
    shutil.rmtree(tiles / "coverage")
    done = run("cesium-terrain", "sample", tiles, stdin="7.0101 46")
    assert done.stdout.split() == ["500"]
    assert "is missing, so the fill" in done.stderr
