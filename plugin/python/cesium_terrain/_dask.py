"""Writing a tileset on a Dask cluster."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from distributed import Client


def _write_share(source: str, destination: str, options: list[str], share: str) -> None:
    from osgeo import gdal

    from ._native import TerrainError

    dem = gdal.Open(source)
    driver = gdal.GetDriverByName("CesiumTerrain")
    if not (dem and driver.CreateCopy(destination, dem, options=[*options, f"SHARD={share}"])):
        raise TerrainError(gdal.GetLastErrorMsg())


def write_on_dask(
    client: Client,
    source: str | os.PathLike[str],
    destination: str | os.PathLike[str],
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
    pairs = [f"{name}={value}" for name, value in (options or {}).items()]
    job = (os.fspath(source), os.fspath(destination), pairs)
    client.gather(
        [client.submit(_write_share, *job, f"{i + 1}/{count}", pure=False) for i in range(count)]
    )
    client.submit(_write_share, *job, "FINISH", pure=False).result()
