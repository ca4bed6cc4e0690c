"""Results that show themselves in a notebook."""

from __future__ import annotations

import base64
import mimetypes
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ._native import checked
from ._rasters import save

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from osgeo import gdal

_LONGEST_SIDE = 2000


def _png_of(raster: gdal.Dataset) -> bytes | None:
    """Return the raster in colour and no larger than a screen, or None if it has no colours."""
    from osgeo import gdal

    if raster.GetRasterBand(1).DataType == gdal.GDT_UInt32:
        return None
    sides = raster.RasterXSize, raster.RasterYSize
    width, height = (max(1, side * _LONGEST_SIDE // max(*sides, _LONGEST_SIDE)) for side in sides)
    small = checked(lambda: gdal.Translate("", raster, format="MEM", width=width, height=height))
    small.SetMetadata(raster.GetMetadata("FIGURE"), "FIGURE")
    if small.GetRasterBand(1).DataType == gdal.GDT_Float32 and "COLORS" not in small.GetMetadata(
        "FIGURE"
    ):
        low, high = small.GetRasterBand(1).ComputeRasterMinMax(False)
        small.SetMetadata({"RANGE": f"{low},{high + 1e-3}", "COLORS": "black,gray,white"}, "FIGURE")
    with tempfile.TemporaryDirectory() as folder:
        save(small, Path(folder, "shown.png"))
        return Path(folder, "shown.png").read_bytes()


def showing(raster: gdal.Dataset) -> gdal.Dataset:
    """Let a dataset show itself. It still closes as soon as it is dropped."""
    weak = weakref.proxy(raster)
    raster._repr_png_ = lambda: _png_of(weak)
    return raster


class Picture(np.ndarray[Any, Any]):
    """An array that a notebook shows as a picture. What is computed from it is a plain array."""

    _dress: Callable[[gdal.Dataset], None] | None = None

    @classmethod
    def of(cls, pixels: NDArray[Any], raster: gdal.Dataset) -> Picture:
        """Return pixels that were read from a raster, with what colours them."""
        domains = {name: raster.GetMetadata(name) for name in ("", "FIGURE")}
        nodata = raster.GetRasterBand(1).GetNoDataValue()

        def dress(copy: gdal.Dataset) -> None:
            for name, items in domains.items():
                copy.SetMetadata(items, name)
            if nodata is not None:
                copy.GetRasterBand(1).SetNoDataValue(nodata)

        picture = pixels.view(cls)
        picture._dress = dress
        return picture

    def __array_wrap__(self, array: NDArray[Any], *_: object) -> Any:  # noqa: ANN401
        return np.asarray(array)[()]

    def __reduce_ex__(self, _: object) -> Any:  # noqa: ANN401
        return np.asarray(self).__reduce__()

    def _repr_png_(self) -> bytes | None:
        from osgeo import gdal_array

        if self._dress is None:
            return None
        raster = gdal_array.OpenArray(np.asarray(self))
        self._dress(raster)
        return _png_of(raster)


class PictureFile(str):
    """The name of a file that was written. A notebook shows the picture or plays the animation."""

    summary = ""
    """A few lines on the buildings and trees that were drawn."""

    def _repr_html_(self) -> str | None:
        kind = "image/webp" if self.lower().endswith(".webp") else mimetypes.guess_type(self)[0]
        if kind in (None, "image/tiff") or not Path(self).is_file():
            return None
        source = f"data:{kind};base64,{base64.b64encode(Path(self).read_bytes()).decode()}"
        if kind == "video/mp4":
            return f'<video src="{source}" controls loop style="max-width: 100%"></video>'
        return f'<img src="{source}" style="max-width: 100%">'
