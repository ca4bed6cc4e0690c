"""A flag takes all the files of a shell's pattern."""

import numpy as np
import pytest

from support.rasters import run
from support.scenes import box, write_buildings, write_dem


@pytest.fixture(autouse=True)
def town(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_dem(tmp_path / "dem.tif", np.zeros((40, 40)))
    for i, name in enumerate(["a.json", "b.json", "c.geojson"]):
        write_buildings(tmp_path / name, ([box(5 + 10 * i, 9, 5, 5)], {"height": 8}))


@pytest.mark.parametrize(
    "line",
    [
        "shade dem.tif out.png --buildings a.json b.json c.geojson --resolution 1",
        "shade --buildings a.json b.json c.geojson dem.tif out.png --resolution 1",
        "shade --resolution 1 dem.tif --buildings=a.json c.geojson b.json out.png",
        "shade --buildings c.geojson dem.tif out.png --resolution 1 --buildings a.json b.json",
        "view dem.tif --buildings a.json b.json c.geojson --size 40x30 out.png",
    ],
)
def test_files_and_operands_in_any_order(tmp_path, line):
    assert "3 buildings drawn" in run("cesium-terrain", *line.split()).stderr
    assert (tmp_path / "out.png").exists()


def test_a_forgotten_output_replaces_no_file(tmp_path):
    run("ogr2ogr", "a.gpkg", "a.json")
    run("ogr2ogr", "b.gpkg", "b.json")
    before = (tmp_path / "b.gpkg").read_bytes()
    words = ["shade", "dem.tif", "--overwrite", "--buildings", "a.gpkg", "b.gpkg"]
    assert "name the output before" in run("cesium-terrain", *words, status=1).stderr
    assert (tmp_path / "b.gpkg").read_bytes() == before
