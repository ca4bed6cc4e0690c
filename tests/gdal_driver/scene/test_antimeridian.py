"""Terrain and buildings across 180°, or with longitudes from 0 to 360."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support.rasters import open_raster, run
from support.scenes import open_scene, write_buildings, write_dem
from support.writing import write

LAT = -16.01


def island(path, middle):
    """2 km wide at 100 m, with a ridge of 300 m from north to south in its western half."""
    heights = np.full((40, 200), 100.0)
    heights[:, 40:45] = 300
    return write_dem(path, heights, middle - 0.01, LAT + 0.002, 1e-4, 4326)


def houses(path, *lons):
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * 5e-4
    shapes = [([(square + np.array([lon, LAT])).tolist()], {"height": 20}) for lon in lons]
    return write_buildings(path, *shapes, epsg=4326)


@pytest.mark.parametrize("projection", ["EPSG:4326", "EPSG:3857"])
def test_a_tileset_has_no_gap_at_its_seam(tmp_path, projection):
    tiles = write(island(tmp_path / "dem.tif", 180), tmp_path / "tiles", PROJECTION=projection)
    crs = f"+proj=tmerc +lon_0=180 +lat_0={LAT} +datum=WGS84"
    scene = open_scene(tiles, LAYER="surface", CRS=crs, EXTENT="-433,-90,467,90", RESOLUTION=10)
    assert_allclose(scene.ReadAsArray(), 100)


@pytest.mark.parametrize(("dem_lon", "map_lon"), [(250, -110), (-110, 250), (180, -180)])
def test_either_kind_of_longitude_gives_the_same_shadows(tmp_path, dem_lon, map_lon):
    def shadows(dem_lon, map_lon):
        dem = island(tmp_path / f"{dem_lon}.tif", dem_lon)
        town = houses(tmp_path / f"{dem_lon}.geojson", (map_lon + 180.001) % 360 - 180)
        extent = f"{map_lon - 0.004},{LAT - 0.001},{map_lon + 0.004},{LAT + 0.001}"
        options = {"CRS": "EPSG:4326", "EXTENT": extent, "RESOLUTION": 1e-4, "BUILDINGS": town}
        return open_scene(dem, LAYER="shadow", AZIMUTH=270, ALTITUDE=25, **options).ReadAsArray()

    usual = shadows(20, 20)
    assert usual[5:10, 0].all()  # From the ridge, which is off the map.
    assert usual[5:10, 56].all()  # From the house.
    assert_array_equal(shadows(dem_lon, map_lon), usual)


@pytest.mark.parametrize("is_flat", [True, False])
def test_buildings_on_both_sides_are_framed_with_north_up(tmp_path, is_flat):
    terrain = "flat" if is_flat else island(tmp_path / "dem.tif", 180)
    town = houses(tmp_path / "town.geojson", 179.998, -179.999)
    scene = open_scene(terrain, LAYER="building-id", BUILDINGS=town)
    assert scene.GetSpatialRef().GetAuthorityCode(None) in ("32760", "32701")
    assert np.unique(scene.ReadAsArray()).tolist() == [0, 1, 2]


@pytest.mark.parametrize("lon", [180, 250])
def test_a_view_shows_the_same_ground(tmp_path, lon):
    def green_and_red(lon):
        out = tmp_path / f"{lon}.png"
        ends = [[(lon + east + 180) % 360 - 180, LAT] for east in (-0.003, 0.003)]
        road = {"type": "LineString", "coordinates": ends}
        lines = write_buildings(tmp_path / f"{lon}.geojson", (road, {}), epsg=4326)
        flags = ["--size", "200x150", "--heading", 0, "--tint", "#0f0", "--line-color", "red"]
        run(
            "cesium-terrain",
            "view",
            island(tmp_path / "dem.tif", lon),
            out,
            "--lines",
            lines,
            *flags,
        )
        red, green, blue = open_raster(out).ReadAsArray().astype(int)
        return [(green > blue + 60).sum(), (red > green + 60).sum()]

    usual = green_and_red(20)
    assert min(usual) > 50
    assert_allclose(green_and_red(lon), usual, rtol=0.1)


def test_a_map_over_the_seam_of_a_dem_centred_on_the_pacific(tmp_path):
    half = 20037508.342789244
    dem = write_dem(
        tmp_path / "dem.tif", np.tile(np.arange(360), (99, 1)), -half, 5e6, half / 180, 3832
    )
    scene = open_scene(dem, LAYER="surface", CRS="EPSG:4326", EXTENT="-70,0,10,9", RESOLUTION=1)
    assert_allclose(scene.ReadAsArray()[4], np.r_[320:360, 0:40], atol=1e-3)
