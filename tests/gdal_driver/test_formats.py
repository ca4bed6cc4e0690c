"""Meshes without a manifest, MBTiles, and heights above sea level."""

import gzip
import json
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose
from osgeo import gdal

import cesium_terrain
from support.mbtiles import write_mbtiles
from support.meshes import MESH, earth_centred, flat_mesh
from support.rasters import open_raster, pixel_centres, post_extent, read_doubles
from support.tilesets import (
    available,
    block,
    flat,
    heightmap,
    tile_to_degrees,
    with_ancestors,
    write_file,
    write_tileset,
)


def placed_mesh(z, x, y, mercator=False):
    corner, centre = (earth_centred(*tile_to_degrees(z, x + d, y + d, mercator)) for d in (0, 0.5))
    return flat_mesh(12, centre=centre, radius=np.linalg.norm(corner - centre))


@pytest.mark.parametrize(
    ("mercator", "scheme"), [(False, "tms"), (True, "tms"), (True, "slippyMap")]
)
def test_a_mesh_tells_its_format_and_tiling(tmp_path, mercator, scheme):
    write_tileset(
        tmp_path, {(9, 266, 330): placed_mesh(9, 266, 330, mercator)}, manifest=False, scheme=scheme
    )
    lone = write_file(tmp_path / "lone.terrain", gzip.compress(placed_mesh(9, 266, 330, mercator)))
    for name in (tmp_path, next(tmp_path.glob("9/266/*")), lone):
        assert open_raster(name).GetSpatialRef().GetAuthorityCode(None) == (
            "3857" if mercator else "4326"
        )
        assert_allclose(
            cesium_terrain.sample(name, *tile_to_degrees(9, [266.1, 265.9], 330.9, mercator)),
            [12, np.nan],
        )


def test_a_header_in_mercator_metres(tmp_path):
    side = 2 * np.pi * 6378137 / 1024
    tile = flat_mesh(12, centre=(-348.5 * side, 134.5 * side, 12), radius=side * 2**0.5)
    write_tileset(tmp_path, {(10, 163, 646): tile}, manifest=False)
    for name in (tmp_path, write_file(tmp_path / "lone.terrain", tile)):
        assert cesium_terrain.sample(name, *tile_to_degrees(10, 163.2, 646.2, mercator=True)) == 12


def test_legacy_lengths_and_a_header_that_settles_nothing(tmp_path):
    tile = flat_mesh(
        3, extensions=[(1, bytes(8)), (2, bytes([255]) * 65536), (7, b"abc")], order=">"
    )
    path = write_file(tmp_path / "a.terrain", tile)
    assert open_raster(path).GetSpatialRef() is None
    assert (open_raster(f"CesiumTerrain:{path}:water_mask").ReadAsArray() == 255).all()


def test_parent_url_in_a_circle(tmp_path):
    for parent in ("./", "../" + tmp_path.name):
        write_tileset(tmp_path, {(0, 0, 0): flat_mesh(1)}, **MESH, parentUrl=parent)
        with pytest.raises(RuntimeError, match="in a circle"):
            open_raster(tmp_path)


@pytest.mark.parametrize(
    ("make", "metadata"), [(heightmap, {}), (flat_mesh, {"format": "terrain"}), (flat_mesh, {})]
)
def test_mbtiles(tmp_path, make, metadata):
    tiles = {t: make(100 * t[0]) for t in with_ancestors(block(3, 8, 4, 2, 1))}
    dataset = open_raster(write_mbtiles(tmp_path / "a.mbtiles", tiles, **metadata))
    assert post_extent(dataset) == (0, 0, 45, 22.5)
    assert cesium_terrain.sample(dataset, [10, 10], [10, 30]).tolist() == [300, 200]


def test_mbtiles_with_rows_from_the_north(tmp_path):
    path = write_mbtiles(tmp_path / "a.mbtiles", {(3, 8, 3): heightmap(300)}, scheme="xyz")
    with pytest.raises(RuntimeError, match="a.mbtiles: .*give SCHEME=slippyMap"):
        open_raster(path)
    assert post_extent(open_raster(path, SCHEME="slippyMap")) == (0, 0, 22.5, 22.5)
    assert post_extent(open_raster(path, SCHEME="tms")) == (0, -22.5, 22.5, 0)


