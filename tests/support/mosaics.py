"""Sources for tests of many of them, in degrees unless they say otherwise."""

import sqlite3
import zipfile
from contextlib import closing

import numpy as np

import cesium_terrain
from support.scenes import write_dem
from support.writing import contents

VOID = -9999


def patch(path, heights, west, north, step, side=None):
    """A DEM of these heights, or of one height on so many pixels a side."""
    heights = np.full((side, side), heights) if side else heights
    return write_dem(path, heights, west, north, step, 4326, nodata=VOID)


def world(folder, height=100):
    return patch(folder / "world.tif", np.full((90, 180), height), -180, 90, 2)


def tile(sources, destination, **options):
    return cesium_terrain.tile(sources, destination, **{"vertical_crs": "none", **options})


def assert_sound(tileset):
    assert cesium_terrain.check(tileset)["findings"] == []


def files_in(tileset):
    """What a store holds, whatever the order that it was put there in."""
    if tileset.suffix == ".zip":
        with zipfile.ZipFile(tileset) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    if tileset.suffix != ".mbtiles":
        return {path.as_posix(): data for path, data in contents(tileset).items()}
    with closing(sqlite3.connect(tileset)) as database:
        found = dict(database.execute("SELECT name, value FROM metadata"))
        for table in ("tiles", "coverage", "updates"):
            found |= {
                (table, *row[:3]): row[3] for row in database.execute(f"SELECT * FROM {table}")
            }
        return found


def tiles_in(tileset):
    return {name: data for name, data in files_in(tileset).items() if name.endswith(".terrain")}


def differing(first, second):
    """The names of the files that two dictionaries of them do not share."""
    return sorted((name for name in first | second if first.get(name) != second.get(name)), key=str)
