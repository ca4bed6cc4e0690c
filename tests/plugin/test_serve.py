import gzip
import json
import os

import numpy as np
import pytest
from osgeo import gdal, osr

import cesium_terrain
from support import rgb
from support.rasters import run
from support.serving import get, serving
from support.tilesets import flat, write_tileset

TILE = "/cesium/1/2/1.terrain"


@pytest.fixture(scope="module")
def tileset(tmp_path_factory):
    """It is gzipped, and lacks its western root."""
    folder = tmp_path_factory.mktemp("served")
    write_tileset(folder, flat([(0, 1, 0), (1, 2, 1)]), compress=True)
    (folder / "notes.txt").write_text("private")
    return folder


@pytest.fixture(scope="module")
def address(tileset):
    with serving(tileset, "--allow-origin", "https://friend.example") as own:
        yield own


def test_a_tile_comes_as_it_is_stored_with_its_encoding_and_a_tag(tileset, address):
    stored = (tileset / "1/2/1.terrain").read_bytes()
    reply = get(address, TILE, Accept_Encoding="gzip")
    assert (reply.body, reply.getheader("Content-Encoding")) == (stored, "gzip")
    assert get(address, TILE).body == gzip.decompress(stored)
    again = get(address, TILE, Accept_Encoding="gzip", If_None_Match=reply.getheader("ETag"))
    assert (again.status, again.body) == (304, b"")


def test_a_missing_root_is_made_up(address):
    roots = json.loads(get(address, "/cesium/layer.json").body)["available"][0]
    assert roots == [{"startX": 0, "startY": 0, "endX": 1, "endY": 0}]
    assert len(get(address, "/cesium/0/0/0.terrain").body) == 2 * 65 * 65 + 2


@pytest.mark.parametrize(
    "path", ["/notes.txt", "/cesium/notes.txt", "/cesium/../notes.txt", "/cesium/1/9/1.terrain"]
)
def test_nothing_but_tiles_is_served(address, path):
    assert get(address, path).status == 404


def test_only_localhost_and_named_sites_may_read(address):
    for origin in ("http://localhost:5173", "https://friend.example"):
        assert get(address, TILE, Origin=origin).getheader("Access-Control-Allow-Origin") == origin
    for origin in ("https://other.example", "http://localhost.other.example", "null"):
        assert get(address, TILE, Origin=origin).status == 403
    assert get(address, TILE, Host="other.example").status == 403
    assert get(address, TILE, "DELETE").status == 405


def test_a_port_that_is_taken_is_an_error(tileset, address):
    port = address.rpartition(":")[2]
    assert (
        "cannot listen" in run("cesium-terrain", "serve", tileset, "--port", port, status=1).stderr
    )


def test_an_upstream_key_is_not_passed_on(tileset, serve):
    upstream = serve(tileset)
    with serving(upstream.url + "/layer.json?key=secret") as own:
        assert get(own, TILE).status == 200
        for path in ("/", "/cesium/layer.json", "/maplibre/tiles.json"):
            body = get(own, path).body
            assert b"secret" not in body
            assert upstream.url.encode() not in body


def test_a_dem_becomes_tiles_of_both_kinds_on_request(tmp_path):
    lon, lat = np.random.default_rng(0).uniform(-0.02, 0.02, (2, 50)) + np.array([[8], [46.99]])
    with serving(rgb.plane_dem(tmp_path / "plane.tif")) as own:
        for name, within_m in [("cesium/layer.json", 0.5), ("maplibre/tiles.json", 0.05)]:
            found = cesium_terrain.sample(f"CesiumTerrain:{own}/{name}", lon, lat)
            assert np.abs(found - rgb.plane(*rgb.to_mercator(lon, lat))).max() < within_m


def test_without_a_geoid_the_viewer_that_needs_none_is_served(tmp_path, monkeypatch, sample_tiles):
    dem = tmp_path / "dem.tif"
    gdal.Translate(str(dem), str(sample_tiles))
    own = [p for p in osr.GetPROJSearchPaths() if os.path.exists(f"{p}/proj.db")]
    (tmp_path / "proj.db").symlink_to(f"{own[0]}/proj.db")
    monkeypatch.setenv("PROJ_DATA", str(tmp_path))
    with serving(dem) as address:
        assert get(address, "/cesium/0/0/0.terrain").status == 200
        assert get(address, "/maplibre/tiles.json").status == 404
