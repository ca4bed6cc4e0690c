"""What tests need from outside. Its absence skips a test on a user's machine, and fails it in CI."""

import importlib.util
import os

import pytest
from osgeo import osr


def require(is_there, what):
    if not is_there:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"needs {what}")


def has_rasterio():
    """CI does without it only in conda, where it would hold GDAL back a version."""
    is_there = importlib.util.find_spec("rasterio") is not None
    if os.environ.get("CI") == "true" and "CONDA_PREFIX" not in os.environ:
        require(is_there, "rasterio")
    return is_there


def require_geoid():
    """Debian's PROJ comes with the EGM96 grid, and conda's does not."""
    crs = [osr.SpatialReference(), osr.SpatialReference()]
    for each, code in zip(crs, (4979, 9707), strict=True):
        each.ImportFromEPSG(code)
    is_there = osr.CoordinateTransformation(*crs).TransformPoint(47, 9, 0)[2] != 0
    if not is_there and "CONDA_PREFIX" in os.environ:
        pytest.skip("needs the EGM96 grid")
    require(is_there, "the EGM96 grid")
