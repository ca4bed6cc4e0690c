"""Heights from Cesium terrain, as CesiumJS computes them.

Importing this package also registers the CesiumTerrain driver with GDAL.
"""

from ._native import TerrainError
from ._sample import sample

__all__ = ["TerrainError", "sample"]
