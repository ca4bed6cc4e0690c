"""A full disk, a signal or a lack of memory fails the run, cuts no file and spares the old one."""

import gzip
import os
import resource
import signal
import subprocess
import sys
import time

import pytest
from osgeo import gdal

import cesium_terrain
from support.rasters import run
from support.scenes import hills, write_dem
from support.tilesets import heightmap, write_tileset
from support.writing import contents

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and devices")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_tileset(folder / "tiles", {(0, 1, 0): heightmap(250)})
    (folder / "in.csv").write_text("lon,lat\n" + "".join(f"7.{i},43.5\n" for i in range(200)))
    write_dem(folder / "dem.tif", hills(40, 30))
    return folder


def run_within(kind, limit, *command):
    def set_limit():
        resource.setrlimit(kind, (limit, limit))

    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, text=True, preexec_fn=set_limit, check=False)


def job(command, inputs, out):
    words = {
        "sample": [inputs / "tiles", inputs / "in.csv", out],
        "shade": [inputs / "dem.tif", out],
        "view": [inputs / "dem.tif", out, "--size", "64x48"],
    }
    return ["cesium-terrain", command, *words[command], "--overwrite", "--quiet"]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *(("sample", f"a.{e}") for e in ["csv", "geojson", "gpkg", "shp", "fgb", "kml", "xlsx"]),
        *(("shade", f"a.{e}") for e in ["tif", "png", "jpg"]),
        ("view", "a.png"),
    ],
)
def test_a_disk_that_is_one_byte_short(inputs, tmp_path, command, name):
    words = job(command, inputs, tmp_path / name)
    run(*words)
    before = contents(tmp_path)
    largest = max(len(content) for content in before.values())
    for limit in (largest - 8 if name == "a.xlsx" else largest - 1, 100):  # A zip's size varies.
        done = run_within(resource.RLIMIT_FSIZE, limit, *words)
        assert done.returncode == 1
        assert f"{tmp_path / name}: cannot be written: File too large" in done.stderr
        assert contents(tmp_path) == before
        assert len(list(tmp_path.iterdir())) == len(before)


def test_a_side_file_that_does_not_fit(inputs, tmp_path):
    words = [*job("shade", inputs, tmp_path / "a.png"), "--layer", "hillshade", "--intensity", "0"]
    run(*words)
    before = contents(tmp_path)
    limit = (tmp_path / "a.png").stat().st_size
    assert limit < (tmp_path / "a.png.aux.xml").stat().st_size
    assert run_within(resource.RLIMIT_FSIZE, limit, *words).returncode == 1
    assert contents(tmp_path) == before


def test_a_full_disk_in_python(inputs, tmp_path):
    script = "import cesium_terrain, sys; cesium_terrain.drape(*sys.argv[1:])"
    operands = [inputs / "tiles", inputs / "in.csv", tmp_path / "a.geojson"]
    done = run_within(resource.RLIMIT_FSIZE, 100, sys.executable, "-B", "-c", script, *operands)
    assert "TerrainError" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "words",
    [
        "sample tiles",
        "sample tiles in.csv",
        "sample tiles in.csv --format GeoJSON",
        "shade dem.tif /vsistdout/ --format PNG",
        "check tiles",
        "--help",
    ],
)
def test_full_standard_output(inputs, words):
    with open("/dev/full", "w") as full:
        pipes = {"input": b"7 43\n", "stdout": full, "stderr": subprocess.PIPE}
        done = subprocess.run(["cesium-terrain", *words.split()], cwd=inputs, check=False, **pipes)
    assert done.returncode == 1
    assert b"standard output cannot be written" in done.stderr


def test_virtual_files_and_pipes(inputs, tmp_path):
    run(*job("sample", inputs, f"/vsigzip/{tmp_path}/a.csv.gz"), "--format", "CSV")
    table = gzip.decompress((tmp_path / "a.csv.gz").read_bytes())
    assert table.startswith(b"lon,lat,height\n7.0,43.5,250\n")
    os.mkfifo(tmp_path / "pipe.csv")
    with subprocess.Popen(job("sample", inputs, tmp_path / "pipe.csv")):
        assert (tmp_path / "pipe.csv").read_bytes() == table
    assert (tmp_path / "pipe.csv").is_fifo()


