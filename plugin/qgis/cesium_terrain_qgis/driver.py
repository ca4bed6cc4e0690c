"""Loads the cesium_terrain package, which brings the driver for the running GDAL."""

from __future__ import annotations

import importlib
import os
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from osgeo import gdal
from qgis.core import Qgis, QgsApplication, QgsMessageLog
from qgis.gui import QgisInterface

TITLE = "Cesium Terrain"


def _working_copy(bundled: Path) -> Path:
    """Updating a plugin overwrites its files, which would crash a QGIS that runs one of them."""
    copies = Path(QgsApplication.qgisSettingsDirPath(), "cesium_terrain")
    copy = copies / str(bundled.stat().st_mtime_ns)
    if not copy.exists():
        shutil.rmtree(copies, ignore_errors=True)
        shutil.copytree(bundled, draft := copies / f"draft-{os.getpid()}")
        draft.rename(copy)
    return copy


def _bundle() -> Path:
    folder = Path(__file__).with_name("bundled")
    return _working_copy(folder) if folder.exists() else folder


def load() -> None:
    """Import the copy that came in the plugin's zip or, if that does not fit, an installed one."""
    bundled = str(_bundle())
    sys.path.insert(0, bundled)
    try:
        importlib.import_module("cesium_terrain")
        return
    except ImportError as error:
        first_failure = error
    finally:
        sys.path.remove(bundled)
    for name in [name for name in sys.modules if name.partition(".")[0] == "cesium_terrain"]:
        del sys.modules[name]
    try:
        importlib.import_module("cesium_terrain")
    except ModuleNotFoundError:
        raise first_failure from None


@contextmanager
def offered_to_programs() -> Iterator[None]:
    """Let GDAL's programs, which Processing starts, load a driver that GDAL does not have itself."""
    folder = Path(gdal.GetDriverByName("CesiumTerrain").GetMetadataItem("PATH", "MODULE")).parent
    if not folder.match("cesium_terrain/gdalplugins/*"):
        yield
        return
    if not folder.exists():  # The plugin has been updated since the driver was loaded.
        folder = _bundle().joinpath(*folder.parts[-3:])
    earlier = os.environ.get("GDAL_DRIVER_PATH")
    # The variable takes the place of GDAL's own folder, whose drivers must still be found.
    libraries = Path(sys.prefix, "lib")
    usual = [libraries / (sysconfig.get_config_var("MULTIARCH") or ""), libraries]
    others = [earlier] if earlier else dict.fromkeys(str(path / "gdalplugins") for path in usual)
    os.environ["GDAL_DRIVER_PATH"] = os.pathsep.join([*others, str(folder)])
    try:
        yield
    finally:
        os.environ.pop("GDAL_DRIVER_PATH", None)
        if earlier is not None:
            os.environ["GDAL_DRIVER_PATH"] = earlier


def advice(error: ImportError) -> str:
    """Say what is missing, and the one step that mends it for this QGIS."""
    if Path(sys.prefix, "conda-meta").is_dir():
        step = f"activate the conda environment {sys.prefix} and run ./run install in its sources"
    elif Path("/etc/debian_version").exists():
        step = "install its .deb for this system, or run ./run install in its sources"
    else:
        step = "build its sources against QGIS's own GDAL, and run cmake --install"
    return (
        f"The plugin needs gdal-cesium-terrain, built for GDAL {gdal.VersionInfo('RELEASE_NAME')}: "
        f"{step}. Then restart QGIS. ({error})"
    )


class MissingDriver:
    """Stands in for the plugin, and says why."""

    def __init__(self, iface: QgisInterface | None, error: ImportError) -> None:
        self.iface, self.message = iface, advice(error)

    def initProcessing(self) -> None:
        print(f"{TITLE}: {self.message}", file=sys.stderr)

    def initGui(self) -> None:
        QgsMessageLog.logMessage(self.message, TITLE, Qgis.MessageLevel.Critical)
        if self.iface:
            self.iface.messageBar().pushCritical(TITLE, self.message)

    def unload(self) -> None:
        """Nothing was added."""
