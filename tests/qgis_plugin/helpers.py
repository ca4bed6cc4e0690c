import time

import numpy as np
from qgis.core import QgsApplication, QgsMapRendererParallelJob, QgsMapSettings
from qgis.PyQt.QtCore import QSize
from qgis.utils import iface

from support.tilesets import heightmap, tile_to_degrees, with_ancestors, write_tileset

TILE = (14, 17000, 12300)


def degrees(column, row):
    """Of a place in TILE's cells, from its north-west corner."""
    return tuple(map(float, tile_to_degrees(14, TILE[1] + column / 64, TILE[2] + 1 - row / 64)))


def write_ridge(folder):
    """Level at 100 m, but for one post at 180 m in column 10 of row 10."""
    heights = np.full((65, 65), 100.0)
    heights[10, 10] = 180
    tiles = {tile: heightmap(100) for tile in with_ancestors([TILE])}
    return write_tileset(folder, tiles | {TILE: heightmap(heights)})


def wait_until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        QgsApplication.processEvents()
        time.sleep(0.005)


def messages():
    return " ".join(item.text() for item in iface.messageBar().items())


def render(layer, extent, side=64):
    """Rows of blue, green, red and alpha, as QGIS draws them."""
    settings = QgsMapSettings()
    settings.setLayers([layer])
    settings.setDestinationCrs(layer.crs())
    settings.setOutputSize(QSize(side, side))
    settings.setExtent(extent)
    job = QgsMapRendererParallelJob(settings)
    job.start()
    job.waitForFinished()
    image = job.renderedImage()
    pixels = image.constBits().asstring(4 * side * side)
    return np.frombuffer(pixels, np.uint8).reshape(side, side, 4).astype(int)
