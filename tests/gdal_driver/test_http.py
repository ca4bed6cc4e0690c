"""Tilesets on a server."""

import gzip
import json
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.meshes import MESH, flat_mesh
from support.rasters import open_raster, run, size
from support.server import server_process
from support.tilesets import block, flat, heightmap, rough, with_ancestors, write_tileset

PYRAMID = with_ancestors(block(5, 32, 16, 8, 4))  # From 0° to 45° E, and to 22.5° N.
TILE = "/5/33/17.terrain"


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setenv("GDAL_HTTP_RETRY_DELAY", "0.01")


def height_in_tile(name, **options):
    return cesium_terrain.sample(open_raster(name, **options), 7, 7)


def failing(*replies):
    replies = iter(replies)
    return lambda request: next(replies, None) if request.path == TILE else None


@pytest.mark.parametrize("headers", [{}, {"Content-Encoding": "gzip"}])
@pytest.mark.parametrize(
    "form",
    [
        "{}/layer.json?key=a%20b",
        "CesiumTerrain:{}?key=a%20b",
        "CesiumTerrain:/vsicurl/{}/?key=a%20b",
    ],
)
def test_one_get_for_each_tile_on_kept_connections(tmp_path, serve, headers, form):
    write_tileset(
        tmp_path, rough(PYRAMID), compress=True, tiles=["{z}/{x}/{y}.terrain?v={version}"]
    )
    server = serve(tmp_path, headers=headers, delay=0.005)
    dataset = open_raster(form.format(server.url), CONNECTIONS=4)
    assert len(server.requests) == 2
    assert_array_equal(dataset.ReadAsArray(), open_raster(tmp_path).ReadAsArray())
    assert len(server.paths()) == len(set(server.paths())) == 1 + 32
    assert 2 <= len({request.port for request in server.requests}) <= 4
    assert all(request.query == {"v": "1.2.3", "key": "a b"} for request in server.requests[1:])
    assert (
        server.requests[1].headers["Accept"]
        == "application/vnd.quantized-mesh,application/octet-stream;q=0.9,*/*;q=0.01"
    )


def test_without_a_manifest_child_masks_lead_the_way(tmp_path, serve):
    def mask(z, x, y):
        return sum(1 << k for k in range(4) if (z + 1, 2 * x + k % 2, 2 * y + k // 2) in tiles)

    tiles = with_ancestors([*block(5, 32, 16, 8, 4), (8, 32 * 8 + 9, 16 * 8 + 9)])
    write_tileset(
        tmp_path, {t: heightmap(100 * t[0], bytes([mask(*t), 0])) for t in tiles}, manifest=False
    )
    server = serve(tmp_path)
    dataset = open_raster(f"CesiumTerrain:{server.url}")
    assert size(dataset) == (8 * 512 + 1, 8 * 256 + 1)
    # Each tile once, layer.json, and the absent root, which costs one more look at the other.
    assert len(tiles) + 2 <= len(server.requests) <= len(tiles) + 6
    assert cesium_terrain.sample(dataset, [6.5, 30], [6.5, 20]).tolist() == [800, 500]


def test_a_single_tile_and_an_absent_level(tmp_path, serve):
    write_tileset(tmp_path, flat([*PYRAMID, (6, 66, 34)]))
    (tmp_path / "6/66/34.terrain").unlink()
    url = serve(tmp_path).url
    assert height_in_tile(url + TILE) == 500
    assert size(open_raster(f"{url}/layer.json")) == (513, 257)


@pytest.mark.parametrize(
    ("replies", "metres"),
    [
        ([(500, {}, b""), (429, {}, b""), "drop", "cut"], 500),
        ([(408, {}, b"")], 500),
        ([(302, {"Location": "/5/32/16.terrain"}, b"")], 500),
        ([(404, {}, b"")], 400),
        ([(204, {}, b"")], 400),
    ],
)
def test_failures_that_pass(tmp_path, serve, replies, metres):
    server = serve(write_tileset(tmp_path, flat(PYRAMID)), intercept=failing(*replies))
    assert height_in_tile(f"{server.url}/layer.json") == metres


def test_retry_after_is_honoured(tmp_path, serve):
    server = serve(
        write_tileset(tmp_path, flat(PYRAMID)), intercept=failing((429, {"Retry-After": 1}, b""))
    )
    start = time.monotonic()
    assert height_in_tile(f"{server.url}/layer.json") == 500
    assert time.monotonic() - start >= 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((500, {}, b""), "status 500"),
        ((403, {}, b""), "status 403"),
        ("drop", "nothing|Empty reply"),
        ("cut", "partial file"),
        ((200, {}, b"<html>Please sign in</html>"), "Please sign in"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(10**7))), "larger than the limit"),
        ((302, {"Location": TILE}, b""), "in a circle"),
        ((302, {"Location": "file:///nowhere"}, b""), "not an HTTP"),
    ],
    ids=range(8),
)
def test_other_failures_are_errors_without_secrets(tmp_path, serve, reply, cause):
    server = serve(write_tileset(tmp_path, flat(PYRAMID)), intercept=failing(*[reply] * 99))
    with pytest.raises(RuntimeError, match=f"{TILE}: .*({cause})") as error:
        height_in_tile(
            f"{server.url.replace('//', '//me:secret@')}/layer.json?key=secret", TOKEN="secret"
        )
    assert "secret" not in str(error.value)


