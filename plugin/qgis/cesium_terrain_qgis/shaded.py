"""Layers that the driver draws on demand from a terrain layer and layers of buildings."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from osgeo import gdal
from qgis.core import (
    QgsDataProvider,
    QgsMapLayer,
    QgsPathResolver,
    QgsProject,
    QgsRasterDataProvider,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal
from qgis.PyQt.QtXml import QDomDocument, QDomElement

import cesium_terrain

from . import inputs, layers, stored_files
from .buildings import building_options, uses_default_height
from .styles import Styler

_SETTINGS = "cesium_terrain/shade"


@dataclass(frozen=True)
class ShadeSettings:
    """What a shaded layer is made of. Layers are named by their ids."""

    terrain: str
    buildings: str | None
    height_field: str
    time: str
    more_buildings: tuple[str, ...] = ()
    storeys_field: str = ""
    default_height: float | None = None
    kind: str = "picture"

    @staticmethod
    def of(layer: QgsMapLayer | None) -> ShadeSettings | None:
        stored = layer.customProperty(_SETTINGS) if layer is not None else None
        return ShadeSettings(**json.loads(stored)) if stored else None

    def all_buildings(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.buildings, *self.more_buildings])))


def _unsignalled_state(layer: QgsVectorLayer) -> object:
    """Return what can change with no signal but a request to repaint."""
    expressions = [layer.expressionField(i) for i in range(layer.fields().count())]
    return expressions, layer.providerType() == "memory" and layer.featureCount()


class ShadedLayers(QObject):
    """Keeps each shaded layer's source in step with the layers that it is made of."""

    counted = pyqtSignal()
    """`summaries`, the driver's count of each shaded layer's buildings, has changed."""

    def __init__(self, project: QgsProject, warn: Callable[[str], None]) -> None:
        super().__init__()
        self.project, self.warn = project, warn
        self.summaries: dict[str, str] = {}
        self._watched: dict[str, object] = {}
        self._changed: set[str] = set()
        self._copies: dict[str, inputs.VectorFile] = {}
        self._temporary: dict[str, str] = {}
        # One edit sends many signals, so the layers are drawn anew when they have ceased.
        self._debounce = QTimer(self, singleShot=True, interval=150, timeout=self._redraw_changed)
        project.readProject.connect(self._restore)
        project.layersRemoved.connect(self._note_changes)
        project.writeMapLayer.connect(self._save_with_copies)
        self._hook = QgsPathResolver.setPathPreprocessor(stored_files.follow_project)
        self._restore()

    def close(self) -> None:
        QgsPathResolver.removePathPreprocessor(self._hook)
        self.project.readProject.disconnect(self._restore)
        self.project.layersRemoved.disconnect(self._note_changes)
        self.project.writeMapLayer.disconnect(self._save_with_copies)
        self._debounce.stop()
        self.deleteLater()

    def add(self, settings: ShadeSettings) -> QgsRasterLayer | None:
        self._redraw_changed()
        layer = QgsRasterLayer()
        if not self.apply(layer, settings):
            return None
        what = {"picture": "shaded", "shadow": "shadows"}.get(settings.kind, settings.kind)
        layer.setName(f"{self.project.mapLayer(settings.terrain).name()}, {what}")
        self.project.addMapLayer(layer, False)
        self.project.layerTreeRoot().insertLayer(0, layer).setExpanded(False)
        if uses_default_height(summary := self.summaries[layer.id()]):
            self.warn(summary)
        return layer

    def apply(
        self, layer: QgsRasterLayer, settings: ShadeSettings, *, recount: bool = True
    ) -> bool:
        """Draw a layer anew. If that fails, it stays as it was and the user is told why."""
        earlier = layer.source()
        try:
            name, options = self._dataset(settings)
            if recount:
                scene = self._open(name, options)
                self.summaries[layer.id()] = scene.GetMetadataItem("BUILDINGS") or ""
            pairs = [(k, v) for k, vs in options.items() for v in _as_list(vs)]
            self._set_source(layer, layers.source_of(name, pairs), settings.kind)
            if not layer.isValid():
                self._set_source(layer, earlier, settings.kind)
                self._open(name, options)  # For the driver's reason.
                raise RuntimeError(f"{name}: QGIS cannot open it")
            if not earlier:
                Styler(scene).postProcessLayer(layer)
        except (RuntimeError, TypeError) as error:
            self.warn(inputs.respell(error))
            return False
        layer.setCustomProperty(_SETTINGS, json.dumps(asdict(settings)))
        self.counted.emit()
        return True

    def _open(self, name: str, options: dict[str, Any]) -> gdal.Dataset:
        """QGIS passes on neither the driver's errors and warnings nor its count of buildings."""
        with inputs.warnings_to(self.warn):
            return cesium_terrain.shade(name, as_dataset=True, window=None, **options)

    @staticmethod
    def _set_source(layer: QgsRasterLayer, source: str, kind: str) -> None:
        layer.setDataSource(source, layer.name(), "gdal", QgsDataProvider.ProviderOptions())
        if layer.isValid() and kind == "picture":
            layers.resample_in_provider(layer, QgsRasterDataProvider.ResamplingMethod.Bilinear)
        layer.triggerRepaint()

    def _dataset(self, settings: ShadeSettings) -> tuple[str, dict[str, Any]]:
        terrain = self.project.mapLayer(settings.terrain)
        if terrain is None:
            raise RuntimeError("The shaded layer's terrain has left the project")
        found = map(self.project.mapLayer, settings.all_buildings())
        buildings = [layer for layer in found if layer is not None]
        for layer in [terrain, *buildings]:
            self._watch(layer)
        for layer in buildings:
            if not layer.isValid():
                raise RuntimeError(f"{layer.name()}: the layer of buildings is unavailable")
        fields = [settings.height_field, settings.storeys_field]
        if len(buildings) < len(settings.all_buildings()):  # A field may have left with its layer.
            left = {name for layer in buildings for name in layer.fields().names()}
            fields = [name if name in left else "" for name in fields]
        name, terrain_options = inputs.dem_of(terrain)
        if name != layers.name_and_options(terrain)[0]:
            self._note_temporary(name, terrain.id())
        options = {
            "TERRAIN_OPTION": [f"{key}={value}" for key, value in terrain_options.items()],
            "TIME": settings.time,
            "LAYER": settings.kind,
            "DEFAULT_HEIGHT": settings.default_height,
            **building_options(buildings, fields[0], fields[1], self._copy),
        }
        return f"TerrainShade:{name}", {key: value for key, value in options.items() if value}

    def _copy(self, layer: QgsVectorLayer) -> inputs.VectorFile:
        if layer.id() not in self._copies:
            self._copies[layer.id()] = inputs.write_copy(layer, layer.getFeatures())
            self._note_temporary(self._copies[layer.id()].path, layer.id())
        return self._copies[layer.id()]

    def _note_temporary(self, path: str, content: str) -> None:
        """Give a file the name that it is saved under, which is the same from edit to edit."""
        digest = hashlib.sha256(content.encode()).hexdigest()
        self._temporary[path] = digest[:12] + Path(path).suffix

    def _remove_unused_files(self) -> None:
        used = [layer.source() for layer in self.project.mapLayers().values()]
        used += [copy.path for copy in self._copies.values()]
        for path in [path for path in self._temporary if not any(path in text for text in used)]:
            with suppress(OSError):  # Windows keeps a file that is still being drawn.
                Path(path).unlink()
                del self._temporary[path]

    def _watch(self, layer: QgsMapLayer) -> None:
        is_new, is_vector = layer.id() not in self._watched, isinstance(layer, QgsVectorLayer)
        if is_new:
            self._watched[layer.id()] = is_vector and _unsignalled_state(layer)
            layer.dataSourceChanged.connect(self._follow_now)
            layer.crsChanged.connect(self._follow_now)
        if is_new and is_vector:
            for signal in (
                layer.afterCommitChanges,
                layer.afterRollBack,
                layer.subsetStringChanged,
            ):
                signal.connect(self._follow_now)
            for signal in (layer.layerModified, layer.updatedFields, layer.dataChanged):
                signal.connect(self._follow_soon)
            layer.repaintRequested.connect(self._follow_if_changed)
        for joined in _joined_layers(layer):
            self._watch(joined)

    def _follow_now(self) -> None:
        self._follow_soon()
        self._redraw_changed()

    def _follow_soon(self) -> None:
        self._note_changes([self.sender().id()])

    def _follow_if_changed(self) -> None:
        layer = self.sender()
        if (state := _unsignalled_state(layer)) != self._watched.get(layer.id()):
            self._watched[layer.id()] = state
            self._follow_soon()

    def _note_changes(self, ids: list[str]) -> None:
        for changed in self._watched.keys() & ids:
            self._changed.add(changed)
            self._copies.pop(changed, None)
            self._debounce.start()
            self._note_changes(
                [
                    layer.id()
                    for layer in self.project.mapLayers().values()
                    if changed in (joined.id() for joined in _joined_layers(layer))
                ]
            )

    def _redraw_changed(self) -> None:
        changed, self._changed = self._changed, set()
        for layer in self.project.mapLayers().values():
            settings = ShadeSettings.of(layer)
            if settings and changed & {settings.terrain, *settings.all_buildings()}:
                self.apply(layer, settings)
        self._remove_unused_files()

    def _restore(self) -> None:
        """The project may have moved, and its layers may have changed since it was saved."""
        for kept in (self._watched, self._changed, self._copies, self.summaries):
            kept.clear()
        for layer in self.project.mapLayers().values():
            if settings := ShadeSettings.of(layer):
                self.apply(layer, settings)

    def _save_with_copies(
        self, layer: QgsMapLayer, element: QDomElement, document: QDomDocument
    ) -> None:
        """Temporary files do not outlive QGIS, and without the plugin nothing makes them again."""
        if ShadeSettings.of(layer):
            stored_files.note_folder(self.project)
            try:
                kept = stored_files.keep_beside(self.project, layer.source(), self._temporary)
            except OSError as error:
                self.warn(f"{layer.name()} will need the plugin to open again: {error}")
                return
            source = element.firstChildElement("datasource")
            source.replaceChild(document.createTextNode(kept), source.firstChild())


def _joined_layers(layer: QgsMapLayer) -> list[QgsVectorLayer]:
    joins = layer.vectorJoins() if isinstance(layer, QgsVectorLayer) else []
    return [join.joinLayer() for join in joins if join.joinLayer() is not None]


def _as_list(value: object) -> list[str]:
    return value if isinstance(value, list) else [str(value)]
