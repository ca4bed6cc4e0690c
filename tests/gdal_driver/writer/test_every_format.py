"""What holds for each FORMAT that the driver offers, so that a new codec is tested at once."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from osgeo import gdal

from support.scenes import hills, write_dem
from support.writing import contents, write


def offered_formats() -> list[str]:
    options = gdal.GetDriverByName("CesiumTerrain").GetMetadataItem("DMD_CREATIONOPTIONLIST")
    values = ElementTree.fromstring(options).findall("Option[@name='FORMAT']/Value")
    return [str(value.text) for value in values]


def test_the_formats_of_the_manual_are_offered() -> None:
    assert {"HEIGHTMAP", "MESH"} <= set(offered_formats())
    assert "LERC" not in offered_formats()


@pytest.mark.parametrize("kind", offered_formats())
def test_any_number_of_threads_writes_the_same_bytes(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, kind: str
) -> None:
    heights = hills(700, 2000).astype(np.float32)
    heights[250:450, 100:600] = np.nan  # Several subtrees share this void.
    dem = write_dem(tmp_path / "dem.tif", heights, 7.1, 46.3, 0.002, 4326)

    def written(source: Path, threads: int, **options: str) -> object:
        monkeypatch.setenv("GDAL_NUM_THREADS", str(threads))
        tiles = tmp_path / f"{source.stem}-{threads}"
        return contents(write(source, tiles, FORMAT=kind, VERTICAL_CRS="NONE", **options))

    alone = written(dem, 1)
    fewest = 5 if kind in ("MAPBOX", "TERRARIUM") else 7  # Their tiles cover more ground.
    assert len(list(tmp_path.glob("dem-1/8/*/*"))) > fewest, (
        "each thread needs a subtree of its own"
    )
    assert written(dem, 2) == alone
    assert written(dem, 7) == alone

    tileset = tmp_path / "dem-1"
    alone = written(tileset, 1, PROJECTION="EPSG:3857", MAXZOOM="10")
    assert written(tileset, 2, PROJECTION="EPSG:3857", MAXZOOM="10") == alone
    assert written(tileset, 7, PROJECTION="EPSG:3857", MAXZOOM="10") == alone
