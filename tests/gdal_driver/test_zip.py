"""Tilesets in zip files, as people and their programs make them."""

import json
import zipfile

import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.rasters import open_raster
from support.server import server_process
from support.tilesets import available, block, heightmap, rough, write_file, write_tileset
from support.writing import manifest_of

PATCH = block(6, 70, 40, 3, 2)


@pytest.fixture
def tiles(tmp_path):
    return write_tileset(tmp_path / "tiles", rough(PATCH))


def pack(folder, *prefixes, slash="/", method=zipfile.ZIP_DEFLATED, comment=b"", others=()):
    path = folder.with_name("packed.zip")
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.comment = comment
        for name in others:
            archive.writestr(name, "junk")
        for prefix in prefixes:
            for file in sorted(folder.rglob("*.*")):
                name = prefix + file.relative_to(folder).as_posix()
                archive.writestr(name.replace("/", slash), file.read_bytes())
    return path


def assert_same(name, folder):
    assert_array_equal(open_raster(name).ReadAsArray(), open_raster(folder).ReadAsArray())


@pytest.mark.parametrize(
    ("prefix", "options"),
    [
        ("", {}),
        ("", {"method": zipfile.ZIP_STORED, "comment": b"c" * 60000}),
        ("./", {}),
        ("tiles/", {"slash": "\\"}),
        ("Höhe/", {"others": ["__MACOSX/Höhe/6/70/40.terrain", ".DS_Store", "README.txt"]}),
        ("export/v2/tiles/", {"others": ["export/notes/layer.json", "export/v2/tiles.txt"]}),
    ],
)
@pytest.mark.parametrize("has_manifest", [True, False])
def test_the_tileset_is_found(tiles, prefix, options, has_manifest):
    if not has_manifest:
        (tiles / "layer.json").unlink()
    archive = pack(tiles, prefix, **options)
    for name in (archive, f"/vsizip/{archive}", f"/vsizip/{archive}/{prefix}".rstrip("./")):
        assert_same(name, tiles)
    assert all(gdal.VSIStatL(file) for file in open_raster(archive).GetFileList())


def test_sizes_and_offsets_in_zip64_fields(tiles, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 0)
    assert_same(pack(tiles, ""), tiles)


def test_a_name_in_an_old_encoding(tiles):
    archive = pack(tiles, "H#he/")
    archive.write_bytes(archive.read_bytes().replace(b"H#he/", "Höhe/".encode("cp437")))
    assert_same(archive, tiles)


def test_on_a_server(tiles):
    with server_process(pack(tiles, "tiles/").parent) as url:
        assert_same(f"/vsizip//vsicurl/{url}/packed.zip", tiles)


def test_every_interface_takes_it(tiles):
    archive = pack(tiles, "tiles/")
    assert gdal.IdentifyDriver(str(archive)).ShortName == "CesiumTerrain"
    assert cesium_terrain.sample(archive, 18, 24) == cesium_terrain.sample(tiles, 18, 24)
    assert_same(f"TerrainShade:{archive}", f"TerrainShade:{tiles}")
    reports = [cesium_terrain.check(name)["findings"] for name in (archive, tiles)]
    zipped, plain = ([(found["kind"], found["cases"]) for found in report] for report in reports)
    assert zipped == plain != []


def test_a_parent_beside_it(tmp_path):
    write_tileset(tmp_path / "all/base", {(0, 0, 0): heightmap(1)})
    top = write_tileset(tmp_path / "all/top", {(0, 1, 0): heightmap(2)})
    manifest = manifest_of(top) | {"parentUrl": "../base", "available": available([(0, 1, 0)])}
    write_file(top / "layer.json", json.dumps(manifest).encode())
    archive = pack(tmp_path / "all", "")
    assert cesium_terrain.sample(f"/vsizip/{archive}/top", [-9, 9], 9).tolist() == [1, 2]


def test_several_tilesets_are_named(tiles):
    with pytest.raises(RuntimeError, match="packed.zip/north and .*packed.zip/south are both"):
        open_raster(pack(tiles, "north/", "south/"))


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_damaged_tile_is_named(tiles, method):
    archive = pack(tiles, "", method=method)
    with zipfile.ZipFile(archive) as listing:
        start = listing.getinfo("6/71/40.terrain").header_offset
    content = bytearray(archive.read_bytes())
    content[start + 999] ^= 1
    archive.write_bytes(content)
    gdal.FileFromMemBuffer("/vsimem/damaged.zip", bytes(content))
    for name in (archive, f"/vsizip/{{{archive}}}/layer.json", "/vsizip//vsimem/damaged.zip"):
        with pytest.raises(RuntimeError, match="71/40.terrain: does not match its checksum"):
            open_raster(name).ReadAsArray()
    gdal.Unlink("/vsimem/damaged.zip")


def test_a_method_that_gdal_lacks_is_an_error(tiles):
    with pytest.raises(RuntimeError, match="layer.json: .*; zip it with Deflate"):
        open_raster(pack(tiles, "", method=zipfile.ZIP_LZMA))


def test_a_tile_that_inflates_past_the_limit(tiles):
    write_file(tiles / "6/70/40.terrain", bytes(10**7))
    with pytest.raises(RuntimeError, match="70/40.terrain: larger than the limit"):
        open_raster(pack(tiles, "")).ReadAsArray()


def test_a_download_that_was_cut_short(tiles):
    archive = pack(tiles, "")
    archive.write_bytes(archive.read_bytes()[:-99])
    with pytest.raises(RuntimeError, match="packed.zip: is empty, cut short or no zip file"):
        open_raster(f"CesiumTerrain:{archive}")


def test_other_zip_files_are_left_to_other_drivers(tmp_path):
    archive = tmp_path / "N43E007.hgt.zip"
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as out:
        out.writestr("N43E007.hgt", bytes(2 * 1201 * 1201))
    assert open_raster(archive).GetDriver().ShortName == "SRTMHGT"
    with pytest.raises(RuntimeError, match="has neither a layer.json nor tiles"):
        open_raster(f"CesiumTerrain:{archive}")
