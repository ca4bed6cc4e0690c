"""A finished tileset is replaced only when that was asked for, and then as a whole."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from osgeo import gdal

import cesium_terrain
from support.rasters import run
from support.scenes import write_dem
from support.tilesets import write_file
from support.writing import contents, write

COMMAND = ["gdal_translate", "-q", "-of", "CesiumTerrain"]
NAMES = ["tiles", "tiles.mbtiles"]


def level_dem(path, metres, side=60):
    return write_dem(path, np.broadcast_to(metres, (side, side)), 7, 46, 0.0004, 4326)


def height_in(tiles):
    return cesium_terrain.sample(tiles, 7.01, 45.99)


@pytest.fixture
def old(tmp_path):
    return level_dem(tmp_path / "old.tif", 500)


@pytest.fixture
def new(tmp_path):
    return level_dem(tmp_path / "new.tif", 900)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("option", ["RESUME=YES", "SHARD=FINISH", "APPEND_SUBDATASET=YES"])
def test_options_that_never_replace(tmp_path, old, new, name, option):
    tiles = write(old, tmp_path / name)
    before = contents(tmp_path)
    run(*COMMAND, "-co", option, new, tiles, status=1)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", NAMES)
def test_resuming_what_has_finished_succeeds(tmp_path, old, name):
    tiles = write(old, tmp_path / name, RESUME="YES")
    before = contents(tmp_path)
    write(old, tiles, RESUME="YES")
    assert contents(tmp_path) == before


def test_resuming_spares_a_tileset_without_a_manifest(tmp_path, old, new):
    tiles = write(old, tmp_path / "tiles")
    (tiles / "layer.json").unlink()
    with pytest.raises(RuntimeError, match="no write to resume"):
        write(new, tiles, RESUME="YES")
    write(new, tiles, SHARD="1/1")
    assert height_in(tiles) == 500
    assert height_in(write(new, tiles, SHARD="FINISH")) == 900


@pytest.mark.parametrize("name", NAMES)
def test_a_destination_that_shares_a_file_with_the_source_loses_nothing(tmp_path, old, name):
    tiles = write(old, tmp_path / name)
    run("gdalinfo", "-stats", tiles)
    sources = [tiles, tmp_path / "all.vrt", *list(tiles.glob("13/*/*"))[:1]]
    run("gdalbuildvrt", sources[1], tiles if tiles.is_file() else tiles / "layer.json", old)
    before = contents(tmp_path)
    for source in sources:
        for destination in (tiles, f"{tmp_path}/./{name}"):
            assert "source" in run(*COMMAND, source, destination, status=1).stderr.lower()
            assert contents(tmp_path) == before


def test_gzipped_names_are_replaced_too(tmp_path, old, new):
    tiles = write(old, tmp_path / "tiles", MAXZOOM=15)
    run("gzip", "--recursive", tiles)
    assert height_in(tiles) == 500
    assert contents(write(new, tiles)) == contents(write(new, tmp_path / "fresh"))


@pytest.mark.parametrize("name", ["player.json", "x.tif", "x.TIFF", "x.gpkg", "x.tar.gz"])
def test_a_files_name_does_not_become_a_folder(tmp_path, old, new, name):
    tiles = write(old, tmp_path / "tiles")
    before = contents(tiles)
    assert "end it with a slash" in run(*COMMAND, new, tiles / name, status=1).stderr
    assert (contents(tiles), (tiles / name).exists()) == (before, False)


@pytest.mark.parametrize("name", ["v1.2", "alps.2024", "dem.tif/"])
def test_a_folders_name_may_have_a_dot(tmp_path, new, name):
    assert height_in(write(new, f"{tmp_path}/{name}")) == 900


def test_python_spares_mbtiles_of_something_else(tmp_path, new):
    with closing(sqlite3.connect(tmp_path / "map.mbtiles")) as database:
        database.execute("CREATE TABLE notes (text)")
    with pytest.raises(cesium_terrain.TerrainError, match="something other than terrain"):
        cesium_terrain.write_tileset(new, tmp_path / "map.mbtiles")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("program", ["gdal_translate", "gdal"])
def test_overwriting_by_gdals_programs(tmp_path, old, new, name, program):
    if program == "gdal" and int(gdal.VersionInfo()) < 3_11_00_00:
        pytest.skip("the program gdal came with GDAL 3.11")
    convert = ["gdal", "raster", "convert", "--overwrite", "--of", "CesiumTerrain"]
    command = convert if program == "gdal" else COMMAND
    tiles = write(old, tmp_path / name)
    run(*command, level_dem(tmp_path / "deep.tif", -5000), tiles, status=1)
    assert height_in(tiles) == 500
    run(*command, new, tiles)
    assert height_in(tiles) == 900


@pytest.mark.parametrize("next_run", [{"RESUME": "YES"}, {"SHARD": "FINISH"}, {}])
@pytest.mark.parametrize("obstacle", ["13", "2", "coverage"])
def test_a_swap_that_is_cut_short_is_finished(tmp_path, new, obstacle, next_run):
    """A file in a new folder's place stops the swap part of the way through."""
    tiles = write(level_dem(tmp_path / "wide.tif", 500, side=300), tmp_path / "tiles")
    shutil.rmtree(tiles / obstacle)
    write_file(tiles / obstacle, b"in the way")
    with pytest.raises(RuntimeError, match="cannot be"):
        write(new, tiles)
    assert "finish" in run("gdalinfo", tiles, status=1).stderr
    (tiles / obstacle).unlink()
    assert contents(write(new, tiles, **next_run)) == contents(write(new, tmp_path / "fresh"))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("first", "second", "status"),
    [("", "", 1), ("", "1/2", 1), ("1/2", "FINISH", 1), ("1/2", "2/4", 1), ("1/2", "2/2", 0)],
)
def test_a_second_writer_is_refused(tmp_path, old, name, first, second, status):
    attempts = []

    def meanwhile(*_):
        if not attempts:
            flags = ["-co", f"SHARD={second}"] if second else []
            attempts.append(run(*COMMAND, *flags, old, tmp_path / name, status=None))

    cesium_terrain.write_tileset(old, tmp_path / name, shard=first or None, progress=meanwhile)
    assert attempts[0].returncode == status
    assert ("another writer" in attempts[0].stderr) == bool(status)


@pytest.mark.parametrize("name", NAMES)
def test_one_bad_pixel_costs_no_finished_work(tmp_path, name):
    heights = np.full((900, 900), 500)
    heights[-9:-6, -9:-6] = 32767
    dem = level_dem(tmp_path / "dem.tif", heights, side=900)
    write(dem, tmp_path / name, SHARD="1/2")
    finished = contents(tmp_path)
    with pytest.raises(RuntimeError, match="32767 m.*kept"):
        write(dem, tmp_path / name, SHARD="2/2")
    assert finished.items() <= contents(tmp_path).items()
    mended = gdal.Translate("", str(dem), format="VRT", noData=32767)
    for shard in ("2/2", "FINISH"):
        write(mended, tmp_path / name, SHARD=shard)
    assert contents(tmp_path / name) == contents(write(mended, tmp_path / f"whole-{name}"))
