"""Writing RGB terrain. The tiles are read back with GDAL's own picture drivers."""

import re

import numpy as np
import pytest
from osgeo import gdal, osr

import cesium_terrain
from support import rgb
from support.mosaics import assert_sound, files_in, world
from support.rasters import run
from support.requirements import require_geoid
from support.tilesets import heightmap, write_tileset
from support.writing import manifest_of, write

LON, LAT = 8.0, 46.99


def misses(folder, encoding, level, side=512, inset=0):
    """For the plane's pixels on a level, those that are `inset` metres inside plane_dem's edge."""
    found = []
    for path in folder.glob(f"{level}/*/*.*"):
        x, y = rgb.centres_of(level, int(path.parent.name), int(path.stem), side)
        inside = np.maximum(np.abs(x - 890_000), np.abs(y - 5_940_000)) < 6000 - inset
        found.append((rgb.read_heights(path, encoding) - rgb.plane(x, y))[inside])
    return np.abs(np.concatenate(found))


@pytest.fixture
def dem(tmp_path):
    return rgb.plane_dem(tmp_path / "plane.tif")


@pytest.mark.parametrize(
    ("encoding", "kind", "side", "deepest"),
    [("mapbox", "PNG", 512, 11), ("terrarium", "WEBP", 256, 12)],
)
def test_each_level_has_the_plane(tmp_path, dem, encoding, kind, side, deepest):
    tiles = tmp_path / "tiles"
    write(dem, tiles, FORMAT=encoding, TILE_FORMAT=kind, TILE_SIZE=side)
    expected = {"encoding": encoding, "tileSize": side, "maxzoom": deepest, "scheme": "xyz"}
    assert expected.items() <= manifest_of(tiles).items()
    for level in range(deepest - 5, deepest + 1):
        inset = 40 * 2 ** (deepest - level)
        assert (
            misses(tiles, encoding, level, side, inset).max() < rgb.SCALES[encoding][0] / 2 + 1e-3
        )
    assert_sound(tiles)


def test_precision_bounds_the_error_and_shrinks_the_files(tmp_path, dem):
    sizes = []
    for precision in (0, 1):
        tiles = tmp_path / str(precision)
        cesium_terrain.tile(dem, tiles, format="terrarium", precision=precision)
        sizes.append(sum(path.stat().st_size for path in tiles.glob("11/*/*")))
    assert 0.45 < misses(tiles, "terrarium", 11, inset=40).max() < 0.501
    assert sizes[1] < sizes[0]


def test_a_fine_source_lies_on_a_coarse_one_without_a_shift(tmp_path, dem):
    fine = rgb.plane_dem(tmp_path / "fine.tif", 889_500, 5_940_500, step=5, side=200)
    cesium_terrain.tile([dem, fine], tmp_path / "tiles", format="terrarium")
    for level in range(11, 15):
        assert misses(tmp_path / "tiles", "terrarium", level, inset=120).max() < 1 / 256


def test_shards_and_updates_give_the_files_of_one_run(tmp_path, dem):
    fine = rgb.plane_dem(tmp_path / "fine.tif", 889_500, 5_940_500, step=10, side=100, above=9)
    options = {"format": "mapbox", "tile_size": 256}
    cesium_terrain.tile([dem, fine], tmp_path / "whole", **options)
    for shard in ("1/2", "2/2", "finish"):
        cesium_terrain.tile([dem, fine], tmp_path / "shards", shard=shard, **options)
    cesium_terrain.tile([dem], tmp_path / "updated", **options)
    cesium_terrain.tile([dem, fine], tmp_path / "updated", update=True)
    whole = files_in(tmp_path / "whole")
    assert files_in(tmp_path / "shards") == whole
    assert files_in(tmp_path / "updated") == whole


def test_every_store_holds_the_same_heights(tmp_path, dem):
    cesium_terrain.tile(dem, tmp_path / "a.pmtiles")
    expected = gdal.Open(str(tmp_path / "a.pmtiles")).ReadAsArray()
    source = tmp_path / "a.pmtiles"
    for name in ("b.mbtiles", "c.zip", "d", "e.pmtiles"):
        cesium_terrain.copy(source, tmp_path / name)
        source = tmp_path / name
        assert np.array_equal(gdal.Open(str(source)).ReadAsArray(), expected)
    assert misses(tmp_path / "d", "mapbox", 11, inset=40).max() < 0.051


