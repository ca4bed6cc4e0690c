"""The promises of core/terrain/height_field.hpp, for each kind of field.

A map's surface layer is the field on a grid. `sample` and the bases of buildings are its points.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import osr

import cesium_terrain
from support.meshes import MESH, mesh
from support.rasters import open_raster, pixel_centres, read_doubles, run
from support.requirements import require_geoid
from support.scenes import (
    NORTH,
    UTM,
    WEST,
    box,
    crs_of,
    hills,
    open_scene,
    write_buildings,
    write_dem,
)
from support.tilesets import block, heightmap, tile_to_degrees, with_ancestors, write_tileset

# On this level, the tile is 1.7 by 2.4 km and holds the usual scene.
TILE = (13, 8601, 6232)


def to_degrees(east, north):
    points = np.c_[np.ravel(east), np.ravel(north)].tolist()
    moved = osr.CoordinateTransformation(crs_of(UTM), crs_of(4326)).TransformPoints(points)
    return np.array(moved)[:, :2].T.reshape(2, *np.shape(east))


def heightmaps(folder):
    heights = hills(193, 300)
    z, x, y = TILE
    tiles = {tile: heightmap(0) for tile in with_ancestors(block(z, x - 1, y - 1, 3, 3))}
    for _, column, row in block(z, 0, 0, 3, 3):
        posts = heights[64 * (2 - row) :, 64 * column :][:65, :65]
        tiles[z, x - 1 + column, y - 1 + row] = heightmap(posts)
    return write_tileset(folder / "tiles", tiles)


def roof_mesh(folder, ridge=16400):
    """Two planes that rise from 0 in the west and the east to a ridge of 3276.7 m."""
    u, v = [0, ridge, 32767] * 2, [0] * 3 + [32767] * 3
    tile = mesh(u, v, [0, 32767, 0] * 2, [0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4], high=3276.7)
    return write_tileset(folder / "mesh", {TILE: tile}, **MESH)


def dem_with_a_void(folder):
    heights = hills(1300, 300)
    heights[300:340, 200:290] = -1
    return write_dem(folder / "dem.tif", heights, WEST - 100, NORTH + 100, nodata=-1)


def dem_in_degrees(folder):
    return write_dem(folder / "dem.tif", hills(200, 300), 8.99, 46.96, 1e-4, 4326)


# Each with how far its grid may be from its points. A mesh's grid cuts the corner of its ridge.
KINDS = {
    "heightmaps": (heightmaps, 0.01),
    "mesh": (roof_mesh, 13),
    "dem": (dem_with_a_void, 0.01),
    "dem in degrees": (dem_in_degrees, 0.01),
    "flat": (lambda _: "flat:12.5", 0),
}


def surface_of(terrain):
    extent = f"{WEST},{NORTH - 420},{WEST + 490},{NORTH}"
    return open_scene(terrain, LAYER="surface", CRS=f"EPSG:{UTM}", EXTENT=extent, RESOLUTION=0.7)


@pytest.mark.parametrize("kind", KINDS)
def test_any_window_equals_the_whole(tmp_path, kind):
    terrain = KINDS[kind][0](tmp_path)
    whole = read_doubles(surface_of(terrain))
    assert np.isfinite(whole).mean() > 0.9
    random = np.random.default_rng(1)
    for _ in range(6):
        (x, right), (y, bottom) = (np.sort(random.choice(n, 2, False)) for n in (701, 601))
        window = map(int, (x, y, right - x, bottom - y))
        assert_array_equal(read_doubles(surface_of(terrain), *window), whole[y:bottom, x:right])


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "flat"])
def test_points_agree_with_the_grid(tmp_path, kind):
    make, tolerance = KINDS[kind]
    terrain = make(tmp_path)
    grid = surface_of(terrain)
    chosen = np.random.default_rng(2).choice(700 * 600, 5000, False)
    lon, lat = to_degrees(*(axis.ravel()[chosen] for axis in pixel_centres(grid)))
    points, pixels = cesium_terrain.sample(terrain, lon, lat), read_doubles(grid).ravel()[chosen]
    assert_allclose(points, pixels, atol=tolerance)
    assert np.nanmedian(abs(points - pixels)) < 0.01
    assert_array_equal(cesium_terrain.sample(terrain, lon[::-7], lat[::-7]), points[::-7])


def base_of(tmp_path, terrain, ring, **options):
    """The ground that a building on this footprint is raised from."""
    buildings = write_buildings(tmp_path / "building.geojson", ([ring], {"height": 500}))
    east, north = np.mean(ring[:-1], axis=0)
    extent = f"{east - 20},{north - 20},{east + 20},{north + 20}"
    grid = {"CRS": f"EPSG:{UTM}", "EXTENT": extent, "RESOLUTION": 0.25}
    scene = open_scene(terrain, LAYER="surface", BUILDINGS=buildings, **grid, **options)
    return read_doubles(scene)[80, 80] - 500


@pytest.mark.parametrize("kind", KINDS)
def test_a_building_stands_on_the_lowest_of_its_corners(tmp_path, kind):
    terrain = KINDS[kind][0](tmp_path)
    for x, y in np.random.default_rng(3).uniform(0, 180, (3, 2)):
        ring = box(x, y, 3, 3)
        corners = to_degrees(*np.transpose(ring))
        ground = 12.5 if kind == "flat" else cesium_terrain.sample(terrain, *corners).min()
        assert base_of(tmp_path, terrain, ring) == pytest.approx(ground, abs=1e-3)


def hut_on_the_ridge(ridge):
    """Its footprint, and the height of the planes under its lowest corner."""
    z, x, y = TILE
    lon, lat = tile_to_degrees(z, x + ridge / 32767, y + 0.5)
    to_utm = osr.CoordinateTransformation(crs_of(4326), crs_of(UTM))
    east, north, _ = to_utm.TransformPoint(float(lon), float(lat))
    ring = box(east - WEST - 0.5, NORTH - north - 0.5, 1, 1)
    u = ((to_degrees(*np.transpose(ring))[0] + 180) / 180 * 2**z - x) * 32767
    return ring, np.interp(u, [0, ridge, 32767], [0, 3276.7, 0]).min()


def test_a_building_stands_on_the_mesh_and_not_on_its_raster(tmp_path):
    ridge = 16448  # Halfway between two of the raster's columns, which are 13 m lower.
    terrain, (ring, ground) = roof_mesh(tmp_path, ridge), hut_on_the_ridge(ridge)
    assert open_raster(terrain).ReadAsArray().max() < ground - 10
    assert base_of(tmp_path, terrain, ring) == pytest.approx(ground, abs=0.01)


def test_a_building_minds_the_open_options(tmp_path):
    z, x, y = TILE
    tiles = {TILE: heightmap(700), (z - 1, x // 2, y // 2): heightmap(300)}
    terrain, ring = write_tileset(tmp_path / "tiles", tiles), box(10, 10, 3, 3)
    assert base_of(tmp_path, terrain, ring) == 700
    assert base_of(tmp_path, terrain, ring, TERRAIN_OPTION=f"LEVEL={z - 1}") == 300
    require_geoid()
    to_geoid = osr.CoordinateTransformation(crs_of(4979), crs_of(9707))
    lon, lat = to_degrees(*ring[0])
    above_geoid = to_geoid.TransformPoint(float(lon), float(lat), 700)[2]
    assert above_geoid < 660
    found = base_of(tmp_path, terrain, ring, TERRAIN_OPTION="VERTICAL_CRS=EGM96")
    assert found == pytest.approx(above_geoid, abs=0.01)
    with pytest.raises(RuntimeError, match="misses the terrain"):
        base_of(tmp_path, terrain, ring, TERRAIN_OPTION="EXTENT=9.003,46.94,9.008,46.96")


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-co BLOCKYSIZE=7",
        "-co TILED=YES -co SPARSE_OK=YES",
        "-co TILED=YES -co BLOCKXSIZE=512 -co COMPRESS=DEFLATE",
        "-ot Int16 -co ENDIANNESS=BIG",
        "-ot Float64 -b 1 -b 1",
        "-co NBITS=16",
    ],
)
def test_a_geotiff_that_is_read_by_blocks_gives_gdals_own_values(tmp_path, flags):
    heights = hills(1301, 400)[:1101]
    heights[500:800, 490:800] = -1
    dem = tmp_path / "dem.tif"
    run("gdal_translate", *flags.split(), write_dem(tmp_path / "a.tif", heights, nodata=-1), dem)
    scene = open_scene(dem, LAYER="surface", LIKE=dem)
    assert_array_equal(read_doubles(scene), read_doubles(open_raster(dem)))
    dem.write_bytes(dem.read_bytes()[:999_000])
    with pytest.raises(RuntimeError, match=r"dem\.tif"):
        read_doubles(open_scene(dem, LAYER="surface", LIKE=dem))
