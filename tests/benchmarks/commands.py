"""The program's commands on inputs of unusual shapes, beside the usual tool."""

import functools
import shutil

import numpy as np
from osgeo import gdal, ogr

from benchmarks import shading, timing, twins
from benchmarks.inputs import kept
from benchmarks.interfaces import bounds, points_in
from benchmarks.reading import ALL_CORES, COG_OPTIONS
from benchmarks.shading import EPSG, NORTH, SIDE, WEST
from benchmarks.timing import process, state, together
from support.scenes import crs_of

compare = functools.partial(timing.compare, runs=None)  # As many runs as are quick.


def write_shapes(path, shapes, epsg, kind):
    """`shapes` is an array of equally long rings or lines."""
    file = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = file.CreateLayer("shapes", crs_of(epsg), kind, ["SPATIAL_INDEX=NO"])
    layer.CreateField(ogr.FieldDefn("height", ogr.OFTReal))
    counts = [kind, *[1] * (kind == ogr.wkbPolygon), shapes.shape[1]]
    head = b"\1" + np.array(counts, "<u4").tobytes()
    layer.StartTransaction()
    for i, shape in enumerate(shapes):
        feature = ogr.Feature(layer.GetLayerDefn())
        feature.SetGeometryDirectly(ogr.CreateGeometryFromWkb(head + shape.tobytes()))
        feature.SetField(0, 4.0 + i % 9)
        layer.CreateFeature(feature)
    layer.CommitTransaction()


def write_rings(path, rings):
    closed = np.column_stack([rings, rings[:, 0]]) + WEST + 1j * NORTH
    write_shapes(path, np.stack([closed.real, closed.imag], -1), EPSG, ogr.wkbPolygon)


@kept("million.gpkg")
def sheds(path, _):
    centres = (
        (np.add.outer(-1j * np.arange(1000), np.arange(1000)).ravel() + 0.5 - 0.5j) * SIDE / 1000
    )
    turns = np.exp(1j * np.random.default_rng(1).uniform(0, 6.28, 10**6))
    write_rings(path, centres[:, None] + 2.5 * np.outer(turns, [1, 1j, -1, -1j]))


@kept("huge.gpkg")
def halls(path, _):
    """Four wavy rings of 100,000 corners, each 3 km across."""
    angles = np.linspace(0, 2 * np.pi, 100_000, endpoint=False)
    ring = (1500 + 300 * np.sin(9 * angles) + 20 * np.sin(700 * angles)) * np.exp(1j * angles)
    write_rings(path, np.add.outer(np.array([1 - 1j, 3 - 1j, 1 - 3j, 3 - 3j]) * SIDE / 4, ring))


@kept("roads.gpkg")
def roads(path, work):
    west, south, east, north = bounds(gdal.Open(str(twins.folder(work))))
    random = np.random.default_rng(2)
    starts = random.uniform(
        [west + 0.02, south + 0.02], [east - 0.02, north - 0.02], (20_000, 1, 2)
    )
    write_shapes(
        path, starts + random.normal(0, 4e-4, (20_000, 10, 2)).cumsum(1), 4326, ogr.wkbLineString
    )


@kept("dem-cog.tif")
def dem_cog(path, work):
    options = [*COG_OPTIONS, "PREDICTOR=YES"]
    gdal.Translate(str(path), str(shading.dem(work)), format="COG", creationOptions=options)


def sampling(work):
    tiles, csv, vectors = twins.folder(work), work / "points.csv", work / "out.gpkg"
    cog = twins.cog_of(tiles, work)
    points = points_in(cog, 100_000)
    csv.write_bytes(b"lon,lat\n" + points.replace(b" ", b","))
    locate = process("gdallocationinfo", "-valonly", "-geoloc", cog, stdin=points)
    ours = process("cesium-terrain", "sample", tiles, stdin=points)
    compare("`sample`, 100,000 lines", ours, "gdallocationinfo, COG", locate, 1)
    ours = process("cesium-terrain", "sample", tiles, csv, work / "out.csv", "--overwrite")
    compare("`sample`, a CSV of them", ours, "gdallocationinfo, COG", locate, 1)
    ours = process("cesium-terrain", "sample", tiles, roads(work), vectors, fresh=[vectors])
    densify = process(
        "ogr2ogr", "-segmentize", 7e-5, "-dim", "XYZ", vectors, roads(work), fresh=[vectors]
    )
    compare(
        "`sample`, 20,000 roads",
        ours,
        "ogr2ogr -segmentize, gdallocationinfo",
        together(densify, locate),
        1,
    )
    for kind, source in [("heightmaps", tiles), ("meshes", twins.meshes(work))]:
        checksum = process("gdalinfo", "-checksum", *ALL_CORES, twins.cog_of(source, work))
        compare(
            f"`check`, {kind}",
            process("cesium-terrain", "check", source),
            "gdalinfo -checksum, COG",
            checksum,
            1,
        )


def drawing(work):
    out, dem = work / "out.tif", shading.dem(work)
    hillshade = ["--layer", "hillshade"]
    for kind, tiles in [
        ("a tiny", twins.SAMPLE),
        ("the usual", twins.folder(work)),
        ("a mixed", twins.mixed(work)),
    ]:
        compare(
            f"hillshade of {kind} tileset",
            shading.shade(work, tiles, *hillshade),
            "gdaldem, COG",
            process(
                "gdaldem", "hillshade", *ALL_CORES, twins.cog_of(tiles, work), out, fresh=[out]
            ),
            1,
        )
    compare(
        "hillshade of the 8192² DEM as a COG",
        shading.shade(work, dem_cog(work), *hillshade),
        "gdaldem",
        process("gdaldem", "hillshade", *ALL_CORES, dem_cog(work), out, fresh=[out]),
        1,
    )
    for kind, buildings in [("a million sheds", sheds(work)), ("four huge halls", halls(work))]:
        compare(
            f"hillshade with {kind}",
            shading.shade(work, dem, *hillshade, "--buildings", buildings),
            "gdal_rasterize, gdaldem",
            together(
                shading.rasterize(work, dem, buildings), shading.gdaldem(work, work / "burnt.tif")
            ),
            3 if "million" in kind else 1,
        )
        view = process("cesium-terrain", "view", dem, out, "--buildings", buildings, fresh=[out])
        state(f"`view` with {kind}", view, runs=1, most_s=2 if "million" in kind else None)
    if shutil.which("saga_cmd"):
        crop, town = shading.crop(work), shading.crop_footprints(work)
        compare(
            "`--layer shadow`, sun 2° high, 2048²",
            shading.shade(work, crop, "--layer", "shadow", "--altitude", 2, "--buildings", town),
            "gdal_rasterize, SAGA",
            together(shading.rasterize(work, crop, town), shading.saga(work, 315, 2)),
            1,
        )


def run(work):
    sampling(work)
    drawing(work)
