"""Layers that the driver draws on demand from a terrain layer and a buildings layer."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsDataProvider,
    QgsMapLayer,
    QgsProcessingUtils,
    QgsProject,
    QgsProviderRegistry,
    QgsRasterDataProvider,
    QgsRasterLayer,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QObject
from qgis.PyQt.QtXml import QDomDocument, QDomElement

import cesium_terrain

from . import layers

_RECIPE = "cesium_terrain/shade"


@dataclass(frozen=True)
class Recipe:
    """What a shaded layer is made of. Layers are named by their ids."""

    terrain: str
    buildings: str | None
    height_field: str
    time: str

    @staticmethod
    def of(layer: QgsMapLayer | None) -> Recipe | None:
        stored = layer.customProperty(_RECIPE) if layer is not None else None
        return Recipe(**json.loads(stored)) if stored else None


def crs_text(crs: QgsCoordinateReferenceSystem) -> str | None:
    """Return a CRS as GDAL takes it."""
    if not crs.isValid():
        return None
    is_known = crs.authid().startswith(("EPSG:", "ESRI:", "OGC:"))
    return str(crs.authid() if is_known else crs.toWkt())


class ShadedLayers(QObject):
    """Keeps each shaded layer's source in step with the layers that it is made of."""

    def __init__(self, project: QgsProject, warn: Callable[[str], None]) -> None:
        super().__init__()
        self.project, self.warn = project, warn
        self._watched: set[str] = set()
        self._copies: dict[str, str] = {}
        project.readProject.connect(self._restore)
        project.writeMapLayer.connect(self._save_without_copy)
        self._restore()

    def close(self) -> None:
        self.project.readProject.disconnect(self._restore)
        self.project.writeMapLayer.disconnect(self._save_without_copy)
        self.deleteLater()

    def add(self, recipe: Recipe) -> QgsRasterLayer | None:
        layer = QgsRasterLayer()
        if not self.apply(layer, recipe):
            return None
        layer.setName(f"{self.project.mapLayer(recipe.terrain).name()}, shaded")
        self.project.addMapLayer(layer, False)
        self.project.layerTreeRoot().insertLayer(0, layer).setExpanded(False)
        return layer

    def apply(self, layer: QgsRasterLayer, recipe: Recipe) -> bool:
        """Draw a layer anew. If that fails, it stays as it was and the user is told why."""
        earlier = layer.source()
        try:
            name, options = self._dataset(recipe)
            self._set_source(layer, layers.source_of(name, options))
            if not layer.isValid():
                self._set_source(layer, earlier)
                # For the driver's reason, which QGIS does not pass on.
                cesium_terrain.shade(name, as_dataset=True, window=None, **dict(options))
                raise RuntimeError(f"{name}: QGIS cannot open it")
        except RuntimeError as error:
            self.warn(str(error))
            return False
        layer.setCustomProperty(_RECIPE, json.dumps(asdict(recipe)))
        return True

    @staticmethod
    def _set_source(layer: QgsRasterLayer, source: str) -> None:
        layer.setDataSource(source, layer.name(), "gdal", QgsDataProvider.ProviderOptions())
        if layer.isValid():
            layers.resample_in_provider(layer, QgsRasterDataProvider.ResamplingMethod.Bilinear)
            layer.triggerRepaint()

    def _dataset(self, recipe: Recipe) -> tuple[str, list[tuple[str, str]]]:
        terrain = self.project.mapLayer(recipe.terrain)
        buildings = recipe.buildings and self.project.mapLayer(recipe.buildings)
        if terrain is None or (recipe.buildings and buildings is None):
            raise RuntimeError("A layer that the shaded layer is made of has left the project")
        self._watch(terrain)
        name, terrain_options = layers.name_and_options(terrain)
        options = [("TERRAIN_OPTION", f"{key}={value}") for key, value in terrain_options.items()]
        options.append(("TIME", recipe.time))
        if recipe.buildings:
            self._watch(buildings)
            given = {"HEIGHT_FIELD": recipe.height_field, **self._building_options(buildings)}
            options += [(key, value) for key, value in given.items() if value]
        return f"TerrainShade:{name}", options

    def _building_options(self, layer: QgsVectorLayer) -> dict[str, str | None]:
        """Name the layer's own file if that holds just what QGIS shows, and otherwise a copy."""
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        is_file = layer.providerType() == "ogr" and Path(parts.get("path", "")).is_file()
        differs = layer.subsetString() or layer.vectorJoins() or parts.get("vsiPrefix")
        if is_file and not differs and not parts.get("layerId"):
            path, name = parts["path"], parts.get("layerName")
        else:
            path, name = self._copies.get(layer.id()) or self._copy(layer), None
        return {"BUILDINGS": path, "BUILDINGS_LAYER": name, "BUILDINGS_CRS": crs_text(layer.crs())}

    def _copy(self, layer: QgsVectorLayer) -> str:
        path = str(QgsProcessingUtils.generateTempFilename("buildings.gpkg"))
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.layerOptions = ["FID=copied_fid", "SPATIAL_INDEX=NO"]
        failure, reason, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
            layer, path, self.project.transformContext(), options
        )
        if failure:
            raise RuntimeError(f"{layer.name()}: {reason}")
        self._copies[layer.id()] = path
        return path

    def _watch(self, layer: QgsMapLayer) -> None:
        if layer.id() not in self._watched:
            self._watched.add(layer.id())
            layer.dataSourceChanged.connect(self._follow_sender)
            if isinstance(layer, QgsVectorLayer):
                layer.afterCommitChanges.connect(self._follow_sender)
                layer.subsetStringChanged.connect(self._follow_sender)

    def _follow_sender(self) -> None:
        changed = self.sender().id()
        self._copies.pop(changed, None)
        for layer in self.project.mapLayers().values():
            if (recipe := Recipe.of(layer)) and changed in (recipe.terrain, recipe.buildings):
                self.apply(layer, recipe)

    def _restore(self) -> None:
        """The project may have moved, and copies do not outlive QGIS."""
        self._watched.clear()
        self._copies.clear()
        for layer in self.project.mapLayers().values():
            if recipe := Recipe.of(layer):
                self.apply(layer, recipe)

    def _save_without_copy(
        self, layer: QgsMapLayer, element: QDomElement, document: QDomDocument
    ) -> None:
        """A source that names a temporary file would be reported as missing the next time."""
        if (recipe := Recipe.of(layer)) and recipe.buildings in self._copies:
            source = element.firstChildElement("datasource")
            bare = document.createTextNode(source.text().partition("|option:TIME=")[0])
            source.replaceChild(bare, source.firstChild())
