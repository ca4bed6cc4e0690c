"""A map tool that shows the exact height under the cursor."""

from __future__ import annotations

import math
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache

from qgis.core import QgsCoordinateReferenceSystem, QgsCoordinateTransform, QgsCsException
from qgis.gui import QgisInterface, QgsMapMouseEvent, QgsMapTool
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QCursor
from qgis.PyQt.QtWidgets import QToolTip

import cesium_terrain

from . import inputs, layers


class HeightTool(QgsMapTool):
    """Heights are read on a thread, since a tile may have to come from a server."""

    measured = pyqtSignal(str)

    def __init__(self, iface: QgisInterface) -> None:
        super().__init__(iface.mapCanvas())
        self.iface = iface
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.measured.connect(self._show)
        self._reader = ThreadPoolExecutor(1)
        self._waiting: Future[None] = Future()
        self._open = lru_cache(1)(
            lambda name, options: cesium_terrain.open_terrain(name, **dict(options))
        )

    def close(self) -> None:
        self.canvas().unsetMapTool(self)
        self._reader.shutdown(cancel_futures=True)

    def deactivate(self) -> None:
        self._open.cache_clear()
        super().deactivate()

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        canvas = self.canvas()
        candidates = [canvas.currentLayer(), *canvas.layers()]
        layer = next(filter(layers.is_terrain, candidates), None)
        if layer is None:
            self._show("Select a Cesium terrain layer")
            return
        settings = canvas.mapSettings()
        degrees = QgsCoordinateReferenceSystem("EPSG:4326")
        to_degrees = QgsCoordinateTransform(
            settings.destinationCrs(), degrees, settings.transformContext()
        )
        try:
            point = to_degrees.transform(event.mapPoint())
        except QgsCsException:
            self._show("No terrain here")
            return
        self._waiting.cancel()
        self._waiting = self._reader.submit(
            self._measure, *layers.name_and_options(layer), point.x(), point.y()
        )

    def _measure(self, name: str, options: dict[str, str], lon: float, lat: float) -> None:
        try:
            height = cesium_terrain.sample(self._open(name, tuple(options.items())), lon, lat)
        except (cesium_terrain.TerrainError, TypeError) as error:
            self.measured.emit(inputs.respell(error))
        else:
            self.measured.emit("No terrain here" if math.isnan(height) else f"{height:.3f} m")

    def _show(self, text: str) -> None:
        self.iface.statusBarIface().showMessage(text, 5000)
        QToolTip.showText(QCursor.pos(), text, self.canvas())
