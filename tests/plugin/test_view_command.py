import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support.rasters import open_raster, run
from support.scenes import NORTH, WEST, box, open_scene, ring, write_buildings, write_dem
from support.tilesets import block, flat, write_tileset

PLAIN = ["--intensity", 0, "--ambient", 1, "--haze", 0, "--style", "filled", "--no-antialias"]


def view(terrain, out, *flags):
    run("cesium-terrain", "view", terrain, out, "--overwrite", *flags)
    return open_raster(out).ReadAsArray().astype(int) if out.exists() else None


def is_colour(picture, *colour):
    return (picture == np.reshape(colour, (3, 1, 1))).all(axis=0)


@pytest.fixture
def tower(tmp_path):
    """22 m across and 20 m high, its south wall 110.6 m north of 0° N."""
    ring = [[-1e-4, 1e-3], [1e-4, 1e-3], [1e-4, 1.2e-3], [-1e-4, 1.2e-3], [-1e-4, 1e-3]]
    file = write_buildings(tmp_path / "tower.geojson", ([ring], {"height": 20}), epsg=4326)
    return ["--buildings", file, "--building-colors", "red", "--tint", "#0f0", "--size", "400x300"]


def test_straight_down_matches_the_map(tmp_path, sample_tiles, monkeypatch):
    town, sun = sample_tiles / "buildings.geojson", "2027-12-21T16:00Z"
    crs = "+proj=ortho +lon_0=-19.972 +lat_0=36.002 +datum=WGS84"
    flat_colour = {"TINT": "#bc9", "OUTLINES": "NO"}
    scene = open_scene(
        sample_tiles,
        BUILDINGS=town,
        TIME=sun,
        CRS=crs,
        EXTENT="-400,-300,400,300",
        RESOLUTION=1,
        **flat_colour,
    )
    flags = [
        "--buildings",
        town,
        "--time",
        sun,
        "--tint",
        "#bc9",
        "--style",
        "filled",
        "--size",
        "800x600",
        "--orthographic",
    ]
    flags += [
        "--target",
        "-19.972,36.002",
        "--heading",
        0,
        "--pitch",
        -90,
        "--distance",
        400 / math.tan(math.radians(20)),
    ]
    picture = view(sample_tiles, tmp_path / "down.tif", *flags)
    difference = np.abs(picture - scene.ReadAsArray()[:3]).max(axis=0)
    assert difference.mean() < 3
    assert (difference > 40).mean() < 0.005
    monkeypatch.setenv("GDAL_NUM_THREADS", "1")
    assert_array_equal(view(sample_tiles, tmp_path / "down.tif", *flags), picture)


@pytest.mark.parametrize("exaggeration", [1, 2])
def test_perspective_from_the_street(tmp_path, tower, exaggeration):
    flags = ["--eye", "0,0", "--heading", 0, "--fov", 90, "--exaggeration", exaggeration]
    picture = view("flat", tmp_path / "street.tif", *tower, *PLAIN, *flags)
    rows, columns = np.nonzero(is_colour(picture, 255, 0, 0))
    pixels_per_m = 200 / 110.574
    expected = [150 - 18.3 * exaggeration * pixels_per_m, 150 + 1.7 * exaggeration * pixels_per_m]
    assert [rows.min(), rows.max() + 1] == pytest.approx(expected, abs=0.51)
    assert [columns.min(), columns.max() + 1] == pytest.approx(
        [200 - 11.13 * pixels_per_m, 200 + 11.13 * pixels_per_m], abs=0.51
    )
    ground = is_colour(picture, 0, 255, 0)
    assert ground[157:].all()
    assert not ground[:149].any()


