"""Tilesets from DEMs of 8192² pixels: written, updated and copied."""

import itertools
import os
import shutil

import numpy as np
from osgeo import gdal

from benchmarks.inputs import kept, rough_terrain
from benchmarks.reading import ALL_CORES
from benchmarks.timing import OLD_GDAL, compare, process, time_and_memory
from support.scenes import write_dem

STEP = 1 / 3000  # Nearly the posts' spacing on level 13, but not on them.


@kept("degrees.tif")
def dem(path, _):
    write_dem(path, rough_terrain(8192, 4000), 6.01, 47.01, STEP, 4326)


@kept("fractal.tif")
def fractal(path, _):
    """So rough that a mesh keeps most of its pixels."""
    noise = np.random.default_rng(2).normal(0, 8, (8192, 8192)).astype(np.float32)
    write_dem(path, rough_terrain(8192, 4000) + noise, 6.01, 47.01, STEP, 4326)


@kept("sheets")
def sheets(folder, work):
    """The usual DEM in a hundred sheets."""
    folder.mkdir()
    edges = np.linspace(0, 8192, 11).astype(int).tolist()
    for x, y in np.ndindex(10, 10):
        window = [edges[x], edges[y], edges[x + 1] - edges[x], edges[y + 1] - edges[y]]
        gdal.Translate(str(folder / f"{y}-{x}.tif"), str(dem(work)), srcWin=window)


@kept("tenfold-sheets")
def tenfold_sheets(folder, work):
    """Ten copies of those side by side, each moved by a file of its own beside a link."""
    folder.mkdir()
    for sheet, copy in itertools.product(sheets(work).iterdir(), range(10)):
        west, step, _, north, *_ = gdal.Open(str(sheet)).GetGeoTransform()
        place = (
            f"{west + copy % 5 * 8192 * step},{step},0,{north - copy // 5 * 8192 * step},0,{-step}"
        )
        (folder / f"{copy}-{sheet.name}").hardlink_to(sheet)
        (folder / f"{copy}-{sheet.name}.aux.xml").write_text(
            f"<PAMDataset><GeoTransform>{place}</GeoTransform></PAMDataset>"
        )


def tile(*words):
    return ["cesium-terrain", "tile", "-q", "--maxzoom", "13", "--vertical-crs", "none", *words]


def write_cog(source, work):
    out = work / "out.tif"
    options = ["-co", "COMPRESS=DEFLATE", "-co", "PREDICTOR=YES", "-co", "RESAMPLING=AVERAGE"]
    return process(
        "gdal_translate", "-q", "-of", "COG", *options, *ALL_CORES, source, out, fresh=[out]
    )


def compare_with_cogs(work):
    tiles = work / "written"

    def translate(kind):
        options = ["-co", f"FORMAT={kind}", "-co", "MAXZOOM=13", "-co", "COMPRESS=GZIP"]
        return [
            "gdal_translate",
            "-q",
            "-of",
            "CesiumTerrain",
            *options,
            *ALL_CORES,
            dem(work),
            tiles,
        ]

    for name, words, source, target in [
        ("gdal_translate to gzipped heightmaps", translate("HEIGHTMAP"), dem, 3.5),
        ("gdal_translate to gzipped meshes", translate("MESH"), dem, 1),
        ("`tile --format heightmap`", tile(dem(work), tiles, "--format", "heightmap"), dem, 3.5),
        ("`tile`, meshes with normals", tile(dem(work), tiles), dem, 1),
        ("the same on a fractal that keeps most pixels", tile(fractal(work), tiles), fractal, 1),
    ]:
        ours, cog = process(*words, fresh=[tiles]), write_cog(source(work), work)
        compare(name, ours, "writing a COG", cog, target if OLD_GDAL else None, runs=1)


def update_and_copy(work):
    tiles, copied = work / "written", work / "copied"
    rebuild = process(*tile(sheets(work), tiles), fresh=[tiles])

    def update():
        sheet = gdal.Open(str(sheets(work) / "4-4.tif"), gdal.GA_Update)
        sheet.GetRasterBand(1).WriteArray(np.ascontiguousarray(sheet.ReadAsArray()[::-1]))
        sheet = None
        return process(*tile(sheets(work), tiles, "--update"))()

    rebuild()
    compare("`tile --update`, one of 100 sheets", update, "a rebuild", rebuild, 20, runs=2)
    ours = process("cesium-terrain", "copy", "-q", tiles, copied, fresh=[copied])
    compare(
        "`copy`", ours, "cp -r", process("cp", "-r", tiles, copied, fresh=[copied]), 1 / 1.5, runs=3
    )
    shutil.rmtree(copied)


def run(work):
    compare_with_cogs(work)
    update_and_copy(work)
    for name, source in [("100 sheets", sheets(work)), ("1,000 sheets", tenfold_sheets(work))]:
        shutil.rmtree(work / "written")
        _, peak = time_and_memory(tile(source, work / "written"), os.cpu_count())
        print(f"| peak memory of `tile` on {name} | {peak:.0f} MB | | | | 400 MB |", flush=True)
    shutil.rmtree(work / "written")
