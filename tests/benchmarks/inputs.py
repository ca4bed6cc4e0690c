"""Generated inputs, kept between runs."""

import functools
import gzip
import json
import os
import shutil

import numpy as np

from support.tilesets import TEMPLATE, heightmap, write_file

LEVEL, FIRST_X, FIRST_Y, SIDE = 13, 8448, 6016, 128


def kept(name):
    """Turns `make(path, work)` into a function of the work folder that makes the file once."""

    def decorate(make):
        @functools.wraps(make)
        def get(work):
            if not (work / name).exists():
                partial = work / f"partial-{name}"
                shutil.rmtree(partial) if partial.is_dir() else partial.unlink(missing_ok=True)
                make(partial, work)
                partial.rename(work / name)
            return work / name

        return get

    return decorate


def rough_terrain(side, relief, seed=1):
    """Fractal heights, `side` square, spanning `relief` metres."""
    random = np.random.default_rng(seed)
    heights = random.standard_normal((5, 5), np.float32)
    amplitude = 1.0
    while len(heights) < side:
        for _ in range(2):
            wider = np.empty((2 * len(heights) - 1, heights.shape[1]), np.float32)
            wider[::2], wider[1::2] = heights, (heights[1:] + heights[:-1]) / 2
            heights = wider.T
        amplitude *= 0.52
        heights += amplitude * random.standard_normal(heights.shape, np.float32)
    heights = np.ascontiguousarray(heights[:side, :side])
    return (heights - heights.min()) * (relief / np.ptp(heights))


def write_manifest(folder, columns):
    def listed(up):
        first_x, first_y = FIRST_X >> up, FIRST_Y >> up
        last_x, last_y = (FIRST_X + columns - 1) >> up, (FIRST_Y + SIDE - 1) >> up
        return [{"startX": first_x, "startY": first_y, "endX": last_x, "endY": last_y}]

    available = [listed(LEVEL - level) for level in range(LEVEL + 1)]
    manifest = {"format": "heightmap-1.0", "tiles": [TEMPLATE], "available": available}
    write_file(folder / "layer.json", json.dumps(manifest).encode())


@kept("tiles")
def tileset(folder, _):
    """16,384 gzipped tiles on the deepest level, and the seven levels above."""
    heights = rough_terrain(64 * SIDE + 1, 4000)
    for up in range(8):
        posts, count = heights[:: 2**up, :: 2**up], SIDE >> up
        for i, j in np.ndindex(count, count):
            tile = heightmap(posts[64 * j : 64 * j + 65, 64 * i : 64 * i + 65])
            name = f"{LEVEL - up}/{(FIRST_X >> up) + i}/{(FIRST_Y >> up) + count - 1 - j}.terrain"
            write_file(folder / name, gzip.compress(tile, 6))
    write_manifest(folder, SIDE)


@kept("tiles-tenfold")
def tenfold_tileset(folder, work):
    """Ten copies side by side, as hard links."""
    for tile in tileset(work).glob("*/*/*.terrain"):
        level, x = int(tile.parts[-3]), int(tile.parts[-2])
        for copy in range(10):
            column = folder / f"{level}/{x + copy * (SIDE >> (LEVEL - level))}"
            column.mkdir(parents=True, exist_ok=True)
            os.link(tile, column / tile.name)
    write_manifest(folder, 10 * SIDE)