def test_lines_have_a_width_and_pass_behind_buildings(tmp_path, tower):
    def wire(height):
        line = {"type": "LineString", "coordinates": [[-1e-3, 2e-3, height], [1e-3, 2e-3, height]]}
        return write_buildings(tmp_path / "line.geojson", (line, {}), epsg=4326)

    flags = [
        *tower,
        *PLAIN,
        "--eye",
        "0,0,10",
        "--heading",
        0,
        "--fov",
        90,
        "--line-color",
        "blue",
        "--line-width",
        4,
    ]
    # At so glancing an angle, the nearer ground hides the lowest row of a draped line.
    for line_z, rows in [("own", [148, 149, 150, 151]), ("drape", [157, 158, 159])]:
        blue = is_colour(
            view("flat", tmp_path / "a.tif", *flags, "--lines", wire(10), "--line-z", line_z),
            0,
            0,
            255,
        )
        assert np.flatnonzero(blue[:, 120]).tolist() == rows
        assert not blue[:, 185:215].any()


def test_styles(tmp_path, tower):
    filled, outlined, wireframe = (
        view("flat", tmp_path / "a.tif", *tower, *PLAIN[:6], "--no-antialias", "--style", style)
        for style in ("filled", "outlined", "wireframe")
    )
    edges = (filled != outlined).any(axis=0)
    assert 0.002 < edges.mean() < 0.03
    assert_array_equal(wireframe[:, edges], outlined[:, edges])
    assert is_colour(wireframe, 255, 255, 255)[is_colour(outlined, 255, 0, 0)].mean() > 0.98


@pytest.mark.parametrize("projection", ["EPSG:4326", "EPSG:3857"])
def test_a_closed_globe_in_the_true_sun(tmp_path, projection):
    tiles = write_tileset(
        tmp_path / "tiles",
        flat(block(1, 0, 0, 4 if "4326" in projection else 2, 2)),
        projection=projection,
    )
    flags = [
        "--size",
        "300x300",
        "--tint",
        "white",
        "--orthographic",
        "--fov",
        90,
        "--distance",
        7e6,
    ]
    radius = np.hypot(*(np.indices((300, 300)) - 149.5)) * 14e6 / 300
    for pole in ("0,90", "0,-90"):
        globe = is_colour(
            view(tiles, tmp_path / "a.tif", *flags, *PLAIN, "--target", pole), 255, 255, 255
        )
        assert globe[radius < 6.35e6].all()
        assert not globe[radius > 6.4e6].any()
    at_dusk = view(
        tiles,
        tmp_path / "a.tif",
        *flags,
        "--target",
        "0,0",
        "--time",
        "2027-03-20T18:07Z",
        "--ambient",
        0,
    )
    assert at_dusk[0, 150, 20:140].min() > 50
    assert at_dusk[0, 150, 155:].max() < 10


def test_a_distant_view_reads_only_coarse_tiles(tmp_path, sample_tiles, serve):
    server = serve(sample_tiles)
    view(f"{server.url}/layer.json", tmp_path / "a.tif", "--distance", 100_000, "--size", "300x200")
    assert (
        sum(path.startswith("/16/") for path in server.paths()) < 40
    )  # Of 160; the camera is set on the deepest.


def test_frames(tmp_path, tower):
    fixed = ["--azimuth", 0, "--distance", 90]
    view("flat", tmp_path / "turn.tif", *tower, "--heading", 10, "--frames", 4, *fixed)
    third = view("flat", tmp_path / "third.tif", *tower, "--heading", 190, *fixed)
    assert np.abs(open_raster(tmp_path / "turn_0003.tif").ReadAsArray() - third).mean() < 1
    view(
        "flat",
        tmp_path / "day.tif",
        *tower,
        "--frames",
        3,
        "--time",
        "2027-03-20T08:00Z/2027-03-20T16:00Z",
    )
    noon = view("flat", tmp_path / "noon.tif", *tower, "--time", "2027-03-20T12:00Z")
    assert_array_equal(open_raster(tmp_path / "day_0002.tif").ReadAsArray(), noon)
    assert len(list(tmp_path.glob("*_000?.tif"))) == 7


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--size", "99999x10"], "at most 16384"),
        (["--pitch", 20], "under the ground"),
        (["--eye", "9,46.953,-5"], "under the ground"),
    ],
)
def test_refusals(tmp_path, flags, message):
    dem = write_dem(tmp_path / "dem.tif", np.full((50, 50), 80), WEST - 2000, NORTH + 2000, 100)
    assert (
        message in run("cesium-terrain", "view", dem, tmp_path / "a.png", *flags, status=1).stderr
    )
    assert not (tmp_path / "a.png").exists()


