"""Styles the driver's maps by what their bands hold, so that a new kind of map needs no code."""

from __future__ import annotations

import math
from typing import ClassVar

from osgeo import gdal
from qgis.core import (
    QgsColorRampLegendNodeSettings,
    QgsColorRampShader,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsMapLayer,
    QgsPalettedRasterRenderer,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterLayer,
    QgsRasterShader,
    QgsSingleBandPseudoColorRenderer,
)
from qgis.PyQt.QtGui import QColor

_LOW_TO_HIGH = ["#1f2a5c", "#6a4a8f", "#c8637a", "#f5a052", "#fff3a0"]
_NORTH_TO_NORTH = ["#3b4c9c", "#58b088", "#fff3a0", "#d8626a", "#3b4c9c"]


def _shadow_renderer(layer: QgsRasterLayer) -> QgsPalettedRasterRenderer:
    classes = [
        QgsPalettedRasterRenderer.Class(0, QColor(255, 255, 255, 0), "Sun"),
        QgsPalettedRasterRenderer.Class(1, QColor(15, 20, 50, 130), "Shadow"),
    ]
    return QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes)


def _ramp_renderer(layer: QgsRasterLayer, unit: str) -> QgsSingleBandPseudoColorRenderer:
    statistics = layer.dataProvider().bandStatistics(1, sampleSize=250_000)
    most, names = math.ceil(max(1, statistics.maximumValue)), _LOW_TO_HIGH
    if unit.startswith(("deg", "°")) and most > 90:  # No slope is so steep: these are directions.
        most, names = 360, _NORTH_TO_NORTH
    stops = [QgsGradientStop(i / (len(names) - 1), QColor(name)) for i, name in enumerate(names)]
    colours = QgsGradientColorRamp(stops[0].color, stops[-1].color, False, stops[1:-1])
    ramp, item = QgsColorRampShader(0, most, colours), QgsColorRampShader.ColorRampItem
    ramp.setColorRampItemList(
        [item(s.offset * most, s.color, f"{s.offset * most:g} {unit}") for s in stops]
    )
    legend = QgsColorRampLegendNodeSettings()
    legend.setSuffix(f" {unit}")
    ramp.setLegendSettings(legend)
    shader = QgsRasterShader(0, most)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1)
    renderer.setClassificationMin(0)
    renderer.setClassificationMax(most)
    renderer.setShader(shader)
    return renderer


class Styler(QgsProcessingLayerPostProcessorInterface):
    """Styles a map once it is a layer. Pictures, ids and heights keep QGIS's own style."""

    # QGIS keeps only the C++ half of the object alive.
    _waiting: ClassVar[set[Styler]] = set()

    def __init__(self, scene: gdal.Dataset) -> None:
        super().__init__()
        band = scene.GetRasterBand(1)
        self.is_mask, self.unit = scene.GetMetadataItem("SHADOW_MASK"), band.GetUnitType()
        self.is_quantity = band.DataType == gdal.GDT_Float32 and self.unit != "m"
        self._waiting.add(self)

    def postProcessLayer(self, layer: QgsMapLayer, *_: object) -> None:
        self._waiting.discard(self)
        if layer.isValid() and (self.is_mask or self.is_quantity):
            renderer = _shadow_renderer(layer) if self.is_mask else _ramp_renderer(layer, self.unit)
            layer.setRenderer(renderer)
            layer.triggerRepaint()
