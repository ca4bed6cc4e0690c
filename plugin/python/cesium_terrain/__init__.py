"""Heights from Cesium terrain, as CesiumJS computes them.

Importing this package also registers the CesiumTerrain driver with GDAL.
"""

from ._dask import write_on_dask
from ._native import TerrainError
from ._sample import sample

__all__ = ["TerrainError", "sample", "write_on_dask"]
