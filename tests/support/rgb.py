"""RGB terrain as other programs write it, and the tilted plane that the tests of it share."""

import numpy as np
from osgeo import gdal, osr

HALF_WORLD = np.pi * 6378137
# For each encoding, the metres of one step and those of black.
SCALES = {"mapbox": (0.1, -10000), "terrarium": (1 / 256, -32768), "gsi": (0.01, 0)}


def to_mercator(lon, lat):
    return np.radians(lon) * 6378137, np.arcsinh(np.tan(np.radians(lat))) * 6378137


def plane(x, y):
    """Metres at a place in Web Mercator near 8 E, 47 N."""
    return 1500 + 0.05 * (x - 890_000) - 0.03 * (y - 5_940_000)


def centres_of(z, x, y, side):
    size = 2 * HALF_WORLD / 2**z
    shares = (np.arange(side) + 0.5) / side
    return np.meshgrid((x + shares) * size - HALF_WORLD, HALF_WORLD - (y + shares) * size)


def plane_dem(path, west=884_000, north=5_946_000, step=40, side=300, above=0):
    dem = gdal.GetDriverByName("GTiff").Create(str(path), side, side, 1, gdal.GDT_Float32)
    dem.SetGeoTransform([west, step, 0, north, 0, -step])
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(3857)
    dem.SetSpatialRef(crs)
    offsets = (np.arange(side) + 0.5) * step
    dem.GetRasterBand(1).WriteArray(plane(*np.meshgrid(west + offsets, north - offsets)) + above)
    return path


def write_picture(path, bands, *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = gdal.GetDriverByName("MEM").Create("", *bands[0].shape, len(bands))
    for number, band in enumerate(bands, 1):
        picture.GetRasterBand(number).WriteArray(band)
    driver = {".png": "PNG", ".webp": "WEBP"}[path.suffix]
    gdal.GetDriverByName(driver).CreateCopy(str(path), picture, options=list(options))


def write_heights(path, heights, encoding):
    step, black = SCALES[encoding]
    n = np.round((heights - black) / step).astype(np.int64) % 2**24
    options = ["LOSSLESS=YES"] if path.suffix == ".webp" else []
    write_picture(path, [n >> 16, n >> 8 & 255, n & 255], *options)


def read_heights(path, encoding):
    step, black = SCALES[encoding]
    red, green, blue = gdal.Open(str(path)).ReadAsArray()[:3].astype(float)
    return (red * 65536 + green * 256 + blue) * step + black
