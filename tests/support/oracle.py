"""CesiumJS, run under Node."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

SCRIPT = Path(__file__).parents[1] / "conformance" / "oracle.js"


def run_oracle(tileset, lon, lat, level, **job):
    """Return Cesium's heights and what the script printed."""
    lon, lat = np.broadcast_arrays(np.asarray(lon, float), np.asarray(lat, float))
    job = json.dumps({"tileset": str(Path(tileset).resolve()), "level": level, **job})
    with tempfile.TemporaryDirectory() as folder:
        np.concatenate([lon.ravel(), lat.ravel()]).tofile(f"{folder}/points")
        command = ["node", "--stack-size=7000", SCRIPT, job, f"{folder}/points", f"{folder}/out"]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return np.fromfile(f"{folder}/out").reshape(lon.shape), printed


def cesium_heights(tileset, lon, lat, level, **job):
    """Cesium's heights from the deepest tile, down to `level`, that touches each point."""
    return run_oracle(tileset, lon, lat, level, **job)[0]
