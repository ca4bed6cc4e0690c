"""Starts the QGIS desktop program without a screen, and runs this folder's tests inside it.

The first argument is the plugin's zip; any others go to pytest.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from support.desktop import run_in_qgis

with tempfile.TemporaryDirectory() as home:
    os.environ["PLUGIN_ZIP"] = sys.argv[1]
    arguments = json.dumps(["-q", "-rs", "-p", "no:cacheprovider", "qgis_plugin", *sys.argv[2:]])
    sys.exit(
        run_in_qgis(Path(home), f"import pytest; status = pytest.main({arguments})").returncode
    )
