"""One tileset from many sources: who wins, how deep each goes, and where they meet."""

import json
import resource
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from osgeo import gdal, osr

import cesium_terrain
from cesium_terrain import TerrainError, sample
from support.meshes import read_mesh
from support.mosaics import VOID, assert_sound, differing, files_in, patch, tile, tiles_in, world
from support.rasters import open_raster, pixel_centres, run
from support.requirements import require_geoid
from support.scenes import crs_of, hills, write_buildings, write_dem
from support.tilesets import tile_to_degrees
from support.writing import manifest_of, write

FORMATS = pytest.mark.parametrize("kind", ["mesh", "heightmap"])


@FORMATS
def test_the_finest_wins_and_each_place_has_its_own_depth(tmp_path, kind):
    town = patch(tmp_path / "town.tif", 900, 7.4, 46.6, 0.0001, side=200)
    region = patch(tmp_path / "region.tif", 500, 7, 47, 0.01, side=100)
    report = tile([town, world(tmp_path), region], tmp_path / "t", format=kind)
    assert [source["deepest_level"] for source in report["sources"]] == [1, 9, 15]
    assert_sound(tmp_path / "t")
    assert_allclose(
        sample(tmp_path / "t", [7.41, 7.7, -60], [46.59, 46.3, 10]), [900, 500, 100], atol=0.11
    )
    # The town is 0.02 degrees wide, and a tile of level 15 is 0.0055.
    assert 16 <= len(list(tmp_path.glob("t/15/*/*"))) <= 25
    assert len(list(tmp_path.glob("t/10/*/*"))) <= 4
    assert report["tiles"] == len(tiles_in(tmp_path / "t")) < 120


def test_the_later_wins_among_equals_and_is_feathered_too(tmp_path):
    old = patch(tmp_path / "old.tif", 100, 7, 47, 0.001, side=400)
    new = patch(tmp_path / "new.tif", 130, 7.1, 46.9, 0.001, side=150)
    tile([old, new], tmp_path / "a")
    across = sample(tmp_path / "a", np.linspace(7.05, 7.18, 300), np.full(300, 46.83))
    assert_allclose(across[[0, 110, -1]], [100, 100, 130], atol=0.26)
    assert np.abs(np.diff(across)).max() < 3
    tile([new, old], tmp_path / "b")
    assert sample(tmp_path / "b", 7.18, 46.83) == pytest.approx(100, abs=0.01)


def test_voids_show_the_source_beneath_and_small_ones_harm_little(tmp_path):
    heights = np.full((300, 300), 150.0)
    heights[60:90, 60:90] = heights[200, 200] = VOID
    survey = patch(tmp_path / "survey.tif", heights, 7, 47, 0.001)
    tile([world(tmp_path), survey], tmp_path / "t", format="heightmap")
    found = sample(tmp_path / "t", [7.075, 7.2005, 7.204, 7.15], [46.925, 46.7995, 46.7995, 46.85])
    assert_allclose(found[[0, 2, 3]], [100, 150, 150], atol=0.11)
    assert found[1] < 130


@FORMATS
def test_there_is_no_crack_where_depths_meet(tmp_path, kind):
    region = patch(tmp_path / "region.tif", hills(200, 2000), 7, 47, 0.004)
    heights = hills(300, 300, seed=1) + 900
    heights[np.hypot(*np.mgrid[-150:150, -150:150]) > 140] = VOID
    town = patch(tmp_path / "town.tif", heights, 7.3, 46.7, 0.0003)
    level = tile([region, town], tmp_path / "t", format=kind)["deepest_level"]
    assert_sound(tmp_path / "t")
    along, nudge = np.linspace(0.01, 0.99, 99), 1e-6
    for file in (f for z in range(level - 3, level + 1) for f in tmp_path.glob(f"t/{z}/*/*")):
        z, x, y = int(file.parts[-3]), int(file.parts[-2]), int(file.stem)
        for side in (0, 1):
            for sides in (
                [(x + side + off + 0 * along, y + along) for off in (-nudge, nudge)],
                [(x + along, y + side + off + 0 * along) for off in (-nudge, nudge)],
            ):
                before, after = (sample(tmp_path / "t", *tile_to_degrees(z, *s)) for s in sides)
                assert_allclose(before, after, atol=0.21)


