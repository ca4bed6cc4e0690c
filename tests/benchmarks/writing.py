"""Tilesets from an 8192² rough DEM."""

import shutil
import subprocess
import sys

from benchmarks.inputs import kept, rough_terrain
from benchmarks.reading import ALL_CORES
from benchmarks.timing import OLD_GDAL, compare, process
from support.scenes import write_dem

STEP = 1 / 3000  # Nearly the posts' spacing on level 13, but not on them.
PEAK = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stderr=subprocess.DEVNULL); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"


@kept("degrees.tif")
def dem(path, _):
    write_dem(path, rough_terrain(8192, 4000), 6.01, 47.01, STEP, 4326)


@kept("tenfold.vrt")
def tenfold(path, work):
    """Ten copies side by side."""
    sources = "".join(
        f'<SimpleSource><SourceFilename>{dem(work)}</SourceFilename><SrcRect xOff="0" yOff="0" xSize="8192" ySize="8192"/>'
        f'<DstRect xOff="{8192 * (i % 5)}" yOff="{8192 * (i // 5)}" xSize="8192" ySize="8192"/></SimpleSource>'
        for i in range(10)
    )
    path.write_text(
        f'<VRTDataset rasterXSize="40960" rasterYSize="16384"><SRS>EPSG:4326</SRS><GeoTransform>6.01,{STEP},0,47.01,0,{-STEP}</GeoTransform>'
        f'<VRTRasterBand dataType="Float32" band="1">{sources}</VRTRasterBand></VRTDataset>'
    )


def run(work):
    out, tiles = work / "out.tif", work / "written"

    def command(source, kind):
        options = ["-co", f"FORMAT={kind}", "-co", "MAXZOOM=13", "-co", "COMPRESS=GZIP"]
        return ["gdal_translate", "-q", "-of", "CesiumTerrain", *options, *ALL_CORES, source, tiles]

    cog = [
        "-of",
        "COG",
        "-co",
        "COMPRESS=DEFLATE",
        "-co",
        "PREDICTOR=YES",
        "-co",
        "RESAMPLING=AVERAGE",
    ]
    baseline = process("gdal_translate", "-q", *cog, *ALL_CORES, dem(work), out, fresh=[out])
    for kind, target in [("HEIGHTMAP", 2), ("MESH", 1 / 1.4)]:
        ours = process(*command(dem(work), kind), fresh=[tiles])
        compare(
            f"writing `FORMAT={kind}`",
            ours,
            "writing a COG",
            baseline,
            target if OLD_GDAL else None,
            runs=3,
        )

    for name, source in [("8192²", dem(work)), ("ten times that", tenfold(work))]:
        shutil.rmtree(tiles)
        words = [*command(source, "HEIGHTMAP"), "--config", "GDAL_CACHEMAX", "64"]
        peak = subprocess.check_output(
            [sys.executable, "-c", PEAK, *map(str, words)], text=True
        ).strip()
        print(
            f"| peak memory writing {name}, with a 64 MB block cache | {peak} MB | | | | 364 MB |"
        )
    shutil.rmtree(tiles)
