"""Writing tilesets, here or on a Dask cluster, and checking them."""

from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._keywords import takes
from ._native import Name, checked, handle_of, library, option_list
from ._progress import Progress, run_reporting
from .options import OpenOptions, WriteOptions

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


def _write_shard(source: str, destination: str, options: dict[str, Any], shard: str) -> None:
    write_tileset(source, destination, **options, shard=shard)


def write_on_dask(
    client: Client,
    source: Name,
    destination: Name,
    options: Mapping[str, object] | None = None,
    shards: int | None = None,
) -> None:
    """Write a DEM as a tileset, with the same bytes as gdal_translate, on a cluster's workers.

    A shard whose worker dies is finished by another, and calling this again resumes.

    Args:
        client: The cluster. Every worker needs this package and both paths.
        source: Any one-band raster.
        destination: A folder or an .mbtiles file.
        options: The driver's creation options, such as {"FORMAT": "MESH"}.
        shards: How many tasks to make. By default, four for each worker.
    """
    count = shards or 4 * max(1, len(client.nthreads()))
    job = (os.fspath(source), os.fspath(destination), dict(options or {}))
    client.gather(
        [client.submit(_write_shard, *job, f"{i + 1}/{count}", pure=False) for i in range(count)]
    )
    client.submit(_write_shard, *job, "FINISH", pure=False).result()


@takes(OpenOptions)
def check(
    tileset: Name, *, progress: Progress | None = None, **options: Unpack[OpenOptions]
) -> dict[str, Any]:
    """Read every tile, and return the report of `cesium-terrain check --json`.

    Args:
        tileset: A folder, layer.json, zip or MBTiles file, or URL.
        progress: Is told the share that is done, and may return False to cancel.
    """
    arguments, report = (os.fsencode(tileset), option_list(options)), ctypes.c_char_p()
    run_reporting(
        lambda callback: library.CesiumTerrainCheck(*arguments, callback, ctypes.byref(report)),
        progress,
    )
    return dict(json.loads(report.value or b""))
