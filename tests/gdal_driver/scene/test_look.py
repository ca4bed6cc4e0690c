"""The look of a picture: the sky's light, soft shadows, the sea, tints and contours."""

import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal

from support.scenes import box, draw, hills, open_scene, write_buildings, write_dem

SUN_RADIUS_DEG = 0.267


def light(dem, **options):
    """The amount of green light on white ground. Displays are taken to have a gamma of 2."""
    return (draw(dem, "picture", TINT="white", OUTLINES="NO", **options)[1] / 255) ** 2


def is_water(picture):
    return picture[2].astype(int) > picture[0].astype(int) + 15


@pytest.mark.parametrize("height", [10, 30])
def test_a_street_gets_the_share_of_the_sky_that_it_sees(tmp_path, height):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((330, 600)))
    rows = [([box(0, y, 600, 20)], {"height": height}) for y in (20, 70)]
    sky = light(dem, BUILDINGS=write_buildings(tmp_path / "a.json", *rows), INTENSITY=0)
    street = sky[55, 150:450] / sky[-1, 300]
    seen = 1 / math.hypot(1, 2 * height / 30)
    assert street.mean() == pytest.approx(0.18 + 0.82 * seen, abs=0.07)
    assert np.ptp(street) < 0.02  # Two tiles meet on it.
    assert sky[30, 150:450] / sky[30, 300] == pytest.approx(1, abs=0.01)


def test_a_valley_is_darker_than_a_plain(tmp_path):
    across = np.abs(np.arange(400) - 100)
    dem = write_dem(tmp_path / "dem.tif", np.tile(np.clip(across - 10, 0, 60), (300, 1)))
    sky = light(dem, INTENSITY=0)[150]
    assert 0.4 < sky[100] / sky[300] < 0.75
    flat = light(dem, INTENSITY=0, SHADOWS="NO")[150]
    assert flat[100] == flat[300] == pytest.approx(sky[300], abs=0.01)


@pytest.mark.parametrize("caster", ["building", "cliff"])
def test_a_penumbra_is_as_wide_as_the_suns_disc_makes_it(tmp_path, caster):
    heights = np.zeros((40, 700))
    options = {"AZIMUTH": 270, "ALTITUDE": 6, "AMBIENT": 0, "INTENSITY": 8}
    if caster == "cliff":
        heights[:, :21] = 60
    else:
        wall = [box(10, 0, 10.5, 40)], {"height": 60}
        options["BUILDINGS"] = write_buildings(tmp_path / "a.json", wall)
    dem = write_dem(tmp_path / "dem.tif", heights)
    share = light(dem, **options)[20]
    share = share[30:] / share[-1]
    ends = [20 + 60 / math.tan(math.radians(6 + side * SUN_RADIUS_DEG)) for side in (1, -1)]
    partial = 30 + np.flatnonzero((share > 0.02) & (share < 0.98))
    assert [partial[0], partial[-1]] == pytest.approx(ends, abs=6)
    assert np.abs(np.diff(share)).max() < 0.06
    exact = draw(dem, "shadow", **options)[20]
    assert np.flatnonzero(exact)[-1] == pytest.approx(20 + 60 / math.tan(math.radians(6)), abs=1.5)


def test_a_low_sun_is_warm_and_no_highlight_is_clipped(tmp_path):
    slopes = np.cumsum(np.linspace(0, 3, 100))
    dem = write_dem(tmp_path / "dem.tif", np.tile(slopes, (20, 1)))
    high, low = (
        draw(dem, "picture", TINT="white", AZIMUTH=270, ALTITUDE=a)[:3, 10] for a in (60, 5)
    )
    assert abs(int(high[0, 20]) - int(high[2, 20])) < 12
    assert low[0, 90] > low[2, 90] + 12
    assert 235 < low[0].max() < 255


