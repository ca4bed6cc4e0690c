"""What the driver reads though it is oddly kept, what it refuses, and what it leaves to others."""

import gzip
import json
import os
import shutil
import sqlite3
import subprocess
import zlib
from contextlib import closing

import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal

from support.mbtiles import write_mbtiles
from support.rasters import open_raster, post_extent, run
from support.tilesets import block, heightmap, rough, with_ancestors, write_file, write_tileset

TILES = rough(with_ancestors(block(3, 8, 4, 2, 2)))


@pytest.fixture
def expected(tmp_path):
    return open_raster(write_tileset(tmp_path / "clean", TILES)).ReadAsArray()


def is_claimed(path):
    return gdal.IdentifyDriverEx(str(path), allowed_drivers=["CesiumTerrain", "MEM"]) is not None


@pytest.mark.parametrize("encoding", ["cp1252", "cp1251", "euc-kr", "utf-8"])
def test_text_is_decoded_as_a_browser_decodes_it(tmp_path, serve, encoding):
    text = "Höhe é Высота 지형 end".encode(encoding, "ignore")
    manifest = write_tileset(tmp_path, TILES, name="NAME") / "layer.json"
    manifest.write_bytes(manifest.read_bytes().replace(b"NAME", text))
    with_json = write_mbtiles(tmp_path / "a.mbtiles", TILES, json=manifest.read_bytes())
    without = write_mbtiles(tmp_path / "b.mbtiles", TILES, name=text)
    for name in (tmp_path, f"{serve(tmp_path).url}/layer.json", with_json, without):
        assert open_raster(name).GetMetadataItem("NAME") == text.decode(errors="replace")


@pytest.mark.parametrize(
    "text", [b'"\xe9" \xe9', *(b'"' + b"a" * n + "é".encode() * 200 for n in (0, 1))], ids=range(3)
)
def test_a_message_about_bad_json_is_utf8(tmp_path, text):
    write_file(tmp_path / "layer.json", b'{"format": "heightmap-1.0", "name": ' + text)
    assert "not valid JSON" in run("gdalinfo", tmp_path, status=1).stderr


@pytest.mark.parametrize("manifest", ["layer.json", "layer.json.gz", None])
@pytest.mark.parametrize(("was_gzipped", "step"), [(False, 1), (True, 1), (False, 2)])
def test_files_that_gzip_has_renamed(tmp_path, expected, manifest, was_gzipped, step):
    scheme = "slippyMap" if manifest else "tms"
    folder = write_tileset(tmp_path / "t", TILES, was_gzipped, bool(manifest), scheme=scheme)
    files = sorted(folder.glob("*/*/*"))[::step]
    for file in files + [folder / "layer.json"] * (manifest == "layer.json.gz"):
        file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes()))
        file.unlink()
    for name in (folder, shutil.make_archive(folder, "zip", folder)):
        assert_array_equal(open_raster(name).ReadAsArray(), expected)
    listed = set(open_raster(folder).GetFileList()) - {str(folder)}
    assert listed == {str(file) for file in folder.rglob("*.*")}
    assert post_extent(open_raster(next(folder.glob("2/4/*.gz")))) == (0, 0, 45, 45)


@pytest.mark.parametrize(
    "content", [zlib.compress(bytes(45_000)), b"Level one", bytes(20_000), b""], ids=range(4)
)
def test_foreign_files_named_terrain_are_refused(tmp_path, content):
    folder = write_tileset(tmp_path / "t", dict.fromkeys(TILES, content), manifest=False)
    for name in (folder, shutil.make_archive(folder, "zip", folder)):
        with pytest.raises(RuntimeError, match=r"\.terrain: is not Cesium terrain"):
            open_raster(name)


def test_custom_heightmaps_need_no_manifest(tmp_path):
    write_tileset(tmp_path, {(1, 2, 1): b"\x88\x13" * 33 * 33}, manifest=False)
    assert (open_raster(tmp_path, TILE_WIDTH=33).ReadAsArray() == 0).all()


