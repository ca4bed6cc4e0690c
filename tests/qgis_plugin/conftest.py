import os
from pathlib import Path

import pytest
import qgis.utils
from osgeo import gdal
from pyplugin_installer import instance as installer
from qgis.core import QgsApplication, QgsProject

from qgis_plugin.helpers import write_ridge
from support.desktop import MASTER_PASSWORD, PLUGIN


@pytest.fixture(scope="session")
def home():
    return Path(os.environ["QGIS_CUSTOM_CONFIG_PATH"])


@pytest.fixture(scope="session", autouse=True)
def installed():
    """As from the plugin manager's "Install from ZIP"."""
    gdal.DontUseExceptions()  # As in QGIS 3.22.
    assert QgsApplication.authManager().setMasterPassword(MASTER_PASSWORD, True)
    installer().installFromZipFile(os.environ["PLUGIN_ZIP"])


@pytest.fixture
def plugin():
    return qgis.utils.plugins[PLUGIN]


@pytest.fixture(autouse=True)
def project(monkeypatch):
    """An empty project. A Python error in a slot fails the test, instead of opening a dialog."""
    errors = []
    monkeypatch.setattr("sys.excepthook", lambda _, error, __: errors.append(error))
    qgis.utils.iface.messageBar().clearWidgets()
    yield QgsProject.instance()
    QgsProject.instance().clear()
    panel = qgis.utils.plugins[PLUGIN].panel
    panel.default_height.setValue(0)
    panel.kind.setCurrentIndex(0)
    if errors:
        raise errors[0]


@pytest.fixture
def ridge(tmp_path):
    return write_ridge(tmp_path / "ridge")
