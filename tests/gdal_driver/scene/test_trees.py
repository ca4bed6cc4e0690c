"""Trees, and buildings from rasters, against geometry and brute-force rays."""

import numpy as np
import pytest

from support.rays import blocked, prism_triangles, sky
from support.scenes import box, draw, hills, open_scene, write_buildings, write_dem
from support.studies import write_points

GROUND = 300


@pytest.fixture
def dem(tmp_path):
    return write_dem(tmp_path / "dem.tif", np.full((100, 100), GROUND))


def block(height, base=0):
    heights = np.full((100, 100), float(base))
    heights[60:70, 40:50] = base + height
    return heights


@pytest.fixture(params=["raster", "surface", "polygon"])
def grove(request, tmp_path):
    if request.param == "polygon":
        return write_buildings(tmp_path / "t.geojson", ([box(40, 60, 10, 10)], {"height": "20 m"}))
    return write_dem(tmp_path / "t.tif", block(20, GROUND if request.param == "surface" else 0))


def test_a_crown_stands_on_its_trunk(dem, grove):
    shadow = draw(dem, "shadow", TREES=grove, AZIMUTH=180, ALTITUDE=45)
    expected = np.zeros((100, 100))
    expected[40:65, 40:50] = 1  # The crown is from 5 to 20 m high.
    assert (shadow == expected).all()


@pytest.mark.parametrize(
    ("day", "options", "share"),
    [
        ("2027-09-22", {}, 0.03),
        ("2027-03-20", {}, 0.5),
        ("2027-03-20", {"LEAF_SEASON": "11-01/04-01", "LEAF_LIGHT": 0.2}, 0.2),
        ("2027-09-22", {"LEAF_SEASON": "never", "BARE_LIGHT": 0.7}, 0.7),
    ],
)
def test_a_crown_lets_light_through_by_season(dem, grove, day, options, share):
    time = f"{day}T11:45/{day}T12:15"
    hours = draw(dem, "sun-hours", TREES=grove, TIME=time, ZONE="solar", **options)
    assert hours[50, 45] == pytest.approx(0.5 * share, rel=1e-3)


def test_a_year_under_trees_weighs_each_day_by_its_own_leaves(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((8, 8)))
    forest = write_buildings(tmp_path / "f.geojson", ([box(-9e3, -9e3, 18e3, 18e3)], {"height": 4}))
    year, summer = "2027-01-01/2027-12-31", "2027-04-15/2027-10-31"
    in_all, in_leaf = (draw(dem, "sun-hours", TIME=time)[4, 4] for time in (year, summer))
    under = open_scene("flat", LAYER="sun-hours", LIKE=dem, TIME=year, TREES=forest).ReadAsArray()[
        4, 4
    ]
    assert under == pytest.approx(0.03 * in_leaf + 0.5 * (in_all - in_leaf), rel=0.002)


@pytest.mark.parametrize("field", ["crown_diameter", "Crown Diameter"])
def test_a_tree_at_a_point_has_a_round_crown(dem, tmp_path, field):
    trees = write_points(
        tmp_path / "trees.geojson",
        (30, 50, {"height": 20, field: 16}),
        (70, 50, {"height": 20, field: 16, "leaf_type": "needleleaved"}),
    )
    shadow = draw(dem, "shadow", TREES=trees, ALTITUDE=90, RESOLUTION=0.25)
    assert shadow.sum() / 16 == pytest.approx(2 * np.pi * 8**2, rel=0.02)
    hours = draw(
        dem, "sun-hours", TREES=trees, TIME="2027-03-20T11:45/2027-03-20T12:15", ZONE="solar"
    )
    assert hours[36, [30, 70]] == pytest.approx([0.25, 0.015], rel=1e-3)


def test_trees_are_drawn_but_measured_under(dem, grove):
    red, green, blue, _ = draw(dem, "picture", TREES=grove, TINT="white")[:, 65, 45].astype(int)
    assert green > max(red, blue)
    assert (draw(dem, "surface", TREES=grove) == GROUND).all()


