"""Interrupted, repeated and shared runs lose nothing, and give the same bytes."""

import os
import resource
import shutil
import signal
import subprocess
import threading
import time

import numpy as np
import pytest
from osgeo import gdal

import cesium_terrain
from support.rasters import run
from support.scenes import hills, write_dem
from support.tilesets import write_file
from support.writing import contents, write

COMMAND = ["gdal_translate", "-q", "-of", "CesiumTerrain"]


@pytest.fixture(scope="module")
def dem(tmp_path_factory):
    return write_dem(
        tmp_path_factory.mktemp("source") / "dem.tif", hills(1500, 900), 7, 46, 0.0004, 4326
    )


@pytest.fixture(scope="module")
def unbroken(dem):
    return contents(write(dem, dem.with_name("unbroken")))


def cancel_halfway(dem, destination, **options):
    with pytest.raises((RuntimeError, AssertionError)):
        write(dem, destination, callback=lambda done, *_: done < 0.5, **options)


def wait_for_a_tile(folder):
    deadline = time.monotonic() + 60
    while not any(folder.glob("13/*/*.terrain")) and time.monotonic() < deadline:
        time.sleep(0.001)


def test_resume_after_a_kill(tmp_path, dem, unbroken):
    with subprocess.Popen(
        [*COMMAND, "--config", "GDAL_NUM_THREADS", "1", dem, tmp_path]
    ) as process:
        wait_for_a_tile(tmp_path)
        process.kill()
    assert not (tmp_path / "layer.json").exists()
    assert all(
        f.read_bytes() == unbroken[f.relative_to(tmp_path)] for f in tmp_path.rglob("*.terrain")
    )
    run(*COMMAND, "-co", "RESUME=YES", dem, tmp_path)
    assert contents(tmp_path) == unbroken


def test_resume_after_a_full_disk(tmp_path, dem, unbroken):
    def allow_only_small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    done = subprocess.run(
        [*COMMAND, dem, tmp_path], preexec_fn=allow_only_small_files, capture_output=True, text=True
    )
    assert done.returncode != 0
    assert ".terrain: cannot be written: File too large" in done.stderr
    assert not list(tmp_path.rglob("*.terrain*"))
    assert contents(write(dem, tmp_path, RESUME="YES")) == unbroken


def test_resume_keeps_finished_work_and_refuses_another_job(tmp_path, dem, unbroken):
    cancel_halfway(dem, tmp_path)
    first = min(tmp_path.glob("13/*/*"), key=lambda f: (-int(f.stem), f.parent.name))
    made = first.stat().st_mtime_ns
    changed = gdal.Translate("", str(dem), format="MEM")
    changed.GetRasterBand(1).WriteArray(hills(4, 9), 5, 5)
    for source, options in [(changed, {}), (dem, {"FILL": 3}), (dem, {"FORMAT": "MESH"})]:
        with pytest.raises(RuntimeError, match="unfinished run"):
            write(source, tmp_path, RESUME="YES", **options)
    assert contents(write(dem, tmp_path, RESUME="YES")) == unbroken
    assert first.stat().st_mtime_ns == made


@pytest.mark.parametrize(
    ("name", "options"), [("tiles", {}), ("tiles.mbtiles", {"FORMAT": "MESH"})]
)
def test_shards_and_threads_give_the_same_bytes(tmp_path, dem, monkeypatch, name, options):
    for shard in ("3/3", "1/3"):
        write(dem, tmp_path / name, SHARD=shard, **options)
    with pytest.raises(RuntimeError, match="run every shard first"):
        write(dem, tmp_path / name, SHARD="FINISH", **options)
    for shard in ("2/3", "FINISH"):
        write(dem, tmp_path / name, SHARD=shard, **options)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    monkeypatch.setenv("GDAL_NUM_THREADS", "1")
    assert contents(tmp_path / name) == contents(write(dem, tmp_path / f"one-{name}", **options))


def test_overwriting_touches_only_the_tileset(tmp_path, dem, unbroken, sample_tiles):
    shutil.copytree(sample_tiles, tmp_path, dirs_exist_ok=True)
    write_file(tmp_path / "16/notes.txt", b"mine")
    before = contents(tmp_path)
    others = {
        name: data
        for name, data in before.items()
        if name.suffix != ".terrain" and name.name != "layer.json"
    }
    for name in (tmp_path, f"CesiumTerrain:{tmp_path}", tmp_path / "layer.json"):
        cancel_halfway(dem, name)
    assert before.items() <= contents(tmp_path).items()
    run(*COMMAND, dem, tmp_path)
    assert contents(tmp_path) == unbroken | others
    tile = next(tmp_path.glob("0/*/*.terrain"))
    assert "a folder or an .mbtiles" in run(*COMMAND, dem, tile, status=1).stderr
    assert tile.exists()


def test_neither_the_source_nor_a_strangers_manifest_is_written_over(tmp_path, dem):
    folder, file = (
        write(dem, tmp_path / "tiles", MAXZOOM=9),
        write(dem, tmp_path / "a.mbtiles", MAXZOOM=9),
    )
    write_file(tmp_path / "other/layer.json", b'{"mine": 1}')
    before = contents(tmp_path)
    for source, destination in [
        (folder / "layer.json", folder),
        (folder, f"{folder}/."),
        (folder, folder / "layer.json"),
        (file, f"{tmp_path}/./a.mbtiles"),
    ]:
        for flags in ([], ["-b", "1"]):
            assert "source" in run(*COMMAND, *flags, source, destination, status=1).stderr.lower()
    assert "other than terrain" in run(*COMMAND, dem, tmp_path / "other", status=1).stderr
    assert contents(tmp_path) == before


def test_in_memory(dem):
    assert cesium_terrain.sample(write(dem, "/vsimem/tiles", MAXZOOM=10), 7.2, 45.8) > 0
    gdal.RmdirRecursive("/vsimem/tiles")


def test_dask_survives_the_loss_of_a_worker(tmp_path, dem, unbroken):
    from distributed import Client

    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        victim = next(iter(client.run(os.getpid).values()))
        killer = threading.Thread(
            target=lambda: (wait_for_a_tile(tmp_path), os.kill(victim, signal.SIGKILL))
        )
        killer.start()
        cesium_terrain.write_on_dask(client, dem, tmp_path)
        killer.join()
        assert victim not in client.run(os.getpid).values()
    assert contents(tmp_path) == unbroken


def test_a_resume_notices_another_water_mask(tmp_path, dem):
    water = np.zeros((600, 600))
    mask = write_dem(tmp_path / "water.tif", water, 7, 46, 0.001, 4326)
    write(dem, tmp_path / "tiles", WATER_MASK=mask, SHARD="1/2")
    water[50, 300] = 1
    write_dem(mask, water, 7, 46, 0.001, 4326)
    with pytest.raises(RuntimeError, match="other heights or water"):
        write(dem, tmp_path / "tiles", WATER_MASK=mask, RESUME="YES")


@pytest.mark.parametrize("source", ["own.tif", "other.tif"])
def test_python_deletes_no_raster_that_is_in_the_way(tmp_path, dem, source):
    for name in ("own.tif", "other.tif"):
        shutil.copy(dem, tmp_path / name)
    with pytest.raises(cesium_terrain.TerrainError, match="own.tif: is (a file|the source)"):
        cesium_terrain.write_tileset(tmp_path / source, tmp_path / "own.tif")
    assert contents(tmp_path / "own.tif") == contents(dem)
