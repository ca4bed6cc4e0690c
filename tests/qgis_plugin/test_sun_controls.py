"""Times, fields and styles, in the panel and the algorithms."""

import numpy as np
import processing
import pytest
from osgeo import gdal
from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsRasterLayer
from qgis.utils import iface

from qgis_plugin.helpers import messages, render, wait_until
from qgis_plugin.towers import (
    SITE,
    add_dem,
    add_shaded,
    add_towers,
    plots_drawn_dark,
    plots_in_shadow,
    run_over_site,
    tower,
)
from support.scenes import write_dem


@pytest.fixture
def scene(tmp_path):
    return {"TERRAIN": add_dem(tmp_path), "BUILDINGS": add_towers(None, [20, 140], field="height")}


@pytest.mark.parametrize("between", ["selects", "sets_up", "nothing"])
def test_a_second_layer_leaves_the_time_of_the_first(plugin, scene, between):
    panel = plugin.panel
    first = add_shaded(panel, *scene.values(), "")
    if between == "selects":
        iface.setActiveLayer(scene["TERRAIN"])
    if between == "sets_up":
        panel.height_field.setField("height")
    panel.minutes.setValue(16 * 60)
    wait_until(lambda: not panel._debounce.isActive())
    assert ("T16:00" in first.source()) == (between == "nothing")
    panel.add_button.click()
    assert "T12:30" in first.source()
    assert "T16:00" in iface.activeLayer().source()
    iface.setActiveLayer(first)
    assert panel.minutes.value() == 12 * 60 + 30


@pytest.mark.parametrize(
    "time",
    [
        {"TIME": "2027-03-20T11:30:00Z"},
        {"TIME": "2027-03-20T17:15+05:45"},
        {"TIME": "2027-03-20 03:30:00-08:00", "UTC_OFFSET": -8},
    ],
)
def test_an_offset_in_the_time_is_kept(scene, tmp_path, time):
    assert plots_in_shadow(tmp_path, **scene, **time) == [20, 140]


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"TIME": "2027-03-20T12:30+01:00", "UTC_OFFSET": 0}, r"in UTC\+01:00, but the UTC offset"),
        ({"TIME": "2027-03-20T12:30", "UTC_OFFSET": 60}, "UTC_OFFSET"),
        ({"LAYER": "shade"}, "one of: picture; hillshade; shadow"),
        ({"HEIGHT_FIELD": "tall"}, "plot, height"),
    ],
)
def test_refusals(scene, tmp_path, values, reason):
    with pytest.raises(QgsProcessingException, match=reason):
        run_over_site("shade", tmp_path, **scene, **values)


def test_guessed_heights_are_counted(plugin, scene, tmp_path):
    layer = scene["BUILDINGS"]
    layer.dataProvider().addFeature(tower(layer, 80, None))
    feedback = QgsProcessingFeedback()
    assert plots_in_shadow(tmp_path, **scene, DEFAULT_HEIGHT=30, feedback=feedback) == [20, 80, 140]
    plugin.panel.default_height.setValue(30)
    assert plots_drawn_dark(add_shaded(plugin.panel, *scene.values(), "")) == [20, 80, 140]
    for text in (feedback.textLog(), messages(), plugin.panel.summary.text()):
        assert "3 buildings drawn, 1 with the default height" in text


def test_a_storeys_field(plugin, tmp_path):
    dem, layer = add_dem(tmp_path), add_towers(None, [80], 10, "decks")
    assert plots_in_shadow(tmp_path, TERRAIN=dem, BUILDINGS=layer, STOREYS_FIELD="decks") == [80]
    plugin.panel.buildings.setLayer(layer)
    plugin.panel.storeys_field.setField("decks")
    assert plots_drawn_dark(add_shaded(plugin.panel, dem, layer, "")) == [80]


def test_a_storeys_field_that_only_one_layer_has(scene, tmp_path):
    sketch = add_towers(None, [80], 10, "decks")
    more = {"MORE_BUILDINGS": [sketch], "STOREYS_FIELD": "decks"}
    assert plots_in_shadow(tmp_path, **scene, **more) == [20, 80, 140]


def loaded(project, name, folder, **values):
    path = run_over_site(name, folder, processing.runAndLoadResults, **values)
    (layer,) = [layer for layer in project.mapLayers().values() if layer.source() == path]
    return layer


def test_shadows_are_translucent(plugin, project, scene, tmp_path):
    plugin.panel.kind.setCurrentIndex(plugin.panel.kind.findData("shadow"))
    live = add_shaded(plugin.panel, *scene.values(), "")
    plugin.panel.minutes.setValue(12 * 60 + 31)
    wait_until(lambda: "T12:31" in live.source())
    for layer in (live, loaded(project, "shade", tmp_path, **scene, LAYER=2, AZIMUTH=180)):
        over_white = render(layer, SITE, 200)[80, :, :3]
        assert over_white[90].tolist() == [255, 255, 255]
        assert 100 < over_white[30].mean() < 180


def test_sun_hours_have_a_labelled_ramp(project, scene, tmp_path):
    layer = loaded(project, "sunhours", tmp_path, **scene, DATE="2027-03-20", STEP=30)
    labels = [label for label, _ in layer.renderer().legendSymbologyItems()]
    assert labels[0] == "0 h"
    assert labels[-1] in ("12 h", "13 h")
    picture = render(layer, SITE, 200)
    assert picture[98, 30, 2] < 128 < picture[190, 30, 2]


@pytest.mark.parametrize(("highest", "last_label"), [(39.5, "40 degree"), (350, "360 degree")])
def test_any_quantity_is_styled_by_its_unit(tmp_path, highest, last_label):
    from cesium_terrain_qgis.styles import Styler  # Only once the plugin is installed.

    path = str(write_dem(tmp_path / "angles.tif", np.full((4, 4), highest)))
    layer, angles = QgsRasterLayer(path), gdal.Translate("", path, options="-of MEM -ot Float32")
    angles.GetRasterBand(1).SetUnitType("degree")
    Styler(angles).postProcessLayer(layer)
    legend = layer.renderer().legendSymbologyItems()
    assert legend[-1][0] == last_label
    assert (legend[0][1] == legend[-1][1]) == (highest == 350)  # Directions come full circle.


@pytest.mark.parametrize("kind", ["sun-hours", "slope", "aspect", "sky-view", "irradiation"])
def test_the_panel_draws_quantities_on_a_ramp(plugin, scene, kind):
    plugin.panel.kind.setCurrentIndex(plugin.panel.kind.findData(kind))
    layer = add_shaded(plugin.panel, *scene.values(), "")
    assert layer.name() == f"dem, {kind}"
    assert layer.renderer().type() == "singlebandpseudocolor"
