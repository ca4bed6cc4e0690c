"""How maps of shadows and sun hours look when they are loaded."""

from __future__ import annotations

import math
from typing import ClassVar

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

_SHADE_TO_SUN = ["#1f2a5c", "#6a4a8f", "#c8637a", "#f5a052", "#fff3a0"]


def _shadow_renderer(layer: QgsRasterLayer) -> QgsPalettedRasterRenderer:
    classes = [
        QgsPalettedRasterRenderer.Class(0, QColor(255, 255, 255, 0), "Sun"),
        QgsPalettedRasterRenderer.Class(1, QColor(15, 20, 50, 130), "Shadow"),
    ]
    return QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes)


def _sun_hours_renderer(layer: QgsRasterLayer) -> QgsSingleBandPseudoColorRenderer:
    most = math.ceil(max(1, layer.dataProvider().bandStatistics(1).maximumValue))
    steps = len(_SHADE_TO_SUN) - 1
    stops = [QgsGradientStop(i / steps, QColor(name)) for i, name in enumerate(_SHADE_TO_SUN)]
    colours = QgsGradientColorRamp(stops[0].color, stops[-1].color, False, stops[1:-1])
    ramp = QgsColorRampShader(0, most, colours)
    ramp.setColorRampItemList(
        [
            QgsColorRampShader.ColorRampItem(s.offset * most, s.color, f"{s.offset * most:g} h")
            for s in stops
        ]
    )
    legend = QgsColorRampLegendNodeSettings()
    legend.setSuffix(" h")
    ramp.setLegendSettings(legend)
    shader = QgsRasterShader(0, most)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1)
    renderer.setClassificationMin(0)
    renderer.setClassificationMax(most)
    renderer.setShader(shader)
    return renderer


def style(layer: QgsMapLayer, kind: str) -> None:
    """Style one of the driver's kinds of map, unless QGIS's own choice suits it."""
    make = {"shadow": _shadow_renderer, "sun-hours": _sun_hours_renderer}.get(kind.lower())
    if make and layer.isValid():
        layer.setRenderer(make(layer))
        layer.triggerRepaint()


class Styler(QgsProcessingLayerPostProcessorInterface):
    """Styles an algorithm's result once Processing has loaded it."""

    # QGIS keeps only the C++ half of the object alive.
    _waiting: ClassVar[set[Styler]] = set()

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind = kind
        self._waiting.add(self)

    def postProcessLayer(self, layer: QgsMapLayer, *_: object) -> None:
        style(layer, self.kind)
        self._waiting.discard(self)
