"""What the Processing algorithms have in common."""

from __future__ import annotations

import inspect
import shlex
from itertools import takewhile
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeatureSource,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameters,
    QgsRasterLayer,
)

from cesium_terrain import Option

from . import inputs, servers
from .parameters import HELP, advanced, parameter_for

Values = dict[str, Any]


class Arguments:
    """The values of one run, read as the cesium_terrain package takes them. Unset ones are None."""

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

    def option(self, option: Option) -> Any:  # noqa: ANN401
        """Read the parameter that `parameter_for` made, unless it is at its default."""
        parameter = self.algorithm.parameterDefinition(option.name)
        readers = {
            "number": "Double",
            "boolean": "Bool",
            "enum": "Enum",
            "string": "String",
            "file": "File",
        }
        reader = "Int" if option.type is int else readers.get(parameter.type())
        value = self.get(option.name, reader) if reader else None
        if value in (None, "", parameter.defaultValue()):
            return None
        return parameter.options()[value] if reader == "Enum" else value

    def day(self, name: str) -> str:
        """Return a date in ISO form, or empty text."""
        definition = self.algorithm.parameterDefinition(name)
        day = QgsProcessingParameters.parameterAsDate(definition, self.values, self.context)
        return str(day.toString("yyyy-MM-dd"))

    def raster(self, name: str) -> QgsRasterLayer:
        layer = self.get(name, "RasterLayer")
        if layer is None or layer.providerType() != "gdal":
            raise QgsProcessingException(self.algorithm.invalidRasterError(self.values, name))
        return layer

    def features(self, name: str) -> QgsFeatureSource | None:
        """Return a layer or, if only some of its features are chosen, those."""
        value = self.values.get(name)
        if not value and not isinstance(value, QgsFeatureSource):
            return None
        is_part = isinstance(value, QgsProcessingFeatureSourceDefinition)
        source = self.get(name, "Source" if is_part else "VectorLayer")
        if source is None:
            raise QgsProcessingException(self.algorithm.invalidSourceError(self.values, name))
        return source

    def copy(self, source: QgsFeatureSource) -> inputs.VectorFile:
        features = inputs.features_of(source)
        wanted = takewhile(lambda _: not self.feedback.isCanceled(), features)
        return inputs.write_copy(source, wanted)

    def extent(self, crs: object) -> list[float] | None:
        box = self.get("EXTENT", "Extent", crs)
        if box is None or box.isEmpty():
            return None
        return [box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()]

    def extent_in_degrees(self) -> list[float] | None:
        """The map canvas can show more than the world, so this is cut to that."""
        sides = self.extent(QgsCoordinateReferenceSystem("EPSG:4326"))
        ends = [180, 90] * 2
        return sides and [max(-end, min(x, end)) for x, end in zip(sides, ends, strict=True)]

    def options(self, *sets: Values) -> Values:
        """Join `sets`, the options' own parameters and OPTIONS. The last that is set wins."""
        chosen = {name: self.option(option) for name, option in self.algorithm.declared.items()}
        words = shlex.split((self.get("OPTIONS", "String") or "").replace("\\", "\\\\"))
        typed = {name: value or "YES" for name, _, value in (w.partition("=") for w in words)}
        sets = (*sets, chosen, typed)
        return {k.lower(): v for s in sets for k, v in s.items() if v is not None}


class Algorithm(QgsProcessingAlgorithm):
    """A subclass has these attributes, its help as its docstring, and the last two methods."""

    short_id: str
    title: str
    keywords: str
    declared: dict[str, Option] = {}
    """The driver's options. Those that `parameters` does not list become advanced parameters."""

    def name(self) -> str:
        return self.short_id

    def displayName(self) -> str:
        return self.title

    def shortHelpString(self) -> str:
        return " ".join((inspect.getdoc(self) or "").split())

    def shortDescription(self) -> str:
        return self.shortHelpString().partition(". ")[0].rstrip(".")

    def tags(self) -> list[str]:
        return ["cesium", "terrain", *self.keywords.split(",")]

    def createInstance(self) -> Algorithm:
        return type(self)()

    def initAlgorithm(self, _: Values | None = None) -> None:
        for parameter in self.parameters():
            name = parameter.name()
            parameter.setHelp(parameter.help() or HELP.get(name) or self.declared[name].help)
            self.addParameter(parameter)
        for name, option in self.declared.items():
            if self.parameterDefinition(name) is None:
                self.addParameter(advanced(parameter_for(option)))

    def checkParameterValues(self, values: Values, context: QgsProcessingContext) -> object:
        self.prepareAlgorithm(values)
        try:
            return super().checkParameterValues(self.normalized(values), context)
        except ValueError as error:
            return False, str(error)

    def prepareAlgorithm(self, values: Values, *_: object) -> bool:
        """This is on the main thread, where QGIS can ask for its master password."""
        for value in values.values():
            if isinstance(value, str):
                servers.apply_secrets(value)
        return True

    def normalized(self, values: Values) -> Values:
        """Turn what a user may type into what Processing takes."""
        values = dict(values)
        terrain = values.get("TERRAIN")
        # Processing itself loads only what names a file.
        if isinstance(terrain, str) and terrain.startswith("CesiumTerrain:"):
            values["TERRAIN"] = QgsRasterLayer(terrain, "terrain", "gdal")
        for name, value in values.items():
            parameter = self.parameterDefinition(name)
            is_word = isinstance(value, str) and value and not value.strip().isdigit()
            if isinstance(parameter, QgsProcessingParameterEnum) and is_word:
                words = [choice.lower() for choice in parameter.options()]
                if (word := value.strip().lower()) not in words:
                    choices = "; ".join(parameter.options())
                    raise ValueError(f'{name} is "{value}", but must be one of: {choices}')
                values[name] = words.index(word)
        return values

    def processAlgorithm(
        self, values: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        try:
            with inputs.warnings_to(feedback.pushWarning):
                return self.work(Arguments(self, self.normalized(values), context, feedback))
        except (RuntimeError, TypeError, ValueError) as error:
            if feedback.isCanceled():
                return {}
            raise QgsProcessingException(inputs.respell(error)) from None

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        raise NotImplementedError

    def work(self, args: Arguments) -> Values:
        raise NotImplementedError
