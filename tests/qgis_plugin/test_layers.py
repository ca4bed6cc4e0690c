import os
import shutil
import zipfile

import numpy as np
import pytest
import qgis.utils
from pyplugin_installer import instance as installer
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsPointXY,
    QgsProviderRegistry,
    QgsRasterLayer,
    QgsRasterPipe,
    QgsRectangle,
)
from qgis.gui import QgsMapMouseEvent
from qgis.PyQt.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from qgis.PyQt.QtGui import QDragEnterEvent, QDropEvent
from qgis.utils import iface

from qgis_plugin.helpers import TILE, degrees, messages, wait_until
from support.desktop import PLUGIN, run_in_qgis
from support.writing import write


def add_by_dialog(address, token="", header=""):
    from cesium_terrain_qgis.add_dialog import AddDialog

    dialog = AddDialog(iface.mainWindow())
    dialog.address.setText(str(address))
    dialog.token.setText(token)
    dialog.header.setText(header)
    dialog.accept()
    return dialog


def only_layer(project):
    wait_until(project.mapLayers)
    (layer,) = project.mapLayers().values()
    return layer


def peak_of(layer):
    return layer.dataProvider().sample(QgsPointXY(*degrees(10, 10)), 1)[0]


def drop(data):
    buttons, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind, place in [(QDragEnterEvent, QPoint(300, 300)), (QDropEvent, QPointF(300, 300))]:
        event = kind(place, Qt.DropAction.CopyAction, data, buttons, keys)
        QgsApplication.sendEvent(iface.mainWindow(), event)


@pytest.mark.parametrize("form", ["folder", "layer.json", "tile", "zip", "mbtiles", "url"])
def test_add_from_anywhere(project, ridge, serve, form):
    address = {
        "folder": lambda: f' "{ridge}" ',
        "layer.json": lambda: ridge / "layer.json",
        "tile": lambda: ridge / "{}/{}/{}.terrain".format(*TILE),
        "zip": lambda: shutil.make_archive(ridge, "zip", ridge),
        "mbtiles": lambda: write(ridge, ridge.with_suffix(".mbtiles")),
        "url": lambda: serve(ridge).url,
    }[form]()
    dialog = add_by_dialog(address)
    assert dialog.result(), dialog.note.text()
    layer = only_layer(project)
    assert peak_of(layer) == 180
    assert layer.resamplingStage() == QgsRasterPipe.ResamplingStage.Provider
    assert Qgis.QGIS_VERSION_INT < 32600 or layer.elevationProperties().isEnabled()


def test_the_dialog_gives_the_drivers_reason(project, tmp_path):
    dialog = add_by_dialog(tmp_path)
    assert not dialog.result()
    assert "has neither a layer.json nor tiles" in dialog.note.text()
    assert not project.mapLayers()


def test_qgis_itself_offers_the_heights(ridge):
    found = QgsProviderRegistry.instance().querySublayers(str(ridge / "layer.json"))
    assert [peak_of(QgsRasterLayer(part.uri())) for part in found][:1] == [180]


def test_a_dropped_file_becomes_a_layer(project, ridge):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(ridge / "layer.json"))])
    drop(data)
    assert (only_layer(project).name(), peak_of(only_layer(project))) == ("ridge", 180)


def test_zooming_in_shows_triangles(ridge):
    """The cell south-west of the raised post: both triangles rise to its north-east corner."""
    layer = iface.addRasterLayer(str(ridge / "layer.json"), "ridge")
    block = layer.dataProvider().block(1, QgsRectangle(*degrees(9, 11), *degrees(10, 10)), 16, 16)
    east, north = np.meshgrid((np.arange(16) + 0.5) / 16, (15.5 - np.arange(16)) / 16)
    heights = np.frombuffer(bytes(block.data()), np.float32).reshape(16, 16)
    np.testing.assert_allclose(heights, 100 + 80 * np.minimum(east, north), atol=1e-3)


def test_the_tool_shows_the_height_under_the_cursor(plugin, project, ridge):
    iface.addRasterLayer(str(ridge), "ridge")
    canvas, mercator = iface.mapCanvas(), QgsCoordinateReferenceSystem("EPSG:3857")
    wait_until(canvas.layers)
    QgsApplication.processEvents()
    canvas.setDestinationCrs(mercator)
    to_map = QgsCoordinateTransform(QgsCoordinateReferenceSystem("EPSG:4326"), mercator, project)
    plugin.tool.action().trigger()
    shown = []
    plugin.tool.measured.connect(shown.append)
    for place in [degrees(9.75, 10.6), (-100, 0)]:
        event = QgsMapMouseEvent(canvas, QEvent.Type.MouseMove, QPoint())
        event.setMapPoint(to_map.transform(*place))
        count = len(shown)
        canvas.mapTool().canvasMoveEvent(event)
        wait_until(lambda count=count: len(shown) > count)
    assert shown == [f"{100 + 80 * 0.4:.3f} m", "No terrain here"]


