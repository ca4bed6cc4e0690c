"""Other producers' files, which nothing was tuned to, through the program and through Python."""

import os
import shutil
import zipfile
from functools import partial
from pathlib import Path

from osgeo import gdal

import cesium_terrain
from benchmarks.timing import call, compare, process, state
from benchmarks.writing import write_cog


def tiling(data, work):
    zipfile.ZipFile(data / "dem/N00E011.hgt.zip").extractall(work)
    srtm, projected, tiles = work / "N00E011.hgt", work / "srtm-utm.tif", work / "written"
    gdal.Warp(str(projected), str(srtm), dstSRS="EPSG:32633", resampleAlg="cubic")
    for name, dem in [("an SRTM tile of hills", srtm), ("the same in UTM", projected)]:
        ours = process(
            "cesium-terrain", "tile", dem, tiles, "--vertical-crs", "none", fresh=[tiles]
        )
        compare(f"`tile`, {name}", ours, "writing a COG", write_cog(dem, work), 1)
    return srtm


def beside_the_program(work, command, terrain, name, **options):
    """Python's function beside the program's command, which it should never trail."""
    out = work / f"real-{name}"

    def from_python():
        shutil.rmtree(out) if out.is_dir() else out.unlink(missing_ok=True)
        return call(partial(getattr(cesium_terrain, command), str(terrain), str(out), **options))()

    flags = [
        word for key, value in options.items() for word in (f"--{key.replace('_', '-')}", value)
    ]
    program = process("cesium-terrain", command, terrain, out, *flags, fresh=[out])
    compare(f"Python's `{command}` to {name}", from_python, "the program", program, 0.9, runs=3)


def run(work):
    if "CESIUM_TERRAIN_TEST_DATA" not in os.environ:
        return
    data = Path(os.environ["CESIUM_TERRAIN_TEST_DATA"])
    beside = partial(beside_the_program, work)
    beside("tile", tiling(data, work), "srtm.mbtiles", vertical_crs="none")
    monaco, bilbao = data / "scenes/monaco", data / "scenes/bilbao"
    town = {"buildings": str(monaco / "buildings.geojson")}
    beside("shade", monaco / "tiles", "monaco-map.png", **town)
    beside("view", monaco / "tiles", "monaco-view.png", **town)
    roofs = {"surfaces": "roofs", "spacing": 10, "time": "2027-06-21"}
    beside("sunlight", monaco / "tiles", "monaco-roofs.gpkg", **town, **roofs)

    out = work / "out.tif"
    rasters = ["--buildings", bilbao / "BDSM.tif", "--trees", bilbao / "CDSM.tif"]
    day = ["--layer", "sun-hours", "--time", "2027-03-21"]
    ours = process("cesium-terrain", "shade", bilbao / "DEM.tif", out, *rasters, *day, fresh=[out])
    state("`sun-hours` among Bilbao's raster buildings and trees, 1359²", ours, runs=1)
