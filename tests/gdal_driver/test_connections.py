"""What datasets share, what they keep apart, and GDAL's HTTP settings."""

import base64
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from osgeo import gdal

import cesium_terrain
from support.mbtiles import write_mbtiles
from support.rasters import open_raster
from support.tilesets import block, flat, with_ancestors, write_tileset

TILES = flat(with_ancestors(block(3, 8, 4, 2, 2)))


@pytest.fixture
def tiles(tmp_path):
    return write_tileset(tmp_path / "tiles", TILES)


def read_all(name, **options):
    dataset = open_raster(name, **options)
    assert (dataset.ReadAsArray() == 300).all()
    return dataset


def basic(login):
    return "Basic " + base64.b64encode(login.encode()).decode()


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="counts handles as Linux does")
@pytest.mark.parametrize("kind", ["server", "mbtiles", "zip"])
def test_open_datasets_do_not_use_up_the_file_handles(tmp_path, tiles, serve, kind):
    name = {
        "server": lambda: f"{serve(tiles).url}/layer.json",
        "mbtiles": lambda: write_mbtiles(tmp_path / "a.mbtiles", TILES),
        "zip": lambda: shutil.make_archive(tiles, "zip", tiles),
    }[kind]()
    before = len(list(Path("/proc/self/fd").iterdir()))
    datasets = [read_all(name) for _ in range(150)]
    assert len(list(Path("/proc/self/fd").iterdir())) - before < 80
    assert cesium_terrain.sample(datasets[0], 10, 10, level=1) == 100


def test_credentials_stay_with_their_dataset_on_shared_connections(tiles, serve):
    server = serve(tiles, headers={"Set-Cookie": "session=somebodys"})

    def read_as(user):
        gdal.SetThreadLocalConfigOption("GDAL_HTTP_USERPWD", f"{user}:word" if user else None)
        dataset = open_raster(f"{server.url}/layer.json?user={user}", HEADER=f"X-User: x{user}")
        gdal.SetThreadLocalConfigOption("GDAL_HTTP_USERPWD", "later:word")
        assert (dataset.ReadAsArray() == 300).all()
        return dataset

    with ThreadPoolExecutor(2) as threads:
        datasets = list(threads.map(read_as, ["ann", "", "bob"] * 10))
    assert len({request.port for request in server.requests}) < len(datasets)
    for request in server.requests:
        user = request.query.get("user", "")
        assert request.headers["Authorization"] == (basic(f"{user}:word") if user else None)
        assert (request.headers["X-User"], request.headers["Cookie"]) == (f"x{user}", None)


@pytest.mark.parametrize(
    ("settings", "header", "value"),
    [
        ({"USERPWD": "me:secret"}, "Authorization", basic("me:secret")),
        ({"BEARER": "secret"}, "Authorization", "Bearer secret"),
        ({"BEARER": "secret", "AUTH": "BEARER"}, "Authorization", "Bearer secret"),
        ({"COOKIE": "a=secret"}, "Cookie", "a=secret"),
        ({"COOKIEFILE": "127.0.0.1\tFALSE\t/\tFALSE\t0\ta\tsecret\n"}, "Cookie", "a=secret"),
        ({"HEADER_FILE": "X-A: 1\nX-B: secret\n"}, "X-B", "secret"),
        ({"HEADERS": "X-A: 1, X-B: secret, too"}, "X-B", "secret, too"),
        ({"HEADERS": "X-A: 1\nX-B: secret\n"}, "X-B", "secret"),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("for_one_address", [False, True])
def test_gdals_credentials_reach_the_named_origin_alone(
    tmp_path, tiles, serve, monkeypatch, settings, header, value, for_one_address
):
    other = serve(tiles)
    home = serve(tiles, intercept=lambda r: (302, {"Location": other.url + r.path}, b""))
    for name, setting in settings.items():
        file = tmp_path / name
        file.write_text(setting)
        given = str(file) if name.endswith("FILE") else setting
        if for_one_address:
            gdal.SetPathSpecificOption(f"{home.url}/", f"GDAL_HTTP_{name}", given)
        else:
            monkeypatch.setenv(f"GDAL_HTTP_{name}", given)
    try:
        read_all(f"{home.url}/layer.json")
    finally:
        gdal.ClearPathSpecificOptions(f"{home.url}/")
    assert {tuple(request.headers.get_all(header, [])) for request in home.requests} == {(value,)}
    assert {request.headers[header] for request in other.requests} == {None}


def test_netrc_serves_the_named_origin_alone(tmp_path, tiles, serve, monkeypatch):
    (tmp_path / ".netrc").write_text("default login me password word\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    other = serve(tiles)
    home = serve(tiles, intercept=lambda r: (302, {"Location": other.url + r.path}, b""))
    read_all(f"{home.url}/layer.json")
    assert {request.headers["Authorization"] for request in home.requests} == {basic("me:word")}
    assert {request.headers["Authorization"] for request in other.requests} == {None}


def test_a_login_that_the_server_must_ask_for(tiles, serve, monkeypatch):
    monkeypatch.setenv("GDAL_HTTP_AUTH", "ANY")
    monkeypatch.setenv("GDAL_HTTP_USERPWD", "me:word")
    challenge = (401, {"WWW-Authenticate": 'Basic realm="tiles"'}, b"Who is there?")
    server = serve(
        tiles, intercept=lambda r: r.headers["Authorization"] != basic("me:word") and challenge
    )
    read_all(f"{server.url}/layer.json")
    assert server.requests[0].headers["Authorization"] is None


@pytest.mark.parametrize("is_external", [False, True])
def test_header_goes_to_ion_and_its_own_hosts(tiles, serve, monkeypatch, is_external):
    assets = serve(tiles)
    endpoint = {"type": "TERRAIN", "url": assets.url, "accessToken": "brief"}
    if is_external:
        endpoint = {"type": "TERRAIN", "externalType": "STK", "options": {"url": assets.url}}
    api = serve(tiles, intercept=lambda _: (200, {}, json.dumps(endpoint).encode()))
    monkeypatch.setenv("CESIUM_ION_SERVER", api.url)
    read_all("CesiumTerrain:ion:7", TOKEN="mine", HEADER="Referer: our-site")
    assert [request.headers["Referer"] for request in api.requests] == ["our-site"]
    assert {r.headers["Referer"] for r in assets.requests} == {None if is_external else "our-site"}
