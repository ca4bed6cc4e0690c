"""Sky view and irradiation, against closed forms and rays that are traced here."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from support.scenes import box, draw, write_buildings, write_dem, write_weather

LAT = np.radians(46.953)  # Of the DEMs that write_dem places.


def plane(path, tilt_deg, facing_deg=180):
    rows, columns = np.mgrid[:48, :48]
    facing = np.radians(facing_deg)
    downhill = columns * np.sin(facing) - rows * np.cos(facing)
    return write_dem(path, 100 - downhill * np.tan(np.radians(tilt_deg)))


@pytest.mark.parametrize(("tilt", "facing"), [(0, 0), (20, 180), (40, 75), (60, 300)])
def test_an_open_slope_sees_its_part_of_the_sky(tmp_path, tilt, facing):
    seen = draw(plane(tmp_path / "dem.tif", tilt, facing), "sky-view")
    assert seen[24, 24] == pytest.approx((1 + np.cos(np.radians(tilt))) / 2, abs=0.015)


@pytest.mark.parametrize("height", [5, 20, 40])
def test_the_sky_view_in_a_street(tmp_path, height):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((64, 64)))
    sides = [([box(x, -2000, 10, 4000)], {"height": height}) for x in (12, 43)]
    seen = draw(dem, "sky-view", BUILDINGS=write_buildings(tmp_path / "a.json", *sides))
    assert seen[32, 32] == pytest.approx(np.cos(np.arctan(height / 10.5)), abs=0.02)
    assert seen[32, 21] == pytest.approx(1, abs=0.001)  # The edge of a roof is still level.


@pytest.mark.parametrize("seed", range(2))
def test_the_sky_view_is_that_of_many_rays(tmp_path, seed):
    random, (rows, columns) = np.random.default_rng(seed), np.mgrid[:128, :128]
    waves = random.uniform(-0.15, 0.15, (6, 2))
    heights = sum(6 * np.sin(rows * a + columns * b) for a, b in waves)
    seen = draw(write_dem(tmp_path / "dem.tif", heights), "sky-view")
    up, turn = (np.mgrid[:30, :60].reshape(2, -1) + 0.5) * [[1 / 30], [np.pi / 30]]
    level = np.sqrt(1 - up**2)
    run = np.arange(1, 180, 0.5)[:, None]
    for x, y in random.integers(8, 120, (12, 2)):
        xs, ys = x + run * np.cos(turn), y + run * np.sin(turn)
        inside = (np.minimum(xs, ys) >= 0) & (np.maximum(xs, ys) < 127)
        i, j = (np.clip(place, 0, 126).astype(int) for place in (xs, ys))
        ground = sum(
            heights[j + b, i + a] * (1 - abs(xs - i - a)) * (1 - abs(ys - j - b))
            for a, b in np.ndindex(2, 2)
        )
        is_open = ~(inside & (ground > heights[y, x] + run * up / level)).any(axis=0)
        down, across = (slopes[y, x] for slopes in np.gradient(heights))
        facing = up - level * (across * np.cos(turn) + down * np.sin(turn))
        share = 2 * np.mean(is_open * facing.clip(0)) / np.sqrt(1 + across**2 + down**2)
        assert seen[y, x] == pytest.approx(share, abs=0.03)


@pytest.mark.parametrize(("tilt", "facing"), [(0, 0), (35, 180), (50, 90), (30, 0)])
def test_a_years_irradiation_of_an_open_slope(tmp_path, tilt, facing):
    # The mornings are sunnier, so that hours that are off by one would show on the east slope.
    hours = (np.arange(8760 * 12) + 0.5) / 12
    direct = np.where(np.arange(8760) % 24 < 12, 700, 200)
    weather = write_weather(tmp_path / "a.epw", direct, 80)
    found = draw(
        plane(tmp_path / "dem.tif", tilt, facing),
        "irradiation",
        TIME="2027-01-01/2027-12-31",
        WEATHER=weather,
    )
    # Cooper's declination and a short equation of time, as in Duffie and Beckman's textbook.
    day, angle = hours / 24, np.radians((hours / 24 - 80) * 360 / 364)
    declination = np.radians(23.45) * np.sin(2 * np.pi * (284.5 + day) / 365)
    minutes = 9.87 * np.sin(2 * angle) - 7.53 * np.cos(angle) - 1.5 * np.sin(angle)
    turn = np.radians((hours % 24 - 13 + minutes / 60) * 15 + 9)
    east = -np.cos(declination) * np.sin(turn)
    north = np.sin(declination) * np.cos(LAT) - np.cos(declination) * np.cos(turn) * np.sin(LAT)
    up = np.sin(declination) * np.sin(LAT) + np.cos(declination) * np.cos(turn) * np.cos(LAT)
    tilt, facing = np.radians([tilt, facing])
    cosine = up * np.cos(tilt) + (east * np.sin(facing) + north * np.cos(facing)) * np.sin(tilt)
    watts = direct.repeat(12) * cosine.clip(0) + 80 * (1 + np.cos(tilt)) / 2
    assert found[24, 24] == pytest.approx(watts[up > -0.01].sum() / 12_000, rel=0.02)


@pytest.mark.parametrize(("day", "kwh"), [("2027-06-21", 8.879), ("2027-12-21", 2.025)])
def test_a_clear_day_is_that_of_grass(tmp_path, day, kwh):
    """The values are from r.sun 8.2, with a Linke factor of 3 and no albedo, on this very DEM."""
    dem = write_dem(tmp_path / "dem.tif", np.full((48, 48), 100), 502_200, 4_793_300, 1, 32630)
    assert_allclose(draw(dem, "irradiation", TIME=day), kwh, rtol=0.01)
    assert draw(dem, "irradiation", TIME=day, TURBIDITY=6).max() < 0.92 * kwh


def test_weather_as_a_spreadsheet_saves_it_and_a_leap_day(tmp_path):
    dem, clean = plane(tmp_path / "dem.tif", 0), write_weather(tmp_path / "a.epw", 500, 100)
    saved = clean.read_text().replace("\n", ",,,\r\n").replace("Test", '"Z\xfcrich, Fluntern"')
    (tmp_path / "b.epw").write_bytes(saved.encode("utf-8-sig"))
    found = [
        draw(dem, "irradiation", TIME="2028-02-29", WEATHER=tmp_path / name)
        for name in ("a.epw", "b.epw")
    ]
    assert found[0].min() > 2
    assert_array_equal(*found)


def test_bad_weather_is_named(tmp_path):
    dem, gaps = plane(tmp_path / "dem.tif", 0), np.full(8760, 300)
    gaps[31 * 24 + 11] = 9999
    write_weather(tmp_path / "gaps.epw", gaps, 50)
    write_weather(tmp_path / "far.epw", 300, 50, place=(-3, 43.3, 1))
    (tmp_path / "table.epw").write_text("time,ghi\n")
    for name, cause in [
        ("gaps.epw", "has a gap.*month 2, day 1, hour 12"),
        ("far.epw", "is the weather at .* 102. km from the map"),
        ("table.epw", "is no EPW file"),
        ("absent.epw", "no such file"),
    ]:
        with pytest.raises(RuntimeError, match=f"{name}: {cause}"):
            draw(dem, "irradiation", TIME="2027-02-01", WEATHER=tmp_path / name)
    assert draw(dem, "irradiation", TIME="2027-02-02", WEATHER=tmp_path / "gaps.epw").min() > 0
    with pytest.raises(RuntimeError, match="only for"):
        draw(dem, "shadow", WEATHER=tmp_path / "gaps.epw")
