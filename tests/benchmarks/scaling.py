"""How jobs scale from one core to all, and to ten times their size."""

import os
import shutil
import statistics
import sys

from osgeo import gdal

from benchmarks import shading, twins, writing
from benchmarks.inputs import kept
from benchmarks.timing import time_and_memory

TENTH = [0, 0, 2590, 2590]  # Of 8192² pixels.
SCAN = "import sys; from osgeo import gdal; d = gdal.Open(sys.argv[1]); [d.ReadRaster(0, y, d.RasterXSize, 256) and 0 for y in range(0, d.RasterYSize - 256, 256)]"


@kept("tenth-dem.tif")
def tenth_of_map(path, work):
    gdal.Translate(str(path), str(shading.dem(work)), srcWin=TENTH)


@kept("tenth-degrees.tif")
def tenth_of_source(path, work):
    gdal.Translate(str(path), str(writing.dem(work)), srcWin=TENTH)


def measured(words, cores, work, runs):
    """The median seconds and megabytes of a process on so many cores."""

    def once():
        (work / "out.tif").unlink(missing_ok=True)
        shutil.rmtree(work / "written", ignore_errors=True)
        return time_and_memory(words, cores)

    return [
        statistics.median(column) for column in zip(*(once() for _ in range(runs)), strict=True)
    ]


def jobs(work):
    """By name: a command with `...` for its input, that input, and one of ten times the size."""
    out, written = work / "out.tif", work / "written"
    tiles = twins.folder(work), twins.tenfold(work)
    sources = tenth_of_source(work), writing.dem(work)
    maps = tenth_of_map(work), shading.dem(work)
    shade = ["cesium-terrain", "shade", ..., out, "--like", ...]
    town = ["--buildings", shading.footprints(work)]
    return {
        "Reading in strips from Python": ([sys.executable, "-c", SCAN, ...], *tiles),
        "gdal_translate to a GeoTIFF": (["gdal_translate", ..., out], *tiles),
        "`tile`, heightmaps": (writing.tile(..., written, "--format", "heightmap"), *sources),
        "`tile`, meshes": (writing.tile(..., written), *sources),
        "Hillshade": ([*shade, "--layer", "hillshade"], *maps),
        "Shadow with buildings": ([*shade, "--layer", "shadow", "--altitude", 25, *town], *maps),
    }


def run(work):
    cores = os.cpu_count()
    print("| Job | Large, one core | Large, all cores | Gain | Small | Growth | Memory |")
    print("|---" * 7 + "|")
    for name, (words, *inputs) in jobs(work).items():
        small, large = ([given if word is ... else word for word in words] for given in inputs)
        small_s, small_mb = measured(small, cores, work, runs=3)
        large_s, large_mb = measured(large, cores, work, runs=1 if "tile" in name else 3)
        alone_s, _ = measured(large, 1, work, runs=1)
        times = f"{alone_s:.3g} s | {large_s:.3g} s | {alone_s / large_s:.2f}× | {small_s:.3g} s"
        growth = f"{large_s / small_s:.1f}× | {small_mb:.0f} to {large_mb:.0f} MB"
        print(f"| {name} | {times} | {growth} |", flush=True)
