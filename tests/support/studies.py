"""Writes receivers, and reads what was measured at them."""

from osgeo import gdal

from support.scenes import NORTH, WEST, write_buildings


def write_points(path, *points):
    """Each is (metres east, metres south, properties)."""
    shapes = [
        ({"type": "Point", "coordinates": [WEST + x, NORTH - y]}, own) for x, y, own in points
    ]
    return write_buildings(path, *shapes)


def rows_of(path, layer=0):
    """Each feature's fields, with its geometry as `shape`."""
    dataset = gdal.OpenEx(str(path), gdal.OF_VECTOR)
    return [
        feature.items() | {"shape": feature.geometry() and feature.geometry().Clone()}
        for feature in dataset.GetLayer(layer)
    ]


def local(shape):
    """A point as support.rays has it."""
    return shape.GetX() - WEST, shape.GetY() - NORTH, shape.GetZ()
