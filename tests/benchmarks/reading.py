"""Heightmap tilesets through GDAL's programs and from Python."""

import numpy as np
from osgeo import gdal

import cesium_terrain
from benchmarks.inputs import FIRST_X, FIRST_Y, LEVEL, SIDE, kept, tenfold_tileset, tileset
from benchmarks.timing import call, compare, process
from support.oracle import run_oracle
from support.tilesets import tile_to_degrees

ALL_CORES = ["--config", "GDAL_NUM_THREADS", "ALL_CPUS"]
COG_OPTIONS = ["COMPRESS=DEFLATE", "NUM_THREADS=ALL_CPUS"]


@kept("predictor-cog.tif")
def predictor_cog(path, work):
    options = [*COG_OPTIONS, "PREDICTOR=YES"]
    gdal.Translate(str(path), str(tileset(work)), format="COG", creationOptions=options)


@kept("cog.tif")
def cog(path, work):
    gdal.Translate(str(path), str(tileset(work)), format="COG", creationOptions=COG_OPTIONS)


def random_points(count, columns, rows):
    random = np.random.default_rng(3)
    x, y = random.uniform(0, columns, count), random.uniform(0, rows, count)
    return tile_to_degrees(LEVEL, FIRST_X + x, FIRST_Y + y)


def compare_with_cesium(name, tiles, lon, lat, level, target, runs=3):
    ours = cesium_terrain.sample(tiles, lon, lat)

    def cesium():
        heights, printed = run_oracle(tiles, lon, lat, level, timed=True)
        np.testing.assert_allclose(ours, heights, rtol=0, atol=1e-5)
        return float(printed)

    job = call(cesium_terrain.sample, tiles, lon, lat)
    compare(name, job, "CesiumJS `sampleTerrain`", cesium, target, runs)


def run(work):
    tiles, out = tileset(work), work / "out.tif"

    def translate(source):
        return process("gdal_translate", "-q", *ALL_CORES, source, out, fresh=[out])

    for peer, source, target in [("predictor", predictor_cog, 2), ("none", cog, None)]:
        job = "gdal_translate, 16,384 tiles"
        compare(job, translate(tiles), f"DEFLATE COG, {peer}", translate(source(work)), target)

    def read_whole(source):
        return call(lambda: gdal.Open(str(source)).ReadAsArray())

    gdal.SetConfigOption("GDAL_NUM_THREADS", "ALL_CPUS")
    peer = read_whole(predictor_cog(work))
    compare("`ReadAsArray`, 16,384 tiles", read_whole(tiles), "DEFLATE COG, predictor", peer, 2)
    gdal.SetConfigOption("GDAL_NUM_THREADS", None)

    for name, columns, rows, target in [("16,384", SIDE, SIDE, 15), ("500", 25, 20, 25)]:
        lon, lat = random_points(10**6, columns, rows)
        compare_with_cesium(f"`sample`, 1M points in {name} tiles", tiles, lon, lat, LEVEL, target)

    def locate(source):
        return process("gdallocationinfo", "-valonly", "-wgs84", source, 7.1, 43.3)

    for name, source in [("16,384", tiles), ("163,840", tenfold_tileset(work))]:
        job = f"gdallocationinfo, one point, {name} tiles"
        compare(job, locate(source), "GeoTIFF", locate(cog(work)), 1 / 1.2, runs=21)
