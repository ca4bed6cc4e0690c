"""Pictures to publish: coloured layers, figures, animations, and layers in a view."""

import math
import os
import pickle
import shutil
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cesium_terrain
from support.animations import gif_frames, webp_delays
from support.rasters import open_raster, run
from support.scenes import box, write_buildings, write_dem

UNLIT = {"ambient": 1, "intensity": 0, "haze": 0, "style": "filled"}
# A metre to a pixel, in a picture that is 200 wide.
TO_SCALE = {"orthographic": True, "fov": 90, "distance": 100, "size": "200x100"}


@pytest.fixture
def dem(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_dem(tmp_path / "dem.tif", np.full((200, 200), 50))


@pytest.fixture
def tower(tmp_path):
    return write_buildings(tmp_path / "tower.json", ([box(80, 80, 40, 40)], {"height": 30}))


def decoded(data, folder):
    (folder / "decoded").write_bytes(data)
    raster = open_raster(folder / "decoded")
    table, pixels = raster.GetRasterBand(1).GetColorTable(), raster.ReadAsArray()
    if table is None:
        return pixels.astype(int)
    colours = np.array([table.GetColorEntry(i)[:3] for i in range(table.GetCount())])
    return colours[pixels].transpose(2, 0, 1)


@pytest.mark.parametrize("layer", ["sun-hours", "sky-view", "irradiation"])
def test_a_layer_as_png_is_lighter_where_it_is_more(tmp_path, dem, tower, layer):
    options = {"buildings": tower, "like": dem, "layer": layer, "time": "2027-12-21", "step": 60}
    values = cesium_terrain.shade(dem, **options)
    png = cesium_terrain.shade(dem, "a.png", **options)
    band = (raster := open_raster(png)).GetRasterBand(1)
    assert raster.ReadAsArray() * band.GetScale() == pytest.approx(values, abs=band.GetScale())
    table = np.array([band.GetColorTable().GetColorEntry(i)[:3] for i in range(0, 255, 8)])
    # To normal eyes, and without red or green cones (Viénot, Brettel and Mollon, 1999).
    for weights in ([0.21, 0.72, 0.07], [0.10, 0.83, 0.07], [0.27, 0.66, 0.07]):
        assert (np.diff((table / 255) ** 2.2 @ weights) > 0).all()
    assert_array_equal(
        decoded(values._repr_png_(), tmp_path), decoded((tmp_path / png).read_bytes(), tmp_path)
    )


def test_a_figure_keeps_its_map_in_place_and_has_a_true_scale(dem, tower):
    options = {"buildings": tower, "like": dem, "resolution": 0.25}
    plain = cesium_terrain.shade(dem, as_dataset=True, **options)
    figure = open_raster(cesium_terrain.shade(dem, "a.tif", figure=True, **options))
    west, _, _, north, _, _ = np.subtract(plain.GetGeoTransform(), figure.GetGeoTransform())
    left, top, pixels = round(west * 4), round(-north * 4), figure.ReadAsArray()
    assert_array_equal(pixels[:, top : top + 800, left : left + 800], plain.ReadAsArray()[:3])
    assert (pixels[0, :top] < 60).sum() > 300
    is_ink = pixels[0, top + 800 :] < 60
    longest = max(len(part) for row in is_ink for part in row.tobytes().split(b"\0"))
    assert longest * 0.25 in (20, 50)


def test_a_figure_credits_its_data_and_says_what_it_cannot_write(tmp_path, dem):
    run("gdal_translate", "-mo", "ATTRIBUTION=&copy; <a href='x'>A &amp; B</a> & C", dem, "b.tif")
    scene = cesium_terrain.shade("b.tif", as_dataset=True, time="2027-06-21T15:30+02:00")
    assert scene.GetMetadataItem("CREDIT", "FIGURE") == "© A & B & C"
    assert scene.GetMetadataItem("TIME", "FIGURE") == "2027-06-21  15:30 UTC+02:00"
    cesium_terrain.save(scene, "short.png", figure=True, title="Zürich")
    cesium_terrain.save(scene, "long.png", figure=True, title="Zürich " * 30)
    assert open_raster("long.png").RasterYSize > open_raster("short.png").RasterYSize + 50
    said = run("cesium-terrain", "shade", dem, "a.png", "--title", "\U0010ff00").stderr
    assert "no installed font" in said


def test_an_orbit_as_gif_has_the_frames_that_files_would(tmp_path, dem, tower):
    options = {"buildings": tower, "size": "160x120", "frames": 3}
    frames = gif_frames(tmp_path / cesium_terrain.view(dem, "a.gif", fps=3, **options))
    assert [delay for delay, _ in frames] == [0.33, 0.34, 0.33]
    cesium_terrain.view(dem, "a.tif", **options)
    for number, (_, frame) in enumerate(frames, 1):
        error = np.abs(decoded(frame, tmp_path) - open_raster(f"a_000{number}.tif").ReadAsArray())
        assert error.mean() < 1.5


def test_a_day_on_a_map_runs_from_sunrise_to_sunset_with_a_clock(tmp_path, dem, tower):
    options = {
        "buildings": tower,
        "like": dem,
        "layer": "shadow",
        "time": "2027-03-20",
        "frames": 3,
    }
    cesium_terrain.shade(dem, "day.tif", **options)
    files = [open_raster(f"day_000{number}.tif") for number in (1, 2, 3)]
    suns = [
        [float(f.GetMetadataItem(f"SUN_{angle}")) for angle in ("AZIMUTH", "ALTITUDE")]
        for f in files
    ]
    assert np.array(suns) == pytest.approx(np.array([[91, 1], [180, 43], [269, 1]]), abs=1)
    frames = gif_frames(tmp_path / cesium_terrain.shade(dem, "day.gif", **options))
    pictures = [decoded(frame, tmp_path)[0] for _, frame in frames]
    for picture, file in zip(pictures, files, strict=True):
        assert_array_equal(picture[45:] < 128, file.ReadAsArray()[45:])
    assert (pictures[0][:45] != pictures[1][:45]).sum() > 50


def test_webp_is_one_animation_unless_a_format_is_given(tmp_path, dem, tower):
    flags = ["--buildings", tower, "--size", "64x48", "--frames", 3]
    run("cesium-terrain", "view", dem, "a.webp", *flags, "--fps", 4)
    assert webp_delays(tmp_path / "a.webp") == [0.25] * 3
    run("cesium-terrain", "view", dem, "b.webp", *flags, "--format", "WEBP")
    assert len(list(tmp_path.glob("b_000?.webp"))) == 3


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ('for last; do :; done; /bin/cat > "${last#file:}"', ""),
        ("/bin/cat >/dev/null; exit 1", "ffmpeg has failed"),
        ("exit 1", "ffmpeg has failed"),
        (None, "not on the PATH"),
    ],
)
def test_mp4_goes_through_ffmpeg(tmp_path, dem, monkeypatch, script, message):
    program = shutil.which("cesium-terrain")
    (tmp_path / "bin").mkdir()
    if script:
        (tmp_path / "bin/ffmpeg").write_text(f"#!/bin/sh\n{script}\n")
        os.chmod(tmp_path / "bin/ffmpeg", 0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    (tmp_path / "a.mp4").write_text("old")
    flags = ["--size", "200x150", "--frames", 2, "--overwrite"]
    assert message in run(program, "view", dem, "a.mp4", *flags, status=1 if message else 0).stderr
    written = (tmp_path / "a.mp4").read_bytes()
    assert written == b"old" if message else written.count(b"P6\n200 150\n255\n") == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layer": "sun-hours", "time": "2027-03-20", "frames": 2}, "move its sun"),
        ({"time": "2027-03-20/2027-03-22"}, "time of day"),
        ({"time": "2027-03-20T15:00Z/2027-03-20T09:00Z"}, "ends after it begins"),
        ({"layer": "surface", "figure": True}, "no colours"),
    ],
)
def test_refusals(tmp_path, dem, options, message):
    with pytest.raises(cesium_terrain.TerrainError, match=message):
        cesium_terrain.shade(dem, "a.gif", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["dem.tif"]


def test_a_terrain_stands_on_a_base_with_a_straight_edge(dem):
    options = (
        UNLIT
        | TO_SCALE
        | {"heading": 0, "pitch": -0.01, "distance": 125, "size": "250x60", "tint": "white"}
    )
    is_base = cesium_terrain.view(dem, **options)[2] < 200
    assert is_base.sum(axis=0)[26:224] == pytest.approx(6, abs=1)
    assert is_base.any(axis=0).sum() == pytest.approx(200, abs=1)
    assert (cesium_terrain.view(dem, base=False, **options)[2] < 200).sum(axis=0).max() <= 1
    from_above = cesium_terrain.view(
        dem, **options | {"pitch": -90, "size": "250x250", "tint": "black"}
    )
    assert (from_above[0] < 150).sum() == pytest.approx(200 * 200, rel=0.004)


@pytest.mark.parametrize(("heading", "hours"), [(0, 8.4), (90, 4.2), (180, 0)])
def test_sun_hours_on_a_wall_are_those_of_the_way_that_it_faces(
    tmp_path, dem, tower, heading, hours
):
    # At 47° N in midwinter the sun is up for 8.4 hours, always in the south.
    options = {"buildings": tower, "layer": "sun-hours", "time": "2027-12-21"}
    wall = cesium_terrain.view(dem, heading=heading, pitch=-1, **TO_SCALE, **options)[:, 35, 100]
    raster = open_raster(cesium_terrain.shade(dem, "a.png", resolution=20, **options))
    table = np.array(
        [raster.GetRasterBand(1).GetColorTable().GetColorEntry(i)[:3] for i in range(255)]
    )
    likeness = table @ wall / np.linalg.norm(table, axis=1)
    assert likeness.argmax() * raster.GetRasterBand(1).GetScale() == pytest.approx(hours, abs=0.3)


def test_hours_are_lost_only_behind_the_proposal(dem, tower):
    options = TO_SCALE | {"size": "200x200", "pitch": -90, "heading": 0, "time": "2027-03-20"}
    lost = cesium_terrain.view(dem, proposal=tower, layer="hours-lost", **options)[1] < 200
    # At the equinox, a shadow's tip runs along a line at the height times the latitude's tangent.
    assert np.flatnonzero(lost[:, 100])[0] == pytest.approx(
        80 - 30 * math.tan(math.radians(47)), abs=3
    )
    assert not lost[125:].any()
    with pytest.raises(cesium_terrain.TerrainError, match="proposal"):
        cesium_terrain.view(dem, layer="hours-lost", **options)


@pytest.mark.parametrize(
    "layer",
    ["hillshade", "shadow", "surface", "building-id", "slope", "aspect", "sky-view", "irradiation"],
)
def test_every_layer_tells_a_wall_from_the_ground(dem, tower, layer):
    time = "2027-06-21" if layer == "irradiation" else "2027-06-21T11:30Z"
    options = TO_SCALE | {"heading": 180, "pitch": -30, "size": "100x100", "time": time, "step": 60}
    picture = cesium_terrain.view(dem, buildings=tower, layer=layer, **options).astype(int)
    assert np.abs(picture[:, 46, 50] - picture[:, 50, 10]).max() > 35


def test_results_show_in_a_notebook_and_stay_arrays(tmp_path, dem, tower):
    picture = cesium_terrain.view(dem, buildings=tower, size="60x40")
    assert_array_equal(decoded(picture._repr_png_(), tmp_path), picture)
    assert type(picture * 2) is type(pickle.loads(pickle.dumps(picture))) is np.ndarray
    assert type(picture.max()) is np.uint8
    assert picture[0]._repr_png_() is None
    assert (
        cesium_terrain.view(dem, "a.gif", size="9x9", frames=2)
        ._repr_html_()
        .startswith('<img src="data:image/gif')
    )
    scene = cesium_terrain.shade(dem, as_dataset=True)
    assert_array_equal(decoded(scene._repr_png_(), tmp_path), scene.ReadAsArray())
    watcher = weakref.ref(scene)
    del scene
    assert watcher() is None


def test_buildings_that_are_far_apart_give_a_view_of_the_largest(tmp_path):
    houses = [([box(x, 0, side, side)], {"height": 9}) for x, side in [(0, 8), (9000, 20)]]
    town = write_buildings(tmp_path / "a.json", *houses, ([box(0, 9000, 8, 8)], {"height": 9}))
    flags = ["--buildings", town, "--building-colors", "red", "--size", "160x90"]
    assert (
        "too far apart" in run("cesium-terrain", "view", "flat", tmp_path / "a.png", *flags).stderr
    )
    assert (open_raster(tmp_path / "a.png").ReadAsArray()[1] < 40).mean() > 0.03


def test_a_void_in_the_ground_is_bridged(tmp_path):
    heights = np.tile(np.arange(200.0), (200, 1))
    heights[70:130, 60:120] = -9999
    dem = write_dem(tmp_path / "dem.tif", heights, nodata=-9999)
    options = UNLIT | TO_SCALE | {"pitch": -45, "heading": 90, "size": "400x400", "distance": 50}
    assert (cesium_terrain.view(dem, tint="black", **options) == 0).all()


def test_a_roof_past_the_terrain_has_no_shadow_from_it(tmp_path):
    heights = np.zeros((200, 200))
    heights[60:140, 150:153] = 3  # Its shadow touches the hall's foot.
    dem = write_dem(tmp_path / "dem.tif", heights)
    hall = write_buildings(tmp_path / "a.json", ([box(155, 90, 140, 20)], {"height": 9}))
    options = TO_SCALE | {"pitch": -90, "heading": 0, "distance": 200, "style": "filled"}
    for azimuth in (90, 270):
        sun = {"azimuth": azimuth, "altitude": 20, "ambient": 0, "building_colors": "red"}
        red, green, _ = cesium_terrain.view(dem, buildings=hall, **options, **sun)[:, 50]
        assert ((red > 100) & (green == 0)).sum() == pytest.approx(70, abs=1)


def test_the_site_of_a_replaced_building_loses_nothing(tmp_path, dem, tower):
    old = write_buildings(tmp_path / "old.json", ([box(80, 40, 40, 80)], {"height": 9}))
    options = TO_SCALE | {"size": "200x200", "pitch": -90, "heading": 0, "time": "2027-03-20"}
    picture = cesium_terrain.view(dem, buildings=old, proposal=tower, layer="hours-lost", **options)
    assert np.ptp(picture[:, 43:77, 85:115], axis=(1, 2)).max() < 3


def test_heights_show_in_a_notebook_from_black_to_white(tmp_path, dem, tower):
    shown = decoded(
        cesium_terrain.shade(dem, buildings=tower, like=dem, layer="surface")._repr_png_(), tmp_path
    )
    assert (shown[0, 0, 0], shown[0, 100, 100]) == (0, 255)
