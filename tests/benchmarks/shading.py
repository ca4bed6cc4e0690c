"""Maps of an 8192² DEM at 1 m with 100,000 footprints."""

import shutil
from functools import partial

import numpy as np
from osgeo import gdal, ogr, osr

from benchmarks.inputs import kept, rough_terrain
from benchmarks.timing import (
    OLD_GDAL,
    call,
    compare,
    from_debian,
    process,
    seconds,
    state,
    together,
)
from support.scenes import write_dem

SIDE, WEST, NORTH, EPSG = 8192, 496_000, 5_204_000, 32632
CROP = 2048


@kept("dem.tif")
def dem(path, _):
    write_dem(path, rough_terrain(SIDE, 900, seed=2), WEST, NORTH, 1, EPSG)


@kept("crop.tif")
def crop(path, work):
    gdal.Translate(str(path), str(dem(work)), srcWin=[0, 0, CROP, CROP])


@kept("footprints.gpkg")
def footprints(path, _):
    """Turned boxes and L shapes, 8 to 18 m a side and mostly under 20 m high, on a loose grid."""
    random = np.random.default_rng(4)
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(EPSG)
    file = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = file.CreateLayer("buildings", crs, ogr.wkbPolygon)
    layer.CreateField(ogr.FieldDefn("height", ogr.OFTReal))
    shapes = [[0, 1, 1 + 1j, 1j], [0, 1, 1 + 0.5j, 0.5 + 0.5j, 0.5 + 1j, 1j]]
    layer.StartTransaction()
    for i in range(100_000):
        shape = np.array(shapes[i % 3 == 0]) - (0.5 + 0.5j)
        shape = shape.real * random.uniform(8, 18) + 1j * shape.imag * random.uniform(8, 18)
        centre = WEST + 1j * NORTH + (i % 317 + 0.5 - 1j * (i // 317 + 0.5)) * SIDE / 317
        ring = centre + shape * np.exp(1j * random.uniform(0, 6.28))
        corners = ",".join(f"{p.real} {p.imag}" for p in [*ring, ring[0]])
        feature = ogr.Feature(layer.GetLayerDefn())
        feature.SetGeometry(ogr.CreateGeometryFromWkt(f"POLYGON(({corners}))"))
        feature["height"] = round(4 + random.exponential(8), 1)
        layer.CreateFeature(feature)
    layer.CommitTransaction()


@kept("crop-footprints.gpkg")
def crop_footprints(path, work):
    area = [WEST, NORTH - CROP, WEST + CROP, NORTH]
    gdal.VectorTranslate(str(path), str(footprints(work)), spatFilter=area)


def shade(work, terrain, *flags):
    out = work / "out.tif"
    return process(
        "cesium-terrain", "shade", "-q", terrain, out, "--like", terrain, *flags, fresh=[out]
    )


def gdaldem(work, source):
    return process("gdaldem", "hillshade", "-q", source, work / "out.tif", fresh=[work / "out.tif"])


def rasterize(work, terrain, buildings):
    """Adds the buildings' heights to a copy of the terrain, burnt.tif."""
    flags = ["-q", "-optim", "RASTER", "-add", "-a", "height"]
    burn = process("gdal_rasterize", *flags, buildings, work / "burnt.tif")

    def job():
        shutil.copy(terrain, work / "burnt.tif")
        return burn()

    return job


def saga(work, azimuth, altitude):
    with_shadows = 2
    return from_debian(
        "saga_cmd", "-f=s", "ta_lighting", 0, f"-ELEVATION={work}/burnt.tif", f"-SHADE={work}/saga.sdat",
        f"-METHOD={with_shadows}", f"-AZIMUTH={azimuth}", f"-DECLINATION={altitude}",
    )  # fmt: skip


def run(work):
    burnt = work / "burnt.tif"
    town = ["--buildings", footprints(work)]
    burn_town = rasterize(work, dem(work), footprints(work))
    compare(
        "`shade --layer hillshade`",
        shade(work, dem(work), "--layer", "hillshade"),
        "gdaldem",
        gdaldem(work, dem(work)),
        2,
    )
    compare(
        "the same with buildings",
        shade(work, dem(work), "--layer", "hillshade", *town),
        "gdal_rasterize, gdaldem",
        together(burn_town, gdaldem(work, burnt)),
        3 if OLD_GDAL else 2,
        runs=3,
    )

    if shutil.which("saga_cmd"):
        ours = shade(work, dem(work), "--layer", "shadow", "--altitude", 25, *town)
        compare(
            "`--layer shadow`, sun 25° high",
            ours,
            "gdal_rasterize, SAGA",
            together(burn_town, saga(work, 315, 25)),
            6,
            runs=1,
        )

        # On the equinox the sun is up for 48 quarters of an hour. SAGA gets the same 48 positions.
        hours = np.radians((np.arange(48) - 23.5) * 3.75)
        latitude = np.radians(46.97)
        altitudes = np.degrees(np.arcsin(np.cos(latitude) * np.cos(hours)))
        azimuths = 180 + np.degrees(np.arctan2(np.sin(hours), np.cos(hours) * np.sin(latitude)))
        day = ["--layer", "sun-hours", "--time", "2027-03-20", "--step", 15]
        ours = shade(work, crop(work), *day, "--buildings", crop_footprints(work))
        peer = together(
            rasterize(work, crop(work), crop_footprints(work)),
            *map(partial(saga, work), azimuths, altitudes),
        )
        compare(f"`sun-hours`, 48 positions, {CROP}²", ours, "48 SAGA runs", peer, 20, runs=1)

    options = [f"BUILDINGS={footprints(work)}", f"LIKE={dem(work)}"]
    scene = gdal.OpenEx(f"TerrainShade:{dem(work)}", open_options=options)
    corners = iter([(300, 300), (3000, 900), (5500, 3000), (900, 5000), (4000, 6500)])
    state(
        "a new 1920 × 1080 window of the picture",
        lambda: seconds(lambda: scene.ReadRaster(*next(corners), 1920, 1080)),
        runs=4,
        most_s=0.25,
    )
    state(
        "opening that scene",
        call(lambda: gdal.OpenEx(f"TerrainShade:{dem(work)}", open_options=options)),
    )
