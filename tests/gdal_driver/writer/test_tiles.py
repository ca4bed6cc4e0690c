"""What the writer makes of its sources."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.rasters import open_raster, run
from support.scenes import hills, write_dem
from support.tilesets import write_file
from support.writing import manifest_of, posts_of, write, write_checked


def level_dem(path, metres, west=7, north=46, step=0.01, epsg=4326, **options):
    return write_dem(path, np.broadcast_to(metres, (50, 50)), west, north, step, epsg, **options)


def test_a_tileset_written_again_keeps_its_posts(tmp_path, sample_tiles):
    run("gdal_translate", "-of", "CesiumTerrain", sample_tiles, tmp_path / "again")
    old, new = open_raster(sample_tiles), open_raster(tmp_path / "again")
    assert new.GetGeoTransform() == old.GetGeoTransform()
    assert_array_equal(new.ReadAsArray(), old.ReadAsArray())
    run("cesium-terrain", "check", tmp_path / "again")


@pytest.mark.parametrize("options", [{}, {"MAXZOOM": 11}])
def test_neighbours_share_their_edges_on_every_level(tmp_path, options):
    dem = write_dem(tmp_path / "dem.tif", hills(900, 3000), 420_000, 5_200_000, 40)
    tiles = write_checked(dem, tmp_path / "tiles", **options)
    posts = {
        tuple(map(int, f.with_suffix("").parts[-3:])): posts_of(f) for f in tiles.glob("*/*/*")
    }
    for (z, x, y), own in posts.items():
        assert_array_equal(own[:, -1], posts.get((z, x + 1, y), own[:, ::-1])[:, 0])
        assert_array_equal(own[0], posts.get((z, x, y + 1), own[::-1])[-1])


def test_heights_are_rounded_in_their_unit_with_a_stated_fill(tmp_path):
    values = np.full((50, 50), 1000.0)
    values[20:30, 20:30] = -9999
    dem = gdal.Open(str(level_dem(tmp_path / "dem.tif", values, nodata=-9999)), gdal.GA_Update)
    band = dem.GetRasterBand(1)
    band.SetScale(0.5), band.SetOffset(-7), band.SetUnitType("ft")
    tiles = write_checked(dem, tmp_path / "tiles", FILL=100, ATTRIBUTION='"Ours" <b>é</b>')
    heights = cesium_terrain.sample(open_raster(tiles, SHOW_FILL="YES"), [7.1, 7.25], [45.9, 45.75])
    assert heights == pytest.approx([150.2, 100])  # 150.27
    manifest = manifest_of(tiles)
    assert (manifest["fill"], manifest["attribution"]) == (100, '"Ours" <b>é</b>')
    assert manifest["bounds"] == pytest.approx([7, 45.5, 7.5, 46])
    assert all(100 <= posts_of(f).min() <= posts_of(f).max() <= 150.21 for f in tiles.glob("*/*/*"))


def test_the_sea_floor_needs_a_mesh(tmp_path):
    dem = level_dem(tmp_path / "dem.tif", -1200)
    with pytest.raises(RuntimeError, match=r"dem\.tif.*-1200 m.*FORMAT=MESH"):
        write(dem, tmp_path / "tiles")
    assert not list(tmp_path.glob("tiles/**/*.*"))
    tiles = write_checked(dem, tmp_path / "tiles.mbtiles", FORMAT="MESH")
    assert cesium_terrain.sample(tiles, 7.2, 45.8) == pytest.approx(-1200, abs=0.05)


def test_far_apart_sources_stay_cheap(tmp_path):
    parts = [
        level_dem(tmp_path / f"{i}.tif", 10 + i, *corner, 1e-4, nodata=-1)
        for i, corner in enumerate([(-70, -30), (100, 50)])
    ]
    tiles = write_checked(gdal.BuildVRT("", [str(part) for part in parts]), tmp_path / "tiles")
    assert len(list(tiles.glob("*/*/*"))) < 60
    assert cesium_terrain.sample(tiles, [-69.998, 100.002], [-30.002, 49.998]) == pytest.approx(
        [10, 11]
    )


@pytest.mark.parametrize(
    ("place", "lon", "lat"),
    [
        ((179.8, -16, 0.01, 4326), [179.9, 180, -180, -179.8], -16.2),
        ((800_000, 8_200_000, 1000, 32760), [179.9, 180, -180, -179.9], -16.5),
        ((-25_000, 25_000, 1000, 3031), [0, 90, -180, 33], [-90, -89.9, -89.95, -89.999]),
        ((-180, 90, 7.2, 4326), [-180, 180, 0, 50], [90, -90, -90, 0]),
        ((0, 90, 7.2, 4326), [-180, -90, 0, 170], [10, 20, 30, 40]),
        ((-30, 90, 7.2, 4326), [-100, -31, -29, 170], [10, 20, 30, 40]),
    ],
)
def test_the_antimeridian_and_the_poles(tmp_path, place, lon, lat):
    rows = 25 if place[2] == 7.2 else 50
    dem = write_dem(tmp_path / "dem.tif", np.full((rows, 50), 321), *place)
    assert cesium_terrain.sample(write_checked(dem, tmp_path / "tiles"), lon, lat) == pytest.approx(
        321
    )


@pytest.mark.parametrize("kind", ["HEIGHTMAP", "MESH"])
def test_water_mask(tmp_path, kind):
    water = level_dem(tmp_path / "water.tif", np.arange(50) < 20)
    tiles = write_checked(
        level_dem(tmp_path / "dem.tif", 1), tmp_path / "tiles", FORMAT=kind, WATER_MASK=water
    )
    mask = gdal.Translate(
        "",
        f"CesiumTerrain:{tiles}:water_mask",
        format="MEM",
        projWin=[7, 45.9, 7.5, 45.6],
        width=5,
        height=1,
    )
    assert mask.ReadAsArray().tolist() == [[255, 255, 0, 0, 0]]


def test_heights_above_a_geoid(tmp_path):
    geoid = write_file(
        tmp_path / "geoid.gtx", struct.pack(">4d2i4f", 40, 0, 20, 20, 2, 2, 40, 60, 40, 60)
    )
    crs = f"+proj=longlat +datum=WGS84 +geoidgrids={geoid} +vunits=m +type=crs"
    dem = level_dem(tmp_path / "dem.tif", 100)
    declared = gdal.Translate("", str(dem), format="MEM", outputSRS=crs)
    for i, (source, options, metres) in enumerate(
        [
            (declared, {}, 147.2),
            (dem, {"VERTICAL_CRS": crs}, 147.2),
            (declared, {"VERTICAL_CRS": "NONE"}, 100),
        ]
    ):
        assert_allclose(
            cesium_terrain.sample(write(source, tmp_path / str(i), **options), 7.2, 45.8),
            metres,
            atol=0.11,
        )
    with pytest.raises(RuntimeError, match="egm08"):
        write(
            gdal.Translate("", str(dem), format="MEM", outputSRS="EPSG:4326+3855"),
            tmp_path / "missing",
        )


def test_gzip_names_its_header(tmp_path):
    dem = level_dem(tmp_path / "dem.tif", 1)
    done = run(
        "gdal_translate", "-of", "CesiumTerrain", "-co", "COMPRESS=GZIP", dem, tmp_path / "tiles"
    )
    assert "Content-Encoding: gzip" in done.stderr
    assert (tmp_path / "tiles/0/0/0.terrain").read_bytes()[:2] == b"\x1f\x8b"


def test_sources_that_are_refused(tmp_path):
    dem = str(level_dem(tmp_path / "dem.tif", 1))
    for source, options, message in [
        (gdal.Translate("", dem, format="MEM", bandList=[1, 1, 1]), {}, "has 3 bands"),
        (gdal.Translate("", dem, format="MEM", outputType=gdal.GDT_CFloat32), {}, "complex"),
        (gdal.Translate("", dem, format="MEM", noData=1), {}, "all nodata"),
        (gdal.GetDriverByName("MEM").Create("", 5, 5), {}, "not georeferenced"),
        (level_dem(tmp_path / "bare.tif", 1, epsg=None), {}, "has no CRS"),
        (level_dem(tmp_path / "wide.tif", 1, step=1), {"MAXZOOM": 22}, "million tiles"),
        (dem, {"NORMALS": "YES"}, "FORMAT=MESH"),
        (dem, {"SHARD": "0/4"}, "SHARD` is"),
    ]:
        with pytest.raises(RuntimeError, match=message):
            write(source, tmp_path / "tiles", **options)
    assert not list(tmp_path.glob("tiles/**/*.*"))


@pytest.mark.parametrize("kind", ["HEIGHTMAP", "MESH"])
@pytest.mark.parametrize("name", ["bilbao/DEM.tif", "monaco/N43E007.hgt.zip"])
def test_real_dems(outside_data, tmp_path, name, kind):
    options = {"FORMAT": kind, "VERTICAL_CRS": "NONE"}  # PROJ may lack the geoid's grid.
    tiles = write_checked(outside_data / "scenes" / name, tmp_path / "tiles", **options)
    assert manifest_of(tiles)["maxzoom"] >= 12
