"""What users stored with the first release opens as it did."""

import shutil
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

from support.rasters import open_raster
from support.writing import contents, write

STORED = Path(__file__).with_name("version1")


@pytest.mark.parametrize("suffix", ["", ".mbtiles"])
@pytest.mark.parametrize("name", ["heightmaps", "meshes"])
def test_tilesets_read_the_same(name, suffix):
    then, now = open_raster(STORED / f"{name}.tif"), open_raster(STORED / f"{name}{suffix}")
    assert now.GetGeoTransform() == pytest.approx(then.GetGeoTransform(), abs=1e-12)
    assert_array_equal(now.ReadAsArray(), then.ReadAsArray())


def test_a_vrt_shows_the_same_window():
    then = open_raster(STORED / "heightmaps.tif").ReadAsArray(3, 4, 20, 15)
    assert_array_equal(open_raster(STORED / "window.vrt").ReadAsArray(), then)


@pytest.mark.parametrize("options", [{"RESUME": "YES"}, {"SHARD": "FINISH"}, {"SHARD": "1/1"}])
def test_an_unfinished_write_is_refused_and_kept(tmp_path, options):
    tiles = shutil.copytree(STORED / "unfinished", tmp_path / "tiles")
    with pytest.raises(RuntimeError, match="another release"):
        write(STORED / "source.tif", tiles, COMPRESS="GZIP", **options)
    assert contents(tiles) == contents(STORED / "unfinished")


def test_an_old_tileset_is_replaced_whole(tmp_path):
    tiles = shutil.copytree(STORED / "meshes", tmp_path / "tiles")
    fresh = write(STORED / "source.tif", tmp_path / "fresh", MAXZOOM=4)
    assert contents(write(STORED / "source.tif", tiles, MAXZOOM=4)) == contents(fresh)
