"""What an ArcGIS service says about its area, its levels and its units."""

import json
import re
import struct

import numpy as np
import pytest

import cesium_terrain
from support.rasters import open_raster, post_extent

HALF = np.pi * 6378137
TOWN = (1_113_000.0, 5_621_000.0, 1_117_000.0, 5_624_000.0)
WORLD = (-HALF, -HALF, HALF, HALF)
PLACE = (10.01, 45.01)
LERC1_HEADER = b"CntZImage " + struct.pack("<4id", 11, 8, 257, 257, 0)


def constant(value):
    mask, heights = struct.pack("<3if", 0, 0, 0, 1), struct.pack("<3ifBf", 1, 1, 5, value, 3, value)
    return 200, {}, LERC1_HEADER + mask + heights


@pytest.fixture
def service(tmp_path, serve):
    """Starts a service whose tiles are `tile(level)`. Gives its server and its name."""

    def start(levels, extent=TOWN, tile=lambda _: constant(1000), tilemap=None, **members):
        lods = [{"level": i, "resolution": HALF / 128 / 2**z} for i, z in enumerate(levels)]
        grid = {"rows": 256, "cols": 256, "format": "LERC", "origin": {"x": -HALF, "y": HALF}}
        description = {
            "spatialReference": {"wkid": 3857},
            "extent": dict(zip(["xmin", "ymin", "xmax", "ymax"], extent, strict=True)),
            "tileInfo": grid | {"lods": lods},
            "capabilities": "Image,Tilemap" if tilemap else "Image",
        }

        def answer(request):
            if found := re.search(r"/tile/(\d+)", request.path):
                return tile(levels[int(found[1])])
            reply = tilemap if "/tilemap/" in request.path else description | members
            return 200, {}, json.dumps(reply).encode()

        server = serve(tmp_path, intercept=answer)
        return server, f"CesiumTerrain:{server.url}/ImageServer"

    return start


@pytest.mark.parametrize(
    ("members", "metres"),
    [
        ({"heightModelInfo": {"heightUnit": "meter"}}, 1000),
        ({"heightModelInfo": {"heightUnit": "foot"}}, 304.8),
        ({"heightModelInfo": {"heightUnit": "us-foot"}}, 304.8006096),
        ({"heightModelInfo": {"heightUnit": "clarke-yard"}}, 914.3917962),
        ({"spatialReference": {"wkid": 3857, "vcsWkid": 5703}}, 1000),
        ({"spatialReference": {"wkid": 3857, "vcsWkid": 105703}}, 304.8006096),
        ({"spatialReference": {"wkid": 3857, "latestVcsWkid": 8228}}, 304.8),
        ({"spatialReference": {"wkid": 3857, "vcsWkid": 5715}}, -1000),
    ],
    ids=str,
)
def test_heights_are_in_metres(service, members, metres):
    _, name = service(range(12), **members)
    assert cesium_terrain.sample(name, *PLACE) == pytest.approx(metres, abs=1e-6)


def test_an_unknown_unit_is_refused(service):
    with pytest.raises(RuntimeError, match='ImageServer/: .*heightUnit is "football"'):
        open_raster(service(range(3), heightModelInfo={"heightUnit": "football"})[1])


@pytest.mark.parametrize("levels", [range(15), range(9, 17), range(14, 15), range(24), range(33)])
def test_a_town_opens_as_the_town_and_its_thumbnail_is_cheap(service, levels):
    server, name = service(levels)
    dataset = open_raster(name)
    assert post_extent(dataset) == pytest.approx(TOWN, abs=10)
    assert (dataset.ReadAsArray(buf_xsize=40, buf_ysize=30) == 1000).all()
    assert len(server.requests) < 20


def test_a_world_opens_on_the_deepest_level_that_fits_a_raster(service):
    dataset = open_raster(service(range(25), WORLD, tile=constant)[1])
    assert dataset.RasterXSize == 256 * 2**22 + 1
    assert cesium_terrain.sample(dataset, *PLACE) == 24


def test_only_the_built_levels_are_asked_for(service):
    dataset = open_raster(service(range(24), tile=constant, minLOD=3, maxLOD=15)[1])
    assert dataset.GetMetadataItem("LEVEL") == "15"
    assert cesium_terrain.sample(dataset, *PLACE) == 15


@pytest.mark.parametrize(
    "blank",
    [
        (200, {}, b""),
        (200, {}, LERC1_HEADER + bytes(32)),
        constant(-3.4e38),
        constant(-9999),
        (200, {}, b'{"error": {"code": 404}}'),
    ],
    ids=["empty", "masked", "lowest float", "noDataValue", "error 404"],
)
def test_a_blank_tile_shows_its_parent(service, blank):
    _, name = service(range(14), tile=lambda z: blank if z > 11 else constant(z), noDataValue=-9999)
    assert cesium_terrain.sample(name, *PLACE) == 11


def test_a_token_that_expires_is_no_blank_tile(service):
    expired = (200, {}, b'{"error": {"code": 498}}')
    _, name = service(range(14), tile=lambda z: expired if z > 11 else constant(z))
    with pytest.raises(RuntimeError, match="tile/13/.*needs a valid TOKEN"):
        cesium_terrain.sample(name, *PLACE)


def test_a_tilemap_that_is_cut_to_the_data_spares_requests(service):
    location = {"left": 135, "top": 92, "width": 2, "height": 1}
    server, name = service([8], WORLD, tilemap={"location": location, "data": [1, 0]})
    assert cesium_terrain.sample(name, *PLACE) == 1000
    open_raster(name).ReadAsArray(buf_xsize=200, buf_ysize=200)
    assert {path for path in server.paths() if "/tile/" in path} == {"/ImageServer/tile/0/92/135"}
