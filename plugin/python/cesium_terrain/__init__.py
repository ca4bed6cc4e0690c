"""Heights and maps from Cesium terrain, as CesiumJS computes it.

Importing this package also registers the CesiumTerrain and TerrainShade drivers with GDAL.
"""

from ._check import check
from ._dask import write_on_dask
from ._heights import drape, sample
from ._module import VERSION as __version__
from ._native import TerrainError
from ._rasters import open_terrain, save, shade, write_tileset

__all__ = [
    "TerrainError",
    "__version__",
    "check",
    "drape",
    "open_terrain",
    "sample",
    "save",
    "shade",
    "write_on_dask",
    "write_tileset",
]
