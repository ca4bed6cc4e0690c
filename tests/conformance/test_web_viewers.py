"""Our RGB tiles and serve's page, as npm's pmtiles, MapLibre and CesiumJS in Chromium see them."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import cesium_terrain
from support import rgb
from support.rasters import run
from support.requirements import require, require_geoid
from support.serving import serving

HERE = Path(__file__).parent


def test_npm_pmtiles_reads_every_tile(tmp_path):
    dem = rgb.plane_dem(tmp_path / "plane.tif")
    for name in ("tiles", "a.pmtiles"):
        cesium_terrain.tile(dem, tmp_path / name, format="terrarium", tile_size=256, maxzoom=14)
    files = {
        str(p.relative_to(tmp_path / "tiles").with_suffix("")): p
        for p in tmp_path.glob("tiles/*/*/*.png")
    }
    printed = run("node", HERE / "pmtiles.js", tmp_path / "a.pmtiles", tmp_path / "out", *files)
    for name, path in files.items():
        assert (tmp_path / "out" / name).read_bytes() == path.read_bytes()
    said = json.loads(printed.stdout)
    expected = {"numAddressedTiles": len(files), "clustered": True, "tileType": 2, "maxZoom": 14}
    assert expected.items() <= said["header"].items()
    assert said["metadata"]["encoding"] == "terrarium"


@pytest.mark.parametrize(
    ("source", "viewer", "options", "step_m"),
    [
        ("plane.tif", "cesium", None, 0),
        ("plane.tif", "maplibre", None, 0.1),
        ("folder", "maplibre", {"format": "terrarium", "tile_format": "webp"}, 1 / 256),
        ("a.mbtiles", "cesium", {"format": "mesh", "vertical_crs": "none"}, 0),
    ],
)
def test_the_page_shows_the_plane(tmp_path, source, viewer, options, step_m):
    require(shutil.which("chromium"), "Chromium")
    require_geoid()
    dem = rgb.plane_dem(tmp_path / "plane.tif", step=80, side=150)
    if options:
        cesium_terrain.tile(dem, tmp_path / source, **options)
    places = np.random.default_rng(0).uniform(-0.01, 0.01, (20, 2)) + np.array([7.995, 46.985])
    asked = json.dumps(places.tolist() if step_m else [])
    with serving(tmp_path / source, "--viewers", HERE / "node_modules") as address:
        page = f"{address}/?viewer={viewer}"
        seen = json.loads(
            run("node", HERE / "browser.js", page, tmp_path / "page.png", asked).stdout
        )
    assert (seen["failures"], seen["listed"]) == ([], "")
    assert seen["tiles"] > 0
    height, lon, lat = map(float, re.findall(r"-?[\d.]+", seen["cursor"]))
    assert height == pytest.approx(rgb.plane(*rgb.to_mercator(lon, lat)), abs=3)
    if step_m:
        assert np.abs(seen["heights"] - rgb.plane(*rgb.to_mercator(*places.T))).max() <= step_m
