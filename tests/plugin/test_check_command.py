import json

import numpy as np
import pytest

from support.meshes import MESH, flat_mesh
from support.rasters import run
from support.tilesets import available, block, heightmap, with_ancestors, write_tileset

TILES = [(0, 0, 0), *with_ancestors(block(12, 4280, 3100, 2, 2))]


def sound():
    def mask(z, x, y):
        return sum(1 << k for k in range(4) if (z + 1, 2 * x + k % 2, 2 * y + k // 2) in TILES)

    return {tile: heightmap(700, bytes([mask(*tile), 0])) for tile in TILES}


def findings(tileset, status):
    report = json.loads(run("cesium-terrain", "check", tileset, "--json", status=status).stdout)
    assert report["ok"] == (status == 0)
    return {finding["kind"]: finding["cases"] for finding in report["findings"]}


def test_sound_tilesets(tmp_path, sample_tiles):
    assert findings(write_tileset(tmp_path, sound(), manifest=False), 0) == {}
    assert run("cesium-terrain", "check", tmp_path).stdout == "17 tiles checked: no faults.\n"
    assert list(findings(sample_tiles, 0)) == ["gzip"]


@pytest.mark.parametrize(
    ("changes", "members", "kind", "tile"),
    [
        ({(0, 0, 0): None}, {}, "missing-root", "0/0/0"),
        ({(11, 2140, 1550): None}, {}, "missing-parent", "12/4280/3101"),
        (
            {(12, 4281, 3101): None},
            {"available": available(TILES)},
            "listed-but-absent",
            "12/4281/3101",
        ),
        ({}, {"available": available(TILES[:-1])}, "present-but-unlisted", "12/4281/3101"),
        ({(12, 4281, 3101): None}, {"available": None}, "child-mask", "11/2140/1550"),
        ({(12, 4280, 3100): b"Not found"}, {}, "damaged", "12/4280/3100"),
    ],
)
def test_faults(tmp_path, changes, members, kind, tile):
    write_tileset(tmp_path, {t: b for t, b in (sound() | changes).items() if b}, **members)
    found = findings(tmp_path, 1)
    found.pop("unused-child-mask", None)
    assert {name: cases[0]["tile"] for name, cases in found.items()} == {kind: tile}
    assert "To mend: " in run("cesium-terrain", "check", tmp_path, status=1).stdout


def test_cracks_and_fill(tmp_path):
    metres = np.full((65, 65), 700)
    metres[16, 0], metres[30:40, 30:40] = 712, 0
    found = findings(
        write_tileset(tmp_path / "a", sound() | {(12, 4281, 3100): heightmap(metres)}), 1
    )
    detail = "12 m against 12/4280/3100 at longitude 8.129883, latitude 46.263428"
    assert found["crack"] == [{"tile": "12/4281/3100", "detail": detail, "size_m": 12}]
    assert found["suspected-fill"] == [{"tile": "12/4281/3100", "detail": "at 0 m"}]
    meshes = {t: flat_mesh(50 * (t == TILES[-1])) for t in TILES}
    assert [
        case["size_m"]
        for case in findings(write_tileset(tmp_path / "b", meshes, **MESH), 1)["crack"]
    ] == [50, 50]


def test_gzip_must_be_declared(tmp_path, serve):
    write_tileset(tmp_path, sound(), compress=True)
    assert list(findings(serve(tmp_path).url, 1)) == ["undeclared-gzip"]
    assert findings(serve(tmp_path, headers={"Content-Encoding": "gzip"}).url, 0) == {}


def test_the_wrong_projection(tmp_path):
    cases = findings(write_tileset(tmp_path, sound(), projection="EPSG:3857"), 1)["outside-grid"]
    assert "12/4280/3100" in [case["tile"] for case in cases]
