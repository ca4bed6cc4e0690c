"""Terrain in the Browser panel: tilesets among the files, and the user's servers."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsDataCollectionItem,
    QgsDataItem,
    QgsDataItemProvider,
    QgsDataProvider,
    QgsMimeDataUtils,
)
from qgis.gui import QgsCustomDropHandler
from qgis.PyQt import sip
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction, QWidget

from . import layers, servers
from .driver import TITLE

_KEY = "cesium_terrain"


class BrowserProvider(QgsDataItemProvider):
    def __init__(self, icon: QIcon, add: Callable[[str], None], ask: Callable[[], None]) -> None:
        super().__init__()
        self.icon, self.add, self.ask = icon, add, ask
        self.roots: list[ServersItem] = []

    def name(self) -> str:
        return _KEY

    def capabilities(self) -> int:
        return QgsDataProvider.File | QgsDataProvider.Net  # type: ignore[no-any-return]

    def createDataItem(self, path: str, parent: QgsDataItem | None) -> QgsDataItem | None:
        if not path:
            self.roots.append(ServersItem(self))
            return self.roots[-1]
        is_likely = Path(path).name == "layer.json" or path.endswith((".mbtiles", ".pmtiles"))
        if path.endswith(".terrain") or (is_likely and layers.is_tileset(path)):
            return TerrainItem(self, parent, layers.title_of(path), path)
        return None

    def refresh(self) -> None:
        self.roots = [root for root in self.roots if not sip.isdeleted(root)]
        for root in self.roots:
            root.refresh()


class ServersItem(QgsDataCollectionItem):
    def __init__(self, provider: BrowserProvider) -> None:
        super().__init__(None, TITLE, f"{_KEY}:", _KEY)
        self.provider = provider
        sip.transferto(self, None)  # QGIS deletes it.
        self.setIcon(provider.icon)
        self.setCapabilitiesV2(self.capabilities2() | Qgis.BrowserItemCapability.Fast)

    def createChildren(self) -> list[QgsDataItem]:
        return [TerrainItem(self.provider, self, address, address) for address in servers.saved()]

    def actions(self, parent: QWidget) -> list[QAction]:
        return [QAction("Add Cesium Terrain…", parent, triggered=lambda: self.provider.ask())]


class TerrainItem(QgsDataItem):
    """Not a layer item, which QGIS would open before the server's secrets are set."""

    def __init__(
        self, provider: BrowserProvider, parent: QgsDataItem | None, title: str, address: str
    ) -> None:
        super().__init__(Qgis.BrowserItemType.Custom, parent, title, f"{_KEY}:{address}", _KEY)
        self.provider, self.address = provider, address
        self.setIcon(provider.icon)
        self.setToolTip(address)
        self.setState(Qgis.BrowserItemState.Populated)

    def handleDoubleClick(self) -> bool:
        self.provider.add(self.address)
        return True

    def hasDragEnabled(self) -> bool:
        return True

    def mimeUris(self) -> list[QgsMimeDataUtils.Uri]:
        uri = QgsMimeDataUtils.Uri()
        uri.layerType, uri.providerKey, uri.name = "custom", _KEY, self.name()
        uri.uri = self.address
        return [uri]

    def actions(self, parent: QWidget) -> list[QAction]:
        actions = [QAction("Add to Project", parent, triggered=lambda: self.handleDoubleClick())]
        if self.address in servers.saved():
            actions.append(QAction("Forget Server", parent, triggered=lambda: self._forget()))
        return actions

    def _forget(self) -> None:
        servers.forget(self.address)
        self.provider.refresh()


class DropHandler(QgsCustomDropHandler):
    """Takes the Browser's items, and dropped folders and files that hold terrain."""

    def __init__(self, add: Callable[[str], None]) -> None:
        super().__init__()
        self.add = add

    def customUriProviderKey(self) -> str:
        return _KEY

    def handleCustomUriDrop(self, uri: QgsMimeDataUtils.Uri) -> None:
        self.add(uri.uri)

    def handleFileDrop(self, path: str) -> bool:
        is_ours = layers.is_tileset(path)
        if is_ours:
            self.add(path)
        return is_ours