def test_time_out(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "0.5")
    monkeypatch.setenv("GDAL_HTTP_MAX_RETRY", "1")
    server = serve(
        write_tileset(tmp_path, flat(PYRAMID)), intercept=lambda r: time.sleep(2 * (r.path == TILE))
    )
    with pytest.raises(RuntimeError, match="Timeout"):
        height_in_tile(f"{server.url}/layer.json")
    assert server.paths().count(TILE) == 2


def test_a_time_out_is_tried_again(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "0.5")
    waits = {TILE: 2}
    server = serve(
        write_tileset(tmp_path, flat(PYRAMID)), intercept=lambda r: time.sleep(waits.pop(r.path, 0))
    )
    assert height_in_tile(f"{server.url}/layer.json") == 500


@pytest.mark.parametrize("way", ["redirect", "template"])
def test_secrets_stay_with_their_host(tmp_path, serve, monkeypatch, way):
    monkeypatch.setenv("GDAL_HTTP_HEADERS", "X-Gdal: secret")
    other = serve(write_tileset(tmp_path, flat(PYRAMID)))
    manifest = json.loads((tmp_path / "layer.json").read_text())
    if way == "template":
        manifest["tiles"] = [other.url + "/{z}/{x}/{y}.terrain"]
    replies = {"/layer.json": (200, {}, json.dumps(manifest).encode())}
    home = serve(
        tmp_path,
        intercept=lambda r: replies.get(r.path, (307, {"Location": other.url + r.path}, b"")),
    )
    dataset = open_raster(
        f"{home.url}/layer.json?key=secret", TOKEN="secret", HEADER="X-Key: secret"
    )
    assert cesium_terrain.sample(dataset, 7, 7) == 500
    first = home.requests[0].headers
    assert (first["Authorization"], first["X-Key"], first["X-Gdal"]) == (
        "Bearer secret",
        "secret",
        "secret",
    )
    assert other.requests
    assert all("secret" not in f"{r.query}{r.headers}" for r in other.requests)
    assert "secret" not in str(
        [dataset.GetMetadata(), dataset.GetSubDatasets(), dataset.GetFileList()]
    )


