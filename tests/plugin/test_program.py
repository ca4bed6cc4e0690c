"""What all of cesium-terrain's commands have in common."""

import re

import pytest
from osgeo import gdal

import cesium_terrain
from support.rasters import run

COMMANDS = ["sample", "shade", "view", "check"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_manual_has_every_flag(command):
    said = run("cesium-terrain", command, "--help").stdout
    assert re.search(rf"Examples:\s+cesium-terrain {command} ", said)
    flags = set(re.findall(r"--[a-z-]+", said))
    assert "--quiet" in flags
    manual = run("cesium-terrain", "--manual").stdout.replace("\\-", "-")
    assert flags <= set(re.findall(r"--[a-z-]+", manual))


def test_version():
    said = run("cesium-terrain", "--version").stdout
    assert said == f"cesium-terrain {cesium_terrain.__version__}, GDAL {gdal.__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_exit_statuses(command, tmp_path):
    operands = [tmp_path / "absent", *[tmp_path / "a.png"] * (command in ("shade", "view"))]
    assert "absent" in run("cesium-terrain", command, *operands, status=1).stderr
    assert "--help" in run("cesium-terrain", command, status=2).stderr
    assert "--wrong" in run("cesium-terrain", command, *operands, "--wrong", status=2).stderr


def test_quiet(sample_tiles, tmp_path):
    (tmp_path / "far.csv").write_text("lon,lat\n0,89\n")
    town = ["--buildings", sample_tiles / "buildings.geojson"]
    for words in [
        ["sample", sample_tiles, tmp_path / "far.csv", tmp_path / "out.csv"],
        ["shade", sample_tiles, tmp_path / "map.png", "--resolution", 5, *town],
        ["view", sample_tiles, tmp_path / "view.png", "--size", "64x48", *town],
        ["check", sample_tiles],
    ]:
        done = run("cesium-terrain", *words, "--quiet")
        assert done.stdout + done.stderr == ""
