"""QGIS's layers as files that GDAL reads just as QGIS shows them.

A layer's own file serves where it can. Whatever only QGIS knows, such as unsaved edits, virtual
fields or an assigned CRS, goes into a temporary copy.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFeatureRequest,
    QgsFeatureSource,
    QgsField,
    QgsFields,
    QgsProcessingFeatureSource,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from . import layers

# In these, a filter means the same to the driver as to QGIS.
_FILTERED_ALIKE = {"GPKG", "SQLite", "ESRI Shapefile", "GeoJSON", "FlatGeobuf", "OpenFileGDB"}


def crs_text(crs: QgsCoordinateReferenceSystem) -> str | None:
    """Return a CRS as GDAL takes it."""
    if not crs.isValid():
        return None
    is_known = crs.authid().startswith(("EPSG:", "ESRI:", "OGC:"))
    return str(crs.authid() if is_known else crs.toWkt())


def respell(message: object) -> str:
    """Write `ground="clamp"` or `GROUND=clamp` in a message as GROUND=clamp."""
    option = r'`(\w+)(?:(=)"?([^`]*?)"?)?`'
    return re.sub(option, lambda found: found[1].upper() + found.expand(r"\2\3"), str(message))


@contextmanager
def warnings_to(tell: Callable[[str], object]) -> Iterator[None]:
    """Pass on GDAL's warnings, which would go to a terminal that nobody sees."""

    def handle(severity: int, _: int, message: str) -> None:
        if severity == gdal.CE_Warning:
            tell(respell(message))

    gdal.PushErrorHandler(handle)
    try:
        yield
    finally:
        gdal.PopErrorHandler()


def open_raster(name: str, options: dict[str, str]) -> gdal.Dataset:
    given = [f"{key}={value}" for key, value in options.items()]
    dataset = gdal.OpenEx(name, gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR, open_options=given)
    if dataset is None:
        raise RuntimeError(gdal.GetLastErrorMsg())
    return dataset


def dem_of(layer: QgsRasterLayer) -> tuple[str, dict[str, str]]:
    """Return a DEM's name and open options, or those of a VRT with the CRS that it was assigned."""
    if not layer.isValid() or layer.providerType() != "gdal":
        raise RuntimeError(f"{layer.name()}: is unavailable, or is not a raster that GDAL reads")
    name, options = layers.name_and_options(layer)
    if not layer.crs().isValid() or layer.crs() == layer.dataProvider().crs():
        return name, options
    path = str(QgsProcessingUtils.generateTempFilename("dem.vrt"))
    dem = open_raster(name, options)
    if gdal.Translate(path, dem, format="VRT", outputSRS=crs_text(layer.crs())) is None:
        raise RuntimeError(f"{layer.name()}: {gdal.GetLastErrorMsg()}")
    return path, {}


@dataclass(frozen=True)
class VectorFile:
    """A file, with what GDAL has to be told about it."""

    path: str
    layer: str | None = None
    crs: str | None = None
    where: str | None = None

    def is_whole_file(self) -> bool:
        """Tell whether the path alone gives the same features."""
        if self.crs or self.where:
            return False
        dataset = gdal.OpenEx(self.path, gdal.OF_VECTOR) if self.layer else None
        return not self.layer or (dataset is not None and dataset.GetLayerCount() == 1)


def own_file(layer: QgsFeatureSource) -> VectorFile | None:
    """Return a layer's file, if QGIS shows nothing that is not in it."""
    if not isinstance(layer, QgsVectorLayer) or layer.providerType() != "ogr":
        return None
    provider, where = layer.dataProvider(), layer.subsetString().strip()
    decoded = QgsProviderRegistry.instance().decodeUri("ogr", layer.source())
    parts = {key: value for key, value in decoded.items() if value}
    # A bar would end the option in a layer's source, and QGIS may use its own encoding for text.
    is_plain_filter = (
        provider.storageType() in _FILTERED_ALIKE
        and where.isascii()
        and where.isprintable()
        and "|" not in where
        and not where.upper().startswith("SELECT")
    )
    if (
        layer.isModified()
        or layer.fields().names() != provider.fields().names()
        or (where and not is_plain_filter)
        or not parts.keys() <= {"path", "layerName", "subset"}
        or not Path(parts.get("path", "")).is_file()
    ):
        return None
    crs = crs_text(layer.crs()) if layer.crs() != provider.crs() else None
    return VectorFile(parts["path"], parts.get("layerName"), crs, where or None)


def features_of(source: QgsFeatureSource, limit: int = -1) -> Iterator[QgsFeature]:
    """Return the features with invalid geometries too, since the driver repairs them."""
    request = QgsFeatureRequest().setLimit(limit)
    if isinstance(source, QgsProcessingFeatureSource):
        unchecked = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
        return iter(source.getFeatures(request, unchecked))
    return iter(source.getFeatures(request))


def write_copy(source: QgsFeatureSource, features: Iterable[QgsFeature]) -> VectorFile:
    """Write features to a temporary file."""
    taken: set[str] = set()

    def unused(name: str) -> str:
        """A GeoPackage tells no names apart by their case."""
        while name.lower() in taken:
            name += "_"
        taken.add(name.lower())
        return name

    fields = QgsFields()
    for field in map(QgsField, source.fields()):
        field.setName(unused(field.name()))
        fields.append(field)
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.layerName = "features"
    options.layerOptions = [
        f"FID={unused('fid')}",
        f"GEOMETRY_NAME={unused('geom')}",
        "SPATIAL_INDEX=NO",
    ]
    path = str(QgsProcessingUtils.generateTempFilename("features.gpkg"))
    writer = QgsVectorFileWriter.create(
        path, fields, source.wkbType(), source.sourceCrs(), QgsCoordinateTransformContext(), options
    )
    if writer.hasError() or not all(map(writer.addFeature, features)):
        raise RuntimeError(f"{source.sourceName()}: {writer.errorMessage()}")
    del writer  # This closes the file.
    return VectorFile(path)
