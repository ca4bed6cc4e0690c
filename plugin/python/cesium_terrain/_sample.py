"""Heights at many points."""

from __future__ import annotations

import ctypes
import os
from typing import TYPE_CHECKING

import numpy as np

from . import _native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from osgeo import gdal


def _as_doubles(values: ArrayLike) -> NDArray[np.float64]:
    return np.ma.filled(np.ma.asarray(values, dtype=np.float64), np.nan)


def sample(
    path_or_dataset: str | os.PathLike[str] | gdal.Dataset,
    lon: ArrayLike,
    lat: ArrayLike,
    level: int | None = None,
) -> NDArray[np.float64]:
    """Return the terrain's heights in metres, with NaN where there is no terrain.

    Args:
        path_or_dataset: Anything that the driver opens, or a dataset that it has opened. A
            dataset brings its open options and keeps its decoded tiles between calls.
        lon: Longitudes in degrees, from -180 to 180.
        lat: Latitudes in degrees. The two are broadcast together, and the result has their shape.
        level: The deepest level to use. By default it is the dataset's.

    Raises:
        TerrainError: The terrain cannot be opened, or a tile under a point is damaged.
    """
    if isinstance(path_or_dataset, str | os.PathLike):
        handle, name = None, os.fsencode(path_or_dataset)
    elif getattr(path_or_dataset, "this", None) and hasattr(path_or_dataset, "RasterCount"):
        handle, name = int(path_or_dataset.this), os.fsencode(path_or_dataset.GetDescription())
    else:
        raise TypeError(f"expected a path or an open osgeo.gdal.Dataset, not {path_or_dataset!r}")

    lons, lats = np.broadcast_arrays(_as_doubles(lon), _as_doubles(lat))
    heights = np.empty(lons.shape)
    _native.check(
        _native.library.CesiumTerrainSample(
            handle,
            name,
            None if level is None else ctypes.byref(ctypes.c_int(level)),
            heights.size,
            np.ascontiguousarray(lons),
            np.ascontiguousarray(lats),
            heights,
        )
    )
    return heights
