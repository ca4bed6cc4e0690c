"""Finds the driver's module for the running GDAL, and loads it."""

import ctypes
import importlib.util
from pathlib import Path

VERSION = "0.1.0"

_BUNDLED = Path(__file__).with_name("gdalplugins")


def _register(series: str) -> ctypes.CDLL:
    """Load the module that this package bundles for a version of GDAL, such as "3.6"."""
    module = next(_BUNDLED.glob(f"{series}/gdal_CesiumTerrain.*"), None)
    if module is None:
        others = ", ".join(folder.name for folder in _BUNDLED.glob("*")) or "none"
        raise ImportError(
            f"This program runs GDAL {series}, but cesium_terrain has its driver for: {others}. "
            f"Build gdal-cesium-terrain with the development files of GDAL {series}"
        )
    try:
        library = ctypes.CDLL(str(module))
    except OSError as error:
        raise ImportError(f"{module} needs a library that is not installed: {error}") from error
    library.CesiumTerrainRegisterLate.restype = None
    library.CesiumTerrainRegisterLate()
    return library


def load() -> ctypes.CDLL:
    """Return the module whose drivers GDAL uses, which may be one that it has found by itself."""
    if importlib.util.find_spec("osgeo") is None:
        return _register("*")
    from osgeo import gdal

    driver = gdal.GetDriverByName("CesiumTerrain")
    if driver is None:
        return _register(".".join(gdal.VersionInfo("RELEASE_NAME").split(".")[:2]))
    module = driver.GetMetadata("MODULE")
    if module["VERSION"] != VERSION:
        raise ImportError(
            f"GDAL has loaded version {module['VERSION']} of the driver, from {module['PATH']}, "
            f"but cesium_terrain is version {VERSION}. Update the older, or remove that file"
        )
    return ctypes.CDLL(module["PATH"])