def test_gdals_proxy_setting(tmp_path, serve, monkeypatch):
    target, proxy = serve(tmp_path / "empty"), serve(write_tileset(tmp_path, flat(PYRAMID)))
    monkeypatch.setenv("GDAL_HTTP_PROXY", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("NO_PROXY", "")
    assert height_in_tile(f"{target.url}/layer.json") == 500
    assert not target.requests


def test_a_remote_manifest_cannot_reach_local_files(tmp_path, serve):
    local = write_tileset(tmp_path / "local", flat(PYRAMID))
    manifest = json.loads((local / "layer.json").read_text())
    (tmp_path / "site").mkdir()
    url = serve(tmp_path / "site").url
    for members in [{"tiles": [f"file://{local}/{{z}}/{{x}}/{{y}}.terrain"]}, {"tiles": [f"{local}/{{z}}/{{x}}/{{y}}.terrain"]},
                    {"parentUrl": f"file://{local}"}, {"parentUrl": str(local)}]:  # fmt: skip
        (tmp_path / "site/layer.json").write_text(json.dumps(manifest | members))
        with pytest.raises(RuntimeError, match=r"not an HTTP|none of the tiles"):
            open_raster(f"{url}/layer.json")


def test_ion(tmp_path, serve, monkeypatch):
    write_tileset(
        tmp_path / "1",
        {t: flat_mesh(100 * t[0]) for t in PYRAMID},
        **MESH,
        extensions=["watermask", "octvertexnormals"],
    )
    issued = []

    def endpoint(request):
        if request.path != "/v1/assets/1/endpoint" or request.query != {"access_token": "mine"}:
            return 401, {}, b""
        issued.append(f"short{len(issued)}")
        asset = {
            "type": "TERRAIN",
            "url": f"{assets.url}/1/",
            "accessToken": issued[-1],
            "attributions": [{"html": "Maker"}],
        }
        return 200, {}, json.dumps(asset).encode()

    api = serve(tmp_path, intercept=endpoint)
    assets = serve(
        tmp_path,
        intercept=lambda r: r.headers["Authorization"] != f"Bearer {issued[-1]}" and (401, {}, b""),
    )
    monkeypatch.setenv("CESIUM_ION_SERVER", api.url)
    dataset = open_raster("CesiumTerrain:ion:1", TOKEN="mine")
    assert dataset.GetMetadataItem("ATTRIBUTION") == "Maker"
    issued.append("expired")
    assert (dataset.ReadAsArray() == np.float32(500)).all()
    assert len(api.requests) == 2
    assert assets.requests[-1].query == {"extensions": "watermask"}
    assert all("mine" not in str(r.headers) for r in assets.requests)
    done = run(
        "gdalinfo",
        "CesiumTerrain:ion:1",
        "-oo",
        "TOKEN=wrong",
        status=1,
    )
    assert "status 401" in done.stderr
    assert "wrong" not in done.stderr


def test_other_layer_json_is_left_to_other_drivers(tmp_path, serve):
    (tmp_path / "layer.json").write_text('{"type": "FeatureCollection", "features": []}')
    assert gdal.OpenEx(f"{serve(tmp_path).url}/layer.json").GetDriver().ShortName == "GeoJSON"


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """512 tiles, each at a height of its own."""
    tiles = {(5, x, y): heightmap(x + 40 * y) for x in range(32) for y in range(16)}
    return write_tileset(tmp_path_factory.mktemp("wide"), tiles)


def read_lone_points(dataset, apart):
    """In 4 by 4 tiles that lie so many apart."""
    for x, y in np.ndindex(4, 4):
        height = dataset.ReadAsArray(64 * apart * x + 9, 64 * apart * y + 9, 1, 1)
        assert height == apart * x + 40 * (15 - apart * y)


@pytest.mark.parametrize(("apart", "side"), [(1, 5), (4, 0)])
def test_lone_points_fetch_their_area_only_if_it_is_small(wide, serve, apart, side):
    server = serve(wide)
    dataset = open_raster(f"{server.url}/layer.json")
    server.requests.clear()
    read_lone_points(dataset, apart)
    # With one more tile on the sides where there are any.
    tiles = {*np.ndindex(side, side), *((apart * x, apart * y) for x, y in np.ndindex(4, 4))}
    deadline = time.monotonic() + 30
    while len(server.requests) < len(tiles) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert sorted(server.paths()) == sorted(f"/5/{x}/{15 - y}.terrain" for x, y in tiles)


def test_closing_does_not_wait_for_what_nobody_asked_for(wide, serve):
    asked, closed, waits = threading.Event(), threading.Event(), []

    def hang_in_column_4(request):
        if request.path.startswith("/5/4/"):
            asked.set()
            waits.append(closed.wait(30))

    dataset = open_raster(f"{serve(wide, intercept=hang_in_column_4).url}/layer.json")
    read_lone_points(dataset, 1)
    assert asked.wait(30)
    del dataset
    assert not waits
    closed.set()


@pytest.mark.parametrize("refusal", [(503, {}, b""), (403, {}, b""), "drop"], ids=range(3))
def test_a_server_is_crowded_only_until_it_first_refuses(wide, serve, refusal):
    places, refused = threading.Semaphore(20), []

    def twenty_at_once(request):
        if not places.acquire(blocking=False):
            refused.append(request.path)
            return refusal
        time.sleep(0.05)
        places.release()
        return None

    dataset = open_raster(f"{serve(wide, intercept=twenty_at_once).url}/layer.json")
    assert_array_equal(dataset.ReadAsArray(), open_raster(wide).ReadAsArray())
    assert 0 < len(refused) < 100


def test_https_and_http2(wide, tmp_path, monkeypatch):
    pem = tmp_path / "own.pem"
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", pem, "-out", pem,
        "-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1")  # fmt: skip
    with server_process(wide, delay=0.005, pem=pem) as url:
        with pytest.raises(RuntimeError, match="certificate"):
            open_raster(f"{url}/layer.json")
        monkeypatch.setenv("GDAL_CURL_CA_BUNDLE", str(pem))
        dataset = open_raster(f"{url}/layer.json")
        assert_array_equal(dataset.ReadAsArray(), open_raster(wide).ReadAsArray())
        # The refused connection, and the one that the dataset shares with this question.
        with pytest.raises(RuntimeError, match='begins "2"'):
            open_raster(f"{url}/connections.terrain")
