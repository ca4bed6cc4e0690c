"""Statistics and histograms are kept in GDAL's .aux.xml files."""

import shutil

import numpy as np
import pytest
from osgeo import gdal

from support.rasters import open_raster
from support.tilesets import block, flat, heightmap, with_ancestors, write_file, write_tileset
from support.writing import write

TILES = with_ancestors(block(6, 70, 40, 2, 2))


@pytest.fixture
def tiles(tmp_path):
    return write_tileset(tmp_path / "tiles", flat(TILES))


def compute(name, **options):
    dataset = open_raster(name, **options)
    return dataset.GetRasterBand(1).ComputeStatistics(False)[2]


def kept_mean(name, **options):
    dataset = open_raster(name, **options)
    mean = dataset.GetRasterBand(1).GetMetadataItem("STATISTICS_MEAN")
    return mean and float(mean)


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("tiles", "tiles/layer.json"),
        ("tiles/layer.json", "tiles/layer.json"),
        ("tiles/6/70/40.terrain", "tiles/6/70/40.terrain"),
        ("bare/", "bare"),
        ("a.zip", "a.zip"),
        ("/vsizip/a.zip", "a.zip"),
        ("a.mbtiles", "a.mbtiles"),
    ],
)
def test_they_are_kept_beside_the_tileset(tmp_path, tiles, monkeypatch, name, file):
    monkeypatch.chdir(tmp_path)
    slopes = dict.fromkeys(TILES, heightmap(np.linspace(0, 600, 65)))
    write_tileset(tiles, slopes)
    write_tileset("bare", slopes, manifest=False)
    shutil.make_archive("a", "zip", tiles)
    write(tiles, "a.mbtiles")
    assert "STATISTICS" not in gdal.Info(name)
    assert not list(tmp_path.rglob("*.aux.xml"))

    gdal.Info(name, stats=True, reportHistograms=True)
    assert list(tmp_path.rglob("*.aux.xml")) == [tmp_path / f"{file}.aux.xml"]
    dataset = open_raster(name)
    band = dataset.GetRasterBand(1)
    assert band.GetStatistics(False, False)[1] == 600
    assert sum(band.GetDefaultHistogram(force=False)[3]) >= 65 * 65
    assert str(tmp_path / f"{file}.aux.xml") in dataset.GetFileList()


def test_each_raster_of_a_tileset_has_its_own(tiles):
    water = f'CesiumTerrain:"{tiles}":water_mask'
    rasters = [(tiles, {}), (tiles, {"LEVEL": 5}), (tiles, {"HEIGHT_OFFSET": 0}), (water, {})]
    for name, options in rasters:
        assert kept_mean(name, **options) is None
        compute(name, **options)
    assert [kept_mean(name, **options) for name, options in rasters] == [600, 500, 1600, 0]
    assert kept_mean(tiles, EXTENT="17,23,18,24") is None
    assert kept_mean(tiles, CACHE_MB=9) == 600


@pytest.mark.parametrize("name", ["out", "out.mbtiles"])
def test_they_go_when_the_tileset_is_written_again(tmp_path, tiles, name):
    compute(write(tiles, tmp_path / name))
    higher = write_tileset(tmp_path / "higher", dict.fromkeys(TILES, heightmap(900)))
    assert kept_mean(write(higher, tmp_path / name)) is None


def test_they_go_when_a_tile_is_replaced(tiles):
    compute(tiles)
    write_file(tiles / "6/71/41.terrain", heightmap(0))
    assert kept_mean(tiles) is None
    assert compute(tiles) == pytest.approx(kept_mean(tiles)) != 600


def test_a_server_leaves_no_file(tmp_path, tiles, serve, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = serve(tiles)
    assert compute(f"{server.url}/layer.json?key=hush") == 600
    assert not list(tmp_path.rglob("*.xml"))
    assert not [path for path in server.paths() if "aux" in path]


def test_gdals_setting_turns_them_off(tmp_path, tiles, monkeypatch):
    monkeypatch.setenv("GDAL_PAM_ENABLED", "NO")
    assert compute(tiles) == 600
    assert not list(tmp_path.rglob("*.xml"))
