"""A study of a tower among 2,000 buildings to the square kilometre, on 1 m terrain."""

import os

import numpy as np
from osgeo import gdal

from benchmarks.inputs import rough_terrain
from benchmarks.timing import compare, process, time_and_memory
from support.scenes import box, write_buildings, write_dem


def job(work, area_km2):
    """The tower grows with the town, so that its shadows fill the terrain."""
    side, folder = round(1000 * area_km2**0.5), work / f"study-{area_km2}"
    if not (folder / "tower.geojson").exists():
        folder.mkdir(exist_ok=True)
        random = np.random.default_rng(1)
        write_dem(folder / "dem.tif", rough_terrain(side, 30))
        places = np.arange(2, side - 20, 1000 / 2000**0.5)
        houses = [
            ([box(x, y, *random.uniform(8, 17, 2))], {"height": random.uniform(5, 22)})
            for x in places
            for y in places
        ]
        write_buildings(folder / "town.geojson", *houses)
        tower = [box(side / 2, 0.9 * side, 30, 30)], {"height": side / 5}
        write_buildings(folder / "tower.geojson", tower)
    words = ["cesium-terrain", "study", folder / "dem.tif", folder / "out", "--resolution", 0.5]
    words += ["--buildings", folder / "town.geojson", "--proposal", folder / "tower.geojson"]
    return [*words, "--date", "2027-03-21,2027-06-21,2027-12-21", "--overwrite"], folder


def run(work):
    (small, _), (large, _) = jobs = job(work, 1), job(work, 10)
    compare("`study`, 1 km²", process(*small), "the target", lambda: 10, 1, runs=1)
    compare("`study`, 10 km²", process(*large), "1 km² of it", process(*small), 1 / 12, runs=1)
    for words, folder in jobs:
        _, peak = time_and_memory([*words, "-q"], os.cpu_count())
        raster = gdal.Open(str(next(folder.glob("out/*.tif"))))
        print(
            f"| `study`, {raster.RasterXSize} × {raster.RasterYSize} pixels | {peak:.0f} MB | | | | |"
        )
