"""VRTs get no secrets, and stored ones keep their meaning."""

import base64
import re

import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal

from support.layouts import box_of, padded
from support.meshes import MESH, flat_mesh
from support.rasters import open_raster, run, size
from support.tilesets import block, flat, heightmap, with_ancestors, write_tileset

BASIC = "Basic " + base64.b64encode(b"me:hush").decode()

# The end of the URL's authority, its query, the open options, and the setting that stands in.
SECRETS = {
    "token": ("", "", ["TOKEN=hush"], ("CESIUM_TERRAIN_TOKEN", "hush")),
    "header": ("", "", ["HEADER=X-Key: hush"], ("GDAL_HTTP_HEADERS", "X-Key: hush")),
    "query": ("", "?key=hush", [], ("CESIUM_TERRAIN_QUERY", "key=hush")),
    "password": ("me:hush@", "", [], ("GDAL_HTTP_USERPWD", "me:hush")),
}


@pytest.fixture
def host(tmp_path, serve):
    """The host and port of a server that wants any one of the secrets."""

    def guard(request):
        shown = {request.query.get("key"), *map(request.headers.get, ["X-Key", "Authorization"])}
        return None if shown & {"hush", "Bearer hush", BASIC} else (401, {}, b"")

    tiles = write_tileset(tmp_path / "tiles", flat(with_ancestors(block(6, 70, 40, 2, 2))))
    return serve(tiles, intercept=guard).url.removeprefix("http://")


@pytest.mark.parametrize("secret", SECRETS)
@pytest.mark.parametrize("make", [gdal.Translate, gdal.Warp], ids=["translate", "warp"])
@pytest.mark.parametrize("kind", ["heights", "water", "shade"])
def test_a_vrt_works_without_its_secret(tmp_path, host, monkeypatch, secret, make, kind):
    user, query, options, setting = SECRETS[secret]
    name, value = f"http://{user}{host}/layer.json{query}", 600
    if kind == "water":
        name, value = f'CesiumTerrain:"{name}":water_mask', 0
    if kind == "shade":
        name = f"TerrainShade:{name}"
        options = ["LAYER=surface", "|".join(["TERRAIN_OPTION=LEVEL=6", *options])]
    vrt, source = tmp_path / "a.vrt", gdal.OpenEx(name, open_options=options)
    make(str(vrt), source, format="VRT")
    assert "hush" not in vrt.read_text()
    assert (open_raster(vrt).ReadAsArray() == value).all()

    probe = ["gdallocationinfo", "-valonly", vrt, 9, 9]
    assert "written without its secrets" in run(*probe, status=None).stderr
    monkeypatch.setenv(*setting)
    done = run(*probe)
    assert (float(done.stdout), done.stderr) == (value, "")


@pytest.mark.parametrize("secret", SECRETS)
def test_gdalbuildvrt_is_refused_a_secret(tmp_path, host, monkeypatch, secret):
    user, query, options, setting = SECRETS[secret]
    vrt, flags = tmp_path / "a.vrt", [word for option in options for word in ("-oo", option)]
    done = run("gdalbuildvrt", *flags, vrt, f"http://{user}{host}/layer.json{query}", status=1)
    assert setting[0] in done.stderr
    assert not vrt.exists()
    monkeypatch.setenv(*setting)
    run("gdalbuildvrt", vrt, f"http://{host}/layer.json")


def test_a_mosaic_of_open_datasets_gets_no_secret(tmp_path, host):
    gdal.BuildVRT(str(tmp_path / "a.vrt"), [open_raster(f"http://{host}/layer.json?key=hush")])
    assert "hush" not in (tmp_path / "a.vrt").read_text()
    assert (open_raster(tmp_path / "a.vrt").ReadAsArray() == 600).all()
    with pytest.raises(RuntimeError, match="401"):
        open_raster(f"http://{host}/layer.json")


def test_each_vrt_keeps_its_own_query(tmp_path, serve):
    def answer(request):
        return request.path.endswith("terrain") and (200, {}, heightmap(int(request.query["z"])))

    url = serve(write_tileset(tmp_path, flat([(0, 0, 0)])), intercept=answer).url
    for z in (1, 2):
        gdal.Translate(str(tmp_path / f"{z}.vrt"), f"{url}/layer.json?z={z}")
    assert [open_raster(tmp_path / f"{z}.vrt").ReadAsArray().max() for z in (1, 2)] == [1, 2]