def test_a_finer_source_does_not_blunt_a_coarse_one_far_away(tmp_path):
    # Each pixel is a peak or a pit, and lies between the posts of level 9.
    heights = np.random.default_rng(1).uniform(0, 900, (100, 100))
    region = patch(tmp_path / "region.tif", heights, 7, 47, 0.01)
    town = patch(tmp_path / "town.tif", 400, 7.4, 46.42, 0.0001, side=50)
    tile([region, town], tmp_path / "t", max_error=1)
    assert_sound(tmp_path / "t")
    lon, lat = pixel_centres(open_raster(region))
    errors = np.abs(sample(tmp_path / "t", lon, lat) - heights)
    (file,) = tmp_path.glob("t/10/*/*")
    (west, east), (south, north) = tile_to_degrees(
        10, int(file.parent.name) + np.arange(2), int(file.stem) + np.arange(2)
    )
    inside = (west < lon) & (lon < east) & (south < lat) & (lat < north)
    assert inside.sum() > 250
    assert np.mean(errors[inside] < 1) > 0.6  # The rest lie along the lines where depths meet.


@FORMATS
@pytest.mark.parametrize("records_its_edge", [True, False])
def test_a_bases_fill_is_not_taken_for_ground(tmp_path, kind, records_its_edge):
    town = patch(tmp_path / "town.tif", 500, 7.4, 46.6, 0.0002, side=200)
    tile(town, tmp_path / "base", format=kind, **({} if records_its_edge else {"fill": 0}))
    if not records_its_edge:
        manifest = manifest_of(tmp_path / "base")
        kept = ["tilejson", "format", "scheme", "tiles", "projection", "available"]
        (tmp_path / "base/layer.json").write_text(json.dumps({key: manifest[key] for key in kept}))
    heights = np.full((200, 200), 500.0)
    heights[50:53, 50:53] = VOID
    region = patch(tmp_path / "region.tif", heights, 7.2, 46.8, 0.002)
    tile([tmp_path / "base", region], tmp_path / "t")
    assert_sound(tmp_path / "t")
    lon, lat = np.meshgrid(np.linspace(7.21, 7.59, 400), np.linspace(46.41, 46.79, 400))
    as_cesium_shows = cesium_terrain.open_terrain(tmp_path / "t", show_fill=True)
    assert_allclose(sample(as_cesium_shows, lon, lat), 500, atol=0.3)


def test_a_folder_of_dems_is_not_taken_for_the_tileset(tmp_path):
    (tmp_path / "sheets/north").mkdir(parents=True)
    patch(tmp_path / "sheets/north/a.tif", 500, 7, 47, 0.01, side=20)
    with pytest.raises(TerrainError, match=r"holds DEMs, such as .*a\.tif"):
        tile(world(tmp_path), tmp_path / "sheets", overwrite=True)
    assert [path.name for path in (tmp_path / "sheets").iterdir()] == ["north"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "\xe9t\xe9.tif".encode("cp1252"), "a.txt: is not UTF-8"),
        ("a.txt", "a.tif".encode("utf-16"), "a.txt: is not UTF-8"),
        ("a.json", rb'["C:\dems\a.tif"]', "a.json: is not JSON, in which each"),
    ],
)
def test_a_list_that_cannot_be_read_says_why(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TerrainError, match=cause):
        tile(tmp_path / name, tmp_path / "t")


