"""Finding the depth and the area of a served tileset that does not list its tiles."""

import json
import re

import pytest

import cesium_terrain
from support.meshes import MESH, flat_mesh, listing
from support.rasters import open_raster, post_extent
from support.tilesets import TEMPLATE, available, block, heightmap, tile_to_degrees, with_ancestors


def children(z, x, y):
    return [(z + 1, 2 * x + k % 2, 2 * y + k // 2) for k in range(4)]


def tile_maker(kind, has):
    """Tiles are flat at 100 m times their level."""

    def make(tile):
        if kind == "mesh":
            return flat_mesh(100 * tile[0])
        named = [kind == "four children" or has(child) for child in children(*tile)]
        return heightmap(100 * tile[0], bytes([sum(n << k for k, n in enumerate(named)), 0]))

    return make


@pytest.fixture
def host(tmp_path, serve):
    """Serves the tiles for which `has` is true."""

    def start(has, make, **members):
        def answer(request):
            if request.path == "/layer.json":
                layer = {"format": "heightmap-1.0", "tiles": [TEMPLATE], **members}
                return 200, {}, json.dumps(layer).encode()
            tile = tuple(map(int, re.findall(r"\d+", request.path)))
            return has(tile) and (200, {}, make(tile))

        server = serve(tmp_path, intercept=answer)
        return server, open_raster(f"{server.url}/layer.json")

    return start


def box(z, x, y, columns=1, rows=1):
    return [*tile_to_degrees(z, x, y), *tile_to_degrees(z, x + columns, y + rows)]


@pytest.mark.parametrize("kind", ["true masks", "four children", "mesh"])
@pytest.mark.parametrize("city", [(0, 0), (7, 0), (0, 5), (7, 5), (4, 2)], ids=str)
def test_a_city_is_found_wherever_it_lies_in_its_country(host, kind, city):
    deep = (9, 8 * (70 + city[0]) + 5, 8 * (40 + city[1]) + 2)
    has = set(with_ancestors([*block(6, 70, 40, 8, 6), deep])).__contains__
    server, dataset = host(has, tile_maker(kind, has), **(MESH if kind == "mesh" else {}))
    assert dataset.GetMetadataItem("LEVEL") == "9"
    assert post_extent(dataset) == pytest.approx(box(6, 70, 40, 8, 6))
    assert len(server.requests) < 400


@pytest.mark.parametrize("kind", ["true masks", "four children"])
def test_bounds_lead_to_a_town_under_levels_that_fill_the_world(host, kind):
    town = set(with_ancestors(block(15, 9001, 20002, 2, 2)))

    def has(tile):
        return tile[0] <= 7 or tile in town

    server, dataset = host(has, tile_maker(kind, has), bounds=box(15, 9001, 20002, 2, 2))
    assert dataset.GetMetadataItem("LEVEL") == "15"
    # The bounds may be widened to take in each tile's siblings.
    assert post_extent(dataset) == pytest.approx(box(15, 9001, 20002, 2, 2), abs=1.01 * 180 / 2**15)
    assert len(server.requests) < 300


def test_maxzoom_makes_the_search_go_on(host):
    city = set(with_ancestors([(8, 4 * 111 + 1, 4 * 59 + 1)]))
    country = set(with_ancestors(block(6, 96, 48, 16, 16)))
    has = (country | city).__contains__
    _, dataset = host(has, tile_maker("true masks", has), maxzoom=8)
    assert dataset.GetMetadataItem("LEVEL") == "8"


@pytest.mark.parametrize("members", [{}, {"maxzoom": 20}, {"bounds": [1, 1, 2, 2]}], ids=str)
def test_a_whole_world_takes_a_bounded_number_of_requests_and_hides_nothing(host, members):
    spot = set(with_ancestors([(15, 50_001, 7_777)]))

    def has(tile):
        return tile[0] <= 13 or tile in spot

    server, dataset = host(has, tile_maker("true masks", has), **members)
    assert dataset.GetMetadataItem("LEVEL") == "13"
    assert post_extent(dataset) == (-180, -90, 180, 90)
    assert len(server.requests) < (600 if "maxzoom" in members else 200)
    assert cesium_terrain.sample(dataset, *tile_to_degrees(15, 50_001.5, 7_777.5)) == 1500


def test_metadata_is_followed_below_every_tile_that_has_some(host):
    country, city = with_ancestors(block(3, 8, 2, 4, 3)), with_ancestors([(6, 95, 17)])

    def make(tile):
        levels = {(0, 1, 0): available(country)[1:], (3, 11, 2): available(city)[4:]}
        return flat_mesh(1, extensions=[listing(levels.get(tile, []))])

    _, dataset = host({*country, *city}.__contains__, make, **MESH, metadataAvailability=3)
    assert dataset.GetMetadataItem("LEVEL") == "6"


def test_a_damaged_tile_fails_only_the_reads_that_need_it(host):
    has = set(with_ancestors(block(4, 16, 8, 4, 2))).__contains__
    sound = tile_maker("true masks", has)
    _, dataset = host(has, lambda tile: b"\1\2\3" if tile == (3, 9, 4) else sound(tile))
    assert cesium_terrain.sample(dataset, 5, 5) == 400
    with pytest.raises(RuntimeError, match=r"3/9/4\.terrain: 3 bytes"):
        cesium_terrain.sample(dataset, 40, 5)
