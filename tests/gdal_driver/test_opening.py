"""Which names open, and as what grid."""

import gzip
import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal

from support.rasters import NODATA, open_raster, post_extent, size
from support.tilesets import (
    available,
    block,
    flat,
    heightmap,
    rough,
    tile_to_degrees,
    with_ancestors,
    write_file,
    write_tileset,
)
from support.writing import write

PATCH = with_ancestors(block(6, 70, 40, 3, 2))


def extent_of_block(z, x, y, columns, rows):
    return pytest.approx((*tile_to_degrees(z, x, y), *tile_to_degrees(z, x + columns, y + rows)))


def test_every_name_gives_the_same_raster(tmp_path, monkeypatch):
    tiles = rough(PATCH)
    folder = write_tileset(tmp_path / "my tiles é", tiles)
    bare = write_tileset(tmp_path / "bare", tiles, manifest=False, compress=True)
    loose = write_tileset(tmp_path / "loose", tiles, manifest=False)
    for tile in loose.glob("*/*/*"):
        tile.rename(loose / "_".join(tile.parts[-3:]))
    archive = shutil.make_archive(tmp_path / "archive", "zip", folder)
    for stray in (
        ".DS_Store",
        "6/Thumbs.db",
        "6/70/._40.terrain",
        "6/70/40.terrain.bak",
        "7/x/1.terrain",
    ):
        write_file(bare / stray, b"junk")
    monkeypatch.chdir(folder)

    names = [folder, f"{folder}/", folder / "layer.json", "layer.json", ".", bare, loose]
    names += [f"CesiumTerrain:{folder}", f'cesiumterrain:"{bare}"', f"/vsizip/{archive}"]
    names += [f"/vsizip/{archive}/layer.json", archive]
    own_posts = np.frombuffer(tiles[6, 70, 41], "<u2", 65 * 65).reshape(65, 65) / 5 - 1000
    for name in names:
        dataset = open_raster(name)
        band = dataset.GetRasterBand(1)
        assert dataset.GetDriver().ShortName == "CesiumTerrain"
        assert size(dataset) == (193, 129)
        assert post_extent(dataset) == extent_of_block(6, 70, 40, 3, 2)
        assert dataset.GetSpatialRef().GetAuthorityCode(None) == "4326"
        assert (band.DataType, band.GetNoDataValue(), band.GetUnitType()) == (
            gdal.GDT_Float32,
            NODATA,
            "m",
        )
        assert_array_equal(band.ReadAsArray(0, 0, 64, 64), own_posts[:64, :64].astype(np.float32))


@pytest.mark.parametrize(
    "save", [lambda b: b"\xef\xbb\xbf" + b, gzip.compress, lambda b: b + b"\r\n"]
)
def test_manifest_as_people_save_it(tmp_path, save):
    manifest = write_tileset(tmp_path, flat(PATCH), schema="slippyMap") / "layer.json"
    manifest.write_bytes(save(manifest.read_bytes()))
    assert post_extent(open_raster(manifest)) == extent_of_block(6, 70, 40, 3, 2)


def test_mercator_grid(tmp_path):
    dataset = open_raster(write_tileset(tmp_path, flat([(2, 3, 2)]), projection="EPSG:3857"))
    half = 20037508.342789244
    assert dataset.GetSpatialRef().GetAuthorityCode(None) == "3857"
    assert post_extent(dataset) == pytest.approx((half / 2, 0, half, half / 2), abs=1e-6)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("6/70/40.terrain", {}),
        ("6_70_40.TERRAIN", {}),
        ("a.terrain", {"TILE": "6/70/40"}),
        ("1/2/1.terrain", {"TILE": "6/70/23", "SCHEME": "slippyMap"}),
    ],
)
def test_single_tile_is_placed(tmp_path, name, options):
    dataset = open_raster(write_file(tmp_path / name, heightmap(12)), **options)
    assert post_extent(dataset) == extent_of_block(6, 70, 40, 1, 1)
    assert (dataset.ReadAsArray(buf_xsize=300, buf_ysize=300) == 12).all()


@pytest.mark.parametrize("name", ["{}/a.mbtiles", "/vsizip/{}/a.zip", "{}/a/6/70/40.terrain"])
def test_two_dots_after_a_link_lead_to_its_targets_parent(tmp_path, name):
    for folder, height in [(tmp_path, 1), (tmp_path / "real", 2)]:
        tiles = write_tileset(folder / "a", dict.fromkeys(PATCH, heightmap(height)))
        shutil.make_archive(tiles, "zip", tiles)
        write(tiles, folder / "a.mbtiles")
    (tmp_path / "link").symlink_to(tmp_path / "real/a")
    assert open_raster(name.format(tmp_path / "link/..")).ReadAsArray(9, 9, 1, 1) == 2


@pytest.mark.parametrize(
    "name", ["a", "a/layer.json", "a.zip", "/vsizip/a.zip", "a.mbtiles", "TerrainShade:a"]
)
def test_a_relative_name_outlasts_the_working_folder(tmp_path, monkeypatch, name):
    tiles = write_tileset(tmp_path / "a", rough(PATCH))
    shutil.make_archive(tiles, "zip", tiles)
    write(tiles, tmp_path / "a.mbtiles")
    monkeypatch.chdir(tmp_path)
    expected, dataset = open_raster(name).ReadAsArray(), open_raster(name)
    monkeypatch.chdir(tiles)
    assert_array_equal(dataset.ReadAsArray(), expected)


