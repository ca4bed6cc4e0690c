"""Reading heights from PNG and WebP tiles that GDAL's own drivers have written."""

import json
import shutil
import sqlite3

import numpy as np
import pytest
from osgeo import gdal

import cesium_terrain
from support import rgb
from support.rasters import open_raster, pixel_centres, read_doubles, run

TILES = [(11, x, y) for x in (1069, 1070) for y in (720, 721)]


def write_tiles(folder, encoding="mapbox", kind="png", side=256, tiles=TILES):
    for z, x, y in tiles:
        heights = rgb.plane(*rgb.centres_of(z, x, y, side))
        rgb.write_heights(folder / f"{z}/{x}/{y}.{kind}", heights, encoding)
    return folder


def assert_is_plane(dataset, encoding="mapbox", side=512):
    assert (dataset.RasterXSize, dataset.RasterYSize) == (side, side)
    miss = read_doubles(dataset) - rgb.plane(*pixel_centres(dataset))
    assert np.abs(miss).max() <= rgb.SCALES[encoding][0] / 2 + 3e-4


@pytest.mark.parametrize(
    ("encoding", "kind", "side"),
    [("mapbox", "png", 512), ("terrarium", "webp", 256), ("gsi", "png", 256)],
)
def test_each_encoding_has_its_heights_at_the_pixels_centres(tmp_path, encoding, kind, side):
    name = f"CesiumTerrain:{write_tiles(tmp_path, encoding, kind, side)}"
    assert_is_plane(open_raster(name, ENCODING=encoding), encoding, 2 * side)


def test_points_are_interpolated_across_the_borders_of_tiles(tmp_path):
    write_tiles(tmp_path, "terrarium")
    (tmp_path / "tiles.json").write_text('{"tiles": ["{z}/{x}/{y}.png"], "encoding": "terrarium"}')
    corner = 1070 / 2**11 * 360 - 180, np.degrees(np.arctan(np.sinh(np.pi * (1 - 721 / 2**10))))
    lon, lat = np.random.default_rng(0).uniform(-6e-4, 6e-4, (2, 200)) + np.array(corner)[:, None]
    found = cesium_terrain.sample(tmp_path, lon, lat)
    assert np.abs(found - rgb.plane(*rgb.to_mercator(lon, lat))).max() < 1 / 256


def test_gsi_heights_have_a_sign_and_a_nodata_value(tmp_path):
    heights = np.full((256, 256), -12.34)
    heights[0, 0] = -(2**23) / 100
    rgb.write_heights(tmp_path / "5/3/4.png", heights, "gsi")
    found = read_doubles(open_raster(f"CesiumTerrain:{tmp_path}/5/3/4.png", ENCODING="GSI"))
    assert np.isnan(found[0, 0])
    assert found[0, 1] == pytest.approx(-12.34, abs=1e-5)


def test_without_an_encoding_the_range_of_each_is_shown(tmp_path):
    rgb.write_heights(tmp_path / "0/0/0.png", np.full((256, 256), 100.0), "mapbox")
    with pytest.raises(RuntimeError, match="MAPBOX. gives 100 to 100 m.*TERRARIUM. gives -32373 "):
        gdal.Open(f"CesiumTerrain:{tmp_path}")
    assert gdal.Open(f"{tmp_path}/0/0/0.png").GetDriver().ShortName == "PNG"
    assert gdal.IdentifyDriver(str(tmp_path)) is None


@pytest.mark.parametrize("encoding", rgb.SCALES)
def test_maps_and_lossy_tiles_are_refused(tmp_path, encoding):
    colours = list(np.random.default_rng(1).integers(150, 250, (3, 256, 256)))
    rgb.write_picture(tmp_path / "map/0/0/0.png", colours)
    rgb.write_picture(tmp_path / "lossy/0/0/0.webp", colours)
    for name, cause in [("map", "is not terrain in the"), ("lossy", "lossy WebP")]:
        with pytest.raises(RuntimeError, match=cause):
            open_raster(f"CesiumTerrain:{tmp_path / name}", ENCODING=encoding)


def test_a_zip_file_and_an_mbtiles_file_of_another_program(tmp_path):
    folder = write_tiles(tmp_path / "tiles")
    archive = shutil.make_archive(tmp_path / "a", "zip", tmp_path, "tiles")
    assert_is_plane(open_raster(f"CesiumTerrain:{archive}", ENCODING="MAPBOX"))
    path = tmp_path / "a.mbtiles"
    with sqlite3.connect(path) as database:
        database.execute("CREATE TABLE metadata (name, value)")
        database.execute("CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data)")
        for z, x, y in TILES:
            row = z, x, 2**z - 1 - y, (folder / f"{z}/{x}/{y}.png").read_bytes()
            database.execute("INSERT INTO tiles VALUES (?, ?, ?, ?)", row)
    assert gdal.IdentifyDriver(str(path)).ShortName == "MBTiles"
    assert_is_plane(open_raster(f"CesiumTerrain:{path}", ENCODING="MAPBOX"))
    with database:
        database.execute("INSERT INTO metadata VALUES ('encoding', 'mapbox')")
    assert_is_plane(gdal.Open(str(path)))


def test_a_server_is_read_by_its_tilejson_or_by_an_address_with_a_key(tmp_path, serve):
    write_tiles(tmp_path, tiles=TILES)
    for z in range(11):
        for x, y in {(x >> 11 - z, y >> 11 - z) for _, x, y in TILES}:
            rgb.write_heights(tmp_path / f"{z}/{x}/{y}.png", np.zeros((256, 256)), "mapbox")
    server = serve(tmp_path)
    address = server.url + "/{z}/{x}/{y}.png?key=secret"
    dataset = open_raster("CesiumTerrain:" + address, ENCODING="MAPBOX", LEVEL=11)
    assert_is_plane(dataset)
    assert all(request.query == {"key": "secret"} for request in server.requests)
    described = {"tiles": [address], "maxzoom": 11, "bounds": [7.92, 46.81, 8.25, 47.03]}
    (tmp_path / "t.json").write_text(json.dumps(described | {"encoding": "mapbox"}))
    found = cesium_terrain.sample(f"CesiumTerrain:{server.url}/t.json", [8.0], [47.0])
    assert found[0] == pytest.approx(rgb.plane(*rgb.to_mercator(8.0, 47.0)), abs=0.05)


def test_mount_fuji_and_a_map_of_mount_whitney(outside_data):
    name = f"CesiumTerrain:{outside_data}/rgb/fuji.png"
    options = ["-oo", "TILE=10/906/404", "-oo", "ENCODING=MAPBOX", "-valonly", "-wgs84"]
    found = float(run("gdallocationinfo", *options, name, "138.72746", "35.36078").stdout)
    assert found == pytest.approx(3751, abs=0.5)  # From GDAL 3.10 on, it interpolates.
    assert open_raster(name, TILE="10/906/404", ENCODING="MAPBOX").ReadAsArray()[178, 308] == 3751
    (whitney,) = (outside_data / "rgb").glob("*whitney*.pmtiles")
    with pytest.raises(RuntimeError, match="not terrain"):
        gdal.Open(f"CesiumTerrain:{whitney}")


def test_an_encoding_claims_pictures_unless_they_are_on_another_grid(tmp_path):
    write_tiles(tmp_path)
    assert_is_plane(open_raster(tmp_path, ENCODING="MAPBOX"))
    (tmp_path / "tilemapresource.xml").write_text(
        '<TileMap><TileSets profile="geodetic"/></TileMap>'
    )
    with pytest.raises(RuntimeError, match="another profile"):
        open_raster(tmp_path, ENCODING="MAPBOX")