def split_into_sheets(dem, folder, side):
    folder.mkdir()
    whole = open_raster(dem)
    for x, y in np.ndindex(whole.RasterXSize // side, whole.RasterYSize // side):
        gdal.Translate(str(folder / f"{x}-{y}.tif"), whole, srcWin=[x * side, y * side, side, side])
    return folder


@pytest.mark.parametrize("maxzoom", [None, 14])
def test_sheets_join_as_one(tmp_path, maxzoom):
    dem = write_dem(tmp_path / "dem.tif", hills(300, 200), step=2)
    sheets = split_into_sheets(dem, tmp_path / "sheets", 50)
    (sheets / "readme.txt").write_text("These are sheets.")
    under = world(tmp_path)
    tile([under, dem], tmp_path / "whole", maxzoom=maxzoom, format="heightmap")
    report = tile([under, sheets], tmp_path / "joined", maxzoom=maxzoom, format="heightmap")
    assert report["sources"][1]["sheets"] == 36
    assert differing(tiles_in(tmp_path / "whole"), tiles_in(tmp_path / "joined")) == []


def test_sheets_that_do_not_line_up_leave_no_trench(tmp_path):
    west = patch(tmp_path / "west.tif", 500, 7, 47, 0.001, side=100)
    east = patch(tmp_path / "east.tif", 500, 7.1, 47, 0.1 / 103, side=103)
    tile([world(tmp_path), west, east], tmp_path / "t")
    assert_allclose(
        sample(tmp_path / "t", np.linspace(7.05, 7.15, 200), np.full(200, 46.95)), 500, atol=0.01
    )


def test_more_sheets_than_file_handles(tmp_path):
    dem = patch(tmp_path / "dem.tif", hills(200, 100), 7, 47, 0.001)
    sheets = split_into_sheets(dem, tmp_path / "sheets", 10)
    subprocess.run(
        ["cesium-terrain", "tile", "-q", sheets, tmp_path / "t", "--vertical-crs", "none"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128)),
        check=True,
    )
    assert cesium_terrain.check(tmp_path / "t", against=dem)["against"]["worst_error_m"] <= 0.25


def test_a_recipe_gives_each_source_its_own_meaning(tmp_path):
    require_geoid()
    patch(tmp_path / "sea level.tif", 100, 7, 47, 0.01, side=100)
    write_dem(tmp_path / "feet.tif", np.full((200, 200), 1000), 2_600_000, 1_150_000, 5, epsg=None)
    sources = [
        {"path": "sea level.tif", "vertical-crs": "EGM96"},
        {"path": "feet.tif", "unit": "ft", "crs": "EPSG:2056", "offset": 2, "maxzoom": 15},
    ]
    (tmp_path / "recipe.json").write_text(json.dumps({"sources": sources}), encoding="utf-8-sig")
    assert tile(tmp_path / "recipe.json", tmp_path / "t")["deepest_level"] == 15
    lon, lat, _ = osr.CoordinateTransformation(crs_of(2056), crs_of(4326)).TransformPoint(
        2_600_500, 1_149_500
    )
    geoid = osr.CoordinateTransformation(crs_of(9707), crs_of(4979)).TransformPoint(7.8, 46.2, 100)[
        2
    ]
    assert_allclose(sample(tmp_path / "t", [lon, 7.8], [lat, 46.2]), [306.8, geoid], atol=0.26)

    (tmp_path / "recipe.json").write_text('[{"path": "feet.tif", "units": "ft"}]')
    with pytest.raises(TerrainError, match=r'recipe\.json: feet\.tif: has "units".* unit,'):
        tile(tmp_path / "recipe.json", tmp_path / "other")


def test_a_list_as_windows_saves_it(tmp_path):
    (tmp_path / "dems").mkdir()
    dems = [patch(tmp_path / f"dems/{i} ü.tif", i, 7 + i, 47, 0.01, side=50) for i in (1, 2)]
    listed = '# Two sheets\r\n"dems\\1 ü.tif"\r\n\r\ndems/2 ü.tif  \r\n'
    (tmp_path / "list.txt").write_bytes(listed.encode("utf-8-sig"))
    tile(tmp_path / "list.txt", tmp_path / "a")
    tile(dems, tmp_path / "b")
    assert files_in(tmp_path / "a") == files_in(tmp_path / "b")


