"""Shadows and sun hours against exact rays and against geometry."""

import numpy as np
import pytest
from osgeo import osr

from support.rasters import pixel_centres
from support.rays import blocked, prism_triangles, sky, terrain_triangles
from support.scenes import (
    NORTH,
    WEST,
    box,
    crs_of,
    draw,
    hills,
    open_scene,
    ring,
    write_buildings,
    write_dem,
)

SUNS = [
    (315, 3),
    (0, 5),
    (90, 10),
    (180, 25),
    (270, 7),
    (45, 12),
    (135, 4),
    (225, 20),
    (17, 45),
    (203, 8),
    (110, 70),
    (0, 90),
]


def agreement(shadow, surface, sun, triangles, step=1.0, count=2500, corner=(0, 0)):
    random = np.random.default_rng(1)
    rows, columns = (random.integers(0, n, count) for n in shadow.shape)
    x, y = corner[0] + (columns + 0.5) * step, corner[1] + (rows + 0.5) * step
    expected = blocked(np.stack([x, -y, surface[rows, columns]], axis=1), sky(*sun), triangles)
    return np.mean(shadow[rows, columns] == expected), expected.mean()


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """Hills with boxes on them, a third of which hang in the air."""
    folder = tmp_path_factory.mktemp("town")
    heights = hills(300, 35)
    dem = write_dem(folder / "dem.tif", heights)
    random = np.random.default_rng(2)
    buildings, prisms = [], []
    for i in range(36):
        centre = 30 + 48 * (i % 6) + 1j * (30 + 48 * (i // 6))
        turned = np.array([-6 - 4j, 6 - 4j, 6 + 4j, -6 + 4j]) * np.exp(1j * random.uniform(0, 6))
        corners = [(p.real, p.imag) for p in centre + turned]
        height = random.uniform(15, 30)
        buildings.append(
            ([ring(*corners)], {"height": height, "min_height": height - 4 if i % 3 == 0 else 0})
        )
        prisms.append((corners, centre, 4 if i % 3 == 0 else 100))
    file = write_buildings(folder / "buildings.geojson", *buildings)
    surface = draw(dem, "surface", BUILDINGS=file)
    roofs = [surface[int(centre.imag), int(centre.real)] for _, centre, _ in prisms]
    solids = [
        prism_triangles(c, roof - thick, roof)
        for (c, _, thick), roof in zip(prisms, roofs, strict=True)
    ]
    return dem, file, surface, terrain_triangles(heights), np.concatenate(solids)


@pytest.mark.parametrize("sun", SUNS, ids=str)
def test_against_exact_rays(town, sun):
    dem, file, surface, ground, solids = town
    shadow = draw(dem, "shadow", BUILDINGS=file, AZIMUTH=sun[0], ALTITUDE=sun[1])
    by_ground = draw(dem, "shadow", AZIMUTH=sun[0], ALTITUDE=sun[1])
    share, shaded = agreement(shadow, surface, sun, np.concatenate([ground, solids]), count=1000)
    assert share >= 0.995
    assert (shaded > 0) == (sun[1] < 90)
    assert agreement(by_ground, draw(dem, "surface"), sun, ground, count=1000)[0] >= 0.995


@pytest.mark.parametrize("sun", [(250, 3), (300, 8), (90, 5)], ids=str)
def test_finer_than_the_terrain_with_casters_outside_the_map(tmp_path, sun):
    heights = hills(120, 150, seed=5)
    dem = write_dem(tmp_path / "dem.tif", heights, step=15)
    grid = {"EXTENT": f"{WEST + 500},{NORTH - 1300},{WEST + 1300},{NORTH - 500}", "RESOLUTION": 1}
    surface = open_scene(dem, LAYER="surface", **grid).ReadAsArray()
    shadow = open_scene(dem, LAYER="shadow", AZIMUTH=sun[0], ALTITUDE=sun[1], **grid).ReadAsArray()
    share, shaded = agreement(
        shadow, surface, sun, terrain_triangles(heights, 15), corner=(500, 500)
    )
    assert share >= 0.995
    assert 0.1 < shaded < 0.95


def test_a_distant_ridge_over_the_curve_of_the_earth(tmp_path):
    heights = np.zeros((5, 3000))
    heights[:, 100:104] = 1000
    dem = write_dem(tmp_path / "dem.tif", heights, west=0, north=25, step=10, epsg=3857)
    shadow = draw(dem, "shadow", AZIMUTH=270, ALTITUDE=3)[2]
    # 1000 = d tan 3° + d² / 2R gives 18,566 m, where a flat Earth would give 19,081 m.
    assert (np.flatnonzero(shadow)[-1] - 103) * 10 == pytest.approx(18_566, abs=50)


@pytest.mark.parametrize(
    ("epsg", "resolution"), [(32633, 0.5), (3857, 1.5), (4326, 5e-6), (2263, 2)]
)
def test_a_towers_shadow_ends_at_the_true_place(tmp_path, epsg, resolution):
    # Far from UTM's central meridian, where grid north is 2.7° off; or in New York, in feet.
    lon, lat = (17.9, 70) if epsg != 2263 else (-73.5, 40.7)
    around = osr.SpatialReference()
    around.ImportFromProj4(f"+proj=aeqd +lon_0={lon} +lat_0={lat} +datum=WGS84")

    def move(points, source, target):
        return np.array(osr.CoordinateTransformation(source, target).TransformPoints(points))[:, :2]

    corners = move([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)], around, crs_of(4326))
    tower = write_buildings(
        tmp_path / "tower.geojson", ([corners.tolist()], {"height": 40}), epsg=4326
    )
    extent = ",".join(map(str, move([(-60, -60), (200, 260)], around, crs_of(epsg)).ravel()))
    scene = open_scene("flat", LAYER="shadow", BUILDINGS=tower, CRS=f"EPSG:{epsg}", EXTENT=extent,
                       RESOLUTION=resolution, AZIMUTH=210, ALTITUDE=10)  # fmt: skip
    in_shadow = scene.ReadAsArray() == 1
    places = move(
        np.stack([axis[in_shadow] for axis in pixel_centres(scene)], 1).tolist(),
        crs_of(epsg),
        around,
    )
    tip = places[np.argmax(np.hypot(*places.T))]
    assert np.hypot(*(tip - (1 + sky(30, 0)[:2] * 40 / np.tan(np.radians(10))))) < 1.5


def test_light_reaches_into_a_courtyard(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((60, 60)))
    block = write_buildings(
        tmp_path / "b.geojson", ([box(10, 10, 40, 40), box(20, 20, 20, 20)], {"height": 8})
    )
    row = draw(dem, "shadow", BUILDINGS=block, AZIMUTH=270, ALTITUDE=45)[30]
    assert np.flatnonzero(row).tolist() == [*range(20, 28), *range(50, 58)]


def test_sun_hours(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((40, 200)))
    wall = write_buildings(tmp_path / "b.geojson", ([box(99, -3000, 1, 6000)], {"height": 1500}))
    # At 46.95° N the sun's centre is seen for 15 h 50 min on the longest day.
    open_ground = draw(dem, "sun-hours", TIME="2027-06-21", STEP=2)
    assert open_ground == pytest.approx(15.83, abs=0.06)
    beside_wall = draw(dem, "sun-hours", TIME="2027-06-21T00:00+02:00", STEP=2, BUILDINGS=wall)
    assert beside_wall[20, [98, 100]] == pytest.approx(15.83 / 2, abs=0.1)
    assert draw(dem, "sun-hours", TIME="2027-06-21T10:00Z/2027-06-21T12:30Z") == pytest.approx(
        2.5, abs=1e-4
    )
    assert draw(dem, "sun-hours", TIME="2027-06-20/2027-06-22", STEP=5) == pytest.approx(
        3 * 15.83, abs=0.3
    )
