"""The panel that makes shaded layers and moves their sun."""

from __future__ import annotations

from dataclasses import replace
from datetime import date, datetime, time, timedelta, timezone

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsMapLayer,
    QgsMapLayerProxyModel,
    QgsProject,
)
from qgis.gui import QgisInterface, QgsDockWidget, QgsFieldComboBox, QgsMapLayerComboBox
from qgis.PyQt.QtCore import Qt, QTime, QTimer
from qgis.PyQt.QtWidgets import (
    QDateTimeEdit,
    QDoubleSpinBox,
    QFormLayout,
    QPushButton,
    QSlider,
    QWidget,
)

from .shaded import Recipe, ShadedLayers


class ShadePanel(QgsDockWidget):
    """The time controls act on the shaded layer that was last selected."""

    def __init__(self, iface: QgisInterface, shaded: ShadedLayers) -> None:
        super().__init__("Sun and Shadows")
        self.setObjectName("CesiumTerrainShade")
        self.iface, self.shaded = iface, shaded
        self._layer_id = ""

        self.terrain = QgsMapLayerComboBox()
        self.terrain.setFilters(QgsMapLayerProxyModel.Filter.RasterLayer)
        self.buildings = QgsMapLayerComboBox()
        self.buildings.setFilters(QgsMapLayerProxyModel.Filter.PolygonLayer)
        self.buildings.setAllowEmptyLayer(True)
        self.height_field = QgsFieldComboBox()
        self.height_field.setAllowEmptyFieldName(True)
        self.height_field.setToolTip("If empty: height, building:height and the like, or storeys")
        self.add_button = QPushButton("Add Shaded Layer", clicked=self._add)
        self.moment = QDateTimeEdit(calendarPopup=True, displayFormat="yyyy-MM-dd HH:mm")
        self.moment.setTimeSpec(Qt.TimeSpec.UTC)  # Or this computer's summer time would skip hours.
        self.moment.setDate(date.today())
        self.minutes = QSlider(Qt.Orientation.Horizontal, maximum=24 * 60 - 1, pageStep=60)
        self.offset = QDoubleSpinBox(minimum=-12, maximum=14, suffix=" h")

        self.setWidget(QWidget())
        form = QFormLayout(self.widget())
        form.addRow("Terrain", self.terrain)
        form.addRow("Buildings", self.buildings)
        form.addRow("Height field", self.height_field)
        form.addRow(self.add_button)
        form.addRow("Local time", self.moment)
        form.addRow(self.minutes)
        form.addRow("UTC offset", self.offset)

        # Dragging the slider redraws when it rests, not at every minute that it passes.
        self._settle = QTimer(self, singleShot=True, interval=150, timeout=self._move_sun)
        self.minutes.valueChanged.connect(lambda m: self.moment.setTime(QTime(m // 60, m % 60)))
        self.moment.timeChanged.connect(lambda t: self.minutes.setValue(t.hour() * 60 + t.minute()))
        self.moment.dateTimeChanged.connect(lambda: self._settle.start())
        self.offset.valueChanged.connect(lambda: self._settle.start())
        self.buildings.layerChanged.connect(self.height_field.setLayer)
        self.terrain.layerChanged.connect(self._suggest_offset)
        QgsProject.instance().layersAdded.connect(self._hide_shaded_layers)
        QgsProject.instance().layersRemoved.connect(self._hide_shaded_layers)
        iface.currentLayerChanged.connect(self._show)
        self.minutes.setValue(10 * 60)
        self._suggest_offset(self.terrain.currentLayer())

    def _hide_shaded_layers(self) -> None:
        layers = QgsProject.instance().mapLayers().values()
        self.terrain.setExceptedLayerList(list(filter(Recipe.of, layers)))

    def _time_text(self) -> str:
        clock = self.moment.time()
        zone = timezone(timedelta(minutes=round(self.offset.value() * 60)))
        local = time(clock.hour(), clock.minute(), tzinfo=zone)
        return datetime.combine(self.moment.date().toPyDate(), local).isoformat(timespec="minutes")

    def _suggest_offset(self, terrain: QgsMapLayer | None) -> None:
        """Start from the terrain's own longitude, which may be far from the user's."""
        self.add_button.setEnabled(terrain is not None)
        if terrain is not None and QgsProject.instance().mapLayer(self._layer_id) is None:
            degrees = QgsCoordinateReferenceSystem("EPSG:4326")
            to_degrees = QgsCoordinateTransform(terrain.crs(), degrees, QgsProject.instance())
            try:
                self.offset.setValue(
                    round(to_degrees.transform(terrain.extent().center()).x() / 15)
                )
            except (QgsCsException, ValueError):
                return

    def _add(self) -> None:
        buildings = self.buildings.currentLayer()
        recipe = Recipe(
            self.terrain.currentLayer().id(),
            buildings.id() if buildings is not None else None,
            self.height_field.currentField(),
            self._time_text(),
        )
        if (layer := self.shaded.add(recipe)) is not None:
            self._show(layer)
            self.iface.setActiveLayer(layer)

    def _show(self, layer: QgsMapLayer | None) -> None:
        if layer is None or not (recipe := Recipe.of(layer)):
            return
        self._layer_id = layer.id()
        moment = datetime.fromisoformat(recipe.time)
        self.moment.setDate(moment.date())
        self.moment.setTime(moment.time())
        self.offset.setValue((moment.utcoffset() or timedelta()) / timedelta(hours=1))

    def _move_sun(self) -> None:
        layer = QgsProject.instance().mapLayer(self._layer_id)
        if (recipe := Recipe.of(layer)) and recipe.time != self._time_text():
            self.shaded.apply(layer, replace(recipe, time=self._time_text()))