@pytest.mark.parametrize("seed", [1, 2])
def test_raster_buildings_equal_rays_past_their_columns(tmp_path, seed):
    random = np.random.default_rng(seed)
    heights = np.zeros((40, 40))
    heights[10:22, 12:24] = random.integers(3, 12, (12, 12)) * (random.random((12, 12)) < 0.8)
    dem = write_dem(tmp_path / "dem.tif", np.zeros((40, 40)))
    azimuth, altitude = random.uniform(0, 360), random.uniform(25, 50)
    options = {"BUILDINGS": write_dem(tmp_path / "b.tif", heights), "NORTH": "grid"}
    shadow = draw(dem, "shadow", AZIMUTH=azimuth, ALTITUDE=altitude, **options)
    columns = [
        prism_triangles([(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)], -1, heights[y, x])
        for y, x in np.argwhere(heights)
    ]
    y, x = np.indices(heights.shape).reshape(2, -1)
    points = np.column_stack([x + 0.5, -y - 0.5, heights.ravel()])
    expected = blocked(points, sky(azimuth, altitude), np.concatenate(columns))
    assert expected.sum() > 80
    assert (shadow.ravel() != expected).sum() <= 2


@pytest.mark.parametrize("kind", ["over the ground", "surface", "roofs alone"])
def test_a_raster_of_buildings_counts_from_the_ground_or_the_datum(tmp_path, kind):
    ground = GROUND + hills(100, 20)
    dem = write_dem(tmp_path / "dem.tif", ground)
    values = {
        "over the ground": block(15),
        "surface": ground + block(15),
        "roofs alone": np.where(block(15) > 0, ground + 15, -9999),
    }
    scene = open_scene(dem, LAYER="surface", BUILDINGS=write_dem(tmp_path / "b.tif", values[kind]))
    assert scene.ReadAsArray() == pytest.approx(ground + block(15), abs=1e-3)
    assert scene.GetMetadataItem("BUILDINGS").startswith("1 building drawn")


def test_a_surface_on_another_datum_is_refused(dem, tmp_path):
    surface = write_dem(tmp_path / "dsm.tif", block(15, GROUND - 50))
    with pytest.raises(RuntimeError, match=r"dsm\.tif.* 50 m below"):
        draw(dem, "shadow", BUILDINGS=surface)


def test_footprints_take_the_heights_that_they_lack_from_a_surface(dem, tmp_path):
    surface = block(17, GROUND)
    surface[62, 42] += 30  # A chimney does not count.
    surface[20:30, 20:30] += 40
    town = write_buildings(
        tmp_path / "town.geojson",
        ([box(40, 60, 10, 10)], {}),
        ([box(20, 20, 10, 10)], {"height": 5}),
        ([box(70, 20, 10, 10)], {}),
    )
    options = {"BUILDINGS": town, "HEIGHTS_FROM": write_dem(tmp_path / "dsm.tif", surface)}
    scene = open_scene(dem, LAYER="surface", LIKE=dem, **options)
    assert scene.ReadAsArray()[[65, 25, 25], [45, 25, 75]] - GROUND == pytest.approx([17, 5, 9])
    assert "1 with measured heights, 1 with the default" in scene.GetMetadataItem("BUILDINGS")


def test_a_year_of_sun_hours_is_near_the_sum_of_its_days(dem, tmp_path):
    town = write_buildings(tmp_path / "town.geojson", ([box(40, 60, 20, 10)], {"height": 25}))
    options = {"BUILDINGS": town, "RESOLUTION": 4}
    days = np.arange("2027-01-03", "2028-01-01", 5, dtype="datetime64[D]")
    expected = 5 * sum(draw(dem, "sun-hours", TIME=day, STEP=5, **options) for day in days)
    error = draw(dem, "sun-hours", TIME="2027-01-01/2027-12-31", **options) - expected
    assert np.abs(error).mean() < 0.004 * expected.max()
    assert np.abs(error).max() < 0.025 * expected.max()
