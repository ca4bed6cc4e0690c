"""Terrain and maps as datasets of osgeo.gdal, which is imported only when they are asked for."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from ._keywords import takes
from ._native import Name, allocating, checked, handle_of, library, option_list, pairs
from ._progress import Progress, run_reporting
from .options import OpenOptions, ShadeOptions

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from osgeo import gdal
    from typing_extensions import Unpack

Window = tuple[int, int, int, int]


def _open(driver: str, name: Name, options: Mapping[str, object]) -> gdal.Dataset:
    from osgeo import gdal

    path = os.fspath(name)
    path = path if path.lower().startswith(f"{driver.lower()}:") else f"{driver}:{path}"
    flags = gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR
    return checked(lambda: gdal.OpenEx(path, flags, open_options=pairs(options)))


@takes(OpenOptions)
def open_terrain(name: Name, **options: Unpack[OpenOptions]) -> gdal.Dataset:
    """Open a tileset as a raster of heights."""
    return _open("CesiumTerrain", name, options)


@overload
def shade(
    terrain: Name,
    *,
    as_dataset: Literal[True],
    window: None = None,
    **options: Unpack[ShadeOptions],
) -> gdal.Dataset: ...


@overload
def shade(
    terrain: Name,
    *,
    as_dataset: Literal[False] = False,
    window: Window | None = None,
    **options: Unpack[ShadeOptions],
) -> NDArray[Any]: ...


@takes(ShadeOptions)
def shade(
    terrain: Name,
    *,
    as_dataset: bool = False,
    window: Window | None = None,
    **options: Unpack[ShadeOptions],
) -> NDArray[Any] | gdal.Dataset:
    """Draw terrain and buildings with sun and shadows.

    Unlike in GDAL's tools, `full_size` is off for the array of a whole map.

    Args:
        terrain: A tileset, any DEM, "flat" or "flat:HEIGHT".
        as_dataset: Return a georeferenced dataset, which is drawn as it is read.
        window: The column, row, width and height of the part to draw. By default, all.

    Returns:
        Unless `as_dataset`, an array: rows by columns, or for a picture 4 by rows by columns.
    """
    if as_dataset and window is not None:
        raise TypeError("a window is for an array; read it from the dataset instead")
    defaults = {"unknown_fields": "stop", "full_size": as_dataset or window is not None}
    scene = _open("TerrainShade", terrain, defaults | {k.lower(): v for k, v in options.items()})
    sides = [] if window is None else [int(side) for side in window]
    if as_dataset:
        return scene
    job = f"drawing a map of {scene.RasterXSize} by {scene.RasterYSize} pixels"
    with allocating(job, "give a smaller window or a coarser resolution, or use save()"):
        return checked(lambda: scene.ReadAsArray(*sides))


def save(
    dataset: gdal.Dataset,
    path: Name,
    *,
    format: str = "",
    overwrite: bool = False,
    progress: Progress | None = None,
    **creation_options: object,
) -> None:
    """Write a raster to a file that appears whole or not at all, by default in its name's format."""
    options = {"format": format, "overwrite": overwrite, "co": pairs(creation_options)}
    arguments = handle_of(dataset), os.fsencode(path), option_list(options)
    run_reporting(lambda callback: library.CesiumTerrainSave(*arguments, callback), progress)
