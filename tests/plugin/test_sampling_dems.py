"""`sample` and `drape` on DEMs, against triangles that are worked out here."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from osgeo import gdal, osr

import cesium_terrain
from support.rasters import open_raster, run
from support.scenes import NORTH, UTM, WEST, crs_of, hills, write_dem


def on_triangles(posts, x, y):
    """At pixel coordinates. Each cell is split from its lower left to its upper right."""
    column, row = np.floor(x - 0.5).astype(int), np.floor(y - 0.5).astype(int)
    right, down = x - 0.5 - column, y - 0.5 - row
    a, b, c, d = (posts[row + j, column + i].astype(float) for j in (0, 1) for i in (0, 1))
    upper = a + (b - a) * right + (c - a) * down
    lower = d + (c - d) * (1 - right) + (b - d) * (1 - down)
    return np.where(right + down <= 1, upper, lower)


def degrees_of(dem, x, y):
    west, a, b, north, c, d = dem.GetGeoTransform()
    to_degrees = osr.CoordinateTransformation(dem.GetSpatialRef(), crs_of(4326))
    points = np.c_[west + a * x + b * y, north + c * x + d * y]
    return np.array(to_degrees.TransformPoints(points.tolist()))[:, :2].T


def sample(*arguments, **options):
    return run("cesium-terrain", "sample", *arguments, **options)


def printed(dem, points, *flags):
    text = "".join(f"{float(x)!r} {float(y)!r}\n" for x, y in points)
    return np.array(sample(dem, *flags, stdin=text).stdout.split(), float)


def at_pixels(dem, pixels, *flags):
    points = [(WEST + x, NORTH - y) for x, y in pixels]
    return printed(dem, points, "--crs", f"EPSG:{UTM}", *flags)


@pytest.mark.parametrize(
    ("epsg", "transform"),
    [
        (UTM, [WEST, 5, 0, NORTH, 0, -5]),
        (UTM, [WEST, 4, 3, NORTH, 3, -4]),
        (4326, [179.9, 0.004, 0, -16, 0, 0.002]),
        (3031, [-3000, 100, 0, 3000, 0, -100]),
        (2263, [980_000, 10, 0, 200_000, 0, -10]),
    ],
)
def test_points_lie_on_the_triangles_in_any_crs(tmp_path, epsg, transform):
    random = np.random.default_rng(epsg)
    posts = random.uniform(0, 500, (60, 70)).astype(np.float32)
    path = write_dem(tmp_path / "dem.tif", posts, epsg=epsg)
    dem = gdal.Open(str(path), gdal.GA_Update)
    dem.SetGeoTransform(transform)
    dem.GetRasterBand(1).SetUnitType("m")
    dem.FlushCache()
    x, y = random.uniform(0.5, 69.5, 500), random.uniform(0.5, 59.5, 500)
    lon, lat = degrees_of(dem, x, y)
    lon = (lon + 180) % 360 - 180
    expected = on_triangles(posts, x, y)
    assert_allclose(printed(path, zip(lon, lat, strict=True)), expected, atol=1e-3)
    assert_allclose(cesium_terrain.sample(path, lon, lat), expected, atol=1e-3)
    assert_allclose(cesium_terrain.sample(dem, lon, lat), expected, atol=1e-3)


def test_scale_offset_and_unit(tmp_path):
    plain, dem = write_dem(tmp_path / "plain.tif", np.full((4, 4), 1000)), tmp_path / "dem.tif"
    run("gdal_translate", "-ot", "Int16", "-a_scale", 0.1, "-a_offset", 50, plain, dem)
    assert_allclose(at_pixels(dem, [(2, 2)]), 150)
    assert_allclose(at_pixels(dem, [(2, 2)], "--terrain-unit", "ft"), 45.72, rtol=1e-6)
    for unit, metres, doubt in [("feet", 45.72, ""), ("cubits", 150, "--terrain-unit")]:
        opened = gdal.Open(str(dem), gdal.GA_Update)
        opened.GetRasterBand(1).SetUnitType(unit)
        del opened
        done = sample(dem, "--crs", f"EPSG:{UTM}", stdin=f"{WEST + 2} {NORTH - 2}")
        assert float(done.stdout) == pytest.approx(metres)
        assert doubt in done.stderr if doubt else not done.stderr


@pytest.mark.parametrize(("void", "declared"), [(-1, -1), (-9999, None), (np.nan, None)])
def test_a_post_holds_as_far_as_its_pixel_reaches(tmp_path, void, declared):
    posts = np.full((4, 4), 7.0)
    posts[1, 1] = void
    dem = write_dem(tmp_path / "dem.tif", posts, nodata=declared)
    assert np.isnan(at_pixels(dem, [(1.5, 1.5), (1.9, 1.1), (-0.1, 3), (3, 4.1), (9e4, 0)])).all()
    assert_allclose(at_pixels(dem, [(2.1, 1.5), (0.1, 3.9), (0, 0), (4, 4)]), 7)


def test_a_worldwide_dem_has_no_seam(tmp_path):
    posts = np.tile(np.arange(36.0), (18, 1))
    dem = write_dem(tmp_path / "dem.tif", posts, -180, 90, 10, 4326)
    points = [(175, 0), (177.5, 0), (180, 0), (-180, 0), (-177.5, 0), (5, -90)]
    assert_allclose(printed(dem, points), [35, 26.25, 17.5, 17.5, 8.75, 18], atol=1e-4)


def test_a_line_gets_a_vertex_on_each_edge_that_it_crosses(tmp_path):
    posts = np.random.default_rng(3).uniform(0, 50, (40, 60)).astype(np.float32)
    dem = write_dem(tmp_path / "dem.tif", posts)
    lines = [[(1.2, 2.1), (13.4, 6.9)], [(58.3, 1.4), (2.6, 37.7)], [(5, 5), (9e7, 5)]]
    features = [
        {"type": "Feature", "geometry": {"type": "LineString", "coordinates": places}}
        for places in ([[WEST + x, NORTH - y] for x, y in line] for line in lines)
    ]
    source, out = tmp_path / "lines.geojson", tmp_path / "out.geojson"
    source.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    assert cesium_terrain.drape(dem, source, out, crs=f"EPSG:{UTM}") == 1
    draped = [f["geometry"]["coordinates"] for f in json.loads(out.read_text())["features"]]
    # Its ends, 12 columns, 5 rows and 17 diagonals.
    assert len(draped[0]) == 2 + 12 + 5 + 17
    for line in draped[:2]:
        vertices = np.array(line)
        for share in (0, 0.3, 0.5, 1):
            x, y, z = ((1 - share) * vertices[:-1] + share * vertices[1:]).T
            assert_allclose(z, on_triangles(posts, x - WEST, NORTH - y), atol=1e-3)
    assert np.shape(draped[2]) == (2, 2)


def test_what_is_refused(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", hills(1200, 100))
    table = tmp_path / "points.csv"
    table.write_text(f"x,y\n{WEST + 1100},{NORTH - 1100}\n")
    picture, cut = tmp_path / "picture.tif", tmp_path / "cut.tif"
    run("gdal_translate", "-ot", "Byte", "-b", 1, "-b", 1, "-b", 1, dem, picture)
    cut.write_bytes(dem.read_bytes()[:99_000])
    unplaced = write_dem(tmp_path / "unplaced.tif", np.ones((2, 2)), epsg=None)
    for arguments, cause in [
        ([dem, "--level", 3], "dem.tif: is a DEM, and --level applies only to tilesets"),
        ([dem, "--vertical-crs", "EGM96"], "--vertical-crs applies only to tilesets"),
        ([picture], "picture.tif: is a picture"),
        ([unplaced], "unplaced.tif: not a CesiumTerrain dataset, nor a DEM with a CRS"),
        ([cut, table, "--crs", f"EPSG:{UTM}"], "cut.tif"),
        ([dem, table, dem, "--format", "CSV", "--overwrite"], "input too"),
    ]:
        assert cause in sample(*arguments, status=1).stderr
    with pytest.raises(cesium_terrain.TerrainError, match="only to tilesets"):
        cesium_terrain.sample(dem, 9, 47, level=3)


@pytest.mark.parametrize(
    "name", ["dem/N00E011.hgt.zip", "dem/etopo1-1deg.tif", "scenes/bilbao/DEM.tif"]
)
def test_real_dems(outside_data, name):
    dem = open_raster(outside_data / name)
    band = dem.GetRasterBand(1)
    posts = np.where(band.GetMaskBand().ReadAsArray() > 0, band.ReadAsArray(), np.nan)
    x, y = np.random.default_rng(5).uniform(0.5, np.array(posts.shape[::-1]) - 0.5, (3000, 2)).T
    expected = on_triangles(posts, x, y)
    known = ~np.isnan(expected)
    found = printed(outside_data / name, degrees_of(dem, x, y).T)
    assert known.mean() > 0.9
    assert_allclose(found[known], expected[known], atol=2e-3)
