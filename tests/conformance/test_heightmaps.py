"""Our heights against CesiumJS's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.oracle import cesium_heights
from support.rasters import HAS_POINT_READS, open_raster, pixel_centres, read_doubles, run, size
from support.tilesets import (
    block,
    hard_points,
    rough,
    tile_to_degrees,
    with_ancestors,
    write_tileset,
)

POINT_TOLERANCE_M = 1e-5
PIXEL_TOLERANCE_M = 1e-3

LAYOUTS = {
    "tms": {},
    "slippy-gzip": {"scheme": "slippyMap", "compress": True},
    "no-manifest": {"manifest": False},
    "templates": {"tiles": ["a/{version}/{z}-{y}-{x}.bin?v=1", "b/{z}/{y}/{x}"], "available": None},
    "mercator": {"projection": "EPSG:3857"},
    "mercator-slippy": {"projection": "EPSG:3857", "scheme": "slippyMap"},
}


def random_tileset(folder, seed, layout):
    """A ragged patch on level 9, over a pyramid with holes."""
    random = np.random.default_rng(seed)
    x, y = (int(n) for n in random.integers(40, 460, 2))
    patch = block(9, x, y, 4, 3)
    tiles = [
        t for t in with_ancestors(patch) if t in (patch[0], patch[-1]) or random.random() < 0.75
    ]
    return write_tileset(folder, rough(tiles, seed), **LAYOUTS[layout]), x, y


def degrees_of_pixels(dataset):
    x, y = pixel_centres(dataset)
    if dataset.GetSpatialRef().IsGeographic():
        return x, y
    return np.degrees(x / 6378137), np.degrees(np.arctan(np.sinh(y / 6378137)))


@pytest.mark.parametrize(("seed", "layout"), list(enumerate(LAYOUTS)))
def test_points(tmp_path, seed, layout):
    tileset, x, y = random_tileset(tmp_path, seed, layout)
    mercator = "mercator" in layout
    u, v = hard_points(np.random.default_rng(seed), x, y, 4, 3)
    if mercator:  # No latitude is exactly on such a border, and these tiles disagree across it.
        v = np.where(v == np.round(v), v + 1e-7, v)
    lon, lat = tile_to_degrees(9, u, v, mercator)

    as_sampled = open_raster(tileset, MERCATOR_ROWS="SAMPLE_TERRAIN")
    for level in (9, 7):
        expected = cesium_heights(tileset, lon, lat, level)
        assert np.isfinite(expected).mean() > 0.5
        heights = cesium_terrain.sample(as_sampled, lon, lat, level=level)
        assert_allclose(heights, expected, rtol=0, atol=POINT_TOLERANCE_M)
    if mercator:
        drawn = cesium_heights(tileset, lon, lat, 9, drawn=True)
        heights = cesium_terrain.sample(tileset, lon, lat)
        assert_allclose(heights, drawn, rtol=0, atol=POINT_TOLERANCE_M)


def test_poles_antimeridian_and_beyond(tmp_path):
    corners = [(3, x, y) for x in (0, 15) for y in (0, 7)]
    tileset = write_tileset(tmp_path, rough(with_ancestors(corners)))
    lon, lat = np.meshgrid(
        [-181, -180, -179.999, -170, 0, 33.3, 179.999, 180, 180.001, 360],
        [-91, -90, -89.999, -45, 0, 80, 89.999, 90, 90.001],
    )
    heights = cesium_terrain.sample(tileset, lon, lat)
    assert np.isfinite(heights).sum() == 7 * 7
    assert_allclose(heights, cesium_heights(tileset, lon, lat, 3), rtol=0, atol=POINT_TOLERANCE_M)


@pytest.mark.parametrize("flags", ["", "-outsize 170% 230%", "-outsize 200% 200% -r bilinear"])
def test_translated_pixels(tmp_path, flags):
    tiles = [t for t in with_ancestors(block(9, 301, 277, 3, 2)) if t != (9, 302, 278)]
    tileset = write_tileset(tmp_path / "tiles", rough(tiles))
    run("gdal_translate", *flags.split(), tileset, tmp_path / "out.tif")
    out = open_raster(tmp_path / "out.tif")
    expected = cesium_heights(tileset, *degrees_of_pixels(out), 9)
    assert_allclose(read_doubles(out), expected, rtol=0, atol=PIXEL_TOLERANCE_M)


def test_enlarged_mercator_pixels(tmp_path):
    tiles = rough(with_ancestors(block(6, 40, 50, 2, 2)))
    tileset = write_tileset(tmp_path, tiles, projection="EPSG:3857")
    out = gdal.Translate("", str(tileset), format="MEM", width=200, height=300)
    expected = cesium_heights(tileset, *degrees_of_pixels(out), 6, drawn=True)
    assert_allclose(read_doubles(out), expected, rtol=0, atol=PIXEL_TOLERANCE_M)


@pytest.mark.parametrize("seed", range(4))
def test_points_blocks_and_windows_agree(tmp_path, seed):
    tileset, _, _ = random_tileset(tmp_path, seed, "tms")
    dataset = open_raster(tileset, LEVEL=9)
    band = dataset.GetRasterBand(1)
    whole = read_doubles(dataset)
    assert_array_equal(whole, cesium_terrain.sample(dataset, *pixel_centres(dataset)))

    width, height = band.GetBlockSize()
    first_block = np.frombuffer(band.ReadBlock(0, 0), np.float32).reshape(height, width)
    assert_array_equal(first_block, band.ReadAsArray(0, 0, width, height))
    random = np.random.default_rng(seed)
    for x, y, w, h in random.integers(1, 96, (40, 4)).tolist():
        assert_array_equal(read_doubles(dataset, x, y, w, h), whole[y : y + h, x : x + w])
    assert_array_equal(
        [read_doubles(dataset, 0, y, size(dataset)[0], 1)[0] for y in range(193)], whole[:193]
    )


@pytest.mark.parametrize(
    ("options", "dtype", "custom"),
    [
        (
            {"ELEMENTS_PER_HEIGHT": 3, "STRIDE": 4, "BIG_ENDIAN": "YES", "HEIGHT_SCALE": 0.001},
            "u1",
            {"array": "Uint8Array", "elementsPerHeight": 3, "stride": 4, "isBigEndian": True},
        ),
        (
            {"ELEMENTS_PER_HEIGHT": 2, "ELEMENT_MULTIPLIER": 100, "HEIGHT_SCALE": 0.1},
            "u1",
            {"array": "Uint8Array", "elementsPerHeight": 2, "stride": 2, "elementMultiplier": 100},
        ),
        ({"ELEMENT_TYPE": "Float32", "HEIGHT_SCALE": 1}, "<f4", {"array": "Float32Array"}),
        ({"ELEMENT_TYPE": "Int16", "HEIGHT_SCALE": 2}, "<i2", {"array": "Int16Array"}),
    ],
)
def test_custom_height_structures(tmp_path, options, dtype, custom):
    random = np.random.default_rng(1)
    elements = 33 * 20 * custom.get("stride", 1)
    tiles = {
        tile: random.integers(-120, 120, elements).astype(dtype).tobytes()
        for tile in block(4, 20, 9, 2, 1)
    }
    tileset = write_tileset(tmp_path, tiles, manifest=False)
    dataset = open_raster(tileset, TILE_WIDTH=33, TILE_HEIGHT=20, HEIGHT_OFFSET=-7, **options)
    assert size(dataset) == (65, 20)

    lon, lat = tile_to_degrees(4, random.uniform(20, 22, 500), random.uniform(9, 10, 500))
    structure = custom | {"heightScale": options["HEIGHT_SCALE"], "heightOffset": -7}
    job = {"array": custom["array"], "width": 33, "height": 20, "structure": structure}
    expected = cesium_heights(tileset, lon, lat, 4, custom=job)
    assert np.isfinite(expected).all()
    assert_allclose(
        cesium_terrain.sample(dataset, lon, lat), expected, rtol=0, atol=POINT_TOLERANCE_M
    )


@pytest.mark.parametrize(
    ("name", "level", "tiles"),
    [
        ("heightmap/dead-sea", 14, (19579, 10984, 68, 48)),
        ("heightmap/false-child-masks", 2, (6, 2, 2, 1)),
        ("scenes/monaco/tiles", 13, (8526, 6084, 7, 5)),
    ],
)
def test_other_producers(outside_data, name, level, tiles):
    tileset = outside_data / name
    lon, lat = tile_to_degrees(level, *hard_points(np.random.default_rng(0), *tiles, count=5000))
    expected = cesium_heights(tileset, lon, lat, level)
    assert_allclose(
        cesium_terrain.sample(tileset, lon, lat), expected, rtol=0, atol=POINT_TOLERANCE_M
    )

    dataset = open_raster(tileset)
    assert size(dataset) == (64 * tiles[2] + 1, 64 * tiles[3] + 1)
    window = [0, 0, min(400, dataset.RasterXSize), min(300, dataset.RasterYSize)]
    for scale in (1, 1.7):
        width, height = int(window[2] * scale), int(window[3] * scale)
        out = gdal.Translate("", dataset, format="MEM", srcWin=window, width=width, height=height)
        expected = cesium_heights(tileset, *pixel_centres(out), level)
        known = np.isfinite(expected)
        assert known.mean() > 0.95
        assert_allclose(read_doubles(out)[known], expected[known], rtol=0, atol=PIXEL_TOLERANCE_M)


def test_gdallocationinfo(tmp_path):
    tileset = write_tileset(tmp_path, rough(with_ancestors(block(9, 301, 277, 2, 2))))
    random = np.random.default_rng(0)
    lon, lat = tile_to_degrees(9, random.uniform(301, 303, 200), random.uniform(277, 279, 200))
    lines = "".join(f"{x:.17g} {y:.17g}\n" for x, y in zip(lon, lat, strict=True))
    expected = cesium_heights(tileset, lon, lat, 9)

    def printed(*flags):
        text = run("gdallocationinfo", "-valonly", "-wgs84", *flags, tileset, stdin=lines).stdout
        return [float(value) for value in text.split()]

    assert_allclose(printed("-oo", "OVERSAMPLE=MAX"), expected, rtol=0, atol=0.012)
    if HAS_POINT_READS:
        assert_allclose(printed(), expected, rtol=0, atol=POINT_TOLERANCE_M)
