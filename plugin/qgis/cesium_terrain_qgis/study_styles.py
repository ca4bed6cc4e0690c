"""Styles the results of a study in the colours of its report."""

from __future__ import annotations

from typing import ClassVar

from qgis.core import (
    QgsColorRampShader,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMapLayer,
    QgsMarkerSymbol,
    QgsProcessingContext,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterLayer,
    QgsRasterShader,
    QgsRuleBasedRenderer,
    QgsSingleBandPseudoColorRenderer,
    QgsSymbol,
)
from qgis.PyQt.QtGui import QColor

# Each class of hours lost, with the most that it holds.
_LOSSES = [
    (-0.01, "#56b4e9", "Gains sun"),
    (0.01, "#00ffffff", "No change"),
    (0.499, "#fee3a2", "Under 0.5 h"),
    (0.999, "#fdb44f", "0.5 to 1 h"),
    (1.999, "#f07818", "1 to 2 h"),
    (2.999, "#c2400a", "2 to 3 h"),
    (24, "#7a1f06", "3 h or more"),
]
_OUTCOMES = [
    ("Flagged", "flagged = 1", "#b3161b"),
    ("Loses sun", "flagged = 0 AND lost_h > 0", "#fdb44f"),
    ("Loses none", "flagged = 0 AND lost_h <= 0", "#00795f"),
]


def _loss_renderer(layer: QgsRasterLayer) -> QgsSingleBandPseudoColorRenderer:
    ramp = QgsColorRampShader(-1, 24, None, QgsColorRampShader.Type.Discrete)
    item = QgsColorRampShader.ColorRampItem
    ramp.setColorRampItemList([item(most, QColor(name), label) for most, name, label in _LOSSES])
    shader = QgsRasterShader(-1, 24)
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1, shader)
    renderer.setOpacity(0.75)
    return renderer


def _symbol(kind: str, colour: str) -> QgsSymbol:
    if kind == "walls":
        return QgsLineSymbol.createSimple({"color": colour, "width": "0.7"})
    if kind == "windows":
        return QgsMarkerSymbol.createSimple({"color": colour, "size": "2.4"})
    if kind == "areas":
        return QgsFillSymbol.createSimple(
            {"style": "no", "outline_color": colour, "outline_width": "0.6"}
        )
    symbol = QgsFillSymbol.createSimple({"color": colour, "outline_style": "no"})
    symbol.setOpacity(0.45 if kind == "new_shadow" else 1)
    return symbol


def _rules(kind: str, dates: list[str]) -> QgsRuleBasedRenderer:
    """Each date is a rule that can be ticked, and the first starts ticked."""
    rule = QgsRuleBasedRenderer.Rule
    root = rule(None)
    if kind == "site":
        for change, colour in [("removed", "#d9c8e6"), ("proposed", "#3b1f5e")]:
            root.appendChild(
                rule(_symbol(kind, colour), 0, 0, f"change = '{change}'", change.capitalize())
            )
        return QgsRuleBasedRenderer(root)
    for date in dates:
        own = rule(
            _symbol(kind, "#e8590c") if kind == "new_shadow" else None,
            0,
            0,
            f"date = '{date}'",
            date,
        )
        own.setActive(date == dates[0])
        for label, condition, colour in [] if kind == "new_shadow" else _OUTCOMES:
            own.appendChild(rule(_symbol(kind, colour), 0, 0, condition, label))
        root.appendChild(own)
    return QgsRuleBasedRenderer(root)


class StudyStyler(QgsProcessingLayerPostProcessorInterface):
    """`kind` is "hours" for a raster, and otherwise the name of a layer of study.gpkg."""

    # QGIS keeps only the C++ half of the object alive.
    _waiting: ClassVar[set[StudyStyler]] = set()

    def __init__(self, kind: str, dates: list[str], is_shown: bool) -> None:
        super().__init__()
        self.kind, self.dates, self.is_shown = kind, dates, is_shown
        self._waiting.add(self)

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, *_: object
    ) -> None:
        self._waiting.discard(self)
        is_raster = self.kind == "hours"
        layer.setRenderer(_loss_renderer(layer) if is_raster else _rules(self.kind, self.dates))
        layer.triggerRepaint()
        if node := context.project().layerTreeRoot().findLayer(layer):
            node.setItemVisibilityChecked(self.is_shown)
            node.setExpanded(self.is_shown and is_raster)
