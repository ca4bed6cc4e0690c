"""Plays a day of sun on the map canvas."""

from __future__ import annotations

from collections.abc import Callable

from qgis.core import QgsPointXY
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QPushButton, QSlider

import cesium_terrain

from . import inputs

_STEP_MINUTES = 15
_DAY_MINUTES = 24 * 60


def is_day(degrees: QgsPointXY, time: str) -> bool:
    """Ask the driver whether the sun is up at a place."""
    x, y = degrees.x(), degrees.y()
    with inputs.warnings_to(lambda _: None):
        scene = cesium_terrain.shade(
            "flat",
            as_dataset=True,
            layer="hillshade",
            time=time,
            crs="EPSG:4326",
            extent=[x, y, x + 1e-3, y + 1e-3],
            resolution=1e-3,
        )
    return not scene.GetMetadataItem("SUN_NIGHT")


class DayPlayer(QPushButton):
    """While it is down, it moves a slider of minutes on whenever the canvas has been drawn. It skips
    to sunrise, and stops at sunset."""

    def __init__(
        self,
        canvas: QgsMapCanvas,
        minutes: QSlider,
        has_sun: Callable[[int], bool],
        redraw: Callable[[], None],
    ) -> None:
        super().__init__("Play the Day", checkable=True, enabled=False)
        self._canvas, self._minutes, self._has_sun, self._redraw = canvas, minutes, has_sun, redraw
        self._has_begun = False
        self._timer = QTimer(self, interval=150, timeout=self._move_on)
        self.toggled.connect(self._switch)

    def _switch(self, is_on: bool) -> None:
        self._has_begun = False
        if is_on:
            self._timer.start()
        else:
            self._timer.stop()

    def _move_on(self) -> None:
        if self._canvas.isDrawing():
            return
        first = self._minutes.value() + _STEP_MINUTES
        end = min(first + 1, _DAY_MINUTES) if self._has_begun else first + _DAY_MINUTES
        later = (minute % _DAY_MINUTES for minute in range(first, end, _STEP_MINUTES))
        minute = next(filter(self._has_sun, later), None)
        if minute is None:
            self.setChecked(False)
            return
        self._has_begun = True
        self._minutes.setValue(minute)
        self._redraw()