def test_a_cliffs_shadow_falls_along_a_wall_as_the_suns_rays_do(tmp_path):
    # A cliff 100 m high, the sun behind it in the west at 30°, and a hall from 40 to 120 m east of it.
    dem = write_dem(tmp_path / "dem.tif", np.tile(np.where(np.arange(200) < 21, 100, 0), (200, 1)))
    hall = write_buildings(tmp_path / "hall.geojson", ([box(60.5, 80, 80, 40)], {"height": 50}))
    flags = ["--buildings", hall, "--azimuth", 270, "--altitude", 30, "--ambient", 0, "--haze", 0]
    flags += ["--style", "filled", "--orthographic", "--pitch", -90, "--heading", 0]
    flags += ["--size", "200x20", "--fov", 90, "--distance", 100, "--building-colors", "red"]
    red, green, _ = view(dem, tmp_path / "a.tif", *flags, "--tint", "#0f0")[:, 10]
    lit_roof = np.flatnonzero((red > 0.7 * red.max()) & (green == 0))  # Half of the light.
    # The shadow's top comes down to the roof 50 m / tan 30° from the cliff.
    assert lit_roof[0] == pytest.approx(20 + 50 / math.tan(math.radians(30)), abs=3)
    assert lit_roof[-1] == pytest.approx(139, abs=1)


def test_a_spike_without_an_area_changes_nothing(tmp_path):
    angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    corners = list(zip(20 * np.cos(angles), 20 * np.sin(angles), strict=True))
    pictures = []
    for spike in ([], [corners[0], (200_000, 0)]):
        town = write_buildings(tmp_path / "a.json", ([ring(*spike, *corners)], {}))
        flags = ["--buildings", town, "--size", "99x99"]
        pictures.append(
            view(
                "flat",
                tmp_path / "a.tif",
                *flags,
                "--target",
                "8.998685,46.95443",
                "--distance",
                200,
            )
        )
    assert (abs(pictures[0] - pictures[1]) > 40).mean() < 0.01 < pictures[0].std()


@pytest.mark.parametrize("depth", [420, 5000])
def test_ground_below_sea_level_looks_the_same(tmp_path, depth):
    def ground(height):
        dem = write_dem(tmp_path / "dem.tif", np.full((200, 200), height))
        picture = view(dem, tmp_path / "a.png", *PLAIN, "--tint", "#0f0", "--size", "200x150")
        return is_colour(picture, 0, 255, 0).sum()

    assert ground(-depth) == pytest.approx(ground(0), rel=0.02)


def test_a_lone_house_fits(tmp_path):
    house = write_buildings(tmp_path / "a.geojson", ([box(0, 0, 10, 10)], {"height": 9}))
    flags = ["--buildings", house, "--building-colors", "red", "--size", "200x100"]
    red = is_colour(view("flat", tmp_path / "a.png", *PLAIN, *flags), 255, 0, 0)
    assert red.sum() == red[1:-1, 1:-1].sum() > 1000


def test_a_line_with_z_in_feet(tmp_path):
    def rows(z, crs):
        line = {"type": "LineString", "coordinates": ring((20, 99, z), (180, 99, z))[:2]}
        source = write_buildings(tmp_path / "a.geojson", (line, {}))
        run("ogr2ogr", "-a_srs", crs, tmp_path / f"{z}.gpkg", source)
        flags = ["--lines", tmp_path / f"{z}.gpkg", "--line-z", "own", "--line-color", "red"]
        picture = view(dem, tmp_path / "a.png", *PLAIN, *flags, "--size", "200x150")
        return np.flatnonzero(is_colour(picture, 255, 0, 0).any(axis=1)).tolist()

    dem = write_dem(tmp_path / "dem.tif", np.zeros((200, 200)))
    assert rows(100, "EPSG:32632+8228") == rows(30.48, "EPSG:32632") != []