def test_browser_shows_tilesets_and_servers(plugin, project, ridge, serve, tmp_path):
    (tmp_path / "layer.json").write_text("{}")
    assert plugin.browser.createDataItem(str(tmp_path / "layer.json"), None) is None
    assert plugin.browser.createDataItem(str(ridge / "layer.json"), None).handleDoubleClick()
    assert peak_of(only_layer(project)) == 180

    url = serve(ridge).url
    add_by_dialog(url)
    project.clear()
    model = iface.browserModel()
    model.initialize()
    root = model.findPath("cesium_terrain:")
    model.fetchMore(root)

    def servers():  # QgsDataItem.children() would destroy the items' Python side.
        rows = [model.index(row, 0, root) for row in range(model.rowCount(root))]
        return {index.data(): index for index in rows}

    plugin.browser.refresh()
    drop(model.mimeData([servers()[url]]))
    assert peak_of(only_layer(project)) == 180
    model.dataItem(servers()[url]).actions(iface.mainWindow())[-1].trigger()
    assert url not in servers()


def test_secrets_stay_in_the_store_and_a_new_qgis_finds_them(project, ridge, serve, home, tmp_path):
    def guard(request):
        given = request.headers["Authorization"], request.headers["X-Key"], request.query.get("key")
        return given != ("Bearer s3cret-1", "s3cret-2, too", "s3cret-3") and (403, {}, b"")

    server = serve(ridge, intercept=guard)
    assert "403" in add_by_dialog(server.url, "wrong").note.text()
    assert add_by_dialog(f"{server.url}?key=s3cret-3", "s3cret-1", "X-Key: s3cret-2, too").result()
    project.write(str(tmp_path / "saved.qgz"))
    with zipfile.ZipFile(tmp_path / "saved.qgz") as saved:
        assert not any(b"s3cret" in saved.read(name) for name in saved.namelist())
    files = [file for file in (home / "profiles").rglob("*") if file.is_file()]
    assert not [file for file in files if b"s3cret" in file.read_bytes()]

    code = f"""
from qgis.core import *
from qgis_plugin.helpers import degrees
assert QgsProject.instance().read({str(tmp_path / "saved.qgz")!r})
(layer,) = QgsProject.instance().mapLayers().values()
assert layer.dataProvider().sample(QgsPointXY(*degrees(10, 10)), 1)[0] == 180
assert layer.resamplingStage() == QgsRasterPipe.ResamplingStage.Provider
"""
    assert run_in_qgis(home, code).returncode == 0


def test_a_token_goes_only_to_its_own_address(ridge, serve):
    server = serve(ridge.parent)
    shutil.copytree(ridge, ridge.with_name("ridge2"))
    assert add_by_dialog(f"{server.url}/ridge", "mine").result()
    assert add_by_dialog(f"{server.url}/ridge2").result()
    sent = {(r.path.split("/")[1], r.headers["Authorization"]) for r in server.requests}
    assert sent == {("ridge", "Bearer mine"), ("ridge2", None)}


def test_unloading_leaves_nothing():
    def traces():
        return (
            QgsApplication.processingRegistry().providerById("cesiumterrain") is not None,
            "cesium_terrain"
            in [p.name() for p in QgsApplication.dataItemProviderRegistry().providers()],
            "Cesium Terrain" in [action.text() for action in iface.rasterMenu().actions()],
        )

    assert qgis.utils.unloadPlugin(PLUGIN)
    assert traces() == (False, False, False)
    assert qgis.utils.loadPlugin(PLUGIN)
    assert qgis.utils.startPlugin(PLUGIN)
    assert traces() == (True, True, True)
    assert messages() == ""


def test_installing_again_while_the_driver_is_loaded(project, ridge):
    installer().installFromZipFile(os.environ["PLUGIN_ZIP"])
    qgis.utils.plugins[PLUGIN].add_terrain(str(ridge))
    assert peak_of(only_layer(project)) == 180


def test_a_driver_for_another_gdal_is_named(home, tmp_path):
    shutil.copytree(home / "profiles", tmp_path / "profiles")
    shutil.rmtree(tmp_path / "profiles/default/cesium_terrain")
    (carried,) = (tmp_path / "profiles/default/python/plugins").glob(
        "*/bundled/cesium_terrain/gdalplugins/*"
    )
    carried.rename(carried.with_name("2.4"))
    code = "from qgis_plugin.helpers import messages; print(messages())"
    said = run_in_qgis(tmp_path, code, capture_output=True, text=True).stdout
    assert f"needs gdal-cesium-terrain, built for GDAL {carried.name}." in said
    assert "./run install" in said
    assert "has its driver for: 2.4" in said


def test_qgis_quits_cleanly_after_use(home, ridge):
    code = f"""
from qgis.core import QgsProject
from qgis.PyQt.QtCore import QTimer
from qgis.utils import iface, plugins
plugins[{PLUGIN!r}].add_terrain({str(ridge)!r})
plugins[{PLUGIN!r}].panel.add_button.click()
assert len(QgsProject.instance().mapLayers()) == 2
QTimer.singleShot(500, lambda: (QgsProject.instance().setDirty(False), iface.actionExit().trigger()))
status = None
"""
    assert run_in_qgis(home, code).returncode == 0
