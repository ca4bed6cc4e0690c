"""Our meshes' triangles beside those that Delatin needs for the same grids and the same error."""

import tempfile
from pathlib import Path

import numpy as np

import cesium_terrain
from support.meshes import read_mesh
from support.rasters import run
from support.tilesets import tile_to_degrees

SCRIPT = Path(__file__).parents[1] / "conformance" / "delatin.js"


def triangles_beside_delatin(dem, folder, max_error):
    """Return our count and Delatin's, on the deepest tiles that lie wholly on the DEM.

    Delatin gets each tile's 65 by 65 posts. Our meshes must also stay near the DEM's own pixels.
    """
    options = {"vertical_crs": "none", "max_error": max_error, "overwrite": True}
    level = cesium_terrain.tile(dem, folder, **options)["deepest_level"]
    column, row = np.meshgrid(np.arange(65) / 64, np.arange(65) / 64)
    files = sorted(folder.glob(f"{level}/*/*.terrain"))
    places = [tile_to_degrees(level, int(f.parent.name) + column, int(f.stem) + row) for f in files]
    grids = cesium_terrain.sample(dem, *np.stack(places, axis=1))
    is_whole = np.isfinite(grids).all(axis=(1, 2))
    ours = sum(len(read_mesh(files[i]).triangles) for i in np.flatnonzero(is_whole))
    with tempfile.NamedTemporaryFile() as file:
        grids[is_whole].tofile(file.name)
        return ours, int(run("node", SCRIPT, file.name, 65, 65, max_error).stdout)
