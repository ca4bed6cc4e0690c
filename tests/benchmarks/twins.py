"""Tilesets of several kinds, each with a DEFLATE COG of the same pixels."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
from osgeo import gdal

from benchmarks.inputs import kept, rough_terrain
from support.scenes import write_dem
from support.tilesets import available, tile_to_degrees
from support.writing import manifest_of, write

SAMPLE = Path(__file__).parents[2] / "sample_tiles"
LEVEL, FIRST_X, FIRST_Y, COLUMNS, ROWS = 14, 9600, 4800, 64, 48


def write_source(path, columns, rows):
    step = 180 / 2**LEVEL / 64
    west, north = tile_to_degrees(LEVEL, FIRST_X, FIRST_Y + rows)
    heights = rough_terrain(4097, 2200, seed=8)[: 64 * rows + 1]
    heights = np.pad(heights, [(0, 0), (0, max(0, 64 * columns - 4096))], "reflect")
    part = heights[:, : 64 * columns + 1]
    return write_dem(path, part, west - step / 2, north + step / 2, step, 4326)


def writer(name, columns=COLUMNS, rows=ROWS, **options):
    def make(path, work):
        gdal.PushErrorHandler("CPLQuietErrorHandler")  # Gzipped tiles bring a warning.
        write(write_source(work / "out.tif", columns, rows), path, COMPRESS="GZIP", **options)
        gdal.PopErrorHandler()

    return kept(name)(make)


folder = writer("andes")
mbtiles = writer("andes.mbtiles")
tenfold = writer("andes-tenfold", 10 * COLUMNS)
meshes = writer("andes-meshes", COLUMNS // 4, ROWS // 4, FORMAT="MESH")


@kept("andes-mixed")
def mixed(path, work):
    """Each patch ends on a level of its own, from 10 to 14, so most deep tiles are missing."""
    shutil.copytree(folder(work), path)
    depths = np.random.default_rng(5).choice([10, 11, 12, 13, 14], (16, 16))
    tiles = []
    for file in path.glob("*/*/*.terrain"):
        z, x, y = map(int, (*file.parts[-3:-1], file.stem))
        if z > 10 and z > depths[(x >> z - 10) % 16, (y >> z - 10) % 16]:
            file.unlink()
        else:
            tiles.append((z, x, y))
    (path / "layer.json").write_text(
        json.dumps(manifest_of(path) | {"available": available(tiles)})
    )


@kept("andes.zip")
def archive(path, work):
    with zipfile.ZipFile(path, "w") as out:
        for file in filter(Path.is_file, folder(work).rglob("*")):
            out.write(file, file.relative_to(folder(work)))


def cog_of(tileset, work):
    def make(path, _):
        options = ["COMPRESS=DEFLATE", "PREDICTOR=YES", "NUM_THREADS=ALL_CPUS"]
        gdal.Translate(str(path), str(tileset), format="COG", creationOptions=options)

    return kept(f"{tileset.name}.tif")(make)(work)


def pairs(work, url):
    """By name: what GDAL opens for the tileset, and for its twin. `url` serves the work folder."""
    local = {"Usual": folder(work), "Tiny": SAMPLE, "Tenfold": tenfold(work)}
    local |= {"Mixed": mixed(work), "Meshes": meshes(work)}
    twins = {name: (tiles, cog_of(tiles, work)) for name, tiles in local.items()}
    cog = twins["Usual"][1]
    return twins | {
        "Zip": (f"/vsizip/{archive(work)}", cog),
        "MBTiles": (mbtiles(work), cog),
        "HTTP": (f"{url}/andes/layer.json", f"/vsicurl/{url}/{cog.name}"),
    }
