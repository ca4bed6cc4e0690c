"""Writes small models as DXF, OBJ and glTF, and says which heights they should give."""

import base64
import json
import struct

import numpy as np
import pytest
from osgeo import osr

from support.scenes import (
    NORTH,
    UTM,
    WEST,
    crs_of,
)

QUADS = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [1, 3, 7, 5], [3, 2, 6, 7], [2, 0, 4, 6]]
IN_MAP = {"BUILDINGS_CRS": f"EPSG:{UTM}"}

# The middle of the DEM, which is 60 m square.
MIDDLE = np.array([WEST + 30, NORTH - 30, 0])
LON, LAT, _ = osr.CoordinateTransformation(crs_of(UTM), crs_of(4326)).TransformPoint(
    WEST + 30, NORTH - 30
)
AT_MIDDLE = {"MODEL_POSITION": f"{LON:.10f},{LAT:.10f}"}


def cuboid(low, high):
    corners = np.array([np.where(index[::-1], high, low) for index in np.ndindex(2, 2, 2)], float)
    return corners[QUADS]


# It reaches further north than east, so that a turn or a mirror shows.
SLAB = cuboid((-2, -4, 0), (6, 20, 12))


def expected(*cuboids):
    heights = np.zeros((60, 60))
    for faces in cuboids:
        (west, south, _), (east, north, top) = faces.min((0, 1)), faces.max((0, 1))
        own = heights[int(30 - north) : int(30 - south), int(30 + west) : int(30 + east)]
        own[:] = np.maximum(own, top)
    return pytest.approx(heights, abs=1e-3)


def y_up(faces):
    return faces[..., [0, 2, 1]] * [1, 1, -1]


def point(corner, slot=0):
    return [item for axis, value in enumerate(corner) for item in (10 * axis + 10 + slot, value)]


def faces_3d(faces, layer="0"):
    groups = []
    for face in faces:
        groups += [0, "3DFACE", 8, layer]
        for slot, corner in enumerate(face):
            groups += point(corner, slot)
    return groups


def polyface(faces):
    """Each face hides two of its edges."""
    groups = [0, "POLYLINE", 8, "0", 66, 1, 70, 64, 71, 4 * len(faces), 72, len(faces)]
    for corner in faces.reshape(-1, 3):
        groups += [0, "VERTEX", 8, "0", *point(corner), 70, 192]
    for i in range(0, 4 * len(faces), 4):
        groups += [0, "VERTEX", 8, "0", *point((0, 0, 0)), 70, 128]
        groups += [71, -i - 1, 72, i + 2, 73, -i - 3, 74, i + 4]
    return [*groups, 0, "SEQEND"]


def outline(corners):
    places = [item for corner in corners for item in point(corner[:2])]
    return [0, "LWPOLYLINE", 8, "0", 90, len(corners), 70, 1, *places]


def write_dxf(path, entities, block=(), units=0):
    sections = {
        "HEADER": [9, "$INSUNITS", 70, units],
        "BLOCKS": [0, "BLOCK", 2, "house", *point((0, 0, 0)), *block, 0, "ENDBLK"],
        "ENTITIES": entities,
    }
    lines = [
        i for name, own in sections.items() for i in (0, "SECTION", 2, name, *own, 0, "ENDSEC")
    ]
    path.write_text("".join(f"{line}\r\n" for line in [*lines, 0, "EOF"]))
    return path


def write_obj(path, *objects):
    lines = ["mtllib absent.mtl"]
    for number, faces in enumerate(objects):
        lines += [f"o part{number}", "usemtl brick"]
        for face in faces:
            lines += [f"v {x} {y} {z}" for x, y, z in face] + ["f -4 -3 -2 -1"]
    path.write_text("\n".join(lines))
    return path


def write_gltf(path, faces, nodes=({"mesh": 0},), roots=(0,), uri=None, **more):
    corners = faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype("<f4")
    data = corners.tobytes()
    bounds = {"min": corners.min(0).tolist(), "max": corners.max(0).tolist()}
    accessor = {"bufferView": 0, "componentType": 5126, "count": len(corners), "type": "VEC3"}
    gltf = more | {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [accessor | bounds],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data)}],
    }
    if path.suffix == ".glb":
        text = json.dumps(gltf).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(data), b"BIN") + data
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
        return path
    (path.parent / "the mesh.bin").write_bytes(data)
    embedded = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    gltf["buffers"][0]["uri"] = uri or embedded
    path.write_text(json.dumps(gltf))
    return path
