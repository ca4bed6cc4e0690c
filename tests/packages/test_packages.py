"""Each way of installing does the main job by itself: from a copy of the sources that is gone by
then, in another folder, and with no variable set."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.oracle import cesium_heights

ROOT = Path(__file__).parents[2]
PLACE = -19.975, 36.007
SCRIPT = f"""
import cesium_terrain
from osgeo import gdal
print(cesium_terrain.sample(gdal.Open("sample_tiles"), *{PLACE}))
print(gdal.GetDriverByName("CesiumTerrain").GetMetadata("MODULE")["PATH"])
assert cesium_terrain.shade("sample_tiles", buildings="sample_tiles/buildings.geojson").any()
assert cesium_terrain.view("sample_tiles", size="90x60", figure=True).any()
"""


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Returns CesiumJS's height at PLACE."""
    shutil.copytree(ROOT / "sample_tiles", tmp_path / "sample_tiles")
    monkeypatch.chdir(tmp_path)
    for name in ["GDAL_DRIVER_PATH", "PYTHONPATH"]:
        monkeypatch.delenv(name, raising=False)
    return pytest.approx(float(cesium_heights("sample_tiles", *PLACE, 16)), abs=1e-5)


def check_main_job(python, program, expected, prefix):
    height, module = run(python, "-c", SCRIPT).splitlines()
    assert float(height) == expected
    assert module.startswith(str(prefix))
    assert str(ROOT) not in run("readelf", "--dynamic", module, program)
    assert float(run(program, "sample", "sample_tiles", input="{} {}".format(*PLACE))) == expected


def test_deb(elsewhere, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/sbin:/sbin", prepend=":")  # dpkg needs them.
    deb = next(Path(os.environ["PACKAGES"]).glob("*.deb"), None)
    if deb is None or os.geteuid() != 0 or shutil.which("cesium-terrain"):
        pytest.skip("needs Debian and root, and would replace an installed cesium-terrain")
    run("dpkg", "--install", deb)
    try:
        check_main_job(sys.executable, "/usr/bin/cesium-terrain", elsewhere, "/usr/lib/")
        run("gdal_translate", "sample_tiles", "dem.tif")
        assert run("gdallocationinfo", "-valonly", "-wgs84", "dem.tif", *PLACE).strip()
        assert "/usr/share/man/man1/cesium-terrain.1" in run("dpkg", "--contents", deb)
    finally:
        run("dpkg", "--purge", "gdal-cesium-terrain")
    assert not Path("/usr/lib/python3/dist-packages/cesium_terrain").exists()


def test_pip_from_a_git_url(elsewhere, tmp_path, monkeypatch):
    monkeypatch.setenv("CMAKE_BUILD_TYPE", "None")  # Unoptimized, it builds in half the time.
    run("git", "clone", "--bare", ROOT, "sources.git")
    run(sys.executable, "-m", "venv", "--system-site-packages", "venv")
    run("venv/bin/pip", "install", "--no-index", f"git+file://{tmp_path}/sources.git")
    shutil.rmtree("sources.git")
    check_main_job("venv/bin/python", "venv/bin/cesium-terrain", elsewhere, tmp_path / "venv")
    assert list(Path("venv").rglob("cesium_terrain/py.typed"))
    run("venv/bin/pip", "uninstall", "--yes", "cesium-terrain")
    assert not list(Path("venv").rglob("*esium*errain*"))
