"""Elevation profiles that follow the terrain's triangles, from QGIS 3.38.

QGIS gives each point of a raster's profile the value of its pixel, which makes a staircase. So the
profile of a terrain layer is taken from a copy with pixels too small to be seen along that line.
"""

from __future__ import annotations

from qgis.core import (
    QgsAbstractProfileGenerator,
    QgsAbstractProfileSource,
    QgsApplication,
    QgsCoordinateTransform,
    QgsCsException,
    QgsProfileRequest,
    QgsProject,
    QgsRasterLayer,
)
from qgis.PyQt.QtCore import QObject

from . import layers

_PIXELS_ALONG_LINE = 4096
_LARGEST_SIDE = 2**31 - 1


class _OversampledSource(QgsAbstractProfileSource):
    def __init__(self, project: QgsProject, layer_id: str) -> None:
        super().__init__()
        self.project, self.layer_id = project, layer_id
        self.fine: QgsRasterLayer | None = None

    def createProfileGenerator(
        self, request: QgsProfileRequest
    ) -> QgsAbstractProfileGenerator | None:
        layer = self.project.mapLayer(self.layer_id)
        node = self.project.layerTreeRoot().findLayer(self.layer_id)
        is_shown = node is not None and node.isVisible() and layer.elevationProperties().isEnabled()
        if not is_shown or not layer.isValid() or request.profileCurve() is None:
            return None
        to_layer = QgsCoordinateTransform(request.crs(), layer.crs(), request.transformContext())
        try:
            box = to_layer.transformBoundingBox(request.profileCurve().boundingBox())
        except QgsCsException:
            return None
        pixels = max(box.width(), box.height()) / layer.rasterUnitsPerPixelX()
        most = _LARGEST_SIDE // max(layer.width(), layer.height())
        finer = max(1, min(int(_PIXELS_ALONG_LINE / max(pixels, 1)), most))
        name, options = layers.name_and_options(layer)
        if options.get("OVERSAMPLE") != "MAX":
            options["OVERSAMPLE"] = str(finer * int(options.get("OVERSAMPLE", 1)))
        # A clone has the layer's own elevation settings and symbols.
        self.fine = layer.clone()
        self.fine.setDataSource(layers.source_of(name, list(options.items())), layer.name(), "gdal")
        return self.fine.createProfileGenerator(request) if self.fine.isValid() else None


class Profiles(QObject):
    """Offers QGIS an oversampled source for each terrain layer in the project."""

    def __init__(self, project: QgsProject) -> None:
        super().__init__()
        self.project = project
        self._sources: dict[str, _OversampledSource] = {}
        project.layersAdded.connect(self._update)
        project.layersRemoved.connect(self._update)
        self._update()

    def close(self) -> None:
        self.project.layersAdded.disconnect(self._update)
        self.project.layersRemoved.disconnect(self._update)
        self._offer(set())

    def _update(self) -> None:
        self._offer({key for key, at in self.project.mapLayers().items() if layers.is_terrain(at)})

    def _offer(self, ids: set[str]) -> None:
        registry = QgsApplication.profileSourceRegistry()
        for key in self._sources.keys() - ids:
            registry.unregisterProfileSource(self._sources.pop(key))
        for key in ids - self._sources.keys():
            self._sources[key] = _OversampledSource(self.project, key)
            registry.registerProfileSource(self._sources[key])
            # The layer's own staircase starts unticked in the profile's list.
            self.project.mapLayer(key).setCustomProperty("_include_in_elevation_profiles", False)
