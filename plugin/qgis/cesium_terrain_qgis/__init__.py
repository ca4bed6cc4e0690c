"""Cesium terrain in QGIS."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qgis.gui import QgisInterface


def classFactory(iface: QgisInterface | None) -> object:
    """Return the plugin or, without a driver for this GDAL, one that says what to install."""
    from . import driver

    try:
        driver.load()
    except ImportError as error:
        return driver.MissingDriver(iface, error)
    from .plugin import Plugin

    return Plugin(iface)
