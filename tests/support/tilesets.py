"""Writes tilesets for tests. Tiles are (z, x, y) with y from the south, as in `available`."""

import gzip
import json
from pathlib import Path

import numpy as np

TEMPLATE = "{z}/{x}/{y}.terrain"


def heightmap(metres, tail=b"\0\0"):
    """The bytes of a raw tile; `metres` is one height or 65 x 65 of them."""
    posts = np.rint((np.broadcast_to(metres, (65, 65)) + 1000) * 5)
    return posts.astype("<u2").tobytes() + tail


def block(z, x, y, columns, rows):
    return [(z, x + i, y + j) for i in range(columns) for j in range(rows)]


def with_ancestors(tiles):
    return sorted({(z - up, x >> up, y >> up) for z, x, y in tiles for up in range(z + 1)})


def available(tiles):
    levels = [[] for _ in range(max((z for z, _, _ in tiles), default=0) + 1)]
    for z, x, y in tiles:
        levels[z].append({"startX": x, "startY": y, "endX": x, "endY": y})
    return levels


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def write_tileset(folder, tiles, /, compress=False, manifest=True, **members):
    """Write `tiles`, a mapping to raw bytes. A member that is None is left out of layer.json."""
    folder = Path(folder)
    layer = {"format": "heightmap-1.0", "version": "1.2.3", "tiles": [TEMPLATE]}
    layer |= {"available": available(tiles), **members}
    for (z, x, y), content in tiles.items():
        row = 2**z - 1 - y if layer.get("scheme") == "slippyMap" else y
        template = layer["tiles"][(z + x + row) % len(layer["tiles"])].split("?")[0]
        name = template.format(z=z, x=x, y=row, version=layer["version"])
        write_file(folder / name, gzip.compress(content, 1) if compress else content)
    if manifest:
        given = {key: value for key, value in layer.items() if value is not None}
        write_file(folder / "layer.json", json.dumps(given).encode())
    return folder


def flat(tiles):
    """Each tile flat, at 100 m times its level."""
    return {tile: heightmap(100 * tile[0]) for tile in tiles}


def rough(tiles, seed=0):
    """Random posts, so that neighbours disagree on their border and every wrong choice shows."""
    random = np.random.default_rng(seed)
    return {tile: heightmap(random.uniform(-400, 2600, (65, 65))) for tile in tiles}


def tile_to_degrees(z, x, y, mercator=False):
    """Longitude and latitude of fractional tile coordinates."""
    x, y = np.asarray(x) / 2**z, np.asarray(y) / 2**z
    if mercator:
        return x * 360 - 180, np.degrees(np.arctan(np.sinh(np.pi * (2 * y - 1))))
    return x * 180 - 180, y * 180 - 90


def hard_points(random, x, y, columns, rows, count=2000):
    """Tile coordinates in and around a block: anywhere, and on diagonals, posts and borders."""
    u, v = (random.uniform(-0.5, n + 0.5, count) for n in (columns, rows))
    post_u, post_v = np.round(u * 64) / 64, np.round(v * 64) / 64
    along = random.uniform(0, 1 / 64, count)
    us = [u, post_u + along, post_u + along, post_u, np.round(u), u, np.round(u)]
    vs = [v, post_v + along, post_v - along, post_v, v, np.round(v), np.round(v)]
    return x + np.concatenate(us), y + np.concatenate(vs)
