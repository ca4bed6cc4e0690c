"""Writing tilesets, here or on a Dask cluster, and copying and checking them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._keywords import takes
from ._native import Name, checked, handle_of, library, option_list, report_of, text_list
from ._progress import Progress, run_reporting
from .options import CheckOptions, CopyOptions, TileOptions, WriteOptions

if TYPE_CHECKING:
    from distributed import Client
    from osgeo import gdal
    from typing_extensions import Unpack


@takes(WriteOptions)
def write_tileset(
    source: Name | gdal.Dataset,
    destination: Name,
    *,
    progress: Progress | None = None,
    **options: Unpack[WriteOptions],
) -> None:
    """Write a DEM as tiles, to a folder or an .mbtiles file."""
    from osgeo import gdal

    is_name = isinstance(source, str | os.PathLike)
    dem = checked(lambda: gdal.Open(os.fspath(source))) if is_name else source
    arguments = handle_of(dem), os.fsencode(destination), option_list(options)
    run_reporting(lambda callback: library.CesiumTerrainWrite(*arguments, callback), progress)


@takes(TileOptions)
def tile(
    sources: Name | Sequence[Name],
    destination: Name,
    *,
    progress: Progress | None = None,
    **options: Unpack[TileOptions],
) -> dict[str, Any]:
    """Write or update one tileset from many sources, as `cesium-terrain tile` does.

    Args:
        sources: DEMs, folders, lists, recipes or tilesets. The finest wins, and then the later.
        destination: A folder, or an .mbtiles, .pmtiles or .zip file.
        progress: Is told the share that is done, and may return False to cancel.

    Returns:
        The counts of tiles, the measured errors, each source's level, and a `summary` as text.
    """
    names = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    arguments = text_list(names), os.fsencode(destination), option_list(options)
    return report_of(library.CesiumTerrainTile, *arguments, progress=progress)


@takes(CopyOptions)
def copy(
    source: Name,
    destination: Name,
    *,
    progress: Progress | None = None,
    **options: Unpack[CopyOptions],
) -> dict[str, Any]:
    """Copy a tileset's files to another store, whole or cut, and return a report as `tile` does."""
    arguments = os.fsencode(source), os.fsencode(destination), option_list(options)
    return report_of(library.CesiumTerrainCopy, *arguments, progress=progress)


def _write_shard(
    source: str | list[str], destination: str, options: dict[str, Any], shard: str
) -> None:
    if isinstance(source, str):
        write_tileset(source, destination, **options, shard=shard)
    else:
        tile(source, destination, **options, shard=shard)


def write_on_dask(
    client: Client,
    source: Name | Sequence[Name],
    destination: Name,
    options: Mapping[str, object] | None = None,
    shards: int | None = None,
) -> None:
    """Write a tileset on a cluster's workers, with the same bytes as one run.

    A shard whose worker dies is finished by another, and calling this again resumes.

    Args:
        client: The cluster. Every worker needs this package and both paths.
        source: A one-band raster, as for `write_tileset`, or a list of sources, as for `tile`.
        destination: A folder or an .mbtiles file.
        options: The driver's creation options, such as {"FORMAT": "MESH"}.
        shards: How many tasks to make. By default, four for each worker.
    """
    count = shards or 4 * max(1, len(client.nthreads()))
    names = (
        os.fspath(source)
        if isinstance(source, str | os.PathLike)
        else [os.fspath(name) for name in source]
    )
    job = names, os.fspath(destination), dict(options or {})
    client.gather(
        [client.submit(_write_shard, *job, f"{i + 1}/{count}", pure=False) for i in range(count)]
    )
    client.submit(_write_shard, *job, "FINISH", pure=False).result()


@takes(CheckOptions)
def check(
    tileset: Name, *, progress: Progress | None = None, **options: Unpack[CheckOptions]
) -> dict[str, Any]:
    """Read every tile, and return the report of `cesium-terrain check --json`.

    Args:
        tileset: A folder, layer.json, zip, MBTiles or PMTiles file, or URL.
        progress: Is told the share that is done, and may return False to cancel.
    """
    arguments = os.fsencode(tileset), option_list(options)
    return report_of(library.CesiumTerrainCheck, *arguments, progress=progress)
