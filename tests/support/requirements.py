"""What tests need from outside. Its absence skips a test on a user's machine, and fails it in CI."""

import importlib.util
import os

import pytest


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