@pytest.mark.parametrize("fault", ["absent", "damaged", "no CRS", "empty folder"])
def test_a_bad_source_is_named_before_anything_is_written(tmp_path, fault):
    bad = tmp_path / "bad.tif"
    if fault == "damaged":
        bad.write_text("no raster")
    elif fault == "no CRS":
        write_dem(bad, np.ones((9, 9)), epsg=None)
    elif fault == "empty folder":
        bad.mkdir()
    sources, before = [world(tmp_path), bad], set(tmp_path.iterdir())
    for name in ("t", "t.mbtiles"):
        assert (
            "bad.tif" in run("cesium-terrain", "tile", *sources, tmp_path / name, status=1).stderr
        )
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(
    ("offset", "noise", "is_said"), [(48, 3, True), (0, 3, False), (4, 30, False)]
)
def test_a_steady_offset_is_said(tmp_path, offset, noise, is_said):
    heights = hills(200, 500)
    under = patch(tmp_path / "under.tif", heights, 7, 47, 0.002)
    above = heights.repeat(2, 0).repeat(2, 1)[100:300, 100:300] + offset
    above += hills(200, 6 * noise, seed=5) - 3 * noise
    over = patch(tmp_path / "over.tif", above, 7.1, 46.9, 0.001)
    said = run("cesium-terrain", "tile", "-q", under, over, tmp_path / "t").stderr
    assert ("over.tif lies a steady 4" in said) == is_said


@pytest.mark.parametrize(("step", "way"), [(0.0005, "above"), (0.008, "below")])
def test_a_steady_offset_from_a_base_is_said(tmp_path, step, way):
    tile(patch(tmp_path / "old.tif", 100, 7, 47, 0.002, side=200), tmp_path / "base")
    new = patch(tmp_path / "new.tif", 148, 7, 47, step, side=100)
    said = run("cesium-terrain", "tile", "-q", tmp_path / "base", new, tmp_path / "t").stderr
    assert f"lies a steady 48 m {way}" in said