@pytest.mark.parametrize("metadata", [{"srs": "EPSG:3857"}, {"profile": "global-mercator"}])
def test_mbtiles_in_web_mercator(tmp_path, metadata):
    path = write_mbtiles(tmp_path / "a.mbtiles", {(1, 1, 1): heightmap(300)}, **metadata)
    assert cesium_terrain.sample(path, 20, 40) == 300


def test_other_mbtiles_are_left_alone(tmp_path):
    for i, metadata in enumerate([{}, {"format": "png"}, {"format": "pbf"}]):
        path = write_mbtiles(tmp_path / f"{i}.mbtiles", {(0, 0, 0): b"\x1a\x05other"}, **metadata)
        assert gdal.IdentifyDriverEx(str(path), allowed_drivers=["CesiumTerrain", "MEM"]) is None


def test_vertical_crs(tmp_path):
    # A geoid from 0° to 20° that lies 40 m up, and 1 m more for each degree east.
    geoid = write_file(
        tmp_path / "geoid.gtx", struct.pack(">4d2i4f", 0, 0, 20, 20, 2, 2, 40, 60, 40, 60)
    )
    crs = f"+proj=longlat +datum=WGS84 +geoidgrids={geoid} +vunits=m +type=crs"
    write_tileset(tmp_path, flat(with_ancestors([(12, 4200, 2100)])))
    dataset = open_raster(tmp_path, VERTICAL_CRS=crs)
    assert_allclose(read_doubles(dataset), 1200 - 40 - pixel_centres(dataset)[0], atol=1e-5)
    assert_allclose(cesium_terrain.sample(dataset, [15, -15], 15), [300 - 55, np.nan], atol=1e-5)
    with pytest.raises(RuntimeError, match="PROJ has no .* at longitude 100"):
        cesium_terrain.sample(dataset, 100, 15)
    for missing, grid in [
        (crs.replace("geoid.gtx", "absent.gtx"), "absent.gtx"),
        ("EPSG:3855", "egm08"),
        ("EPSG:4326", "not a vertical"),
    ]:
        with pytest.raises(RuntimeError, match=grid):
            open_raster(tmp_path, VERTICAL_CRS=missing)


def test_cesiums_own_manifests(outside_data, tmp_path):
    refused = {"EmptyTilesArray": '"tiles" must', "NoTiles": '"tiles" must', "InvalidFormat": '"format" is "',
               "QuantizedMesh2.0": '"format" is "', "NoFormat": '"format" is missing', "ParentUrl": "in a circle",
               "MultipleUrls": "needs a server"}  # fmt: skip
    for manifest in (outside_data / "layer-json").iterdir():
        name, text = manifest.name.removesuffix(".tile.json"), manifest.read_bytes()
        write_file(tmp_path / name / "layer.json", text)
        write_file(
            tmp_path / name / "0/0/0.terrain", (heightmap if b"heightmap" in text else flat_mesh)(5)
        )
        if name in refused:
            with pytest.raises(RuntimeError, match=f"layer.json: .*{refused[name]}"):
                open_raster(tmp_path / name)
        else:
            assert cesium_terrain.sample(tmp_path / name, -90, 0) == 5, name


def test_a_parents_water_and_the_default_version(tmp_path):
    wet = {(0, 0, 0): flat_mesh(1, extensions=[(2, b"\xff")])}
    write_tileset(tmp_path / "base", wet, **MESH, extensions=["watermask"])
    write_file(tmp_path / "top/1.0.0/0/1/0.terrain", flat_mesh(2))
    manifest = MESH | {"tiles": ["{version}/{z}/{x}/{y}.terrain"], "parentUrl": "../base"}
    manifest["available"] = available([(0, 1, 0)])
    write_file(tmp_path / "top/layer.json", json.dumps(manifest).encode())
    assert cesium_terrain.sample(tmp_path / "top", [-9, 9], 9).tolist() == [1, 2]
    assert len(open_raster(tmp_path / "top").GetSubDatasets()) == 2
