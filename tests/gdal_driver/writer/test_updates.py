"""Updating a tileset, and building on one whose DEMs are gone."""

import os
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import numpy as np
import pytest
from numpy.testing import assert_allclose

import cesium_terrain
from cesium_terrain import TerrainError, sample
from support.mosaics import VOID, assert_sound, differing, files_in, patch, tile, tiles_in, world
from support.scenes import hills, write_dem
from support.writing import manifest_of, write


def random_source(path, random):
    """They are of four sizes of pixel, in two CRSs, often on one lattice, and full of voids."""
    side, seed = int(random.integers(40, 260)), int(random.integers(1000))
    heights = hills(side, 300, seed) + 200
    heights[hills(side, 1, seed + 1) < random.choice([0, 0.2, 0.4])] = VOID
    column, row = (20 * random.integers(0, 12, 2)).tolist()
    if random.random() < 0.25:
        return write_dem(
            path, heights, 350_000 + 100 * column, 5_205_000 - 100 * row, 90, nodata=VOID
        )
    step = float(random.choice([0.0005, 0.001, 0.001, 0.004]))
    return patch(path, heights, 7 + column * 0.001, 47 - row * 0.001, step)


@pytest.mark.parametrize("seed", range(int(os.environ.get("UPDATE_SEEDS", "6"))))
def test_any_sequence_of_updates_equals_a_rebuild(tmp_path, seed):
    random = np.random.default_rng(seed)
    name, options = (
        ["t", "t.mbtiles", "t.zip"][seed % 3],
        {"format": ["mesh", "heightmap"][seed % 2]},
    )
    first = world(tmp_path) if seed % 4 < 2 else patch(tmp_path / "far.tif", 5, 20, 20, 0.1, side=9)
    sources = [first, random_source(tmp_path / "0.tif", random)]
    tile(sources, tmp_path / name, **options)
    for step in range(1, 6):
        action = (
            random.choice(["add", "add", "change", "remove", "reorder"])
            if len(sources) > 1
            else "add"
        )
        place = int(random.integers(1, max(2, len(sources))))
        if action == "add":
            sources.insert(place, random_source(tmp_path / f"{step}.tif", random))
        elif action == "change":
            random_source(sources[place], random)
        elif action == "remove":
            del sources[place]
        else:
            sources.append(sources.pop(place))
        cesium_terrain.tile(sources, tmp_path / name, update=True)
        tile(sources, tmp_path / f"rebuilt-{name}", overwrite=True, **options)
        assert differing(files_in(tmp_path / name), files_in(tmp_path / f"rebuilt-{name}")) == []
    assert cesium_terrain.check(tmp_path / name)["ok"]


def test_closing_a_void_far_away_bridges_all_of_it(tmp_path):
    heights = hills(1200, 300)[:200]
    heights[80:120, 30:] = VOID
    sources = [patch(tmp_path / "valley.tif", heights, 7, 47, 0.001)]
    tile(sources, tmp_path / "t")
    sources.append(patch(tmp_path / "dam.tif", 100, 8.2, 47, 0.001, side=200))
    for chosen in (sources, sources[:1]):
        tile(chosen, tmp_path / "t", update=True)
        tile(chosen, tmp_path / "rebuilt", overwrite=True)
        assert differing(files_in(tmp_path / "t"), files_in(tmp_path / "rebuilt")) == []
        filled = sample(cesium_terrain.open_terrain(tmp_path / "t", show_fill=True), 7.1, 46.9)
        assert (filled > 1) == (len(chosen) == 2)


@pytest.fixture
def country(tmp_path):
    return patch(tmp_path / "country.tif", hills(700, 900), 7, 47, 0.002)


@pytest.fixture
def survey(tmp_path):
    return patch(tmp_path / "survey.tif", 2000, 7.5, 46.5, 0.0002, side=150)


def test_only_touched_tiles_are_written_and_the_version_changes(tmp_path, country, survey):
    tiles = tmp_path / "t"
    tile(country, tiles)
    old, old_manifest = tiles_in(tiles), manifest_of(tiles)
    inodes = {name: (tiles / name).stat().st_ino for name in old}
    assert tile(country, tiles, update=True)["tiles_written"] == 0
    assert manifest_of(tiles) == old_manifest

    report = tile([country, survey], tiles, update=True)
    assert report["changes"] == {"added": [str(survey)], "changed": [], "removed": 0}
    rewritten = [name for name in old if (tiles / name).stat().st_ino != inodes[name]]
    assert set(rewritten) == set(differing(old, tiles_in(tiles))) & set(old)
    assert len(rewritten) < len(old) / 8
    assert manifest_of(tiles)["version"] != old_manifest["version"]
    assert manifest_of(tiles)["tiles"] == ["{z}/{x}/{y}.terrain?v={version}"]
    assert b"survey" not in b"".join(files_in(tiles).values())


