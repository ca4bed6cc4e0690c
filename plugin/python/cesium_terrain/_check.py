"""Checking a tileset."""

import ctypes
import json
import os
from typing import Any

from . import _native
from ._native import Name
from ._progress import Progress, run_reporting
from ._rasters import known_pairs


def check(tileset: Name, *, progress: Progress | None = None, **options: object) -> dict[str, Any]:
    """Read every tile, and return the report of `cesium-terrain check --json`.

    Args:
        tileset: A folder, layer.json, zip or MBTiles file, or URL.
        progress: Is told the share that is done, and may return False to cancel.
        options: The driver's open options, such as `token`.
    """
    given = known_pairs("CesiumTerrain", "DMD_OPENOPTIONLIST", options) if options else []
    report = ctypes.c_char_p()
    run_reporting(
        lambda callback: _native.library.CesiumTerrainCheck(
            os.fsencode(tileset), _native.text_list(given), callback, ctypes.byref(report)
        ),
        progress,
    )
    return dict(json.loads(report.value or b""))