def stored_vrt(path, source, source_size, corner, options=()):
    """A window of 8 by 8 pixels, as GDAL stored it over grid version 1."""
    items = "".join('<OOI key="{}">{}</OOI>'.format(*option.split("=", 1)) for option in options)
    path.write_text(f"""<VRTDataset rasterXSize="8" rasterYSize="8">
        <VRTRasterBand dataType="Float32" band="1"><SimpleSource>
        <SourceFilename relativeToVRT="{int(":" not in source)}">{source}</SourceFilename>
        <OpenOptions>{items}</OpenOptions><SourceBand>1</SourceBand>
        <SourceProperties RasterXSize="{source_size[0]}" RasterYSize="{source_size[1]}"/>
        <SrcRect xOff="{corner[0]}" yOff="{corner[1]}" xSize="8" ySize="8"/>
        <DstRect xOff="0" yOff="0" xSize="8" ySize="8"/>
        </SimpleSource></VRTRasterBand></VRTDataset>""")
    return path


def test_a_stored_vrt_with_secrets_still_opens(tmp_path, host):
    for i, (query, options) in enumerate([("?key=hush", []), ("", ["TOKEN=hush"])]):
        name = f"http://{host}/layer.json{query}"
        vrt = stored_vrt(tmp_path / f"{i}.vrt", name, (129, 129), (9, 9), options)
        assert run("gdallocationinfo", "-valonly", vrt, 1, 1).stdout == "600\n"


@pytest.fixture
def town(tmp_path):
    """One tile of level 6 in padding, which made version 1 open the eastern hemisphere."""
    tiles = flat(padded([(6, 70, 40)]))
    return write_tileset(tmp_path / "town", tiles, bounds=box_of(6, 70, 40, 1, 1))


HEMISPHERE, TOWN_CORNER = (4097, 4097), (6 * 64 + 9, 23 * 64 + 9)


def test_stored_and_new_vrts_each_get_their_grid(tmp_path, town):
    old = open_raster(stored_vrt(tmp_path / "old.vrt", "town", HEMISPHERE, TOWN_CORNER))
    assert (old.ReadAsArray() == 600).all()
    assert size(open_raster(town)) == (65, 65)
    for make in (gdal.Translate, gdal.Warp, gdal.BuildVRT):
        path = tmp_path / f"{make.__name__}.vrt"
        make(str(path), str(town))
        assert_array_equal(open_raster(path).ReadAsArray(), open_raster(town).ReadAsArray())
    assert (gdal.BuildVRT("", str(town)).ReadAsArray() == 600).all()


def test_stored_vrts_of_other_kinds(tmp_path, town, serve):
    seam = write_tileset(tmp_path / "seam", flat(with_ancestors([(6, 0, 40), (6, 127, 40)])))
    write_tileset(tmp_path / "mesh", dict.fromkeys(block(6, 70, 40, 4, 4), flat_mesh(600)), **MESH)
    named = {key: heightmap(100 * key[0], b"\x0f\0") for key in with_ancestors([(6, 70, 40)])}
    write_tileset(tmp_path / "served", named | {(0, 0, 0): named[0, 1, 0]}, available=None)
    url = f"{serve(tmp_path / 'served').url}/layer.json"
    for i, stored in enumerate(
        [
            (f"TerrainShade:{town}", HEMISPHERE, TOWN_CORNER, ["LAYER=surface"]),
            (seam.name, (8193, 65), (8150, 9)),
            ("mesh", (257, 257), (240, 240), ["OVERVIEW_LEVEL=1"]),
            (url, (8193, 4097), (70 * 64 + 9, TOWN_CORNER[1])),
        ]
    ):
        assert (open_raster(stored_vrt(tmp_path / f"{i}.vrt", *stored)).ReadAsArray() == 600).all()


def test_a_stored_warped_vrt(tmp_path, town):
    vrt, first = tmp_path / "a.vrt", open_raster(town, GRID_VERSION=1)
    assert size(first) == HEMISPHERE
    gdal.Warp(str(vrt), first, outputBounds=box_of(6, 70.25, 40.25, 0.5, 0.5))
    vrt.write_text(re.sub("<OpenOptions>.*</OpenOptions>", "", vrt.read_text(), flags=re.S))
    assert run("gdallocationinfo", "-valonly", vrt, 9, 9).stdout == "600\n"


def test_a_vrt_on_a_grid_that_is_gone_is_refused(tmp_path, town):
    vrt = stored_vrt(tmp_path / "a.vrt", "town", (1000, 1000), (9, 9))
    assert "another grid" in run("gdal_translate", vrt, tmp_path / "a.tif", status=None).stderr
