import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from osgeo import gdal

from support.requirements import require
from support.server import Server

gdal.UseExceptions()


@pytest.fixture(scope="session")
def outside_data():
    """The folder of other producers' files, which are not part of this project."""
    folder = os.environ.get("CESIUM_TERRAIN_TEST_DATA", "")
    require(folder and any(Path(folder).glob("*")), "a folder in CESIUM_TERRAIN_TEST_DATA")
    return Path(folder)


@pytest.fixture(scope="session")
def sample_tiles():
    return Path(__file__).parents[1] / "sample_tiles"


@pytest.fixture
def warnings():
    """The messages that reach GDAL's error handler during the test."""
    said = []
    gdal.PushErrorHandler(lambda _level, _number, text: said.append(text))
    yield said
    gdal.PopErrorHandler()


@pytest.fixture
def serve():
    """Starts servers that stop with the test."""
    with ExitStack() as stack:
        yield lambda folder, **options: stack.enter_context(Server(folder, **options))