@pytest.mark.parametrize("tiles", [TILES, {}], ids=["some tiles", "no tile"])
def test_an_unfinished_write_is_refused(tmp_path, tiles):
    folder = write_tileset(tmp_path / "t", tiles, manifest=False)
    write_file(folder / ".unfinished/progress", b"")
    (tmp_path / "t.mbtiles.unfinished").mkdir()
    archive = shutil.make_archive(folder, "zip", folder)
    for name in (folder, folder / "layer.json", archive, tmp_path / "t.mbtiles"):
        for prefix in ("", "CesiumTerrain:"):
            with pytest.raises(RuntimeError, match="is unfinished; .*RESUME=YES"):
                open_raster(f"{prefix}{name}")


def test_a_whole_tileset_opens_while_its_successor_is_unfinished(tmp_path, expected):
    for folder in ("clean/.unfinished", "t.mbtiles.unfinished"):
        (tmp_path / folder).mkdir()
    for name in (tmp_path / "clean", write_mbtiles(tmp_path / "t.mbtiles", TILES)):
        assert_array_equal(open_raster(name).ReadAsArray(), expected)


@pytest.mark.parametrize("word", ["terrain-rgb", "terrain", "heightmap-1.0", "png"])
def test_mbtiles_go_by_their_tiles(tmp_path, word):
    others = [
        b"\x89PNG\r\n\x1a\n".ljust(8452, b"\0"),
        b"RIFF\0\0\0\0WEBP",
        gzip.compress(b"\x1a\2ab"),
    ]
    for i, tile in enumerate(others):
        tiles = dict.fromkeys(TILES, tile)
        assert not is_claimed(write_mbtiles(tmp_path / f"{i}.mbtiles", tiles, bytes, format=word))
    first_damaged = TILES | {(0, 1, 0): b"cut"}
    assert is_claimed(write_mbtiles(tmp_path / "ours.mbtiles", first_damaged, format=word))


@pytest.mark.parametrize("has_log", [False, True])
def test_wal_mode_in_a_folder_that_cannot_be_written(tmp_path, has_log):
    source, folder = (
        write_mbtiles(tmp_path / "a.mbtiles", {(0, 1, 0): heightmap(1)}),
        tmp_path / "f",
    )
    folder.mkdir()
    with closing(sqlite3.connect(source, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("UPDATE tiles SET tile_data = ?", [heightmap(2)])
        shutil.copy(source, folder)
        if has_log:
            shutil.copy(f"{source}-wal", folder)
    before = {file: file.read_bytes() for file in folder.iterdir()}
    # Permissions bind root only once it gives up its right to override them.
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    if bound and subprocess.run(" ".join([*bound, "true"]), shell=True, check=False).returncode:
        pytest.skip("root cannot be bound by permissions here")
    folder.chmod(0o555)
    done = run(*bound, "cesium-terrain", "sample", folder / "a.mbtiles", stdin="9 9\n")
    assert float(done.stdout) == (2 if has_log else 1)
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_the_driver_can_be_forced(tmp_path, serve, expected):
    folder = tmp_path / "clean"
    names = [
        serve(folder).url,
        shutil.copy(folder / "layer.json", folder / "tiles.json"),
        shutil.copy(folder / "layer.json", folder / "layer.txt"),
        write_mbtiles(tmp_path / "tiles.db", TILES),
        shutil.move(shutil.make_archive(folder, "zip", folder), tmp_path / "tiles.pak"),
    ]
    for name in names:
        run("gdal_translate", "-if", "CesiumTerrain", name, tmp_path / "a.vrt")
        assert_array_equal(open_raster(tmp_path / "a.vrt").ReadAsArray(), expected)
    tile = write_file(tmp_path / "tile.bin", b"{" + heightmap(12)[1:])
    custom = write_mbtiles(tmp_path / "custom.mbtiles", {(1, 2, 1): bytes(2 * 33 * 33)})
    for name, side in [(tile, 65), (custom, 33)]:
        assert not is_claimed(name)
        done = run("gdalinfo", "-json", "-if", "CesiumTerrain", "-oo", f"TILE_WIDTH={side}", name)
        assert json.loads(done.stdout)["size"] == [side, side]
    (tmp_path / "empty").mkdir()
    said = run("gdalinfo", "-if", "CesiumTerrain", tmp_path / "empty", status=1).stderr
    assert "has neither a layer.json nor tiles" in said
