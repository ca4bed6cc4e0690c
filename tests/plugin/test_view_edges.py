"""Views at the edges of shadows, of the terrain and of the globe."""

import math

import numpy as np
import pytest

from support.rasters import open_raster, run
from support.scenes import box, write_buildings, write_dem
from support.tilesets import block, flat, with_ancestors, write_tileset

BARE = ["--haze", 0, "--style", "filled", "--no-antialias", "--tint", "#0f0"]
UNLIT = ["--intensity", 0, "--ambient", 1]
# A metre to a pixel, in a picture that is 200 wide.
TO_SCALE = ["--orthographic", "--fov", 90, "--distance", 100, "--building-colors", "red"]


def view(terrain, *flags):
    out = terrain.with_name("view.tif")
    run("cesium-terrain", "view", terrain, out, "--overwrite", *BARE, *flags)
    return open_raster(out).ReadAsArray().astype(int)


def is_ground(picture):
    return (picture[1] > 0) & (picture[0] == 0) & (picture[2] == 0)


def is_lit_building(picture):
    return (picture[0] > 0) & (picture[1] == 0)


@pytest.mark.parametrize(("ridge_m", "height_m"), [(100, 80), (300, 400)])
def test_a_shadow_ends_on_a_wall_where_its_ridge_does(tmp_path, ridge_m, height_m):
    # The ridge is 60 m south of the wall, and ends 30 m east of the wall's middle.
    heights = np.zeros((300, 300))
    heights[220:240, :180] = ridge_m
    dem = write_dem(tmp_path / "dem.tif", heights)
    wall = write_buildings(tmp_path / "a.json", ([box(70, 150, 160, 10)], {"height": height_m}))
    flags = ["--buildings", wall, "--azimuth", 180, "--altitude", 45, "--ambient", 0]
    flags += ["--orthographic", "--building-colors", "red"]
    flags += ["--heading", 0, "--pitch", -80, "--size", "200x200", "--fov", 20, "--distance", 567]
    lit_rows = is_lit_building(view(dem, *flags)).sum(axis=0)
    foreshortening = math.cos(math.radians(80))
    shaded_m = (lit_rows[140:175].mean() - lit_rows[25:120].mean()) / foreshortening
    assert shaded_m == pytest.approx(ridge_m - 60, abs=10)
    assert np.flatnonzero(np.diff(lit_rows[25:175]) > 1) + 25 == pytest.approx(130, abs=5)


@pytest.mark.parametrize("west", [80, 30], ids=["over the edge", "near it"])
def test_no_foundation_shows_beyond_the_terrain(tmp_path, west):
    dem = write_dem(tmp_path / "dem.tif", np.full((200, 100), 50))
    house = write_buildings(tmp_path / "a.json", ([box(west, 80, 40, 40)], {"height": 15}))
    flags = ["--buildings", house, "--heading", 270, "--pitch", -0.01, "--size", "200x100"]
    assert is_lit_building(view(dem, *flags, *TO_SCALE, *UNLIT))[:, 100].sum() in (15, 16)


def around(pole, folder, kind):
    if kind == "stereographic":
        epsg = 3413 if pole > 0 else 3031
        return write_dem(folder / "dem.tif", np.full((200, 200), 90), -5000, 5000, 50, epsg)
    if kind == "degrees":
        north = 90 if pole > 0 else -89.5
        return write_dem(folder / "dem.tif", np.full((5, 3600), 90), -180, north, 0.1, 4326)
    return write_tileset(folder / "tiles", flat(block(3, 0, 7 if pole > 0 else 0, 16, 1)))


@pytest.mark.parametrize("kind", ["stereographic", "degrees", "tiles"])
@pytest.mark.parametrize("pole", [90, -90])
def test_the_ground_is_closed_at_a_pole(tmp_path, pole, kind):
    terrain, flags = around(pole, tmp_path, kind), ["--size", "160x120", *UNLIT, "--pitch", -90]
    assert is_ground(view(terrain, *flags, "--target", f"0,{pole}", "--distance", 2000)).all()
    rows, columns = np.nonzero(is_ground(view(terrain, *flags)))
    assert [rows.mean(), columns.mean()] == pytest.approx([60, 80], abs=2)
    assert np.ptp(rows) > 90


@pytest.mark.parametrize("kind", ["degrees", "tiles"])
def test_ground_across_180_degrees_is_framed_as_it_is_elsewhere(tmp_path, kind):
    def picture(x):
        if kind == "degrees":
            west = x * 180 / 256 - 180
            terrain = write_dem(tmp_path / "dem.tif", np.zeros((70, 140)), west, 10, 0.01, 4326)
        else:
            tiles = flat(with_ancestors([(8, x, 140), (8, (x + 1) % 512, 140)]))
            terrain = write_tileset(tmp_path / f"tiles{x}", tiles)
        return is_ground(view(terrain, "--size", "160x120", *UNLIT, "--pitch", -20))

    assert (picture(511) != picture(255)).mean() < 0.01


def test_our_tileset_is_viewed_like_its_dem(tmp_path):
    heights = np.full((200, 200), 300.0)
    heights[80:120, 80:120] = -9999
    dem = write_dem(tmp_path / "dem.tif", heights, step=5, nodata=-9999)
    run("cesium-terrain", "tile", dem, tmp_path / "tiles", "--vertical-crs", "none")
    flags = [*UNLIT, "--size", "200x200", "--heading", 0, "--pitch", -30]
    from_dem, from_tiles = view(dem, *flags), view(tmp_path / "tiles", *flags)
    assert is_ground(from_tiles)[90:110, 90:110].all()
    base = [(p != p[:, :1, :1]).any(axis=0) & ~is_ground(p) for p in (from_dem, from_tiles)]
    assert base[1].sum() == pytest.approx(base[0].sum(), rel=0.2)
    assert base[0].sum() > 200
