"""What the Processing algorithms have in common."""

from __future__ import annotations

import inspect
import shlex
from itertools import takewhile
from typing import Any

from qgis.core import (
    QgsFeatureSource,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterNumber,
    QgsProcessingParameters,
    QgsProcessingParameterString,
    QgsRasterLayer,
)

from . import inputs, servers
from .parameter_help import HELP

Values = dict[str, Any]


def number(
    name: str,
    title: str,
    default: float | None = None,
    *,
    whole: bool = False,
    within: tuple[float, float] | tuple[()] = (),
) -> QgsProcessingParameterNumber:
    """Return an optional number."""
    kinds = QgsProcessingParameterNumber.Type
    return QgsProcessingParameterNumber(
        name, title, kinds.Integer if whole else kinds.Double, default, True, *within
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

    def copy(self, source: QgsFeatureSource, renamed: dict[str, str]) -> inputs.VectorFile:
        features = inputs.features_of(source)
        wanted = takewhile(lambda _: not self.feedback.isCanceled(), features)
        return inputs.write_copy(source, wanted, renamed)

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
    """A subclass has these attributes, its help as its docstring, and the last two methods."""

    short_id: str
    title: str
    keywords: str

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
            parameter.setHelp(HELP[parameter.name()])
            self.addParameter(parameter)

    def checkParameterValues(self, values: Values, context: QgsProcessingContext) -> object:
        self.prepareAlgorithm(values)
        try:
            return super().checkParameterValues(self.understood(values), context)
        except ValueError as error:
            return False, str(error)

    def prepareAlgorithm(self, values: Values, *_: object) -> bool:
        """This is on the main thread, where QGIS can ask for its master password."""
        for value in values.values():
            if isinstance(value, str):
                servers.lend_secrets(value)
        return True

    def understood(self, values: Values) -> Values:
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
                if (word := value.strip().lower()) not in parameter.options():
                    choices = "; ".join(parameter.options())
                    raise ValueError(f'{name} is "{value}", but must be one of: {choices}')
                values[name] = parameter.options().index(word)
        return values

    def processAlgorithm(
        self, values: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        try:
            with inputs.warnings_to(feedback.pushWarning):
                return self.work(Run(self, self.understood(values), context, feedback))
        except (RuntimeError, TypeError, ValueError) as error:
            if feedback.isCanceled():
                return {}
            raise QgsProcessingException(str(error)) from None

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        raise NotImplementedError

    def work(self, run: Run) -> Values:
        raise NotImplementedError