def test_an_archive_is_read_by_ranges_over_http(tmp_path, dem, serve):
    cesium_terrain.tile(dem, tmp_path / "a.pmtiles")
    archive = (tmp_path / "a.pmtiles").read_bytes()

    def by_range(request):
        first, last = map(int, re.findall(r"\d+", request.headers["Range"]))
        part = archive[first : last + 1]
        return 206, {"Content-Range": f"bytes {first}-{first + len(part) - 1}/{len(archive)}"}, part

    url = serve(tmp_path, intercept=by_range).url + "/a.pmtiles"
    found = cesium_terrain.sample(url, [LON], [LAT])[0]
    assert found == pytest.approx(rgb.plane(*rgb.to_mercator(LON, LAT)), abs=0.05)


def test_conversions_move_heights_between_sea_level_and_the_ellipsoid(tmp_path, dem):
    require_geoid()
    crs = [osr.SpatialReference(), osr.SpatialReference()]
    for each, code in zip(crs, (9707, 4979), strict=True):
        each.ImportFromEPSG(code)
    above_sea = rgb.plane(*rgb.to_mercator(LON, LAT))
    above_ellipsoid = osr.CoordinateTransformation(*crs).TransformPoint(LAT, LON, above_sea)[2]
    assert above_ellipsoid - above_sea > 40
    source = dem
    for name, kind, expected in [
        ("a", "terrarium", above_sea),
        ("b", "mesh", above_ellipsoid),
        ("c", "mapbox", above_sea),
    ]:
        assert cesium_terrain.tile(source, tmp_path / name, format=kind)["tiles"] < 200
        source = tmp_path / name
        assert cesium_terrain.sample(source, [LON], [LAT])[0] == pytest.approx(expected, abs=0.3)


def test_what_cannot_be_written_is_refused_and_nothing_is_lost(tmp_path, dem):
    with pytest.raises(cesium_terrain.TerrainError, match="no place for Cesium's tiles"):
        cesium_terrain.tile(dem, tmp_path / "a.pmtiles", format="mesh")
    picture = tmp_path / "map/0/0/0.png"
    rgb.write_picture(picture, [np.zeros((256, 256))] * 3)
    before = picture.read_bytes()
    with pytest.raises(cesium_terrain.TerrainError, match="holds pictures"):
        cesium_terrain.tile(dem, tmp_path / "map", format="mapbox", overwrite=True)
    assert picture.read_bytes() == before


def test_a_world_under_a_town_survives_as_a_source(tmp_path, dem):
    cesium_terrain.tile([world(tmp_path, 700), dem], tmp_path / "a.pmtiles")
    cesium_terrain.tile(tmp_path / "a.pmtiles", tmp_path / "b", format="terrarium")
    found = cesium_terrain.sample(tmp_path / "b", [-100, 20, LON], [-30, 40, LAT])
    assert found == pytest.approx([700, 700, rgb.plane(*rgb.to_mercator(LON, LAT))], abs=0.06)


def test_another_tilers_fill_stays_at_sea_level(tmp_path):
    require_geoid()
    heights = np.zeros((65, 65))
    heights[:, 32:] = 300
    write_tileset(tmp_path / "old", {(8, 267, 194): heightmap(heights)})
    cesium_terrain.tile(tmp_path / "old", tmp_path / "a.pmtiles")
    west, east = cesium_terrain.sample(tmp_path / "a.pmtiles", [7.9, 8.3], [46.8, 46.8])
    assert west == 0
    assert 240 < east < 260


def test_check_compares_with_a_dem_above_sea_level(tmp_path, dem):
    require_geoid()
    cesium_terrain.tile(dem, tmp_path / "a.pmtiles")
    said = run(
        "cesium-terrain",
        "check",
        tmp_path / "a.pmtiles",
        "--against",
        dem,
        "--vertical-crs",
        "EGM96",
    )
    assert abs(float(re.search(r"mean[^-\d]*(-?[\d.]+)", said.stdout).group(1))) < 1