@pytest.mark.parametrize("folder", ["/vsimem", None])
def test_cancelling_at_the_last_report_spares_the_old_file(inputs, tmp_path, folder):
    out = f"{folder or tmp_path}/old.csv"
    cesium_terrain.drape(inputs / "tiles", inputs / "in.csv", out)
    size = gdal.VSIStatL(out).size
    options = {"field": "z", "overwrite": True, "progress": lambda done: done < 1}
    with pytest.raises(cesium_terrain.TerrainError, match="User terminated"):
        cesium_terrain.drape(inputs / "tiles", inputs / "in.csv", out, **options)
    assert gdal.VSIStatL(out).size == size
    gdal.Unlink(out)


def start_long_map(inputs, out, hangup):
    words = ["cesium-terrain", "shade", inputs / "dem.tif", out, "--resolution", "0.002"]
    words += ["--co", "COMPRESS=DEFLATE", "--overwrite"]
    process = subprocess.Popen(
        words, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGHUP, hangup)
    )
    while process.poll() is None and not list(out.parent.glob(".partial-*/*")):
        time.sleep(0.002)
    return process


@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
def test_signals_clean_up_also_when_repeated(inputs, tmp_path, name):
    (tmp_path / "a.tif").write_text("precious")
    with start_long_map(inputs, tmp_path / "a.tif", signal.SIG_DFL) as process:
        while process.poll() is None:
            process.send_signal(signal.Signals[name])
            time.sleep(0.001)
    assert process.returncode == -signal.Signals[name]
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


def test_an_ignored_hangup_stays_ignored(inputs, tmp_path):
    with start_long_map(inputs, tmp_path / "a.tif", signal.SIG_IGN) as process:
        process.send_signal(signal.SIGHUP)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.terminate()
        assert process.wait() == -signal.SIGTERM


# Python meets a signal that came during native work as the next callback is entered. Here the
# handler is run at just that moment, by a profile function.
INTERRUPTED = """
import cesium_terrain, signal, sys
from functools import partial
from osgeo import gdal

gdal.UseExceptions()
name, inputs, out = sys.argv[1:]
signal.signal(signal.SIGINT, signal.default_int_handler)
dem, tiles = gdal.Open(f"{inputs}/dem.tif"), f"{inputs}/tiles"
work = {
    "save": partial(cesium_terrain.save, dem, f"{out}/old.tif", overwrite=True),
    "drape": partial(cesium_terrain.drape, tiles, f"{inputs}/in.csv", f"{out}/old.csv", overwrite=True),
    "write_tileset": partial(cesium_terrain.write_tileset, dem, f"{out}/new"),
    "check": partial(cesium_terrain.check, tiles),
}[name]

def on_entry(frame, event, _):
    if event == "call" and isinstance(frame.f_locals.get("done"), float):
        sys.setprofile(None)
        signal.raise_signal(signal.SIGINT)

try:
    sys.setprofile(on_entry)
    work()
except KeyboardInterrupt:
    print("stopped", signal.getsignal(signal.SIGINT) is signal.default_int_handler)
"""


@pytest.mark.parametrize("name", ["save", "drape", "write_tileset", "check"])
def test_ctrl_c_in_python(inputs, tmp_path, name):
    for old in ("old.tif", "old.csv"):
        (tmp_path / old).write_text("precious")
    done = run(sys.executable, "-c", INTERRUPTED, name, inputs, tmp_path)
    assert (done.stdout, done.stderr) == ("stopped True\n", "")
    assert [file.read_text() for file in tmp_path.glob("old.*")] == ["precious"] * 2
    assert not [*tmp_path.glob(".partial-*"), *tmp_path.glob("new/layer.json")]


def test_ctrl_c_ends_a_progress_function_that_waits(inputs):
    def wait(_):
        signal.setitimer(signal.ITIMER_REAL, 0.01)
        time.sleep(600)

    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            cesium_terrain.check(inputs / "tiles", progress=wait)
    finally:
        signal.signal(signal.SIGALRM, earlier)


def test_a_view_too_large_for_the_memory(inputs, tmp_path, monkeypatch):
    monkeypatch.setenv("GDAL_NUM_THREADS", "1")
    limit = (resource.RLIMIT_DATA, 150 << 20)
    words = job("view", inputs, tmp_path / "a.png")
    if run_within(*limit, *words).returncode != 0:
        pytest.skip("this build cannot start with so little memory")
    said = run_within(*limit, *words[:4], "--overwrite", "--size", "16000x4000").stderr
    assert f"out of memory while drawing a view of {inputs}/dem.tif; choose a smaller size" in said


def test_an_array_too_large_for_the_memory(inputs):
    with pytest.raises(cesium_terrain.TerrainError, match=r"while drawing a map of .* window"):
        cesium_terrain.shade(inputs / "dem.tif", resolution=4e-6)
