"""The study, against closed forms and against maps of the two states drawn apart."""

import html.parser
import subprocess

import numpy as np
import pytest
from osgeo import gdal

import cesium_terrain
from support.rays import blocked, prism_triangles, sky
from support.scenes import NORTH, UTM, WEST, box, hills, open_scene, write_buildings, write_dem
from support.studies import local, rows_of, write_points

DAY = "2027-03-20"


@pytest.fixture
def tower(tmp_path):
    return write_buildings(tmp_path / "tower.geojson", ([box(90, 100, 20, 12)], {"height": 40}))


@pytest.fixture
def study(tmp_path, tower):
    def run(terrain="flat", **options):
        usual = {"proposal": tower, "date": DAY, "step": 20, "min_altitude": 15, "overwrite": True}
        cesium_terrain.study(terrain, tmp_path / "out", **usual | options)
        return lambda layer: rows_of(tmp_path / "out/study.gpkg", layer)

    return run


def test_the_new_shadow_of_a_tower(study):
    shadows = study(min_altitude=5)("new_shadow")
    assert [row["time"] for row in shadows] == [f"{hour:02}:00" for hour in range(7, 18)]
    for row in shadows:
        azimuth, altitude = np.radians([row["azimuth_deg"], row["altitude_deg"]])
        area = 40 / np.tan(altitude) * (20 * abs(np.cos(azimuth)) + 12 * abs(np.sin(azimuth)))
        assert row["area_m2"] == pytest.approx(area, rel=0.01)
        assert row["shape"].Area() == pytest.approx(row["area_m2"], rel=0.002)
    assert shadows[5]["altitude_deg"] == pytest.approx(90 - 46.95, abs=0.2)


def test_the_extent_holds_shadows_that_run_downhill(study, tmp_path):
    slope = 0.2 * np.arange(200)[:, None] * 4 + np.zeros((200, 200))
    dem = write_dem(tmp_path / "dem.tif", slope, west=WEST - 300, north=NORTH + 600, step=4)
    (noon,) = study(dem, date="2027-12-21", hours="11:30-12:30")("new_shadow")
    length = 40 / (np.tan(np.radians(noon["altitude_deg"])) - 0.2)
    assert noon["area_m2"] == pytest.approx(20 * length, rel=0.02)


def test_hours_lost_are_the_difference_of_two_maps(study, tmp_path, tower):
    dem = write_dem(tmp_path / "dem.tif", hills(100, 15), step=2)
    stays = ([box(80, 70, 15, 10)], {"height": 12})
    goes = [([box(85, 98, 30, 10)], {"height": 8}), ([box(130, 90, 10, 10)], {"height": 20})]
    town = write_buildings(tmp_path / "town.geojson", stays, *goes)
    trees = write_points(tmp_path / "trees.geojson", (110, 85, {"height": 14}))
    marks = write_points(tmp_path / "marks.geojson", (135, 95, {}))
    layers = study(dem, buildings=town, demolish=marks, trees=trees, hours="9-15", zone="UTC")
    assert [row["change"] for row in layers("site")] == ["removed", "removed", "proposed"]

    raster = tmp_path / f"out/hours-lost-{DAY}.tif"
    same = {"LAYER": "sun-hours", "LIKE": raster, "TIME": f"{DAY}T09:00Z/{DAY}T15:00Z", "STEP": 20}
    left = write_buildings(tmp_path / "left.geojson", stays)
    before, after = (
        open_scene(dem, BUILDINGS=buildings, TREES=trees, **same).ReadAsArray()
        for buildings in (town, f"{left}|{tower}")
    )
    lost = gdal.Open(str(raster)).ReadAsArray()
    counts = lost != -9999
    assert (np.abs(lost - (before - after))[counts] > 1e-3).mean() < 1e-4
    assert lost.max() > 3 > -1 > lost[counts].min()


