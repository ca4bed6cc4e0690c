"""Terrain and maps as datasets of osgeo.gdal, which is imported only when they are asked for."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload
from xml.etree import ElementTree

from . import _native
from ._native import Name, TerrainError
from ._progress import Progress, run_reporting

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from osgeo import gdal

Result = TypeVar("Result")
Window = tuple[int, int, int, int]


def _checked(work: Callable[[], Result | None]) -> Result:
    """Turn GDAL's failure into a TerrainError, whether or not its exceptions are on."""
    from osgeo import gdal

    try:
        result = work()
    except RuntimeError as error:
        raise TerrainError(str(error)) from None
    if result is None:
        raise TerrainError(gdal.GetLastErrorMsg())
    return result


def known_pairs(driver: str, option_list: str, options: Mapping[str, object]) -> list[str]:
    """Refuse a misspelt option, about which GDAL would only warn."""
    from osgeo import gdal

    listed = ElementTree.fromstring(gdal.GetDriverByName(driver).GetMetadataItem(option_list))
    known = sorted(option.attrib["name"].lower() for option in listed)
    for name in options:
        if name.lower() not in known:
            raise TypeError(f"there is no option {name!r}, only {', '.join(known)}")
    return _native.pairs(options)


def _open(driver: str, name: Name, options: Mapping[str, object]) -> gdal.Dataset:
    from osgeo import gdal

    given = known_pairs(driver, "DMD_OPENOPTIONLIST", options)
    path = os.fspath(name)
    path = path if path.lower().startswith(f"{driver.lower()}:") else f"{driver}:{path}"
    flags = gdal.OF_RASTER | gdal.OF_VERBOSE_ERROR
    return _checked(lambda: gdal.OpenEx(path, flags, open_options=given))


def open_terrain(name: Name, **options: object) -> gdal.Dataset:
    """Open a tileset. The keywords are the driver's open options, such as `level=12`."""
    return _open("CesiumTerrain", name, options)


@overload
def shade(
    terrain: Name, *, as_dataset: Literal[True], window: None = None, **options: object
) -> gdal.Dataset: ...


@overload
def shade(
    terrain: Name,
    *,
    as_dataset: Literal[False] = False,
    window: Window | None = None,
    **options: object,
) -> NDArray[Any]: ...


def shade(
    terrain: Name, *, as_dataset: bool = False, window: Window | None = None, **options: object
) -> NDArray[Any] | gdal.Dataset:
    """Draw terrain and buildings with sun and shadows.

    Args:
        terrain: A tileset, any DEM, "flat" or "flat:HEIGHT".
        as_dataset: Return a georeferenced dataset, which is drawn as it is read.
        window: The column, row, width and height of the part to draw. By default, all.
        options: The flags of `cesium-terrain shade`, such as `buildings`, `layer` or `time`.

    Returns:
        Unless `as_dataset`, an array: rows by columns, or for a picture 4 by rows by columns.
    """
    if as_dataset and window is not None:
        raise TypeError("a window is for an array; read it from the dataset instead")
    usual = {"unknown_fields": "stop", "full_size": as_dataset or window is not None}
    scene = _open("TerrainShade", terrain, usual | {k.lower(): v for k, v in options.items()})
    sides = [] if window is None else [int(side) for side in window]
    if as_dataset:
        return scene
    job = f"drawing a map of {scene.RasterXSize} by {scene.RasterYSize} pixels"
    with _native.allocating(job, "give a smaller window or a coarser resolution, or use save()"):
        return _checked(lambda: scene.ReadAsArray(*sides))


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
    options = {"format": format, "overwrite": overwrite, "co": _native.pairs(creation_options)}
    given = _native.text_list(_native.pairs(options))
    run_reporting(
        lambda callback: _native.library.CesiumTerrainSave(
            _native.handle_of(dataset), os.fsencode(path), given, callback
        ),
        progress,
    )


def write_tileset(
    source: Name | gdal.Dataset,
    destination: Name,
    *,
    progress: Progress | None = None,
    **options: object,
) -> None:
    """Write a DEM as tiles, to a folder or an .mbtiles file. The keywords are creation options."""
    from osgeo import gdal

    given = known_pairs("CesiumTerrain", "DMD_CREATIONOPTIONLIST", options)
    is_name = isinstance(source, str | os.PathLike)
    dem = _checked(lambda: gdal.Open(os.fspath(source))) if is_name else source
    run_reporting(
        lambda callback: _native.library.CesiumTerrainWrite(
            _native.handle_of(dem), os.fsencode(destination), _native.text_list(given), callback
        ),
        progress,
    )
