"""Opening and saving datasets of osgeo.gdal, which is imported only when they are asked for."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ._keywords import takes
from ._native import Name, checked, handle_of, library, option_list, pairs
from ._progress import Progress, run_reporting
from .options import OpenOptions

if TYPE_CHECKING:
    from osgeo import gdal
    from typing_extensions import Unpack


def open_with(driver: str, name: Name, options: Mapping[str, object]) -> gdal.Dataset:
    from osgeo import gdal

    path = os.fspath(name)
    path = path if path.lower().startswith(f"{driver.lower()}:") else f"{driver}:{path}"
    flags = gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR
    return checked(lambda: gdal.OpenEx(path, flags, open_options=pairs(options)))


@takes(OpenOptions)
def open_terrain(name: Name, **options: Unpack[OpenOptions]) -> gdal.Dataset:
    """Open a tileset as a raster of heights."""
    return open_with("CesiumTerrain", name, options)


def save(
    dataset: gdal.Dataset,
    path: Name,
    *,
    format: str = "",
    overwrite: bool = False,
    figure: bool = False,
    progress: Progress | None = None,
    **creation_options: object,
) -> None:
    """Write a raster to a file that appears whole or not at all, by default in its name's format.

    With `figure`, it gets a legend, a scale bar and north, and takes a `title` and a `credit`.
    """
    options: dict[str, object] = {"format": format, "overwrite": overwrite, "figure": figure}
    for name in ("title", "credit") if figure else ():
        options[name] = creation_options.pop(name, None)
    options["co"] = pairs(creation_options)
    arguments = handle_of(dataset), os.fsencode(path), option_list(options)
    run_reporting(lambda callback: library.CesiumTerrainSave(*arguments, callback), progress)
