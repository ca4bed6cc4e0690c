"""Writing a tileset on a Dask cluster."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._native import Name
from ._rasters import write_tileset

if TYPE_CHECKING:
    from distributed import Client


def _write_share(source: str, destination: str, options: dict[str, Any], share: str) -> None:
    write_tileset(source, destination, **options, shard=share)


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
        [client.submit(_write_share, *job, f"{i + 1}/{count}", pure=False) for i in range(count)]
    )
    client.submit(_write_share, *job, "FINISH", pure=False).result()
