"""Datasets across threads and forks."""

import gzip
import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal

from support.rasters import pairs, run
from support.scenes import write_dem
from support.server import server_process
from support.tilesets import block, heightmap, write_tileset
from support.writing import contents, write

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

SIDE = 1025
HEIGHTS = np.random.default_rng(0).integers(0, 3000, (SIDE, SIDE)).astype(np.float32)
ROWS = range(0, 1024, 64)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    def tile(z, x, y):
        return heightmap(HEIGHTS[64 * (315 - y) :, 64 * (x - 600) :][:65, :65])

    tiles = {key: tile(*key) for key in block(9, 600, 300, 16, 16)}
    return write_tileset(tmp_path_factory.mktemp("tiles"), tiles)


@pytest.fixture(scope="module")
def url(folder):
    with server_process(folder, delay=0.002) as address:
        yield address


@pytest.fixture(params=["folder", "mbtiles", "server", "map"])
def opener(request, folder, url, tmp_path):
    """Opens, with given flags, a dataset whose pixels are HEIGHTS."""
    name, options = {
        "folder": lambda: (folder, {}),
        "mbtiles": lambda: (write(folder, tmp_path / "t.mbtiles"), {}),
        "server": lambda: (f"{url}/layer.json", {}),
        "map": lambda: (
            f"TerrainShade:{write_dem(tmp_path / 'dem.tif', HEIGHTS)}",
            {"LAYER": "surface"},
        ),
    }[request.param]()
    extent = {"EXTENT": "30.9375,15.46875,36.5625,21.09375"} if request.param == "mbtiles" else {}
    return lambda flags=0: gdal.OpenEx(
        str(name), gdal.OF_RASTER | flags, open_options=pairs(options | extent)
    )


def check_rows(dataset, row):
    assert_array_equal(dataset.ReadAsArray(0, row, SIDE, 64), HEIGHTS[row : row + 64])


@pytest.mark.skipif(not hasattr(gdal, "OF_THREAD_SAFE"), reason="it came with GDAL 3.10")
def test_thread_safe(opener):
    dataset = opener(gdal.OF_THREAD_SAFE)
    assert dataset.IsThreadSafe(gdal.OF_RASTER)
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda row: check_rows(dataset, row), list(ROWS) * 4))


def test_a_dataset_for_each_thread(opener):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda row: check_rows(opener(), row), ROWS))


def test_parent_and_children_go_on_after_a_fork(opener):
    def read_the_rest():
        for row in ROWS[1:]:
            check_rows(dataset, row)

    for _ in range(3):
        dataset = opener()
        check_rows(dataset, 0)  # The next rows are now being read ahead.
        children = [multiprocessing.get_context("fork").Process(target=read_the_rest) for _ in "ab"]
        for child in children:
            child.start()
        read_the_rest()
        for child in children:
            child.join(30)
            child.kill()
        assert [child.exitcode for child in children] == [0, 0]


def test_datasets_share_one_bound_on_decoded_tiles(tmp_path, serve, monkeypatch):
    # A tile of 2049 by 2049 posts takes at least 8 MiB, so that eight fill the least bound.
    tile = gzip.compress(bytes(2 * 2049**2), 1)
    server = serve(write_tileset(tmp_path, {(0, 0, 0): tile}))
    script = """import sys; from osgeo import gdal
options = ["TILE_WIDTH=2049", *sys.argv[2:]]
datasets = [gdal.OpenEx(sys.argv[1], open_options=options) for _ in range(10)]
datasets[0].ReadRaster(9, 9, 1, 1)"""
    monkeypatch.setenv("GDAL_CACHEMAX", "16")
    for options, fetches in [([], 11), (["CACHE_MB=64"], 10)]:
        server.requests.clear()
        run(sys.executable, "-c", script, f"{server.url}/layer.json", *options)
        assert server.paths().count("/0/0/0.terrain") == fetches


def test_every_command_gives_the_same_on_one_thread_and_on_all(sample_tiles, tmp_path, monkeypatch):
    def results(threads):
        monkeypatch.setenv("GDAL_NUM_THREADS", threads)
        out = tmp_path / threads
        out.mkdir()
        town = sample_tiles / "buildings.geojson"
        scene = ["--buildings", town, "--time", "2027-12-21T16:00Z"]
        run("cesium-terrain", "shade", sample_tiles, out / "map.png", "--resolution", 2, *scene)
        run("cesium-terrain", "view", sample_tiles, out / "view.png", "--size", "320x200", *scene)
        run("cesium-terrain", "sample", sample_tiles, town, out / "draped.geojson")
        write(sample_tiles, out / "tiles", FORMAT="MESH")
        return contents(out), run("cesium-terrain", "check", out / "tiles", "--json").stdout

    assert results("1") == results("ALL_CPUS")
