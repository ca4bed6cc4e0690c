"""Pixels: between posts, in overviews, from the water mask, and from damaged tiles."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import gdal

from support.rasters import (
    HAS_POINT_READS,
    open_raster,
    pixel_centres,
    post_extent,
    read_doubles,
    size,
)
from support.tilesets import (
    block,
    flat,
    heightmap,
    rough,
    with_ancestors,
    write_file,
    write_tileset,
)


@pytest.fixture
def spike(tmp_path):
    """Flat but for 100 m at post (11, 10), the north-east corner of the cell at (10, 10)."""
    metres = np.zeros((65, 65))
    metres[10, 11] = 100
    return open_raster(write_file(tmp_path / "3/4/5.terrain", heightmap(metres)))


@pytest.mark.parametrize("method", [gdal.GRIORA_NearestNeighbour, gdal.GRIORA_Bilinear])
def test_fractional_windows_follow_the_triangles(spike, method):
    # On the diagonal the height is 100 t. Bilinear would give 100 t², the other diagonal 0 or 50.
    cell = read_doubles(spike, 10.5, 10.5, 1.0, 1.0, buf_xsize=2, buf_ysize=2, resample_alg=method)
    assert_allclose(cell, [[25, 75], [25, 25]], atol=1e-9)
    if HAS_POINT_READS:
        assert spike.GetRasterBand(1).InterpolateAtPoint(11.25, 10.75, method) == pytest.approx(75)


def test_other_resampling_stays_gdals(spike):
    copy = gdal.Translate("", spike, format="MEM")
    for method, side in [
        (gdal.GRIORA_Cubic, 130),
        (gdal.GRIORA_Average, 20),
        (gdal.GRIORA_Bilinear, 20),
    ]:
        options = {"buf_xsize": side, "buf_ysize": side, "resample_alg": method}
        assert_array_equal(spike.ReadAsArray(**options), copy.ReadAsArray(**options))


def test_buffers_of_any_type_and_layout(tmp_path):
    dataset = open_raster(write_file(tmp_path / "a.terrain", heightmap(1234.6)))
    band = dataset.GetRasterBand(1)
    assert read_doubles(dataset)[3, 3] == pytest.approx(1234.6, abs=1e-10)
    assert (band.ReadAsArray(buf_type=gdal.GDT_Int16) == 1235).all()
    spaced = np.zeros((65, 130), np.float32)
    band.ReadAsArray(buf_obj=spaced[:, ::2])
    assert (spaced[:, ::2] == np.float32(1234.6)).all()
    assert not spaced[:, 1::2].any()


def test_oversample(tmp_path):
    write_tileset(tmp_path, rough(with_ancestors(block(12, 4280, 3100, 2, 1))))
    plain, finer = open_raster(tmp_path), open_raster(tmp_path, OVERSAMPLE=3)
    assert size(finer) == (385, 193)
    assert post_extent(finer) == pytest.approx(post_extent(plain), abs=1e-12)
    assert_array_equal(finer.ReadAsArray()[::3, ::3], plain.ReadAsArray())
    assert 2.1e-8 <= open_raster(tmp_path, OVERSAMPLE="MAX").GetGeoTransform()[1] < 2.2e-8


def test_overviews_come_from_coarser_levels_or_else_deeper_ones(tmp_path):
    tiles = [tile for tile in with_ancestors(block(8, 16, 32, 16, 8)) if tile[0] != 6]
    dataset = open_raster(write_tileset(tmp_path, flat(tiles)))
    band = dataset.GetRasterBand(1)
    overviews = [band.GetOverview(i).ReadAsArray() for i in range(band.GetOverviewCount())]
    assert [o.shape[1] for o in overviews] == [513, 257, 129, 65]
    assert [np.unique(o).tolist() for o in overviews] == [[700], [700], [500], [400]]
    assert (band.ReadAsArray(buf_xsize=100, buf_ysize=50) == 500).all()
    full_detail = gdal.Translate("", dataset, options="-of MEM -ovr NONE -outsize 100 50")
    assert (full_detail.ReadAsArray() == 800).all()


def test_overviews_are_not_shifted(tmp_path):
    def plane(z, x, _):
        return heightmap((x + np.arange(65) / 64) * 2 ** (8 - z) * 64 - 1024)

    write_tileset(
        tmp_path, {t: plane(*t) for t in with_ancestors(block(8, 16, 32, 8, 4)) if t[0] > 4}
    )
    for level in range(2):
        overview = open_raster(tmp_path, OVERVIEW_LEVEL=level)
        lon, _ = pixel_centres(overview)
        assert_allclose(read_doubles(overview), (lon + 180) / 180 * 256 * 64 - 1024, atol=1e-6)


def test_water_mask(tmp_path):
    coast = np.random.default_rng(0).integers(0, 256, (256, 256), np.uint8)
    tails = [b"\0" + coast.tobytes(), b"\0\xff", b"\0\0", b"\0", b""]
    write_tileset(tmp_path, {(4, 8 + i, 3): heightmap(5, tail) for i, tail in enumerate(tails)})
    heights = open_raster(tmp_path)
    assert (heights.ReadAsArray() == 5).all()
    water = open_raster(heights.GetSubDatasets()[1][0])
    assert water.GetGeoTransform() == (-90, 11.25 / 256, 0, -45, 0, -11.25 / 256)
    assert_array_equal(
        water.ReadAsArray(), np.hstack([coast, np.full((256, 256), 255), np.zeros((256, 768))])
    )


def test_location_info_names_the_tile_that_answers(tmp_path):
    folder = write_tileset(tmp_path / "a&b", flat([(1, 0, 0), (2, 0, 0), (2, 1, 1)]))
    dataset = open_raster(folder)
    for pixel, name in [("Pixel_10_100", "2/0/0"), ("Pixel_10_10", "1/0/0")]:
        info = dataset.GetRasterBand(1).GetMetadataItem(pixel, "LocationInfo")
        assert (
            info == f"<LocationInfo><File>{tmp_path}/a&amp;b/{name}.terrain</File></LocationInfo>"
        )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "0 bytes"),
        (heightmap(1)[:32], "32 bytes, but a heightmap tile has at least 8450"),
        (heightmap(1) + b"more", "8456 bytes"),
        (b"<Error>Access denied</Error>", "Access denied"),
        (gzip.compress(heightmap(1))[:-9], "gzip stream is damaged"),
        (gzip.compress(bytes(10**7)), "inflates to more than"),
        (bytes(10**6), "larger than the limit"),
    ],
    ids=range(7),
)
def test_damaged_tile_is_an_error(tmp_path, content, cause):
    write_tileset(tmp_path, flat(with_ancestors(block(5, 8, 8, 8, 1))) | {(5, 15, 8): content})
    dataset = open_raster(tmp_path)
    band = dataset.GetRasterBand(1)
    assert (band.ReadAsArray(0, 0, 400, 10) == 500).all()
    for _ in range(2):
        with pytest.raises(RuntimeError, match=rf"5/15/8\.terrain: .*{cause}"):
            gdal.Translate("", dataset, format="MEM")


def test_folder_in_a_tiles_place_is_an_error(tmp_path):
    write_tileset(tmp_path, flat(with_ancestors(block(5, 8, 8, 2, 1))))
    (tmp_path / "5/9/8.terrain").unlink()
    (tmp_path / "5/9/8.terrain").mkdir()
    with pytest.raises(RuntimeError, match=r"5/9/8\.terrain: cannot be read"):
        gdal.Translate("", str(tmp_path), format="MEM")


def test_threads_and_cache_size_change_nothing(tmp_path, monkeypatch):
    write_tileset(tmp_path, rough(block(7, 20, 20, 20, 12)), compress=True)
    expected = open_raster(tmp_path).ReadAsArray()
    for threads in ("1", "ALL_CPUS"):
        monkeypatch.setenv("GDAL_NUM_THREADS", threads)
        dataset = open_raster(tmp_path, CACHE_MB=1)
        strips = [dataset.ReadAsArray(0, y, 1281, 1) for y in range(769)]
        assert_array_equal(np.vstack(strips), expected)


@pytest.mark.parametrize("rows", [1, 3])
def test_a_scan_by_rows_gives_the_whole_and_stops_only_at_a_bad_tile(tmp_path, rows):
    write_tileset(tmp_path, rough(block(5, 8, 8, 2, 3)))
    whole = open_raster(tmp_path).ReadAsArray()
    write_file(tmp_path / "5/8/8.terrain", b"bad")
    dataset = open_raster(tmp_path)
    for row in range(128 - rows + 1):
        assert_array_equal(dataset.ReadAsArray(3, row, 100, rows), whole[row : row + rows, 3:103])
    with pytest.raises(RuntimeError, match=r"5/8/8\.terrain"):
        dataset.ReadAsArray(3, 129, 100, 1)