@pytest.mark.parametrize("gone", ["a", "a/6"])
def test_a_folder_that_has_gone_is_an_error(tmp_path, gone):
    dataset = open_raster(write_tileset(tmp_path / "a", flat(PATCH)))
    (tmp_path / gone).rename(tmp_path / "b")
    with pytest.raises(RuntimeError, match="a/6: has been moved or deleted"):
        dataset.ReadAsArray()


def test_single_tile_follows_its_manifest(tmp_path, monkeypatch):
    write_tileset(tmp_path, flat(PATCH), scheme="slippyMap")
    monkeypatch.chdir(tmp_path / "6/70")
    assert post_extent(open_raster("23.terrain")) == extent_of_block(6, 70, 40, 1, 1)


@pytest.mark.parametrize("name", ["tile.terrain", "2024/10/5.terrain", "3/99/1.terrain"])
def test_single_tile_from_nowhere(tmp_path, name):
    dataset = open_raster(write_file(tmp_path / name, heightmap(12)))
    assert dataset.GetGeoTransform(can_return_null=True) is None
    assert dataset.GetSpatialRef() is None
    assert_array_equal(dataset.ReadAsArray(), np.full((65, 65), 12))


@pytest.mark.parametrize("listed", [True, False])
def test_country_with_a_finer_city_opens_as_the_country(tmp_path, listed):
    world = block(0, 0, 0, 2, 1) + block(1, 0, 0, 4, 2)
    tiles = flat(world + with_ancestors(block(5, 34, 20, 3, 2)) + [(7, 140, 82)])
    dataset = open_raster(write_tileset(tmp_path, tiles, manifest=listed))
    assert post_extent(dataset) == extent_of_block(5, 34, 20, 3, 2)
    assert size(dataset) == (769, 513)
    # The city's tile keeps all four of its borders.
    heights = dataset.ReadAsArray()
    assert (heights[320:385, 256:321] == 700).all()
    assert (heights == 700).sum() == 65 * 65
    assert (heights == 500).sum() == heights.size - 65 * 65


def test_world_tileset_opens_as_the_world(tmp_path):
    dataset = open_raster(write_tileset(tmp_path, flat(block(1, 0, 0, 4, 2))))
    assert post_extent(dataset) == (-180, -90, 180, 90)


def test_bounds_trim_less_than_a_tile(tmp_path):
    west, south = tile_to_degrees(6, 70.25, 41.5)
    east, north = tile_to_degrees(6, 72.5, 50)
    dataset = open_raster(write_tileset(tmp_path, flat(PATCH), bounds=[west, south, east, north]))
    assert post_extent(dataset) == extent_of_block(6, 70.25, 40, 2.25, 2)


def test_default_level_is_the_deepest_that_exists(tmp_path):
    listed = available([*PATCH, *block(7, 140, 80, 6, 4), (6, 500, 40), (6, -3, 40)])
    write_tileset(tmp_path, flat(PATCH), available=listed, minzoom=3, maxzoom=18)
    assert size(open_raster(tmp_path)) == (193, 129)
    assert (open_raster(tmp_path, LEVEL=5).ReadAsArray() == np.full((65, 129), 500)).all()


def test_extent_option_shows_ancestors_and_nodata(tmp_path):
    dataset = open_raster(write_tileset(tmp_path, flat(PATCH)), EXTENT="-45,0,45,45")
    assert post_extent(dataset) == (-45, 0, 45, 45)
    assert set(np.unique(dataset.ReadAsArray()[:, :1024])) == {NODATA}
    assert dataset.ReadAsArray()[:, 1024:].min() == 200


@pytest.mark.parametrize(
    "content",
    [
        '{"type": "FeatureCollection", "features": []}',
        "",
        "[1, 2]",
        '{"layers": {"format": "heightmap-1.0"}, "format": "png"}',
    ],
)
def test_other_layer_json_files_are_left_alone(tmp_path, content):
    (tmp_path / "layer.json").write_text(content)
    for name in (tmp_path, tmp_path / "layer.json"):
        assert gdal.IdentifyDriverEx(str(name), allowed_drivers=["CesiumTerrain", "MEM"]) is None


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"projection": "EPSG:2056"}, '"projection" is "EPSG:2056"'),
        ({"scheme": "xyz"}, '"scheme" is "xyz"'),
        ({"tiles": []}, '"tiles" must list'),
        ({"tiles": ["all.terrain"]}, "has no {z}"),
        ({"tiles": ["{z}/{x}/{y}.bin"]}, "no tiles were found"),
        ({"available": [[{"startX": 0}]]}, 'without a numeric "endY" on level 0'),
    ],
)
def test_bad_manifest(tmp_path, members, message):
    manifest = write_tileset(tmp_path, flat(PATCH)) / "layer.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | members))
    with pytest.raises(RuntimeError, match="layer.json: ") as error:
        open_raster(tmp_path)
    assert message in str(error.value)


def test_cut_manifest(tmp_path):
    manifest = write_tileset(tmp_path, flat(PATCH)) / "layer.json"
    manifest.write_bytes(manifest.read_bytes()[:90])
    with pytest.raises(RuntimeError, match=r"layer\.json: not valid JSON"):
        open_raster(manifest)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"LEVEL": 7}, "there is no level 7"),
        ({"LEVEL": -1}, "LEVEL` is"),
        ({"OVERSAMPLE": 0}, "OVERSAMPLE` is"),
        ({"OVERSAMPLE": 10**9}, "more than GDAL can address"),
        ({"EXTENT": "10,10,5,20"}, "EXTENT` is"),
        ({"TILE": "6/70/40"}, "whole tileset"),
    ],
)
def test_bad_options(tmp_path, options, message):
    with pytest.raises(RuntimeError, match=message):
        open_raster(write_tileset(tmp_path, flat(PATCH)), **options)
