"""cesium-terrain copy."""

import json
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cesium_terrain
from cesium_terrain import TerrainError, copy, sample
from support.mosaics import VOID, assert_sound, files_in, patch, tile, tiles_in
from support.rasters import run
from support.scenes import hills
from support.writing import manifest_of

POINTS = np.meshgrid(np.linspace(6.95, 7.85, 40), np.linspace(46.15, 47.05, 40))


@pytest.fixture(params=["mesh", "heightmap"])
def tiles(request, tmp_path):
    heights = hills(400, 900)
    heights[100:150, 100:150] = VOID
    dem = patch(tmp_path / "dem.tif", heights, 7, 47, 0.002)
    tile(dem, tmp_path / "tiles", format=request.param, attribution="A <b>survey</b>")
    return tmp_path / "tiles"


def test_through_every_store_and_back(tmp_path, tiles, serve):
    last = serve(tiles).url
    for name in ("a.mbtiles", "b.zip", "c"):
        run("cesium-terrain", "copy", last, tmp_path / name)
        last = tmp_path / name
        assert_sound(last)
        assert_array_equal(sample(last, *POINTS), sample(tiles, *POINTS))
    assert zipfile.ZipFile(tmp_path / "b.zip").testzip() is None
    assert tiles_in(tiles) == tiles_in(tmp_path / "b.zip") == tiles_in(last)
    for key in ("attribution", "extensions", "available", "format", "version"):
        assert manifest_of(last)[key] == manifest_of(tiles)[key]
    assert manifest_of(last)["bounds"] == pytest.approx(manifest_of(tiles)["bounds"])


def test_a_cut_has_whole_tiles_unchanged(tmp_path, tiles):
    run(
        "cesium-terrain",
        "copy",
        tiles,
        tmp_path / "cut",
        "--extent",
        "7.4,46.4,7.5,46.5",
        "--maxzoom",
        10,
    )
    assert tiles_in(tmp_path / "cut").items() <= tiles_in(tiles).items()
    # A tile of level 10 is 180 / 1024 degrees wide.
    assert {name for name in tiles_in(tmp_path / "cut") if name.startswith("10/")} == {
        "10/1066/775.terrain",
        "10/1066/776.terrain",
    }
    assert manifest_of(tmp_path / "cut")["maxzoom"] == 10
    assert cesium_terrain.check(tmp_path / "cut")["ok"]
    with pytest.raises(TerrainError, match="no tile"):
        copy(tiles, tmp_path / "nothing", extent=[-50, 10, -49, 11])


@pytest.mark.parametrize(
    "fault",
    [
        {"maxzoom": 3},
        {"available": [[{"startX": 0, "startY": 0, "endX": 1, "endY": 0}]] * 3},
        {"format": None},
        None,
    ],
)
def test_it_mends_a_manifest(tmp_path, tiles, fault):
    right = manifest_of(tiles)
    other = "heightmap-1.0" if "mesh" in right["format"] else "quantized-mesh-1.0"
    wrong = right | {key: value or other for key, value in (fault or {}).items()}
    (tiles / "layer.json").write_text(json.dumps(wrong))
    if fault is None:
        (tiles / "layer.json").unlink()
    copy(tiles, tmp_path / "mended")
    assert cesium_terrain.check(tmp_path / "mended")["ok"]
    assert tiles_in(tmp_path / "mended") == tiles_in(tiles)
    assert all(
        manifest_of(tmp_path / "mended")[key] == right[key]
        for key in ("format", "maxzoom", "available")
    )


@pytest.mark.parametrize("name", ["c", "c.zip"])
def test_it_resumes_and_replaces_nothing_unasked(tmp_path, tiles, name):
    copy(tiles, tmp_path / f"whole-{name}")
    with pytest.raises(TerrainError, match="terminated"):
        copy(tiles, tmp_path / name, progress=lambda done: done < 0.5)
    copy(tiles, tmp_path / name, resume=True)
    assert files_in(tmp_path / name) == files_in(tmp_path / f"whole-{name}")
    with pytest.raises(TerrainError, match="is a tileset already"):
        copy(tiles, tmp_path / name)
    with pytest.raises(TerrainError, match="is the source too"):
        copy(tiles, tiles, overwrite=True)


def test_a_zip_file_of_other_things_stays(tmp_path, sample_tiles):
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        archive.writestr("thesis.txt", "Years of work")
    with pytest.raises(TerrainError, match="something other than terrain"):
        copy(sample_tiles, tmp_path / "work.zip", overwrite=True)


@pytest.mark.parametrize(
    "name",
    ["heightmap/dead-sea", "mesh/vcs-demo", "mesh/vcs-one-level", "mesh/tin-terrain-mercator"],
)
def test_other_producers_tiles(tmp_path, outside_data, name):
    copy(outside_data / name, tmp_path / "copy")
    assert set(tiles_in(outside_data / name).values()) <= set(tiles_in(tmp_path / "copy").values())
    kinds = {finding["kind"] for finding in cesium_terrain.check(tmp_path / "copy")["findings"]}
    assert not kinds & {
        "listed-but-absent",
        "present-but-unlisted",
        "missing-root",
        "missing-parent",
        "maxzoom",
        "no-availability",
    }
