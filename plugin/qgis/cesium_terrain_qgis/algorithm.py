"""What the Processing algorithms have in common."""

from __future__ import annotations

import inspect
import shlex
from typing import Any

from osgeo import gdal
from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterNumber,
    QgsProcessingParameters,
    QgsProcessingParameterString,
    QgsRasterLayer,
)

import cesium_terrain

from . import layers, servers
from .shaded import crs_text

Values = dict[str, Any]


def number(
    name: str, title: str, default: float | None = None, *, whole: bool = False
) -> QgsProcessingParameterNumber:
    """Return an optional number."""
    kinds = QgsProcessingParameterNumber.Type
    return QgsProcessingParameterNumber(
        name, title, kinds.Integer if whole else kinds.Double, default, optional=True
    )


def further_options(example: str) -> QgsProcessingParameterString:
    options = QgsProcessingParameterString(
        "OPTIONS", f"Further options, such as {example}", optional=True
    )
    options.setFlags(options.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
    return options


class Run:
    """One run's parameters, read as the cesium_terrain package takes them. Unset ones are None."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        values: Values,
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        self.algorithm, self.values = algorithm, values
        self.context, self.feedback = context, feedback

    def progress(self, done: float) -> bool:
        self.feedback.setProgress(100 * done)
        return not self.feedback.isCanceled()

    def get(self, name: str, kind: str, *more: object) -> Any:  # noqa: ANN401
        """Read a parameter with QGIS's parameterAs<kind>."""
        default = self.algorithm.parameterDefinition(name).defaultValue()
        if self.values.get(name) in (None, "") and default is None:
            return None
        read = getattr(self.algorithm, f"parameterAs{kind}")
        return read(self.values, name, self.context, *more)

    def choice(self, name: str) -> str:
        return str(self.algorithm.parameterDefinition(name).options()[self.get(name, "Enum")])

    def day(self, name: str) -> str:
        """Return a date in ISO form, or empty text."""
        definition = self.algorithm.parameterDefinition(name)
        day = QgsProcessingParameters.parameterAsDate(definition, self.values, self.context)
        return str(day.toString("yyyy-MM-dd"))

    def raster(self, name: str) -> tuple[str, dict[str, str]]:
        """Return a raster layer's name and open options."""
        layer = self.get(name, "RasterLayer")
        if layer is None or layer.providerType() != "gdal":
            raise QgsProcessingException(self.algorithm.invalidRasterError(self.values, name))
        return layers.name_and_options(layer)

    def vector(self, name: str) -> tuple[str, str | None, str | None]:
        """Return a file with just the chosen features, their layer in it, and their CRS."""
        path, layer = self.get(
            name, "CompatibleSourceLayerPathAndLayerName", ["gpkg", "shp", "geojson", "fgb"], "gpkg"
        )
        return path, layer or None, crs_text(self.get(name, "Source").sourceCrs())

    def extent(self, crs: object) -> list[float] | None:
        box = self.get("EXTENT", "Extent", crs)
        if box is None or box.isEmpty():
            return None
        return [box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()]

    def options(self, *sets: Values) -> Values:
        """Join sets of options and the user's further ones. The last that is not None wins."""
        words = shlex.split((self.get("OPTIONS", "String") or "").replace("\\", "\\\\"))
        typed = {name: value or "YES" for name, _, value in (w.partition("=") for w in words)}
        return {k.lower(): v for s in (*sets, typed) for k, v in s.items() if v is not None}


class Algorithm(QgsProcessingAlgorithm):
    """A subclass has a `short_id`, a `title`, its help as its docstring, and the last two methods."""

    short_id: str
    title: str

    def name(self) -> str:
        return self.short_id

    def displayName(self) -> str:
        return self.title

    def shortHelpString(self) -> str:
        return " ".join((inspect.getdoc(self) or "").split())

    def createInstance(self) -> Algorithm:
        return type(self)()

    def initAlgorithm(self, _: Values | None = None) -> None:
        for parameter in self.parameters():
            self.addParameter(parameter)

    def checkParameterValues(self, values: Values, context: QgsProcessingContext) -> object:
        self.prepareAlgorithm(values)
        return super().checkParameterValues(self._with_server_layer(values), context)

    def prepareAlgorithm(self, values: Values, *_: object) -> bool:
        """This is on the main thread, where QGIS can ask for its master password."""
        for value in values.values():
            if isinstance(value, str):
                servers.lend_secrets(value)
        return True

    @staticmethod
    def _with_server_layer(values: Values) -> Values:
        """Processing itself loads only what names a file."""
        terrain = values.get("TERRAIN")
        if isinstance(terrain, str) and terrain.startswith("CesiumTerrain:"):
            return values | {"TERRAIN": QgsRasterLayer(terrain, "terrain", "gdal")}
        return values

    def processAlgorithm(
        self, values: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:

        def pass_on(severity: int, _: int, message: str) -> None:
            if severity == gdal.CE_Warning:
                feedback.pushWarning(message)

        # GDAL's warnings would go to a terminal that nobody sees.
        gdal.PushErrorHandler(pass_on)
        try:
            return self.work(Run(self, self._with_server_layer(values), context, feedback))
        except (cesium_terrain.TerrainError, TypeError, ValueError) as error:
            if feedback.isCanceled():
                return {}
            raise QgsProcessingException(str(error)) from None
        finally:
            gdal.PopErrorHandler()

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        raise NotImplementedError

    def work(self, run: Run) -> Values:
        raise NotImplementedError