def test_gardens_windows_and_walls_equal_brute_force_rays(study, tmp_path):
    house = [(85, 70), (115, 70), (115, 80), (85, 80)]
    random = np.random.default_rng(3)
    windows = [(x, 80.2, {"height": h}) for x, h in random.uniform((86, 1), (114, 9), (12, 2))]
    layers = study(
        buildings=write_buildings(
            tmp_path / "town.geojson", ([box(85, 70, 30, 10)], {"height": 10})
        ),
        windows=write_points(tmp_path / "windows.geojson", *windows),
        areas=write_buildings(tmp_path / "areas.geojson", ([box(80, 84, 30, 12)], {})),
        hours="8-16",
        zone="UTC",
        step=60,
        area_hours=5,
        window_hours=6,
    )
    old = prism_triangles(house, -1, 10)
    new = np.concatenate(
        [old, prism_triangles([(90, 100), (110, 100), (110, 112), (90, 112)], -1, 40)]
    )
    grid = {
        "CRS": f"EPSG:{UTM}",
        "EXTENT": f"{WEST},{NORTH - 200},{WEST + 200},{NORTH}",
        "RESOLUTION": 50,
    }
    said = [
        open_scene("flat", TIME=f"{DAY}T{hour:02}:30Z", **grid).GetMetadata()
        for hour in range(8, 16)
    ]
    suns = [sky(float(own["SUN_AZIMUTH"]), float(own["SUN_ALTITUDE"])) for own in said]

    def hours(points):
        return [sum(~blocked(np.array(points), sun, state) for sun in suns) for state in (old, new)]

    rows = layers("windows")
    before, after = hours([local(row["shape"]) for row in rows])
    assert [(row["before_h"], row["after_h"]) for row in rows] == list(
        zip(before, after, strict=True)
    )
    assert all(
        row["sky_after"] < row["sky_before"] == pytest.approx(39.62, abs=0.02) for row in rows
    )

    (garden,) = layers("areas")
    (wall,) = [row for row in layers("walls") if round(row["facing_deg"]) == 180]
    on_ground = [(x, -y, 0.02) for x in np.arange(80.3, 110, 0.6) for y in np.arange(84.3, 96, 0.6)]
    on_wall = [(x, -80.02, z) for x in range(86, 115, 2) for z in range(1, 10, 2)]
    for row, points, area, least in [(garden, on_ground, 360, 5), (wall, on_wall, 300, 6)]:
        before, after = hours(points)
        assert row["area_m2"] == pytest.approx(area, rel=0.002)
        assert (row["before_h"], row["after_h"]) == pytest.approx(
            (before.mean(), after.mean()), abs=0.06
        )
        assert row["share_after"] == pytest.approx((after >= least).mean(), abs=0.03)
        assert row["share_after"] < row["share_before"] == 1
    assert [row["building"] for row in layers("neighbours")] == [1]


def test_what_a_proposal_replaces(study, tmp_path):
    town = write_buildings(
        tmp_path / "town.geojson",
        ([box(92, 102, 5, 5)], {"height": 5}),
        ([box(109, 100, 20, 12)], {"height": 5}),
        ([box(40, 100, 20, 20)], {"height": 12}),
    )
    proposal = write_buildings(
        tmp_path / "new.geojson",
        ([box(90, 100, 20, 12)], {"height": 20}),
        ([box(40, 100, 20, 20)], {"height": 18, "min_height": 12}),
    )
    site = study(buildings=town, proposal=proposal)("site")
    assert [row["building"] for row in site if row["change"] == "removed"] == [1]


def test_a_proposal_takes_only_its_own_cells_from_a_raster(study, tmp_path):
    heights = np.zeros((200, 200))
    heights[95:120, 60:140] = 10
    site = study(buildings=write_dem(tmp_path / "b.tif", heights))("site")
    assert [round(row["shape"].Area()) for row in site] == [240, 240]


