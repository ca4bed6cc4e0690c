"""Clock time: zones are checked against Python's own, and solar time against the sun's bearing."""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from support.scenes import draw, open_scene, write_dem


@pytest.fixture
def dem(tmp_path):
    return write_dem(tmp_path / "dem.tif", np.zeros((20, 20)))


def sun(dem, **options):
    said = open_scene(dem, LAYER="shadow", **options).GetMetadata()
    return float(said["SUN_AZIMUTH"]), float(said["SUN_ALTITUDE"])


@pytest.mark.parametrize(
    "zone",
    [
        "Europe/Madrid",
        "Africa/Cairo",
        "Europe/London",
        "Europe/Dublin",
        "Australia/Lord_Howe",
        "UTC",
    ],
)
@pytest.mark.parametrize(
    "time", ["2027-01-15T13:00", "2027-03-28T13:00", "1975-07-01T09:30", "2060-07-01T10:00"]
)
def test_a_zone_has_its_summer_time(dem, zone, time):
    with_offset = datetime.fromisoformat(time).replace(tzinfo=ZoneInfo(zone)).isoformat()
    assert sun(dem, TIME=time, ZONE=zone) == sun(dem, TIME=with_offset)


@pytest.mark.parametrize("zone", ["europe/madrid", " Europe/Madrid", "+02:00", "UTC+2"])
def test_zones_as_people_type_them(dem, zone):
    assert sun(dem, TIME="2027-06-21T15:30", ZONE=zone) == sun(dem, TIME="2027-06-21T13:30Z")


@pytest.mark.parametrize("day", ["2027-02-11", "2027-11-03"])
def test_the_sun_is_due_south_at_solar_noon(dem, day):
    assert sun(dem, TIME=f"{day}T12:00", ZONE="solar")[0] == pytest.approx(180, abs=0.01)


@pytest.mark.parametrize(
    ("time", "zone", "message"),
    [
        ("2027-03-28T02:30", "Europe/Madrid", "skipped in Europe/Madrid.* from 02:00 to 03:00"),
        ("2027-10-31T02:30", "Europe/Madrid", r"repeated.*02:30\+02:00 for the first"),
        ("2027-06-21T12:00", "Madrid", "no such time zone.*did you mean Europe/Madrid"),
        ("2027-06-21T12:00", "CEST", "no such time zone"),
        ("2060-03-28T02:30", "Europe/Madrid", "skipped"),
    ],
)
def test_a_time_that_is_not_one_instant_is_refused(dem, time, zone, message):
    with pytest.raises(RuntimeError, match=message):
        sun(dem, TIME=time, ZONE=zone)


def test_a_time_needs_an_offset_or_a_zone(dem):
    with pytest.raises(RuntimeError, match=r"no UTC offset.*ZONE"):
        sun(dem, TIME="2027-06-21T12:00")


def test_a_distant_zone_gets_a_warning(dem, warnings):
    sun(dem, TIME="2027-06-21T06:00", ZONE="America/Chicago")
    assert "hours from the sun" in warnings[0]


def test_a_period_is_by_the_clock(dem):
    hours = draw(dem, "sun-hours", TIME="2027-06-21T09:00/2027-06-21T11:30", ZONE="Europe/Zurich")
    assert hours == pytest.approx(2.5)
