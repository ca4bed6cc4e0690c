"""The default extent is the data, whatever pads it, bounds it or lies between its parts."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.layouts import box_of, padded
from support.meshes import MESH, flat_mesh
from support.rasters import NODATA, open_raster, pixel_centres, post_extent, read_doubles, run, size
from support.scenes import open_scene
from support.tilesets import (
    block,
    flat,
    heightmap,
    with_ancestors,
    write_file,
    write_tileset,
)

TOWN = (10, 1101, 701, 3, 2)


def extent(*tiles):
    return pytest.approx(box_of(*tiles))


@pytest.mark.parametrize("listed", [True, False], ids=["listed", "unlisted"])
@pytest.mark.parametrize("town", [TOWN, (10, 1023, 511, 2, 2), (10, 1536, 700, 2, 1)], ids=str)
def test_siblings_that_pad_each_level_are_left_out(tmp_path, town, listed):
    members = {} if listed else {"available": None}
    write_tileset(tmp_path, flat(padded(block(*town))), bounds=box_of(*town), **members)
    dataset = open_raster(tmp_path)
    assert post_extent(dataset) == extent(*town)
    assert (dataset.ReadAsArray() == 1000).all()
    assert size(open_raster(tmp_path, LEVEL=8))[0] <= 65


def test_padding_around_a_country_with_a_finer_city(tmp_path):
    country = (7, 137, 87, 3, 3)
    tiles = padded([*block(*country), (9, 553, 353)])
    write_tileset(tmp_path, flat(tiles), bounds=box_of(*country))
    assert post_extent(open_raster(tmp_path)) == extent(*country)


WRONG_BOUNDS = [
    [-180, -90, 180, 90],
    [0, -90, 180, 90],
    [-180, -90, 0, 90],
    [0, 0, 0, 0],
    [170, -10, -170, 10],
    box_of(10, 1110, 701, 3, 2),
    box_of(10, 1101, 701, 1, 1),
    box_of(10, 1101.5, 690, 2, 2),
]


@pytest.mark.parametrize("bounds", WRONG_BOUNDS, ids=str)
@pytest.mark.parametrize("pad", [padded, with_ancestors])
def test_wrong_bounds_hide_nothing(tmp_path, serve, bounds, pad):
    parents = dict.fromkeys(with_ancestors(block(*TOWN)), heightmap(7, b"\x0f\0"))
    tiles = flat(pad(block(*TOWN))) | parents
    write_tileset(tmp_path, tiles, bounds=bounds, available=None)
    low, high = np.reshape(box_of(*TOWN), (2, 2))
    for name, options in [
        (tmp_path, {}),
        (tmp_path, {"LEVEL": 5}),
        (f"{serve(tmp_path).url}/layer.json", {}),
    ]:
        own_low, own_high = np.reshape(post_extent(open_raster(name, **options)), (2, 2))
        assert (own_low <= low + 1e-9).all()
        assert (own_high >= high - 1e-9).all()


@pytest.mark.parametrize("country", [(5, 34, 20, 2, 2), (5, 34, 20, 4, 2)], ids=str)
def test_a_citys_bounds_do_not_hide_its_country(tmp_path, country):
    city = (7, 137, 81, 1, 1)
    tiles = with_ancestors(block(*country) + block(*city))
    write_tileset(tmp_path, flat(tiles), bounds=box_of(*city))
    assert post_extent(open_raster(tmp_path)) == extent(*country)


@pytest.mark.parametrize("is_mesh", [False, True], ids=["heightmap", "mesh"])
def test_a_server_without_a_list_opens_near_its_right_bounds(tmp_path, serve, is_mesh):
    town = (10, 1100, 700, 2, 2)
    tile = flat_mesh(7) if is_mesh else heightmap(7, b"\x0f\0")
    tiles = dict.fromkeys(with_ancestors(block(*town)) + block(0, 0, 0, 2, 1), tile)
    write_tileset(tmp_path, tiles, bounds=box_of(*town), available=None, **MESH if is_mesh else {})
    dataset = open_raster(f"{serve(tmp_path).url}/layer.json")
    assert_allclose(post_extent(dataset), box_of(*town), atol=2 * 180 / 2**10)


def test_the_default_level_is_lowered_until_the_raster_fits(tmp_path):
    write_tileset(tmp_path, flat(with_ancestors([(27, 2**25, 2**26), (27, 2**27 - 1, 2**26)])))
    assert open_raster(tmp_path).GetMetadataItem("LEVEL") == "25"
    assert size(open_raster(f'CesiumTerrain:"{tmp_path}":water_mask'))[0] == 3 * 2**29
    assert cesium_terrain.sample(tmp_path, -135 + 1e-7, 1e-7) == 2700
    with pytest.raises(RuntimeError, match="more than GDAL can address"):
        open_raster(tmp_path, LEVEL=27)


def ramp_across_180(folder, mercator=False, **members):
    """Two tiles on each side of 180°, which rise by 1 m a post. The eastern two are water."""
    columns = 256 if mercator else 512
    tiles = flat(with_ancestors([(8, x % columns, 100) for x in range(-2, 2)]))
    for x in range(-2, 2):
        water = b"\0\xff" if x >= 0 else b"\0\0"
        tiles[8, x % columns, 100] = heightmap(64 * (x + 2) + np.arange(65), water)
    return write_tileset(folder, tiles, projection=f"EPSG:{3857 if mercator else 4326}", **members)


RAMP = np.tile(np.arange(257), (65, 1))


@pytest.mark.parametrize("bounds", [None, [-180, -90, 180, 90], [0, -90, 180, 90]], ids=str)
def test_a_tileset_across_180_runs_past_it(tmp_path, bounds):
    dataset = open_raster(ramp_across_180(tmp_path, bounds=bounds))
    assert post_extent(dataset) == extent(8, 510, 100, 4, 1)
    assert dataset.GetSpatialRef().GetAuthorityCode(None) == "4326"
    assert_array_equal(dataset.ReadAsArray(), RAMP)
    enlarged = read_doubles(dataset, buf_xsize=514, buf_ysize=130)
    assert_allclose(enlarged[9, 1:-1], np.arange(1, 513) / 2 - 0.25, atol=1e-6)
    water = open_raster(f'CesiumTerrain:"{tmp_path}":water_mask').ReadAsArray()
    assert_array_equal(water, np.tile(np.repeat([0, 255], 512), (256, 1)))
    assert_array_equal(open_scene(tmp_path, LAYER="surface").ReadAsArray(), RAMP)


@pytest.mark.parametrize("east", [-179.296875, 180.703125])
def test_bounds_and_extent_across_180(tmp_path, east):
    _, south, _, north = box_of(8, 511, 100, 2, 1)
    sides = ",".join(map(str, [179.296875, south, east, north]))
    dataset = open_raster(ramp_across_180(tmp_path), EXTENT=sides)
    assert_array_equal(dataset.ReadAsArray(), RAMP[:, 64:193])

    tiles = flat(padded([(8, 511, 100), (8, 0, 100)]))
    write_tileset(tmp_path / "padded", tiles, bounds=[179.296875, south, east, north])
    assert post_extent(open_raster(tmp_path / "padded")) == extent(8, 511, 100, 2, 1)


@pytest.mark.parametrize("mercator", [False, True], ids=["geographic", "mercator"])
def test_gdals_programs_reach_both_sides_of_180(tmp_path, mercator):
    tiles = ramp_across_180(tmp_path / "tiles", mercator)
    assert size(open_raster(tiles)) == (257, 65)
    step, lat = (360 / 256 / 64, -35.5) if mercator else (180 / 256 / 64, -19.3)
    for posts, lon in [(-40, 180 - 40 * step), (40, -180 + 40 * step)]:
        said = run("gdallocationinfo", "-wgs84", "-valonly", tiles, lon, lat).stdout
        assert float(said) == pytest.approx(128 + posts)
        box = (lon - 2.5 * step, lat - 0.01, lon + 2.5 * step, lat + 0.01)
        grid = {"dstSRS": "EPSG:4326", "outputBounds": box, "width": 5, "height": 1}
        warped = gdal.Warp("", str(tiles), format="MEM", **grid)
        assert_allclose(warped.ReadAsArray()[0], 128 + posts + np.arange(-2, 3))
    for crs in (None, "EPSG:32760"):
        heights = gdal.Warp("", str(tiles), format="MEM", dstSRS=crs).ReadAsArray()
        assert heights.shape[1] < 400
        assert len(set(heights.ravel()) - {NODATA}) > 250


def test_the_geoid_is_applied_on_both_sides_of_180(tmp_path):
    # It is 20 m up at 180°, and falls by 1 m for every 9 degrees to either side.
    rows = struct.pack(">4d2i6f", -90, -180, 180, 180, 2, 3, *[20, 0, 20] * 2)
    crs = f"+proj=longlat +datum=WGS84 +geoidgrids={write_file(tmp_path / 'g.gtx', rows)} +type=crs"
    dataset = open_raster(ramp_across_180(tmp_path), VERTICAL_CRS=crs)
    geoid = 20 - np.abs(pixel_centres(dataset)[0] - 180) / 9
    assert_allclose(read_doubles(dataset), RAMP - geoid, atol=0.01)
