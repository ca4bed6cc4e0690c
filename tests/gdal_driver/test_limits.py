"""Input past each stated limit is refused quickly, in a process with little memory and time."""

import gzip
import json
import os
import resource
import struct
import subprocess

import pytest

from support.meshes import MESH, flat_mesh, mesh
from support.server import server_process
from support.tilesets import available, heightmap, write_file, write_tileset

ROOT = (0, 1, 0)
TOO_MUCH = 65 << 20


def refusal(*command):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))

    is_sanitized = "san" in os.environ.get("LD_PRELOAD", "")  # That takes much more of both.
    done = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        text=True,
        preexec_fn=None if is_sanitized else cap,
    )
    assert done.returncode == 1, done.stderr
    return done.stderr


def read(tileset, *more):
    return refusal("gdal_translate", "-q", tileset, "/vsimem/out.tif", *more)


def counted(vertices, triangles):
    """A mesh of so many vertices and triangles, all in one corner."""
    width = 4 if vertices > 65536 else 2
    body = bytes(88) + struct.pack("<I", vertices) + bytes(6 * vertices)
    return (
        body
        + bytes(-len(body) % width)
        + struct.pack("<I", triangles)
        + bytes(3 * width * triangles)
    )


@pytest.mark.parametrize(
    ("members", "make", "message"),
    [
        ({}, lambda: gzip.compress(bytes(TOO_MUCH)), "inflates to more than the 73987 bytes"),
        ({}, lambda: bytes(1 << 20), "larger than the limit"),
        (MESH, lambda: gzip.compress(bytes(TOO_MUCH)), "inflates to more than the 67108864 bytes"),
        (MESH, lambda: bytes(88) + b"\xff" * 4, "ends inside the quantized mesh's vertices"),
        (MESH, lambda: counted(2**21 + 1, 0), "2097153 vertices, past the limit"),
        (MESH, lambda: counted(3, 2**22 + 1), "4194305 triangles, past the limit"),
        (
            MESH,
            lambda: mesh([0, 32767, 0], [0, 0, 32767], [0] * 3, [0, 1, 2] * 100_000),
            "cover the tile 50000 times over",
        ),
    ],
)
def test_tiles(tmp_path, members, make, message):
    said = read(write_tileset(tmp_path, {ROOT: make()}, **members))
    assert message in said
    assert "0/1/0.terrain" in said


def staircase(count):
    steps = [{"startX": 2 * i, "endX": 2 * i, "startY": i, "endY": i + count} for i in range(count)]
    return [*available([ROOT]), *[[]] * 19, steps]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (lambda: {"description": " " * TOO_MUCH}, "larger than the limit of 67108864 bytes"),
        (lambda: {"name": json.loads("[" * 65 + "]" * 65)}, "nested more than 64 deep"),
        (lambda: {"available": [[]] * 32}, "at most 31 levels"),
        (lambda: {"available": staircase(50_000)}, "cut each other into millions of pieces"),
        (lambda: {"parentUrl": "."}, "parentUrl leads in a circle"),
    ],
)
def test_manifests(tmp_path, members, message):
    said = read(write_tileset(tmp_path, {ROOT: heightmap(0)}, **members()))
    assert message in said
    assert "layer.json" in said


def test_a_deep_stack(tmp_path):
    for i in range(20):
        write_tileset(tmp_path / str(i), {ROOT: flat_mesh(0)}, parentUrl=f"../{i + 1}", **MESH)
    assert "more than 16 tilesets" in read(tmp_path / "0")


def test_a_lerc_header_of_gigabytes(tmp_path):
    service = {
        "spatialReference": {"wkid": 4326},
        "extent": {"xmin": -180, "ymin": -90, "xmax": 180, "ymax": 90},
        "tileInfo": {"rows": 16, "cols": 16, "format": "LERC", "lods": [{}]},
    }
    write_file(tmp_path / "ImageServer/index.json", json.dumps(service).encode())
    tile = b"CntZImage " + struct.pack("<4id4i", 11, 8, 19_000, 19_000, 0.1, 0, 0, 0, 0)
    write_file(tmp_path / "ImageServer/tile/0/0/0", tile + bytes(64))
    with server_process(tmp_path) as url:
        assert "has 19000 by 19000 posts" in read(f"CesiumTerrain:{url}/ImageServer")


def test_a_city_model_nested_without_end(tmp_path):
    model = write_file(tmp_path / "a.city.json", b'{"type": "CityJSON", "a": ' + b"[" * 10**7)
    said = refusal("cesium-terrain", "shade", "flat", tmp_path / "a.png", "--buildings", model)
    assert "a.city.json: the JSON is nested more than 64 deep" in said


def test_outputs(sample_tiles, tmp_path):
    shade = ["cesium-terrain", "shade", sample_tiles, tmp_path / "a.tif", "--resolution", 1e-7]
    assert "past the limit of 20 billion pixels" in refusal(*shade)
    view = ["cesium-terrain", "view", sample_tiles, tmp_path / "a.png", "--size", "90000x90000"]
    assert "--size" in refusal(*view)
    assert not list(tmp_path.iterdir())
