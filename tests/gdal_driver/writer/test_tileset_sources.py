"""A tileset as the source keeps its format, its extensions and its depth at each place."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.meshes import read_mesh
from support.rasters import open_raster, run
from support.scenes import hills, write_dem
from support.tilesets import block, heightmap, tile_to_degrees, with_ancestors, write_tileset
from support.writing import contents, manifest_of, write, write_checked

COMMAND = ["gdal_translate", "-of", "CesiumTerrain"]


def keys_in(folder):
    return {tuple(map(int, f.with_suffix("").parts[-3:])) for f in folder.glob("*/*/*.terrain")}


def slope(lon, lat):
    return 3000 + 10 * lon + 5 * lat


@pytest.fixture
def mixed(tmp_path):
    """A tilted world, with a region on level 6 and a town on level 14."""
    keys = with_ancestors([(0, 0, 0), *block(6, 66, 48, 3, 2), *block(14, 17022, 12469, 2, 2)])
    u, v = np.meshgrid(np.arange(65) / 64, 1 - np.arange(65) / 64)
    tiles = {(z, x, y): heightmap(slope(*tile_to_degrees(z, x + u, y + v))) for z, x, y in keys}
    return write_tileset(tmp_path / "mixed", tiles)


@pytest.mark.parametrize("options", [{}, {"FORMAT": "MESH", "NORMALS": "YES"}])
def test_each_place_keeps_its_depth(tmp_path, mixed, options):
    copy = write_checked(mixed, tmp_path / "copy", **options)
    assert keys_in(copy) == keys_in(mixed)
    lon, lat = np.array([7.015, 9, 100]), np.array([46.995, 47, -20])
    assert_allclose(cesium_terrain.sample(copy, lon, lat), slope(lon, lat), atol=0.3)


@pytest.mark.parametrize(
    ("options", "deepest", "growth"),
    [({"PROJECTION": "EPSG:3857"}, 15, 4), ({"MAXZOOM": 15}, 15, 4.1), ({"MAXZOOM": 9}, 9, 1)],
)
def test_another_tiling_or_depth(tmp_path, mixed, options, deepest, growth):
    copy = write_checked(mixed, tmp_path / "copy", **options)
    assert manifest_of(copy)["maxzoom"] == deepest
    assert len(keys_in(copy)) <= growth * len(keys_in(mixed))
    lon, lat = np.array([7.015, 9]), np.array([46.995, 47])
    assert_allclose(cesium_terrain.sample(copy, lon, lat), slope(lon, lat), atol=0.3)


@pytest.mark.parametrize(
    "flags",
    [["-projwin", 7, 47.5, 8, 46.5], ["-oo", "EXTENT=7,46.5,8,47.5"]],
    ids=["window", "extent"],
)
def test_a_part_has_nothing_from_outside(tmp_path, mixed, flags):
    run(*COMMAND, *flags, mixed, tmp_path / "part")
    assert keys_in(tmp_path / "part") < keys_in(mixed)
    found = cesium_terrain.sample(tmp_path / "part", [7.015, 7.7, 8.3], [46.995, 47.2, 47])
    assert_allclose(found, [slope(7.015, 46.995), slope(7.7, 47.2), np.nan], atol=0.3)
    lon, lat = np.meshgrid(np.linspace(7, 8, 101), np.linspace(46.5, 47.5, 101))
    assert_allclose(cesium_terrain.sample(tmp_path / "part", lon, lat), slope(lon, lat), atol=0.3)
    assert cesium_terrain.sample(open_raster(tmp_path / "part", SHOW_FILL=1), 8.3, 47) == 0


@pytest.fixture(scope="module")
def meshes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("meshes")
    heights = hills(200, 900)
    heights[50:70, 50:70] = -1
    dem = write_dem(folder / "dem.tif", heights, 7, 46, 0.001, 4326, nodata=-1)
    water = write_dem(folder / "water.tif", hills(200, 1, seed=5) < 0.4, 7, 46, 0.001, 4326)
    return write(dem, folder / "tiles", FORMAT="MESH", NORMALS="YES", WATER_MASK=water)


@pytest.mark.parametrize("flags", [[], ["-a_srs", "EPSG:4326"]], ids=["plain", "wrapped"])
def test_meshes_go_through_mbtiles_unchanged(tmp_path, meshes, flags):
    assert not run(*COMMAND, *flags, meshes, tmp_path / "a.mbtiles").stderr
    back = write_checked(tmp_path / "a.mbtiles", tmp_path / "back")
    assert manifest_of(back)["extensions"] == ["octvertexnormals", "watermask"]
    for key in keys_in(meshes) | keys_in(back):
        name = "{}/{}/{}.terrain".format(*key)
        assert (back / name).read_bytes() == (meshes / name).read_bytes()
    assert_array_equal(open_raster(back).ReadAsArray(), open_raster(meshes).ReadAsArray())


def test_a_conversion_keeps_the_water_and_the_voids(tmp_path, meshes):
    heightmaps = write_checked(meshes, tmp_path / "heightmaps", FORMAT="HEIGHTMAP")
    again = write_checked(heightmaps, tmp_path / "again", FORMAT="MESH")
    assert manifest_of(again)["extensions"] == ["watermask"]
    for file in meshes.glob("12/*/*"):
        assert (
            read_mesh(again / file.relative_to(meshes)).extensions[2]
            == read_mesh(file).extensions[2]
        )
    lon, lat = np.meshgrid(np.linspace(6.99, 7.21, 90), np.linspace(45.79, 46.01, 90))
    found, expected = (cesium_terrain.sample(t, lon, lat) for t in (heightmaps, meshes))
    assert_array_equal(np.isnan(found), np.isnan(expected))
    assert np.nanmean(np.abs(found - expected)) < 1  # A mesh has vertices between the posts.


def test_shards_of_a_copy(tmp_path, meshes):
    for shard in ("2/2", "1/2", "FINISH"):
        write(meshes, tmp_path / "shards", FORMAT="HEIGHTMAP", SHARD=shard)
    whole = write(meshes, tmp_path / "whole", FORMAT="HEIGHTMAP")
    assert contents(tmp_path / "shards") == contents(whole)


def test_missing_levels_are_made_and_absent_tiles_are_not(tmp_path, mixed):
    expected = keys_in(mixed) - {(14, 17022, 12469)}
    for name in ("0/0/0", "0/1/0", "9/531/389", "14/17022/12469"):
        (mixed / f"{name}.terrain").unlink()
    assert keys_in(write(mixed, tmp_path / "copy")) == expected


def test_a_resampled_tileset_is_a_dem(tmp_path, sample_tiles):
    half = gdal.Translate("", str(sample_tiles), format="VRT", widthPct=50, heightPct=50)
    level = int(open_raster(sample_tiles).GetMetadataItem("LEVEL"))
    assert manifest_of(write(half, tmp_path / "half"))["maxzoom"] in (level - 1, level)
    scaled = gdal.Translate("", str(sample_tiles), format="VRT", scaleParams=[[0, 1, 0, 2]])
    place = (-19.975, 36.007)
    assert cesium_terrain.sample(write(scaled, tmp_path / "scaled"), *place) == pytest.approx(
        2 * cesium_terrain.sample(sample_tiles, *place), abs=0.2
    )


@pytest.mark.parametrize(
    "name", ["mesh/pietersberg", "mesh/vcs-one-level", "mesh/tin-terrain-mercator"]
)
def test_other_producers_meshes(outside_data, tmp_path, name):
    old = open_raster(outside_data / name)
    copy = write(old, tmp_path / "copy")
    assert len(keys_in(copy)) <= len(list((outside_data / name).rglob("*.terrain"))) + 30
    report = json.loads(run("cesium-terrain", "check", "--json", copy, status=None).stdout)
    assert not {f["kind"] for f in report["findings"]} & {"missing-root", "missing-parent"}
    new = open_raster(copy)
    assert new.GetMetadataItem("LEVEL") == old.GetMetadataItem("LEVEL")
    assert new.GetSpatialRef().IsSame(old.GetSpatialRef())
