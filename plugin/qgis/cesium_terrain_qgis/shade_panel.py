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
    QgsPointXY,
    QgsProject,
)
from qgis.gui import (
    QgisInterface,
    QgsCheckableComboBox,
    QgsDockWidget,
    QgsFieldComboBox,
    QgsMapLayerComboBox,
)
from qgis.PyQt.QtCore import Qt, QTime, QTimer
from qgis.PyQt.QtWidgets import (
    QComboBox,
    QDateTimeEdit,
    QDoubleSpinBox,
    QFormLayout,
    QLabel,
    QPushButton,
    QSlider,
    QWidget,
)

from .day_player import DayPlayer, is_day
from .parameters import SHADE
from .shaded import ShadedLayers, ShadeSettings


def _middle_in_degrees(layer: QgsMapLayer | None) -> QgsPointXY | None:
    if layer is None or not layer.crs().isValid():
        return None
    degrees = QgsCoordinateReferenceSystem("EPSG:4326")
    to_degrees = QgsCoordinateTransform(layer.crs(), degrees, QgsProject.instance())
    try:
        middle = to_degrees.transform(layer.extent().center())
    except QgsCsException:
        return None
    return middle if abs(middle.y()) <= 90 else None


class ShadePanel(QgsDockWidget):
    """The time controls act on the layer in "Sun of", which follows the selection."""

    def __init__(self, iface: QgisInterface, shaded: ShadedLayers) -> None:
        super().__init__("Sun and Shadows")
        self.setObjectName("CesiumTerrainShade")
        self.iface, self.shaded = iface, shaded
        self._layer_id = self._time_when_chosen = ""
        self._suggested_offset: int | None = None
        # Dragging the slider redraws when it rests, not at every minute that it passes.
        self._debounce = QTimer(self, singleShot=True, interval=150, timeout=self._move_sun)

        self.setWidget(QWidget())
        form = QFormLayout(self.widget())
        self._add_scene_rows(form)
        self._add_time_rows(form)

        QgsProject.instance().layersAdded.connect(self._list_layers)
        QgsProject.instance().layersRemoved.connect(self._list_layers)
        iface.currentLayerChanged.connect(self._follow_selection)
        shaded.counted.connect(self._show_summary)
        self._list_layers()
        self._list_fields()
        self._suggest_offset(self.terrain.currentLayer())

    def _add_scene_rows(self, form: QFormLayout) -> None:
        self.terrain = QgsMapLayerComboBox()
        self.terrain.setFilters(QgsMapLayerProxyModel.Filter.RasterLayer)
        self.buildings = QgsMapLayerComboBox()
        self.buildings.setFilters(QgsMapLayerProxyModel.Filter.PolygonLayer)
        self.buildings.setAllowEmptyLayer(True)
        self.more_buildings = QgsCheckableComboBox()
        self.height_field, self.storeys_field = QgsFieldComboBox(), QgsFieldComboBox()
        for box, name in [
            (self.height_field, "HEIGHT_FIELD"),
            (self.storeys_field, "STOREYS_FIELD"),
        ]:
            box.setAllowEmptyFieldName(True)
            box.setToolTip(SHADE[name].help)
        height = SHADE["DEFAULT_HEIGHT"]
        self.default_height = QDoubleSpinBox(suffix=" m", specialValueText="Not set")
        self.default_height.setMaximum(height.range[1])
        self.default_height.setToolTip(height.help)
        self.kind = QComboBox(toolTip=SHADE["LAYER"].help)
        titles = {"picture": "A picture", "shadow": "Shadows over the map"}
        for choice in SHADE["LAYER"].choices:
            self.kind.addItem(titles.get(choice, choice.replace("-", " ").capitalize()), choice)
        self.add_button = QPushButton("Add Shaded Layer", clicked=self._add)

        form.addRow("Terrain", self.terrain)
        form.addRow("Buildings", self.buildings)
        form.addRow("More buildings", self.more_buildings)
        form.addRow("Height field", self.height_field)
        form.addRow("Storeys field", self.storeys_field)
        form.addRow("Default height", self.default_height)
        form.addRow("Draw", self.kind)
        form.addRow(self.add_button)

        for box in (self.terrain, self.buildings, self.height_field, self.storeys_field, self.kind):
            box.currentIndexChanged.connect(self._begin_new_layer)
        self.more_buildings.checkedItemsChanged.connect(self._begin_new_layer)
        self.default_height.valueChanged.connect(self._begin_new_layer)
        self.terrain.layerChanged.connect(self._suggest_offset)
        self.buildings.layerChanged.connect(self._list_fields)

    def _add_time_rows(self, form: QFormLayout) -> None:
        self.target = QgsMapLayerComboBox()
        self.target.setFilters(QgsMapLayerProxyModel.Filter.RasterLayer)
        self.target.setAllowEmptyLayer(True, "The next layer")
        self.target.setLayer(None)
        self.moment = QDateTimeEdit(calendarPopup=True, displayFormat="yyyy-MM-dd HH:mm")
        self.moment.setTimeSpec(Qt.TimeSpec.UTC)  # Or this computer's summer time would skip hours.
        self.moment.setDate(date.today())
        self.minutes = QSlider(Qt.Orientation.Horizontal, maximum=24 * 60 - 1, pageStep=60)
        canvas = self.iface.mapCanvas()
        self.play_button = DayPlayer(canvas, self.minutes, self._has_sun, self._move_sun)
        self.offset = QDoubleSpinBox(minimum=-12, maximum=14, suffix=" h")
        self.summary = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)

        form.addRow("Sun of", self.target)
        form.addRow("Local time", self.moment)
        form.addRow(self.minutes)
        form.addRow(self.play_button)
        form.addRow("UTC offset", self.offset)
        form.addRow(self.summary)

        self.target.layerChanged.connect(self._show)
        self.minutes.valueChanged.connect(lambda m: self.moment.setTime(QTime(m // 60, m % 60)))
        self.moment.timeChanged.connect(lambda t: self.minutes.setValue(t.hour() * 60 + t.minute()))
        self.moment.dateTimeChanged.connect(lambda: self._debounce.start())
        self.offset.valueChanged.connect(lambda: self._debounce.start())
        self.minutes.setValue(10 * 60)

    def _list_layers(self) -> None:
        layers = QgsProject.instance().mapLayers().values()
        self.terrain.setExceptedLayerList([layer for layer in layers if ShadeSettings.of(layer)])
        self.target.setExceptedLayerList([layer for layer in layers if not ShadeSettings.of(layer)])
        box, checked = self.more_buildings, self.more_buildings.checkedItemsData()
        box.blockSignals(True)
        box.clear()
        for layer in map(self.buildings.layer, range(self.buildings.count())):
            if layer is not None:
                state = Qt.CheckState.Checked if layer.id() in checked else Qt.CheckState.Unchecked
                box.addItemWithCheckState(layer.name(), state, layer.id())
        box.blockSignals(False)

    def _list_fields(self) -> None:
        for box in (self.height_field, self.storeys_field):
            box.setLayer(self.buildings.currentLayer())

    def _time_text(self, minute: int | None = None) -> str:
        clock = self.moment.time() if minute is None else QTime(*divmod(minute, 60))
        zone = timezone(timedelta(minutes=round(self.offset.value() * 60)))
        local = time(clock.hour(), clock.minute(), tzinfo=zone)
        return datetime.combine(self.moment.date().toPyDate(), local).isoformat(timespec="minutes")

    def _suggest_offset(self, terrain: QgsMapLayer | None) -> None:
        """Start from the terrain's longitude. A typed offset stays for terrain in the same zone."""
        self.add_button.setEnabled(terrain is not None)
        if terrain is None:
            self._suggested_offset = None
            return
        middle = _middle_in_degrees(terrain)
        if middle is not None and (hours := round(middle.x() / 15)) != self._suggested_offset:
            self._suggested_offset = hours
            self.offset.setValue(hours)

    def _add(self) -> None:
        buildings = self.buildings.currentLayer()
        settings = ShadeSettings(
            terrain=self.terrain.currentLayer().id(),
            buildings=buildings.id() if buildings is not None else None,
            more_buildings=tuple(self.more_buildings.checkedItemsData()),
            height_field=self.height_field.currentField(),
            storeys_field=self.storeys_field.currentField(),
            default_height=self.default_height.value() or None,
            kind=self.kind.currentData(),
            time=self._time_text(),
        )
        # If the clock was moved with another layer chosen, that was for this one.
        self._debounce.stop()
        self._set_time(self._time_when_chosen)
        self._begin_new_layer()
        if (layer := self.shaded.add(settings)) is not None:
            self.iface.setActiveLayer(layer)
            self.target.setLayer(layer)

    def _begin_new_layer(self) -> None:
        self.target.setLayer(None)

    def _follow_selection(self, layer: QgsMapLayer | None) -> None:
        self.target.setLayer(layer if ShadeSettings.of(layer) else None)

    def _has_sun(self, minute: int) -> bool:
        middle = _middle_in_degrees(self.target.currentLayer())
        return middle is not None and is_day(middle, self._time_text(minute))

    def _show(self, layer: QgsMapLayer | None) -> None:
        self.play_button.setChecked(False)
        self.play_button.setEnabled(layer is not None)
        if self._debounce.isActive():
            self._move_sun()
        self._layer_id = ""
        if layer is not None and (settings := ShadeSettings.of(layer)):
            self._layer_id, self._time_when_chosen = layer.id(), settings.time
            moment = datetime.fromisoformat(settings.time)
            self.moment.setDate(moment.date())
            self.moment.setTime(moment.time())
            self.offset.setValue((moment.utcoffset() or timedelta()) / timedelta(hours=1))
        self._debounce.stop()
        self._show_summary()

    def _show_summary(self) -> None:
        self.summary.setText(self.shaded.summaries.get(self._layer_id, ""))

    def _move_sun(self) -> None:
        self._debounce.stop()
        self._set_time(self._time_text())

    def _set_time(self, text: str) -> None:
        layer = QgsProject.instance().mapLayer(self._layer_id)
        if (settings := ShadeSettings.of(layer)) and settings.time != text:
            self.shaded.apply(layer, replace(settings, time=text), recount=False)
