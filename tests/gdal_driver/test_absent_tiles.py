"""Hosts that have no 404, and credentials that expire."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.rasters import open_raster
from support.tilesets import block, heightmap, with_ancestors, write_tileset

XML, HTML = {"Content-Type": "application/xml"}, {"Content-Type": "text/html"}
DENIED = b'<?xml version="1.0"?><Error><Code>AccessDenied</Code><Message>Denied</Message></Error>'
REPLIES = {
    "bucket": (403, XML, DENIED),
    "site": (200, HTML, b"\xef\xbb\xbf\n<!DOCTYPE html><title>Map</title>"),
    "large site": (200, {}, b"<html>" + b"<p>Welcome" * 40_000),
    "plain": (404, {}, b""),
}
PYRAMID = with_ancestors(block(4, 16, 8, 4, 2))  # From 0° to 45° E, and to 22.5° N.
GAP, NEIGHBOUR = (17, 5), (40, 17)

each_host = pytest.mark.parametrize("absent", REPLIES.values(), ids=REPLIES)


def write_with_a_gap(folder, **members):
    """Each tile is flat at 100 m times its level, and names four children. One root is absent."""
    write_tileset(folder, {t: heightmap(100 * t[0], b"\x0f\0") for t in PYRAMID}, **members)
    (folder / "4/17/8.terrain").unlink()
    return folder


@each_host
@pytest.mark.parametrize("members", [{}, {"available": None}, {"manifest": False}], ids=str)
def test_an_absent_file_is_no_failure(tmp_path, serve, absent, members):
    server = serve(write_with_a_gap(tmp_path, **members), absent=absent)
    dataset = open_raster(f"CesiumTerrain:{server.url}", TOKEN="good")
    assert_array_equal(dataset.ReadAsArray(), open_raster(tmp_path).ReadAsArray())
    assert_array_equal(cesium_terrain.sample(dataset, [17, 40, -9], [5, 17, 5]), [300, 400, np.nan])


@each_host
def test_a_single_tile_without_a_manifest(tmp_path, serve, absent):
    url = serve(write_with_a_gap(tmp_path, manifest=False), absent=absent).url
    assert cesium_terrain.sample(f"{url}/4/19/9.terrain", *NEIGHBOUR) == 400
    with pytest.raises(RuntimeError, match=r"8\.terrain: "):
        open_raster(f"{url}/4/17/8.terrain")


@each_host
@pytest.mark.parametrize("members", [{}, {"manifest": False}], ids=str)
def test_tiles_named_gz(tmp_path, serve, absent, members):
    for tile in write_with_a_gap(tmp_path, **members).glob("*/*/*.terrain"):
        tile.rename(f"{tile}.gz").write_bytes(gzip.compress(heightmap(7, b"\x0f\0")))
    name = f"CesiumTerrain:{serve(tmp_path, absent=absent).url}"
    assert (open_raster(name).ReadAsArray() == 7).all()


@each_host
@pytest.mark.parametrize("has_met_a_gap", [False, True])
def test_a_token_that_expires_after_opening(tmp_path, serve, absent, has_met_a_gap):
    server = serve(write_with_a_gap(tmp_path), absent=absent)
    dataset = open_raster(f"{server.url}/layer.json", TOKEN="brief")
    if has_met_a_gap:
        assert cesium_terrain.sample(dataset, *GAP) == 300
    server.intercept = lambda request: request.path.endswith(".terrain") and absent
    for _ in range(2):
        with pytest.raises(RuntimeError, match=r"4/19/9\.terrain: the server"):
            cesium_terrain.sample(dataset, *NEIGHBOUR)
    server.intercept = lambda _: None
    assert cesium_terrain.sample(dataset, *NEIGHBOUR) == 400


@each_host
def test_a_token_that_expires_at_any_request_gives_no_wrong_height(tmp_path, serve, absent):
    expected = open_raster(write_with_a_gap(tmp_path)).ReadAsArray()
    server, outcomes = serve(tmp_path, absent=absent), set()
    for last in range(1, 24):
        server.requests.clear()
        server.intercept = lambda _, last=last: len(server.requests) > last and absent
        try:
            heights = open_raster(f"{server.url}/layer.json?key=brief").ReadAsArray()
        except RuntimeError:
            outcomes.add("failed")
        else:
            assert_array_equal(heights, expected)
            outcomes.add("read")
    assert outcomes == {"failed", "read"}


@pytest.mark.parametrize(("host", "cause"), [("bucket", "status 403"), ("site", "a web page")])
@pytest.mark.parametrize("public", ["", "/layer.json"])
def test_a_token_that_has_expired_already(tmp_path, serve, host, cause, public):
    server = serve(
        write_with_a_gap(tmp_path), intercept=lambda r: r.path != public and REPLIES[host]
    )
    with pytest.raises(RuntimeError, match=cause):
        cesium_terrain.sample(f"{server.url}/layer.json", *NEIGHBOUR)


def test_a_firewalls_refusal_is_not_a_buckets(tmp_path, serve):
    server = serve(write_with_a_gap(tmp_path), absent=REPLIES["bucket"])
    dataset = open_raster(f"{server.url}/layer.json")
    assert cesium_terrain.sample(dataset, *GAP) == 300
    server.intercept = lambda r: r.path == "/4/19/9.terrain" and (403, HTML, b"<html>Blocked")
    with pytest.raises(RuntimeError, match="status 403"):
        cesium_terrain.sample(dataset, *NEIGHBOUR)


@pytest.fixture
def bucket(tmp_path, serve):
    """A mock of S3 that does not let anyone list, and the path of a bucket on it."""
    server, path = serve(tmp_path, absent=REPLIES["bucket"]), "/vsis3/bucket"
    for name, value in {
        "AWS_S3_ENDPOINT": server.url.removeprefix("http://"),
        "AWS_HTTPS": "NO",
        "AWS_VIRTUAL_HOSTING": "FALSE",
        "AWS_NO_SIGN_REQUEST": "YES",
    }.items():
        gdal.SetConfigOption(name, value)
    yield server, path
    for name in ("AWS_S3_ENDPOINT", "AWS_HTTPS", "AWS_VIRTUAL_HOSTING", "AWS_NO_SIGN_REQUEST"):
        gdal.SetConfigOption(name, None)
    gdal.VSICurlClearCache()


@pytest.mark.parametrize("members", [{}, {"available": None}], ids=str)
@pytest.mark.parametrize("form", ["{}/t/layer.json", "CesiumTerrain:{}/t"])
def test_a_bucket_that_cannot_be_listed(tmp_path, bucket, members, form):
    expected = open_raster(write_with_a_gap(tmp_path / "bucket/t", **members)).ReadAsArray()
    assert_array_equal(open_raster(form.format(bucket[1])).ReadAsArray(), expected)


def test_a_buckets_credentials_expire(tmp_path, bucket):
    server, path = bucket
    write_with_a_gap(tmp_path / "bucket/t")
    dataset = open_raster(f"{path}/t/layer.json")
    assert cesium_terrain.sample(dataset, *GAP) == 300
    server.intercept = lambda _: REPLIES["bucket"]
    for _ in range(2):
        with pytest.raises(RuntimeError, match=r"4/19/9\.terrain: "):
            cesium_terrain.sample(dataset, *NEIGHBOUR)
    server.intercept = lambda _: None
    assert cesium_terrain.sample(dataset, *NEIGHBOUR) == 400
