"""Heights at many points, and under vector layers."""

from __future__ import annotations

import ctypes
import os
from typing import TYPE_CHECKING

import numpy as np

from ._keywords import takes
from ._native import Name, allocating, handle_and_name, library, option_list
from ._progress import Progress, run_reporting
from .options import DrapeOptions

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from osgeo import gdal
    from typing_extensions import Unpack


def _as_doubles(values: ArrayLike) -> NDArray[np.float64]:
    return np.ma.filled(np.ma.asarray(values, dtype=np.float64), np.nan)


def sample(
    path_or_dataset: Name | gdal.Dataset,
    lon: ArrayLike,
    lat: ArrayLike,
    level: int | None = None,
) -> NDArray[np.float64]:
    """Return the terrain's heights in metres, with NaN where there is no terrain.

    Args:
        path_or_dataset: A tileset or a DEM, by name or as an open dataset. A dataset brings its
            open options, and that of a tileset keeps its decoded tiles between calls.
        lon: Longitudes in degrees, from -180 to 180. Any other gives NaN, as in Cesium.
        lat: Latitudes in degrees. The two are broadcast together, and the result has their shape.
        level: The deepest level to use. By default it is the dataset's.

    Raises:
        TerrainError: The terrain cannot be opened, or a tile under a point is damaged.
    """
    with allocating("sampling the terrain", "give fewer points at a time"):
        lons, lats = np.broadcast_arrays(_as_doubles(lon), _as_doubles(lat))
        heights = np.empty(lons.shape)
        lons, lats = np.ascontiguousarray(lons), np.ascontiguousarray(lats)
    deepest = None if level is None else ctypes.byref(ctypes.c_int(level))
    terrain = handle_and_name(path_or_dataset)
    library.CesiumTerrainSample(*terrain, deepest, heights.size, lons, lats, heights)
    return heights


@takes(DrapeOptions)
def drape(
    terrain: Name | gdal.Dataset,
    source: Name,
    destination: Name,
    *,
    progress: Progress | None = None,
    **options: Unpack[DrapeOptions],
) -> int:
    """Copy a table or vector file with the terrain's heights, as `cesium-terrain sample` does.

    Returns:
        How many features leave the terrain, and were copied without heights.
    """
    files = os.fsencode(source), os.fsencode(destination)
    arguments = *handle_and_name(terrain), *files, option_list(options)
    outside = ctypes.c_size_t()
    run_reporting(
        lambda callback: library.CesiumTerrainDrape(*arguments, callback, ctypes.byref(outside)),
        progress,
    )
    return outside.value
