"""quantized-mesh-1.0, written and read from its specification."""

import gzip
import json
import struct
from types import SimpleNamespace

import numpy as np

MESH = {"format": "quantized-mesh-1.0"}
RADII = np.array([6378137, 6378137, 6356752.3142451793])


def earth_centred(lon, lat, height=0):
    lon, lat = np.radians(np.broadcast_arrays(lon, lat))
    up = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)
    surface = RADII**2 * up / np.linalg.norm(RADII * up, axis=-1, keepdims=True)
    return surface + up * np.asarray(height)[..., None]


def mesh(
    u, v, height, triangles, low=0, high=32767, extensions=(), centre=(0, 0, 0), radius=1, order="<"
):
    """`extensions` are (id, bytes). Codes wrap at the width of an index, so any order will do."""
    data = struct.pack("<3d2f7dI", *centre, low, high, *centre, radius, 0, 0, 0, len(u))
    for values in (u, v, height):
        steps = np.diff(np.asarray(values, np.int64), prepend=0)
        data += ((steps << 1) ^ (steps >> 63)).astype("<u2").tobytes()
    width = 4 if len(u) > 65536 else 2
    codes, mark = [], 0
    for index in np.ravel(triangles).tolist():
        codes.append((mark - index) % 256**width)
        mark += index == mark
    data += bytes(-len(data) % width) + struct.pack("<I", len(codes) // 3)
    data += np.array(codes, f"<u{width}").tobytes() + bytes(16)
    return data + b"".join(
        struct.pack(f"{order}BI", kind, len(body)) + body for kind, body in extensions
    )


def flat_mesh(metres, **options):
    return mesh(
        [0, 32767, 32767, 0],
        [0, 0, 32767, 32767],
        [0] * 4,
        [0, 1, 2, 0, 2, 3],
        metres,
        metres,
        **options,
    )


def listing(levels):
    """The metadata extension."""
    text = json.dumps({"available": levels}).encode()
    return 4, struct.pack("<I", len(text)) + text


def messy_mesh(random, side=7, partial=False, **options):
    """A shaken grid in any order and winding, with overlapping and degenerate triangles."""
    u, v = np.meshgrid(*[np.linspace(0, 32767, side).round().astype(int)] * 2)
    shake = 32767 // side // 3
    u[:, 1:-1] += random.integers(-shake, shake, (side, side - 2))
    v[1:-1] += random.integers(-shake, shake, (side - 2, side))
    corner = (np.arange(side - 1)[:, None] * side + np.arange(side - 1)).ravel()
    triangles = np.vstack(
        [
            np.c_[corner, corner + 1, corner + side],
            np.c_[corner + 1, corner + side, corner + side + 1],
        ]
    )
    triangles = triangles[random.random(len(triangles)) < (0.7 if partial else 1)]
    triangles = random.permutation(
        np.vstack([triangles, random.integers(0, side**2, (3, 3)), [[0, 1, 2], [5, 5, 9]]])
    )
    return mesh(
        u.ravel(),
        v.ravel(),
        random.integers(0, 32768, side**2),
        triangles,
        -431.7,
        1234.5,
        **options,
    )


def read_mesh(path):
    """A tile with 16-bit indices."""
    data = path.read_bytes()
    data = gzip.decompress(data) if data[:3] == b"\x1f\x8b\x08" else data
    *header, count = struct.unpack_from("<3d2f7dI", data)
    coded = np.frombuffer(data, "<u2", 3 * count, 92).astype(int).reshape(3, count)
    u, v, steps = np.cumsum((coded >> 1) ^ -(coded & 1), axis=1)
    at, lists = 92 + 6 * count, []
    for per_item in (3, 1, 1, 1, 1):
        length = per_item * struct.unpack_from("<I", data, at)[0]
        lists.append(np.frombuffer(data, "<u2", length, at + 4).astype(int))
        at += 4 + 2 * length
    extensions = {}
    while at < len(data):
        kind, length = struct.unpack_from("<BI", data, at)
        extensions[kind], at = data[at + 5 : at + 5 + length], at + 5 + length
    marks = np.cumsum(lists[0] == 0) - (lists[0] == 0)
    return SimpleNamespace(
        u=u, v=v, height=header[3] + (header[4] - header[3]) * steps / 32767,
        triangles=(marks - lists[0]).reshape(-1, 3), edges=lists[1:], extensions=extensions,
        sphere=np.array(header[5:8]), radius=header[8], horizon=np.array(header[9:12]),
    )  # fmt: skip