def test_an_update_that_would_lose_something_is_refused(tmp_path, country, survey):
    tile(country, tmp_path / "t")
    write(country, tmp_path / "by-gdal")
    tile([tmp_path / "by-gdal", survey], tmp_path / "on-base")
    for name, sources, options, cause in [
        ("t", [survey], {}, "none of these sources"),
        ("t", [country], {"format": "heightmap"}, "another `format`"),
        ("by-gdal", [country], {}, "no records"),
        ("on-base", [survey], {}, "built on another tileset"),
    ]:
        before = files_in(tmp_path / name)
        with pytest.raises(TerrainError, match=f"{name}: .*{cause}"):
            tile(sources, tmp_path / name, update=True, **options)
        assert files_in(tmp_path / name) == before


@pytest.mark.parametrize("name", ["t", "t.mbtiles"])
def test_a_killed_update_leaves_a_tileset_that_loads(tmp_path, name):
    sources = [patch(tmp_path / "dem.tif", hills(500, 900), 7, 47, 0.002)]
    tile(sources, tmp_path / f"first-{name}", format="heightmap")
    sources.append(patch(tmp_path / "new.tif", hills(500, 90), 7.2, 46.8, 0.001))
    tile(sources, tmp_path / f"rebuilt-{name}", format="heightmap")
    command = ["cesium-terrain", "tile", "-q", "--update", *sources, tmp_path / name]
    took = 0.0
    for share in (None, 0.5, 0.7, 0.85, 0.95):
        shutil.rmtree(tmp_path / name, ignore_errors=True)
        (shutil.copytree if name == "t" else shutil.copy)(
            tmp_path / f"first-{name}", tmp_path / name
        )
        start, process = time.monotonic(), subprocess.Popen(command)
        if share:
            time.sleep(share * took)
            process.send_signal(signal.SIGKILL)
        process.wait()
        took = took or time.monotonic() - start
        kinds = {finding["kind"] for finding in cesium_terrain.check(tmp_path / name)["findings"]}
        assert not kinds & {"listed-but-absent", "damaged", "missing-root", "missing-parent"}
        subprocess.run(command, check=True)
        assert differing(files_in(tmp_path / name), files_in(tmp_path / f"rebuilt-{name}")) == []


def test_an_update_of_mbtiles_that_a_kill_has_left_with_a_log(tmp_path, country, survey):
    tile(country, tmp_path / "t.mbtiles", maxzoom=9)
    with closing(sqlite3.connect(tmp_path / "t.mbtiles")) as database:
        database.execute("PRAGMA journal_mode = WAL")
    tile([country, survey], tmp_path / "t.mbtiles", update=True, maxzoom=14)
    assert sample(tmp_path / "t.mbtiles", 7.515, 46.485) == pytest.approx(2000, abs=0.11)
    assert [path.name for path in tmp_path.glob("t.*")] == ["t.mbtiles"]


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("kind", ["mesh", "heightmap"])
def test_a_base_keeps_the_tiles_that_nothing_touches(tmp_path, country, survey, kind, in_place):
    base = write(country, tmp_path / "base", FORMAT=kind, ATTRIBUTION="A survey")
    old, far = tiles_in(base), ([7.1, 7.49, 8.3], [46.9, 46.49, 45.7])
    expected = sample(base, *far)
    country.unlink()
    result = base if in_place else tmp_path / "t"
    tile([base, survey], result, update=in_place)
    assert_sound(result)
    changed = [name for name in differing(old, tiles_in(result)) if name in old]
    assert 0 < len(changed) <= 4 * 12
    assert sample(result, 7.515, 46.485) == pytest.approx(2000, abs=0.11)
    assert_allclose(sample(result, *far), expected, atol=2)
    assert np.isnan(sample(result, 6.9, 46.5))
    assert manifest_of(result)["attribution"] == "A survey"


def test_a_base_that_is_finer_stays_on_top(tmp_path, survey):
    base = write(survey, tmp_path / "base")
    tile([base, patch(tmp_path / "region.tif", 300, 7, 47, 0.01, side=100)], tmp_path / "t")
    assert_allclose(sample(tmp_path / "t", [7.515, 7.2], [46.485, 46.8]), [2000, 300], atol=0.11)


@pytest.mark.parametrize("base", ["heightmap/dead-sea", "mesh/vcs-demo", "mesh/pietersberg"])
def test_another_producers_tileset_as_the_base(tmp_path, outside_data, base):
    old = cesium_terrain.open_terrain(outside_data / base)
    west, step, _, north, *_ = old.GetGeoTransform()
    lon, lat = west + step * old.RasterXSize / 2, north - step * old.RasterYSize / 2
    survey = patch(tmp_path / "survey.tif", 3000, lon, lat, 1e-5, side=200)
    tile([outside_data / base, survey], tmp_path / "t")
    assert sample(tmp_path / "t", lon + 1e-3, lat - 1e-3) == pytest.approx(3000, abs=0.11)
    before, after = tiles_in(outside_data / base), tiles_in(tmp_path / "t")
    assert sum(after[name] != data for name, data in before.items()) <= 30
    kinds = {finding["kind"] for finding in cesium_terrain.check(tmp_path / "t")["findings"]}
    assert not kinds & {
        "listed-but-absent",
        "present-but-unlisted",
        "missing-root",
        "missing-parent",
        "damaged",
    }
