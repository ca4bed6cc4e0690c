"""What makes tiles vanish in Cesium, and remedies that work on the tileset at hand."""

import gzip
import json
import shutil
import struct
import subprocess

import numpy as np
import pytest

import cesium_terrain
from support.meshes import RADII, read_mesh
from support.scenes import hills, write_dem
from support.writing import contents, manifest_of, write


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The same hills, 500 m up, in each format."""
    folder = tmp_path_factory.mktemp("written")
    dem = write_dem(folder / "dem.tif", 500 + hills(16, 40), step=200)
    for kind in ("MESH", "HEIGHTMAP"):
        write(dem, folder / kind, FORMAT=kind, MAXZOOM=12)
    return folder


@pytest.fixture
def copy(written, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda kind: shutil.copytree(written / kind, tmp_path / "Anna's tiles")


def findings(tileset):
    found = {finding["kind"]: finding for finding in cesium_terrain.check(tileset)["findings"]}
    return found


def edit(tiles, **members):
    layer = {key: value for key, value in (manifest_of(tiles) | members).items() if value != "drop"}
    (tiles / "layer.json").write_text(json.dumps(layer))


def follow(finding):
    subprocess.run(finding["remedy"].split(": ")[-1], shell=True, check=True, capture_output=True)


def tile_files(tiles, level="[0-9]*"):
    return sorted(tiles.glob(f"{level}/*/*.terrain"))


def overwrite(file, offset, layout, *values):
    data = bytearray(file.read_bytes())
    struct.pack_into(layout, data, offset, *values)
    file.write_bytes(data)


@pytest.mark.parametrize(
    ("sphere", "is_wrong"),
    [
        (lambda tile: (*tile.sphere, tile.radius / 2), True),
        (lambda tile: (*(tile.sphere + tile.radius), tile.radius), True),
        (lambda tile: (*tile.sphere, np.nan), True),
        (lambda tile: (*tile.sphere, tile.radius * 0.95), False),
        (lambda tile: (*tile.sphere, tile.radius * 3), False),
    ],
)
def test_spheres(copy, sphere, is_wrong):
    tiles = copy("MESH")
    file = tile_files(tiles, 12)[0]
    overwrite(file, 32, "<4d", *sphere(read_mesh(file)))
    assert [(k, f["count"]) for k, f in findings(tiles).items()] == [
        ("bounding-sphere", 1)
    ] * is_wrong


@pytest.mark.parametrize(
    ("point", "is_wrong"),
    [
        (lambda tile: (0, 0, 0), True),
        (lambda tile: -tile.horizon, True),
        (lambda tile: tile.horizon[[1, 0, 2]], True),
        (lambda tile: tile.horizon * 0.99, True),
        (lambda tile: tile.horizon * RADII, False),  # In metres, it is only never hidden.
        (lambda tile: [np.nan] * 3, False),
    ],
)
def test_horizon_points(copy, point, is_wrong):
    tiles = copy("MESH")
    file = tile_files(tiles, 12)[0]
    overwrite(file, 64, "<3d", *point(read_mesh(file)))
    assert list(findings(tiles)) == ["horizon-point"] * is_wrong
    overwrite(file, 24, "<f", -1)  # Under the ellipsoid, Cesium makes its own point.
    assert "horizon-point" not in findings(tiles)


def test_writing_again_mends_headers_and_keeps_the_triangles(copy, tmp_path):
    tiles = copy("MESH")
    for file in tile_files(tiles):
        overwrite(file, 32, "<7d", 0, 0, 0, 1, -1, 0, 0)
    follow(findings(tiles)["bounding-sphere"])
    assert findings(tmp_path / "mended") == {}
    for file in tile_files(tiles):
        mended = tmp_path / "mended" / file.relative_to(tiles)
        assert mended.read_bytes()[88:] == file.read_bytes()[88:]


@pytest.mark.parametrize("kind", ["MESH", "HEIGHTMAP"])
def test_maxzoom(copy, kind):
    tiles = copy(kind)
    for harmless in (12, 20, "drop"):
        edit(tiles, maxzoom=harmless)
        assert findings(tiles) == {}
    edit(tiles, maxzoom=11)
    found = findings(tiles)["maxzoom"]
    assert (found["fault"], found["count"]) == (True, len(tile_files(tiles, 12)))
    assert '"maxzoom": 12' in found["remedy"]
    edit(tiles, maxzoom=0)
    assert findings(tiles)["maxzoom"]["count"] == len(tile_files(tiles)) - 2
    edit(tiles, available="drop")  # Cesium then has no limit.
    assert "maxzoom" not in findings(tiles)


def test_meshes_under_the_wrong_scheme(copy):
    tiles = copy("MESH")
    edit(tiles, scheme="slippyMap")
    assert '"scheme": "tms"' in findings(tiles)["bounding-sphere"]["remedy"]


@pytest.mark.parametrize("kind", ["MESH", "HEIGHTMAP"])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_writing_again_mends_it_and_keeps_the_format(copy, tmp_path, kind, is_zipped):
    tiles = copy(kind)
    (tiles / "0/0/0.terrain").unlink()
    source = shutil.make_archive(tmp_path / "packed", "zip", tiles) if is_zipped else tiles
    follow(findings(source)["missing-root"])
    assert findings(tmp_path / "mended") == {}
    assert manifest_of(tmp_path / "mended")["format"] == manifest_of(tiles)["format"]


@pytest.mark.parametrize(("step", "effect"), [(1, "The tiles are"), (2, "Only some")])
def test_unzipping_gives_the_same_bytes(copy, tmp_path, step, effect):
    tiles = copy("HEIGHTMAP")
    before = contents(tiles)
    for file in tile_files(tiles)[::step]:
        file.write_bytes(gzip.compress(file.read_bytes()))
    in_zip = findings(shutil.make_archive(tmp_path / "packed", "zip", tiles))["gzip"]
    assert "unpacked" in in_zip["remedy"]
    found = findings(tiles)["gzip"]
    assert found["effect"].startswith(effect)
    subprocess.run(found["remedy"].split("in place: ")[1], shell=True, check=True)
    assert contents(tiles) == before


def test_gzip_is_no_news_in_mbtiles(written, tmp_path):
    assert findings(write(written / "dem.tif", tmp_path / "a.mbtiles", MAXZOOM=12)) == {}


@pytest.mark.parametrize(("kind", "other"), [("MESH", "HEIGHTMAP"), ("HEIGHTMAP", "MESH")])
def test_tiles_of_another_format(written, copy, serve, kind, other):
    tiles = copy(kind)
    true_format = manifest_of(tiles)["format"]
    edit(tiles, format=manifest_of(written / other)["format"])
    for name in (tiles, serve(tiles).url):
        found = findings(name)
        assert list(found) == ["wrong-format"]
        assert f'Set "format": "{true_format}"' in found["wrong-format"]["remedy"]
    edit(tiles, format=true_format)
    shutil.copy(written / other / "0/0/0.terrain", tiles / "0/0/0.terrain")
    assert "one format for all" in findings(tiles)["wrong-format"]["remedy"]


def test_pictures_are_named(copy):
    tiles = copy("HEIGHTMAP")
    (tiles / "0/0/0.terrain").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(99))
    assert findings(tiles)["wrong-format"]["cases"] == [{"tile": "0/0/0", "detail": "pictures"}]


@pytest.mark.parametrize("name", ["pietersberg", "vcs-demo", "vcs-one-level"])
def test_other_producers_headers_raise_no_alarm(outside_data, name):
    kinds = findings(outside_data / "mesh" / name).keys()
    assert not kinds & {"bounding-sphere", "horizon-point", "maxzoom", "wrong-format"}
