"""Writes DEMs and buildings for tests, and opens scenes."""

import json

import numpy as np
from osgeo import gdal, osr

from support.rasters import open_raster

# On the central meridian of UTM zone 32, where grid north is true north.
WEST, NORTH, UTM = 499_900, 5_200_100, 32632


def crs_of(epsg):
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(epsg)
    crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return crs


def write_dem(path, heights, west=WEST, north=NORTH, step=1, epsg=UTM, nodata=None):
    rows, columns = np.shape(heights)
    dem = gdal.GetDriverByName("GTiff").Create(str(path), columns, rows, 1, gdal.GDT_Float32)
    dem.SetGeoTransform([west, step, 0, north, 0, -step])
    if epsg:
        dem.SetSpatialRef(crs_of(epsg))
    if nodata is not None:
        dem.GetRasterBand(1).SetNoDataValue(nodata)
    dem.GetRasterBand(1).WriteArray(np.ascontiguousarray(heights, np.float32))
    return path


def hills(side, relief, seed=0):
    """Rolling, somewhat rough heights."""
    random = np.random.default_rng(seed)
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(side), np.fft.fftfreq(side))) + 1 / side
    heights = np.fft.ifft2(np.fft.fft2(random.standard_normal((side, side))) / frequency**2.1).real
    return ((heights - heights.min()) * relief / np.ptp(heights)).astype(np.float32)


def ring(*pixels):
    """Corners given as metres east and south of the usual DEM's corner."""
    return [[WEST + x, NORTH - y, *z] for x, y, *z in (*pixels, pixels[0])]


def box(x, y, width, depth):
    return ring((x, y), (x + width, y), (x + width, y + depth), (x, y + depth))


def write_buildings(path, *buildings, epsg=UTM):
    """Each building is (rings or a GeoJSON geometry, properties)."""
    features = [
        {
            "type": "Feature",
            "properties": properties,
            "geometry": {"type": "Polygon", "coordinates": shape}
            if isinstance(shape, list)
            else shape,
        }
        for shape, properties in buildings
    ]
    crs = {"type": "name", "properties": {"name": f"EPSG:{epsg}"}}
    path.write_text(json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}))
    return path


def write_weather(path, direct, diffuse, place=(9, 47, 1)):
    """An EPW file of a year without a leap day. The watts are numbers, or have one for each hour."""
    lon, lat, zone = place
    lines = [
        f"LOCATION,Test,-,-,-,-,{lat},{lon},{zone},0",
        "DATA PERIODS,1,1,Data,Sunday,1/1,12/31",
    ]
    days = np.arange("2001-01-01", "2002-01-01", dtype="datetime64[D]").tolist()
    watts = np.broadcast_arrays(direct, diffuse, np.zeros(8760))
    for i, (beam, sky, _) in enumerate(zip(*watts, strict=True)):
        day = days[i // 24]
        lines.append(f"2001,{day.month},{day.day},{i % 24 + 1},0,?,,,,,,,,,{beam},{sky},0,0")
    path.write_text("\n".join(lines) + "\n")
    return path


def open_scene(terrain, **options):
    return open_raster(f"TerrainShade:{terrain}", **options)


def draw(dem, layer, **options):
    """The layer on the DEM's own grid."""
    return open_scene(dem, LAYER=layer, LIKE=dem, **options).ReadAsArray()
