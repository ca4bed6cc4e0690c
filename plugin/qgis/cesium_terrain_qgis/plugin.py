"""Adds the plugin's parts to QGIS, and takes them away again."""

from __future__ import annotations

import html
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from qgis.core import QgsApplication, QgsPathResolver, QgsProject
from qgis.gui import QgisInterface
from qgis.PyQt.QtCore import Qt, pyqtBoundSignal
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction

from . import driver, inputs, layers, servers
from .add_dialog import AddDialog
from .browser import BrowserProvider, DropHandler
from .driver import TITLE
from .height_tool import HeightTool
from .provider import Provider
from .shade_panel import ShadePanel
from .shaded import ShadedLayers


class Plugin:
    """Each step of the set-up leaves its undoing on a stack, which unload() unwinds."""

    def __init__(self, iface: QgisInterface | None) -> None:
        self.iface = iface
        self.icon = QIcon(str(Path(__file__).with_name("icon.svg")))
        self.undo = ExitStack()

    def initProcessing(self) -> None:
        """All that qgis_process gets."""
        provider = Provider(self.icon)
        QgsApplication.processingRegistry().addProvider(provider)
        self.undo.callback(QgsApplication.processingRegistry().removeProvider, provider)
        hook = QgsPathResolver.setPathPreprocessor(servers.apply_secrets)
        self.undo.callback(QgsPathResolver.removePathPreprocessor, hook)
        self.undo.callback(servers.clear_secrets)
        self.undo.enter_context(driver.offered_to_programs())

    def initGui(self) -> None:
        assert self.iface
        self.initProcessing()
        self._connect(QgsProject.instance().layerWasAdded, layers.set_up_if_terrain)
        self.shaded = ShadedLayers(QgsProject.instance(), self.warn)
        self.undo.callback(self.shaded.close)
        if hasattr(QgsApplication, "profileSourceRegistry"):  # From QGIS 3.38.
            from .profiles import Profiles

            self.undo.callback(Profiles(QgsProject.instance()).close)

        self.browser = BrowserProvider(self.icon, self.add_terrain, self.ask_for_terrain)
        QgsApplication.dataItemProviderRegistry().addProvider(self.browser)
        self.undo.callback(QgsApplication.dataItemProviderRegistry().removeProvider, self.browser)
        drops = DropHandler(self.add_terrain)
        self.iface.registerCustomDropHandler(drops)
        self.undo.callback(self.iface.unregisterCustomDropHandler, drops)

        self.panel = ShadePanel(self.iface, self.shaded)
        self.iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.panel)
        self.panel.hide()
        self.undo.callback(self.panel.deleteLater)
        self.undo.callback(self.iface.removeDockWidget, self.panel)
        self.tool = HeightTool(self.iface)
        self.undo.callback(self.tool.close)

        self._add_action(self.icon, "Add Cesium Terrain…", self.ask_for_terrain)
        pick = self._add_action(
            QgsApplication.getThemeIcon("mActionIdentify.svg"),
            "Exact Terrain Height",
            lambda: self.tool.canvas().setMapTool(self.tool),
        )
        pick.setCheckable(True)
        self.tool.setAction(pick)
        sun = QIcon(str(Path(__file__).with_name("sun.svg")))
        self._add_action(sun, "Sun and Shadows", lambda: self.panel.setUserVisible(True))

    def unload(self) -> None:
        self.undo.close()

    def warn(self, message: str) -> None:
        assert self.iface
        self.iface.messageBar().pushWarning(TITLE, html.escape(message, quote=False))

    def add_terrain(self, address: str) -> None:
        try:
            layers.add_terrain(address)
        except RuntimeError as error:
            self.warn(inputs.respell(error))

    def ask_for_terrain(self) -> None:
        assert self.iface
        AddDialog(self.iface.mainWindow()).exec()
        self.browser.refresh()

    def _connect(self, signal: pyqtBoundSignal, slot: Callable[..., object]) -> None:
        signal.connect(slot)
        self.undo.callback(signal.disconnect, slot)

    def _add_action(self, icon: QIcon, text: str, work: Callable[[], object]) -> QAction:
        assert self.iface
        action = QAction(icon, text, self.iface.mainWindow())
        action.triggered.connect(lambda: work())
        self.undo.callback(action.deleteLater)
        self.iface.addPluginToRasterMenu(TITLE, action)
        self.undo.callback(self.iface.removePluginRasterMenu, TITLE, action)
        self.iface.addToolBarIcon(action)
        self.undo.callback(self.iface.removeToolBarIcon, action)
        return action
