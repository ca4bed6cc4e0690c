"""Maps and views, as arrays, as datasets or as files."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from ._keywords import takes
from ._native import Name, allocating, checked, library, option_list, report_of
from ._notebook import Picture, PictureFile, showing
from ._progress import Progress
from ._rasters import open_with
from .options import ShadeFileOptions, ShadeOptions, ViewOptions

if TYPE_CHECKING:
    from osgeo import gdal
    from typing_extensions import Unpack

Window = tuple[int, int, int, int]


def _write(
    entry_point: Callable[..., object],
    terrain: Name,
    output: Name,
    options: Mapping[str, object],
    progress: Progress | None,
) -> PictureFile:
    arguments = os.fsencode(terrain), os.fsencode(output), option_list(options)
    written = PictureFile(os.fspath(output))
    written.summary = report_of(entry_point, *arguments, progress=progress)["summary"]
    return written


def _read(
    entry_point: Callable[..., object],
    terrain: Name,
    options: Mapping[str, object],
    progress: Progress | None,
) -> Picture:
    from osgeo import gdal

    if options.get("frames") is not None:
        raise TypeError("frames need an output, such as orbit.webp")
    with tempfile.TemporaryDirectory() as folder:
        path = _write(entry_point, terrain, os.path.join(folder, "drawn.tif"), options, progress)
        raster = checked(lambda: gdal.Open(str(path)))
        picture = Picture.of(checked(raster.ReadAsArray), raster)
        del raster  # Windows cannot delete a file that is open.
    return picture


@overload
def shade(
    terrain: Name,
    output: Name,
    *,
    progress: Progress | None = None,
    **options: Unpack[ShadeFileOptions],
) -> PictureFile: ...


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
    **options: Unpack[ShadeFileOptions],
) -> Picture: ...


@takes(ShadeFileOptions)
def shade(
    terrain: Name,
    output: Name | None = None,
    *,
    as_dataset: bool = False,
    window: Window | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Picture | PictureFile | gdal.Dataset:
    """Draw terrain and buildings with sun and shadows.

    Unlike in GDAL's tools, `full_size` is off for a whole map's array or file.

    Args:
        terrain: A tileset, any DEM, "flat" or "flat:HEIGHT".
        output: A file to write, as `cesium-terrain shade` does.
        as_dataset: Return a georeferenced dataset, which is drawn as it is read.
        window: The column, row, width and height of the part to draw. By default, all.
        progress: Is told the share of a file that is done, and may return False to cancel.

    Returns:
        The dataset, the file's name, or else an array: rows by columns, for a picture 4 by rows
        by columns, and for a figure 3 by those. Each shows itself in a notebook.
    """
    if as_dataset and window is not None:
        raise TypeError("a window is for an array; read it from the dataset instead")
    given = {name.lower(): value for name, value in options.items()}
    is_part = as_dataset or window is not None
    if output is not None or any(
        given[name] for name in given.keys() - ShadeOptions.__optional_keys__
    ):
        if is_part:
            raise TypeError(
                "a file, a figure or frames are for a whole map, not a dataset or a window"
            )
        if output is None:
            return _read(library.CesiumTerrainShade, terrain, given, progress)
        return _write(library.CesiumTerrainShade, terrain, output, given, progress)
    own = {name: value for name, value in given.items() if name in ShadeOptions.__optional_keys__}
    scene = open_with(
        "TerrainShade", terrain, {"unknown_fields": "stop", "full_size": is_part} | own
    )
    if as_dataset:
        return showing(scene)
    sides = [] if window is None else [int(side) for side in window]
    job = f"drawing a map of {scene.RasterXSize} by {scene.RasterYSize} pixels"
    with allocating(job, "give a smaller window or a coarser resolution, or use save()"):
        return Picture.of(checked(lambda: scene.ReadAsArray(*sides)), scene)


@overload
def view(
    terrain: Name, *, progress: Progress | None = None, **options: Unpack[ViewOptions]
) -> Picture: ...


@overload
def view(
    terrain: Name, output: Name, *, progress: Progress | None = None, **options: Unpack[ViewOptions]
) -> PictureFile: ...


@takes(ViewOptions)
def view(
    terrain: Name,
    output: Name | None = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[ViewOptions],
) -> Picture | PictureFile:
    """Draw terrain and buildings in perspective, as `cesium-terrain view` does.

    Args:
        terrain: A tileset, any DEM, "flat" or "flat:HEIGHT".
        output: A file to write: a picture, or with frames an animation.
        progress: Is told the share that is done, and may return False to cancel.

    Returns:
        The file's name, or else an array of 3 by rows by columns. Either shows itself in a notebook.
    """
    given = {name.lower(): value for name, value in options.items()}
    if output is None:
        return _read(library.CesiumTerrainView, terrain, given, progress)
    return _write(library.CesiumTerrainView, terrain, output, given, progress)
