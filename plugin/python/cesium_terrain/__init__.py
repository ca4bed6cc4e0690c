"""Heights, maps and views from Cesium terrain, as CesiumJS computes it.

Importing this package also registers the CesiumTerrain and TerrainShade drivers with GDAL.
"""

from ._heights import drape, sample
from ._keywords import Option, describe
from ._module import VERSION as __version__
from ._native import TerrainError
from ._notebook import Picture, PictureFile
from ._pictures import shade, view
from ._rasters import open_terrain, save
from ._studies import study, sunlight
from ._tilesets import check, copy, tile, write_on_dask, write_tileset

__all__ = [
    "Option",
    "Picture",
    "PictureFile",
    "TerrainError",
    "__version__",
    "check",
    "copy",
    "describe",
    "drape",
    "open_terrain",
    "sample",
    "save",
    "shade",
    "study",
    "sunlight",
    "tile",
    "view",
    "write_on_dask",
    "write_tileset",
]