def test_one_source_gives_the_tiles_of_gdal_translate(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", hills(200, 300), step=3)
    tile(dem, tmp_path / "a")
    write(dem, tmp_path / "b", FORMAT="MESH", NORMALS="YES")
    assert tiles_in(tmp_path / "a") == tiles_in(tmp_path / "b")
    assert manifest_of(tmp_path / "a")["extensions"] == ["octvertexnormals"]


@pytest.mark.parametrize("name", ["t", "t.mbtiles", "t.zip"])
def test_shards_threads_and_resuming_give_the_same_bytes(tmp_path, name):
    sources = [
        world(tmp_path),
        patch(tmp_path / "region.tif", hills(300, 900), 7, 47, 0.003),
        write_dem(tmp_path / "town.tif", hills(300, 90), 380_000, 5_160_000, 20),
    ]
    tile(sources, tmp_path / f"whole-{name}")
    for shard, threads in [("2/2", "1"), ("1/2", "7"), ("finish", "2")]:
        gdal.SetConfigOption("GDAL_NUM_THREADS", threads)
        tile(sources, tmp_path / name, shard=shard)
    gdal.SetConfigOption("GDAL_NUM_THREADS", None)
    with pytest.raises(TerrainError, match="terminated"):
        tile(sources, tmp_path / f"cut-{name}", progress=lambda done: done < 0.5)
    tile(sources, tmp_path / f"cut-{name}", resume=True)
    assert (
        files_in(tmp_path / f"whole-{name}")
        == files_in(tmp_path / name)
        == files_in(tmp_path / f"cut-{name}")
    )


@pytest.mark.parametrize("projection", ["EPSG:4326", "EPSG:3857"])
@pytest.mark.parametrize("max_error", [0.5, 6])
def test_the_error_is_bounded_at_the_sources_pixels_and_reported(tmp_path, max_error, projection):
    heights = hills(200, 300) + np.random.default_rng(0).normal(0, 4, (200, 200)).astype("f")
    dem = write_dem(tmp_path / "dem.tif", heights, 400_000, 5_200_000, 30)
    report = tile(dem, tmp_path / "t", max_error=max_error, projection=projection)
    centres = np.stack(pixel_centres(open_raster(dem)), -1).reshape(-1, 2).tolist()
    lon, lat, _ = np.transpose(
        osr.CoordinateTransformation(crs_of(32632), crs_of(4326)).TransformPoints(centres)
    )
    errors = sample(tmp_path / "t", lon, lat) - heights.ravel()
    assert 0.8 * max_error < np.abs(errors).max() <= max_error
    for told, within in [
        (report, 0.08),
        (cesium_terrain.check(tmp_path / "t", against=dem)["against"], 1e-6),
    ]:
        assert told["worst_error_m"] == pytest.approx(np.abs(errors).max(), abs=within)
        assert told["rms_error_m"] == pytest.approx(np.sqrt(np.mean(errors**2)), abs=within)


def test_a_dry_run_writes_nothing_and_guesses_well(tmp_path):
    sources = [world(tmp_path), patch(tmp_path / "dem.tif", hills(900, 900), 7, 47, 0.001)]
    said = run("cesium-terrain", "tile", "--dry-run", *sources, tmp_path / "t").stdout
    assert "world.tif: levels 0 to 1" in said
    assert "dem.tif: levels 0 to 12" in said
    guess = tile(sources, tmp_path / "t", dry_run=True)
    assert not (tmp_path / "t").exists()
    real = tile(sources, tmp_path / "t")
    assert guess["tiles"] == pytest.approx(real["tiles"], rel=0.1)
    assert guess["bytes_written"] == pytest.approx(
        sum(map(len, tiles_in(tmp_path / "t").values())), rel=0.2
    )


def test_a_tileset_is_never_replaced_unasked(tmp_path):
    tile(world(tmp_path), tmp_path / "t")
    before = files_in(tmp_path / "t")
    with pytest.raises(TerrainError, match="is a tileset already"):
        tile(world(tmp_path, 200), tmp_path / "t")
    assert files_in(tmp_path / "t") == before
    tile(tmp_path / "world.tif", tmp_path / "t", overwrite=True)
    assert sample(tmp_path / "t", 0, 0) == 200


def test_water_from_polygons(tmp_path):
    def square(west, south, side):
        return [
            [west + side * x, south + side * y] for x, y in [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]
        ]

    lake_with_island, pond_over_its_shore = (
        [square(7.1, 46.6, 0.3), square(7.2, 46.7, 0.1)],
        [square(7.35, 46.55, 0.1)[::-1]],
    )
    water = write_buildings(
        tmp_path / "water.geojson", (lake_with_island, {}), (pond_over_its_shore, {}), epsg=4326
    )
    tile(patch(tmp_path / "dem.tif", 400, 7, 47, 0.005, side=100), tmp_path / "t", water=water)
    assert "watermask" in manifest_of(tmp_path / "t")["extensions"]
    mask = open_raster(f"CesiumTerrain:{tmp_path / 't'}:water_mask")
    lon, lat = pixel_centres(mask)

    def is_in(west, south, side):
        return (lon > west) & (lon < west + side) & (lat > south) & (lat < south + side)

    expected = is_in(7.1, 46.6, 0.3) & ~is_in(7.2, 46.7, 0.1) | is_in(7.35, 46.55, 0.1)
    assert np.array_equal(mask.ReadAsArray() == 255, expected)
    assert all(2 in read_mesh(file).extensions for file in tmp_path.glob("t/*/*/*.terrain"))


def test_a_finer_patch_leaves_no_margin_around_the_raster(tmp_path):
    region = write_dem(tmp_path / "region.tif", np.full((100, 150), 50), 7.33, 43.8, 0.001, 4326)
    patch = write_dem(tmp_path / "patch.tif", np.full((50, 50), 50), 7.4, 43.75, 0.0001, 4326)
    cesium_terrain.tile([region, patch], tmp_path / "tiles", vertical_crs="none")
    tiles = gdal.Open(str(tmp_path / "tiles"))
    west, step, _, north, *_ = tiles.GetGeoTransform()
    found = west, north, west + step * tiles.RasterXSize, north - step * tiles.RasterYSize
    assert found == pytest.approx((7.33, 43.8, 7.48, 43.7), abs=1e-4)