def test_windows_equal_the_whole_on_any_threads(sample_tiles, monkeypatch):
    options = {"BUILDINGS": sample_tiles / "buildings.geojson", "ALTITUDE": 8, "CONTOURS": 10}
    whole = open_scene(sample_tiles, RESOLUTION=3, **options).ReadAsArray()
    monkeypatch.setenv("GDAL_NUM_THREADS", "1")
    window = open_scene(sample_tiles, RESOLUTION=3, **options).ReadAsArray(250, 200, 90, 70)
    assert_array_equal(window, whole[:, 200:270, 250:340])


RAMP = np.tile(np.arange(100.0) - 40, (100, 1))  # The shore is at column 40.


@pytest.mark.parametrize(
    ("heights", "step", "options", "shore"),
    [
        pytest.param(np.maximum(RAMP, 0), 30, {}, 40, id="level sea"),
        pytest.param(RAMP * 50, 300, {}, 40, id="sea floor"),
        pytest.param(np.maximum(RAMP, 0), 30, {"SEA_LEVEL": "none"}, 0, id="not wanted"),
        pytest.param(RAMP, 30, {"SEA_LEVEL": 20}, 60, id="given"),
        pytest.param(RAMP * 10, 30, {}, 0, id="dry depression"),
        pytest.param(np.where(RAMP > 0, 900 + RAMP, 0), 30, {}, 0, id="fill around data"),
        pytest.param(np.interp(RAMP, [0, 1, 2], [0, 1, 90]), 30, {}, 0, id="ramp to the fill"),
        pytest.param(np.maximum(RAMP, 0), 1, {}, 0, id="floor of a small model"),
        pytest.param(RAMP * 10 - 3000, 30, {}, 0, id="only sea floor"),
    ],
)
def test_where_the_sea_is(tmp_path, heights, step, options, shore):
    picture = draw(write_dem(tmp_path / "dem.tif", heights, step=step), "picture", **options)
    assert is_water(picture)[50].sum() == pytest.approx(shore, abs=1)
    if shore:
        assert picture[0, 50, 2] + 25 < picture[0, 50, shore - 3]


def test_a_close_map_of_a_harbour_has_its_water(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.maximum(RAMP, 0), step=30)
    west, north = gdal.Open(str(dem)).GetGeoTransform()[::3]
    extent = f"{west + 1050},{north - 1650},{west + 1350},{north - 1350}"
    water = is_water(draw(dem, "picture", EXTENT=extent, RESOLUTION=3))
    assert water[50].sum() == pytest.approx(60, abs=5)  # Between the last wet post and the next.


def test_a_town_on_level_ground_is_not_flooded(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.maximum(RAMP, 0), step=30)
    house = write_buildings(tmp_path / "a.json", ([box(300, 300, 60, 60)], {"height": 9}))
    assert not is_water(draw(dem, "picture", BUILDINGS=house))[50].any()


def test_the_sea_leaves_the_measuring_layers_alone(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", RAMP * 50, step=300)
    assert_array_equal(draw(dem, "surface", SEA_LEVEL=0), RAMP * 50)
    with pytest.raises(RuntimeError, match="SEA_LEVEL"):
        open_scene(dem, SEA_LEVEL="high")


def test_only_high_mountains_have_snow(tmp_path):
    def summit(relief):
        dem = write_dem(tmp_path / "dem.tif", 1 + hills(64, relief), step=100)
        colours = draw(dem, "picture", AMBIENT=1, INTENSITY=0)[:3].reshape(3, -1)
        return colours[:, hills(64, relief).argmax()]

    assert summit(4000).min() > 235
    assert summit(800).min() < 170


def test_contours_lie_at_their_heights(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.tile(np.arange(120) / 2 + 1, (9, 1)))
    row = light(dem, AMBIENT=1, INTENSITY=0, CONTOURS=10)[4]
    assert np.flatnonzero(row < 0.6).tolist() == [18, 38, 58, 78, 98, 118]
    assert row[98] < row[78]
