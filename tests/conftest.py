import os
from pathlib import Path

import pytest
from osgeo import gdal

gdal.UseExceptions()


@pytest.fixture(scope="session")
def outside_data():
    """The folder of other producers' files, which are not part of this project."""
    folder = os.environ.get("CESIUM_TERRAIN_TEST_DATA")
    if not folder:
        pytest.skip("CESIUM_TERRAIN_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def sample_tiles():
    return Path(__file__).parents[1] / "sample_tiles"
