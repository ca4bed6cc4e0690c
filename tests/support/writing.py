"""Writing tilesets through GDAL, and looking at what was written."""

import json

import numpy as np
from osgeo import gdal

from support.rasters import pairs, run


def write(source, destination, callback=None, **options):
    source = source if isinstance(source, gdal.Dataset) else gdal.Open(str(source))
    driver = gdal.GetDriverByName("CesiumTerrain")
    assert driver.CreateCopy(str(destination), source, options=pairs(options), callback=callback)
    return destination


def write_checked(source, destination, **options):
    write(source, destination, **options)
    report = json.loads(run("cesium-terrain", "check", destination, "--json").stdout)
    assert {finding["kind"] for finding in report["findings"]} <= {"gzip"}
    return destination


def contents(path):
    if path.is_file():
        return path.read_bytes()
    return {file.relative_to(path): file.read_bytes() for file in path.rglob("*") if file.is_file()}


def manifest_of(folder):
    return json.loads((folder / "layer.json").read_text())


def posts_of(tile):
    return np.frombuffer(tile.read_bytes(), "<u2", 65 * 65).reshape(65, 65) / 5 - 1000
