"""The shapes and colours that footprints are tagged with."""

import numpy as np
import pytest

from support.scenes import box, draw, ring, write_buildings, write_dem

# Metres from the middle of a house that is 40 m long and 20 m wide.
SOUTH, EAST = np.mgrid[-9.5:10, -19.5:20]
ACROSS, ALONG = np.abs(SOUTH), np.abs(EAST)


@pytest.fixture
def house(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((60, 60)))

    def drawn(tags, layer="surface", outline=None, **options):
        town = write_buildings(tmp_path / "a.json", ([outline or box(10, 30, 40, 20)], tags))
        return draw(dem, layer, BUILDINGS=town, **options)

    return drawn


@pytest.mark.parametrize(
    ("tags", "share"),
    [
        ({"roof:shape": "gabled"}, 1 - ACROSS / 10),
        ({"roof:shape": "gabled", "roof:orientation": "across"}, 1 - ALONG / 20),
        ({"roof:shape": "Gabled", "roof:direction": "85"}, 1 - ALONG / 20),
        ({"roof:shape": "hipped"}, np.minimum(10 - ACROSS, 20 - ALONG) / 10),
        ({"roof:shape": "pyramidal"}, 1 - np.maximum(ACROSS / 10, ALONG / 20)),
        ({"roof:shape": "skillion", "roof:direction": "S"}, (10 - SOUTH) / 20),
        ({"roof:shape": "skillion", "roof:direction": "W"}, (20 + EAST) / 40),
        ({"Roof Shape": "skillion", "roof-direction": "270,0"}, (20 + EAST) / 40),
        ({"roof:shape": "flat"}, 1 + 0 * ACROSS),
        ({"roof:shape": "9.0"}, 1 + 0 * ACROSS),
    ],
)
def test_shapes(house, tags, share):
    surface = house({"height": 14, "roof:height": 6} | tags)
    assert surface[30:50, 10:50] == pytest.approx(8 + 6 * share, abs=0.01)
    assert np.count_nonzero(surface) == 800


def test_a_dome_is_near_a_hemisphere(house):
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    circle = ring(*zip(30 + 20 * np.cos(angles), 30 + 20 * np.sin(angles), strict=True))
    surface = house({"height": 30, "roof:height": 20, "roof:shape": "dome"}, outline=circle)
    radius = np.hypot(*np.mgrid[-29.5:30, -29.5:30])
    inner = radius < 17
    assert surface[inner] == pytest.approx(10 + np.sqrt(400 - radius[inner] ** 2), abs=0.8)


def test_storeys_end_at_the_eaves_and_a_height_at_the_ridge(house):
    assert house({"building:levels": 2, "roof:shape": "gabled"})[30, 30] == pytest.approx(
        6.3, abs=0.01
    )
    assert house({"height": 6, "roof:shape": "gabled"}).max() == pytest.approx(6, abs=0.2)
    assert house({"height": 6, "roof:shape": "gabled"}, ROOF_SHAPES="NO")[30, 30] == 6


def test_a_gable_casts_its_own_shadow(house):
    tags = {"height": 14, "roof:height": 10, "roof:shape": "gabled", "roof:orientation": "across"}
    lengths = house(tags, "shadow", AZIMUTH=180, ALTITUDE=45)[:30, 10:50].sum(axis=0)
    assert lengths == pytest.approx(14 - ALONG[0] / 2, abs=0.6)


def test_a_roof_over_a_courtyard_has_no_leak(house):
    outline = ring((10, 30), (50, 30), (50, 50), (38, 50), (38, 37), (22, 37), (22, 50), (10, 50))
    tags = {"height": 14, "roof:shape": "hipped"}
    shadow = house(tags, "shadow", outline, AZIMUTH=180, ALTITUDE=45)
    assert shadow[23:30, 10:50].all()


def test_colours(house):
    def roof(tags, **options):
        return house(tags, "picture", AMBIENT=1, INTENSITY=0, **options)[:3, 40, 30].astype(int)

    assert np.ptp(roof({"height": 9})) < 20
    red, green, blue = roof({"height": 9, "roof:colour": "#c03010"})
    assert red > green + 60 > blue + 60
    assert roof({"roof:colour": "red"}, BUILDING_COLORS="blue").tolist() == [0, 0, 255]
    assert roof({}, MARK_GUESSED="YES")[2] > roof({}, MARK_GUESSED="YES")[0] + 40
    assert np.ptp(roof({"height": 9}, MARK_GUESSED="YES")) < 20