def test_a_garden_that_is_built_over_loses_all(study, tmp_path):
    areas = write_buildings(tmp_path / "areas.geojson", ([box(92, 102, 8, 8)], {"fid": 7}))
    (garden,) = study(areas=areas)("areas")
    assert (garden["share_before"], garden["after_h"], garden["flagged"]) == (1, 0, 1)


def test_the_report_stands_alone_and_keeps_text_as_text(tmp_path, tower):
    name = "<script>alert('Gård')</script>"
    areas = write_buildings(tmp_path / "a&b.geojson", ([box(90, 85, 10, 10)], {"name": name}))
    town = write_buildings(tmp_path / "town.geojson", ([box(85, 70, 30, 10)], {}))
    command = ["cesium-terrain", "study", "flat", tmp_path / "out", "--proposal", tower]
    more = ["--areas", areas, "--buildings", town, "--title", "<i>Tower", "--resolution", "2"]
    subprocess.run([*command, *more], check=True)
    tags, texts = [], []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "out/report.html").read_text())
    assert {name, "<i>Tower", "a&b.geojson"} <= set(texts)
    assert "The heights of 1 building were guessed" in "".join(texts)
    assert str(tmp_path) not in "".join(texts)
    links = [own[key] for _, own in tags for key in ("href", "src") if key in own]
    assert len(links) == 21
    assert all(link.startswith("data:image/png") for link in links)
    assert len(list(tmp_path.glob("out/hours-lost-*.tif"))) == 3


def test_an_earlier_study_is_kept(study, tmp_path):
    study()
    earlier = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    with pytest.raises(RuntimeError, match="exists"):
        study(overwrite=False)
    with pytest.raises(RuntimeError, match="terminated"):
        study(title="Another", progress=lambda done: done < 0.9)
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == earlier


def test_bad_input_names_its_cause(study, tmp_path):
    holed = np.zeros((200, 200))
    holed[80:130, 70:130] = -9999
    bare = write_buildings(tmp_path / "bare.geojson", ([box(0, 0, 9, 9)], {}))
    far = write_buildings(tmp_path / "far.geojson", ([box(9000, 0, 9, 9)], {}))
    for options, message in [
        (
            {"terrain": write_dem(tmp_path / "a.tif", np.zeros((20, 20)))},
            r"proposal .*tower.geojson: misses the terrain",
        ),
        (
            {"terrain": write_dem(tmp_path / "b.tif", holed)},
            r"tower.geojson: the proposal is off the terrain",
        ),
        ({"proposal": bare}, r"bare.geojson: .* has no height"),
        ({"proposal": None}, "needs a `proposal`"),
        ({"areas": far}, r"far.geojson: has no point or polygon within"),
        ({"zone": "Europe/Bilbao"}, "no such time zone"),
        ({"hours": "0-2"}, "sun is never"),
        ({"date": "21/03/2027"}, "is not a time"),
    ]:
        with pytest.raises(RuntimeError, match=message):
            study(**options)
    assert not (tmp_path / "out").exists()


def test_the_report_has_a_window_that_loses_only_sky_and_the_wall_that_is_flagged(study, tmp_path):
    # The first window faces the tower from the south, where no sun comes from. The long house has
    # one short wall behind the tower.
    houses = ([box(90, 125, 20, 10)], {"height": 9}), ([box(96, -100, 8, 196)], {"height": 9})
    windows = write_points(tmp_path / "windows.geojson", (100, 124.9, {"altura": 5, "name": "W1"}))
    town = write_buildings(tmp_path / "town.geojson", *houses)
    layers = study(buildings=town, windows=windows, window_hours=6)
    (window,) = layers("windows")
    assert (window["above_m"], window["lost_h"]) == (5, 0)
    assert window["sky_after"] < window["sky_before"] - 1
    page = (tmp_path / "out/report.html").read_text()
    assert "None of them changes" not in page
    assert "<mark>S:&nbsp;" in page
