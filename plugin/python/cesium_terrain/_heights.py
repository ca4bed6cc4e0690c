"""Heights at many points, and under vector layers."""

from __future__ import annotations

import ctypes
import os
from typing import TYPE_CHECKING

import numpy as np

from . import _native
from ._native import Name
from ._progress import Progress, run_reporting

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from osgeo import gdal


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
        path_or_dataset: Anything that the driver opens, or a dataset that it has opened. A
            dataset brings its open options and keeps its decoded tiles between calls.
        lon: Longitudes in degrees, from -180 to 180. Any other gives NaN, as in Cesium.
        lat: Latitudes in degrees. The two are broadcast together, and the result has their shape.
        level: The deepest level to use. By default it is the dataset's.

    Raises:
        TerrainError: The terrain cannot be opened, or a tile under a point is damaged.
    """
    with _native.allocating("sampling the terrain", "give fewer points at a time"):
        lons, lats = np.broadcast_arrays(_as_doubles(lon), _as_doubles(lat))
        heights = np.empty(lons.shape)
        lons, lats = np.ascontiguousarray(lons), np.ascontiguousarray(lats)
    _native.library.CesiumTerrainSample(
        *_native.handle_and_name(path_or_dataset),
        None if level is None else ctypes.byref(ctypes.c_int(level)),
        heights.size,
        lons,
        lats,
        heights,
    )
    return heights


def drape(
    terrain: Name | gdal.Dataset,
    source: Name,
    destination: Name,
    *,
    crs: str | None = None,
    layer: str | None = None,
    field: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> int:
    """Copy a table or vector file with the terrain's heights, as `cesium-terrain sample` does.

    Returns:
        How many features leave the terrain, and were copied without heights.
    """
    options = _native.pairs({"crs": crs, "layer": layer, "field": field, "overwrite": overwrite})
    off_terrain = ctypes.c_size_t()
    run_reporting(
        lambda callback: _native.library.CesiumTerrainDrape(
            *_native.handle_and_name(terrain),
            os.fsencode(source),
            os.fsencode(destination),
            _native.text_list(options),
            callback,
            ctypes.byref(off_terrain),
        ),
        progress,
    )
    return off_terrain.value
