"""Each way of reading, on each kind of tileset, beside the same job on a COG."""

import functools
import importlib.util
import os
import re

import numpy as np
from osgeo import gdal

from benchmarks import twins
from benchmarks.reading import ALL_CORES
from benchmarks.timing import call, medians, process
from support.server import server_process


def bounds(dataset):
    west, dx, _, north, _, dy = dataset.GetGeoTransform()
    return west, north + dy * dataset.RasterYSize, west + dx * dataset.RasterXSize, north


def points_in(source, count):
    west, south, east, north = bounds(gdal.Open(str(source)))
    places = np.random.default_rng(6).uniform([west, south], [east, north], (count, 2))
    return "".join(f"{lon:.7f} {lat:.7f}\n" for lon, lat in places).encode()


def from_python(read):
    def work(source):
        gdal.VSICurlClearCache()
        gdal.SetConfigOption("GDAL_NUM_THREADS", "ALL_CPUS")
        read(source)

    return lambda source: call(work, str(source))


def scanlines(source):
    dataset = gdal.Open(source)
    band = dataset.GetRasterBand(1)
    for row in range(band.YSize):
        band.ReadRaster(0, row, band.XSize, 1)


def windows(source):
    dataset = gdal.Open(source)
    room = dataset.RasterXSize - 256, dataset.RasterYSize - 256
    for x, y in np.random.default_rng(7).integers(0, room, (200, 2)).tolist():
        dataset.ReadRaster(x, y, 256, 256)


@functools.cache
def start_qgis():
    from qgis.core import QgsApplication

    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QgsApplication([], False)
    application.initQgis()
    return application


def in_qgis(source, pans):
    """Opens a layer and draws all of it; then pans across it, with posts 1.5 screen pixels apart."""
    from qgis import core
    from qgis.PyQt.QtCore import QSize

    layer = core.QgsRasterLayer(source)
    layer.dataProvider().setZoomedInResamplingMethod(layer.dataProvider().ResamplingMethod.Bilinear)
    layer.setResamplingStage(core.QgsRasterPipe.ResamplingStage.Provider)
    whole, unit = layer.extent(), layer.rasterUnitsPerPixelX() / 1.5
    views = [whole] if pans == 0 else []
    for i in range(pans):
        centre = core.QgsPointXY(
            whole.center().x() + (i - pans / 2) * 400 * unit, whole.center().y()
        )
        views.append(core.QgsRectangle.fromCenterAndSize(centre, 1600 * unit, 900 * unit))
    for view in views:
        settings = core.QgsMapSettings()
        settings.setLayers([layer])
        settings.setOutputSize(QSize(1600, 900))
        settings.setExtent(view)
        job = core.QgsMapRendererParallelJob(settings)
        job.start()
        job.waitForFinished()


def jobs(out, twin):
    """By name: a function from a source to a job."""

    def program(*words, stdin=None):
        def job(source):
            given = [source if word is ... else word for word in words]
            return process(*given, *ALL_CORES, fresh=[out], stdin=stdin)

        return job

    def translate(*flags):
        return program("gdal_translate", "-q", *flags, ..., out)

    def locate(count):
        return program("gdallocationinfo", "-valonly", "-geoloc", ..., stdin=points_in(twin, count))

    enlarge = ["-srcwin", 100, 100, 400, 400, "-outsize", 4000, 4000, "-r", "bilinear"]
    table = {
        "gdalinfo": program("gdalinfo", ...),
        "gdallocationinfo, 1 point": locate(1),
        "gdallocationinfo, 100,000": locate(100_000),
        "gdal_translate, striped": translate(),
        "gdal_translate, tiled": translate("-co", "TILED=YES"),
        "gdal_translate, enlarged": translate(*enlarge),
        "gdal_translate, shrunk": translate("-outsize", "20%", "20%"),
        "gdal_translate, averaged": translate("-outsize", "20%", "20%", "-r", "average"),
        "gdalwarp": program("gdalwarp", "-q", "-t_srs", "EPSG:3857", "-r", "bilinear", ..., out),
        "gdaldem": program("gdaldem", "hillshade", "-q", "-s", 111120, ..., out),
        "Python, scanlines": from_python(scanlines),
        "Python, 200 windows": from_python(windows),
    }
    if importlib.util.find_spec("qgis"):
        start_qgis()
        table["QGIS, open"] = from_python(lambda source: in_qgis(source, 0))
        table["QGIS, 6 pans"] = from_python(lambda source: in_qgis(source, 6))
    return table


def run(work):
    chosen = re.compile(os.environ.get("BENCH_CELLS", ""))
    with server_process(work, delay=0.02) as url:
        pairs = twins.pairs(work, url)
        tables = {kind: jobs(work / "out.tif", twin) for kind, (_, twin) in pairs.items()}
        print(f"| Job | {' | '.join(pairs)} |\n|---{'|---' * len(pairs)}|")
        for name in tables["Usual"]:
            cells = []
            for kind, (tiles, twin) in pairs.items():
                if chosen.search(f"{name} {kind}"):
                    ours, peer = medians(tables[kind][name](tiles), tables[kind][name](twin))
                    cells.append(f"{peer / ours:.2f} ({ours:.2g} s)")
                else:
                    cells.append("")
            if any(cells):
                print(f"| {name} | {' | '.join(cells)} |", flush=True)
