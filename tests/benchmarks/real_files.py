"""Other producers' files, which nothing was tuned to, through the program, Python and QGIS."""

import importlib.util
import os
import sys
import zipfile
from functools import cache, partial
from pathlib import Path

from osgeo import gdal

import cesium_terrain
from benchmarks.interfaces import start_qgis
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


def qgis_algorithm(name, values):
    from qgis.core import QgsProcessingContext, QgsProcessingFeedback

    _, is_done = (
        provider().algorithm(name).run(values, QgsProcessingContext(), QgsProcessingFeedback())
    )
    assert is_done


@cache
def provider():
    """The plugin's algorithms, from the build that the Python package is in."""
    start_qgis()
    sys.path.append(str(Path(cesium_terrain.__file__).parents[2] / "qgis"))
    from cesium_terrain_qgis.provider import Provider
    from qgis.core import QgsApplication
    from qgis.PyQt.QtGui import QIcon

    algorithms = Provider(QIcon())
    QgsApplication.processingRegistry().addProvider(algorithms)
    return algorithms


def beside_the_program(work, command, terrain, name, algorithm, values, **options):
    """Python's function and QGIS's algorithm, which should never trail the program's command."""
    out = work / f"real-{name}"

    def afresh(function, *arguments):
        out.unlink(missing_ok=True)
        return call(function, *arguments)()

    flags = [
        word for key, value in options.items() for word in (f"--{key.replace('_', '-')}", value)
    ]
    program = process("cesium-terrain", command, terrain, out, *flags, fresh=[out])
    function = partial(getattr(cesium_terrain, command), **options)
    in_python = partial(afresh, function, str(terrain), str(out))
    compare(f"Python's `{command}` to {name}", in_python, "the program", program, 0.9, runs=3)
    if importlib.util.find_spec("qgis"):
        in_qgis = partial(afresh, qgis_algorithm, algorithm, values | {"OUTPUT": str(out)})
        compare(f"QGIS's `{algorithm}` to {name}", in_qgis, "the program", program, 0.9, runs=3)


def run(work):
    if "CESIUM_TERRAIN_TEST_DATA" not in os.environ:
        return
    data = Path(os.environ["CESIUM_TERRAIN_TEST_DATA"])
    beside = partial(beside_the_program, work)
    srtm = tiling(data, work)
    values = {"SOURCES": [str(srtm)], "VERTICAL_CRS": "none"}
    beside("tile", srtm, "srtm.mbtiles", "tile", values, vertical_crs="none")
    monaco, bilbao = data / "scenes/monaco", data / "scenes/bilbao"
    tiles, town = monaco / "tiles", {"buildings": str(monaco / "buildings.geojson")}
    values = {"TERRAIN": str(tiles / "layer.json"), "BUILDINGS": town["buildings"]}
    beside("shade", tiles, "monaco-map.png", "mappicture", values, **town)
    beside("view", tiles, "monaco-view.png", "view", values, **town)
    roofs = {"surfaces": "roofs", "spacing": 10, "time": "2027-06-21"}
    values |= {"SURFACES": "roofs", "OPTIONS": "SPACING=10", "DATE": "2027-06-21"}
    beside("sunlight", tiles, "monaco-roofs.gpkg", "sunlight", values, **town, **roofs)

    out = work / "out.tif"
    rasters = ["--buildings", bilbao / "BDSM.tif", "--trees", bilbao / "CDSM.tif"]
    day = ["--layer", "sun-hours", "--time", "2027-03-21"]
    ours = process("cesium-terrain", "shade", bilbao / "DEM.tif", out, *rasters, *day, fresh=[out])
    state("`sun-hours` among Bilbao's raster buildings and trees, 1359²", ours, runs=1)
