"""Light at points, windows and surfaces, against closed forms and brute-force rays."""

import subprocess

import numpy as np
import pytest

import cesium_terrain
from support.rays import blocked, prism_triangles, sky, terrain_triangles
from support.scenes import box, hills, open_scene, write_buildings, write_dem, write_weather
from support.studies import local, rows_of, write_points


@pytest.fixture
def measure(tmp_path):
    def run(terrain="flat", **options):
        cesium_terrain.sunlight(terrain, tmp_path / "out.gpkg", overwrite=True, **options)
        return rows_of(tmp_path / "out.gpkg")

    return run


def test_the_vertical_sky_component_of_an_open_wall(measure, tmp_path):
    facings = [(0, 0, {"height": 2, "facing": facing}) for facing in ("0", "77", "south-west")]
    rows = measure(points=write_points(tmp_path / "p.geojson", *facings, (0, 0, {})))
    assert [row["sky_pct"] for row in rows] == pytest.approx([39.62] * 3 + [100], abs=0.02)
    assert [row["facing_deg"] for row in rows] == [0, 77, 225, None]


def test_the_vertical_sky_component_before_an_endless_obstruction(measure, tmp_path):
    height = 2 + 20 * np.tan(np.radians(25))
    wall = write_buildings(tmp_path / "b.geojson", ([box(-3000, 20, 6000, 5)], {"height": height}))
    window = write_points(tmp_path / "p.geojson", (0, 0, {"height": 1.98, "facing": "S"}))
    (row,) = measure(points=window, buildings=wall)
    assert row["sky_pct"] == pytest.approx(27.31, abs=0.1)


def test_an_east_window_has_the_morning(measure, tmp_path):
    house = write_buildings(tmp_path / "b.geojson", ([box(90, 90, 10, 10)], {"height": 8}))
    windows = write_points(
        tmp_path / "w.geojson",
        (99.6, 95, {}),
        (100.9, 95, {}),
        (120, 95, {}),
        (100.9, 95, {"height": 300}),
    )
    inside, outside, lost, high = measure(
        windows=windows, buildings=house, time="2027-03-20", zone="solar", step=2
    )
    for row in (inside, outside):
        assert (row["facing_deg"], row["above_m"]) == pytest.approx((90, 1.6), abs=0.01)
        assert row["sun_h"] == pytest.approx(6.05, abs=0.05)
        assert "05:55" <= row["first_sun"] <= "06:00"
        assert "11:59" <= row["last_sun"] <= "12:01"
    assert lost["sun_h"] is None
    assert "not beside a wall" in lost["note"]
    assert high["note"] == "higher than the wall beside it"


def test_a_grid_covers_what_is_open_to_the_air(measure, tmp_path):
    terrace = [([box(90, 90, 10, 10)], {"height": 8}), ([box(100, 90, 10, 10)], {"height": 12})]
    rows = measure(buildings=write_buildings(tmp_path / "b.geojson", *terrace))
    for surface, area in [("roof", 200), ("wall", 3 * 80 + 3 * 120 + 40)]:
        own = [row["area_m2"] for row in rows if row["surface"] == surface]
        assert sum(own) == pytest.approx(area, rel=0.002)


def test_a_table_of_points_keeps_its_text(tmp_path):
    (tmp_path / "p.csv").write_text("name;lon;lat;tilt;facing\n=1+1;9,0;47,0;30;S\n")
    command = ["cesium-terrain", "sunlight", "flat", "out.csv", "--points", "p.csv"]
    subprocess.run([*command, "--time", "2027-06-21"], cwd=tmp_path, check=True)
    (row,) = rows_of(tmp_path / "out.csv")
    assert (row["name"], float(row["tilt_deg"])) == ("'=1+1", 30)


def sun_at(dem, time):
    said = open_scene(dem, LAYER="shadow", TIME=time).GetMetadata()
    return sky(float(said["SUN_AZIMUTH"]), float(said["SUN_ALTITUDE"]))


@pytest.mark.parametrize("seed", [1, 2])
def test_every_measure_equals_brute_force_rays(measure, tmp_path, seed):
    random = np.random.default_rng(seed)
    ground = hills(24, 12, seed)
    dem = write_dem(tmp_path / "dem.tif", ground, step=4)
    corners = [[(x, y), (x + 12, y), (x + 12, y + 9), (x, y + 9)] for x, y in [(20, 60), (60, 66)]]
    town = write_buildings(
        tmp_path / "b.geojson", *(([box(*c[0], 12, 9)], {"height": 25}) for c in corners)
    )
    roofs = open_scene(dem, LAYER="surface", BUILDINGS=town, LIKE=dem).ReadAsArray()
    tops = [roofs[c[0][1] // 4 + 1, c[0][0] // 4 + 1] for c in corners]
    triangles = np.concatenate(
        [
            terrain_triangles(ground, 4),
            *(prism_triangles(c, -20, top) for c, top in zip(corners, tops, strict=True)),
        ]
    )
    points = [
        (*random.uniform((10, 25), (85, 55)), {"height": h, "facing": f, "tilt": t})
        for h, f, t in random.uniform((1, 0, 0), (6, 360, 90), (16, 3))
    ]
    # The half hours from 08:00 to 16:00 in Greenwich, each with the same weather.
    rows = measure(
        dem,
        points=write_points(tmp_path / "p.geojson", *points),
        buildings=town,
        time="2027-03-20T08:00Z/2027-03-20T16:00Z",
        step=30,
        weather=write_weather(tmp_path / "w.epw", 500, 100),
    )
    places = np.array([local(row["shape"]) for row in rows])
    normals = np.array([sky(row["facing_deg"], 90 - row["tilt_deg"]) for row in rows])

    def arriving(directions):
        cosines = np.array([~blocked(places, d, triangles) * (normals @ d) for d in directions])
        return cosines.clip(0)

    clock = [f"{8 + i // 2:02}:{i % 2 * 30:02}" for i in range(17)]
    direct = arriving(
        [sun_at(dem, f"2027-03-20T{8 + i // 2:02}:{15 + i % 2 * 30}Z") for i in range(16)]
    )
    ups = (np.arange(14) + 0.5) / 14
    dome = [
        sky(36 * (j + i * 0.382), np.degrees(np.arcsin(up)))
        for i, up in enumerate(ups)
        for j in np.arange(0, 10, 0.25)
    ]
    diffuse = arriving(dome)
    overcast = (1 + 2 * np.array(dome)[:, 2:]) * 6 / 7
    assert [row["sky_pct"] for row in rows] == pytest.approx(
        100 * (diffuse * overcast).mean(0), abs=1
    )
    energy = 0.25 * direct.sum(0) + 0.8 * 2 * diffuse.mean(0)
    same = np.isclose([row["sun_h"] for row in rows], 0.5 * (direct > 0).sum(0))
    assert same.sum() >= 15
    assert 30 < (direct == 0).sum() < 200
    for row, lit, kwh in zip(np.array(rows)[same], direct.T[same], energy[same], strict=True):
        assert row["kwh_m2"] == pytest.approx(kwh, abs=0.015)
        steps = np.flatnonzero(lit)
        times = (clock[steps[0]], clock[steps[-1] + 1]) if lit.any() else (None, None)
        assert (row["first_sun"], row["last_sun"]) == times
