"""RGB terrain beside GDAL's own tools, and serve beside nginx."""

import re
import socket
import statistics
import subprocess

from osgeo import gdal, osr

from benchmarks.inputs import rough_terrain
from benchmarks.timing import compare, process, seconds, together
from support.rgb import HALF_WORLD
from support.serving import get, serving

SIDE = 4096
NGINX = """daemon off; worker_processes auto; pid {0}/nginx.pid; events {{}}
http {{ access_log off; sendfile on; server {{ listen 127.0.0.1:{1}; root {0}; }} }}"""


def make_dem(path):
    """It fills tile 9/266/180, at the pixels of level 12."""
    size = 2 * HALF_WORLD / 2**9
    dem = gdal.GetDriverByName("GTiff").Create(
        str(path), SIDE, SIDE, 1, gdal.GDT_Float32, ["TILED=YES"]
    )
    dem.SetGeoTransform(
        [266 * size - HALF_WORLD, size / SIDE, 0, HALF_WORLD - 180 * size, 0, -size / SIDE]
    )
    crs = osr.SpatialReference()
    crs.ImportFromEPSG(3857)
    dem.SetSpatialRef(crs)
    dem.GetRasterBand(1).WriteArray(rough_terrain(SIDE, 2000))
    dem.BuildOverviews("AVERAGE", [2**i for i in range(1, 9)])


def writing_and_reading(work, dem):
    ours, theirs, warped, rgb = (work / n for n in ("rgb", "theirs", "warped.tif", "rgb.tif"))
    n = "rint((A+10000)*10).astype(int32)"
    bands = [f"--calc={n}>>{shift}&255" for shift in (16, 8, 0)]
    tiling = ["--xyz", "--tilesize=512", "-z", "0-12", "-r", "near", "--processes=2", "-w", "none"]
    baseline = together(
        process(
            "gdalwarp",
            "-t_srs",
            "EPSG:3857",
            "-r",
            "bilinear",
            "-multi",
            dem,
            warped,
            fresh=[warped],
        ),
        process("gdal_calc.py", "-A", warped, *bands, "--type=Byte", "--outfile", rgb, fresh=[rgb]),
        process("gdal_edit.py", "-unsetnodata", rgb),
        process("gdal2tiles.py", *tiling, rgb, theirs, fresh=[theirs]),
    )
    tile = process("cesium-terrain", "tile", dem, ours, "--format", "mapbox", fresh=[ours])
    compare("Mapbox PNG tiles", tile, "gdalwarp, gdal_calc, gdal2tiles", baseline, 5, runs=1)
    megabytes = [sum(p.stat().st_size for p in f.glob("12/*/*.png")) / 1e6 for f in (ours, theirs)]
    print(
        "| The deepest of those | {:.1f} MB | gdal2tiles | {:.1f} MB | | no larger |".format(
            *megabytes
        )
    )

    archive, out = work / "rgb.mbtiles", work / "heights.tif"
    process("cesium-terrain", "copy", ours, archive, fresh=[archive])()
    # GDAL's own driver reads the file where ours is left out.
    inputs = [
        word
        for i, name in enumerate("ABC", 1)
        for word in (f"-{name}", archive, f"--{name}_band={i}")
    ]
    calc = ["env", "GDAL_SKIP=CesiumTerrain", "gdal_calc.py", *inputs, "--type=Float32"]
    calc += ["--calc=A*6553.6+B*25.6+C*0.1-10000", "--outfile", out]
    read = process("gdal_translate", archive, out, fresh=[out])
    compare(
        "Those tiles to a GeoTIFF",
        read,
        "MBTiles driver, gdal_calc",
        process(*calc, fresh=[out]),
        3,
        runs=3,
    )


def seconds_per_100_000(url):
    said = subprocess.check_output(["wrk", "-t1", "-c8", "-d2s", url], text=True)
    assert "Non-2xx" not in said
    return 1e5 / float(re.search(r"Requests/sec: *([\d.]+)", said).group(1))


def serving_tiles(work, dem):
    meshes, name = work / "served", "9/532/389.terrain"
    process("cesium-terrain", "tile", dem, meshes, "--maxzoom", 9, fresh=[meshes])()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (work / "nginx.conf").write_text(NGINX.format(meshes, port))
    nginx = subprocess.Popen(["nginx", "-e", "stderr", "-c", work / "nginx.conf"])
    try:
        with serving(meshes) as address:
            compare(
                "Serving 100,000 stored tiles",
                lambda: seconds_per_100_000(f"{address}/cesium/{name}"),
                "nginx",
                lambda: seconds_per_100_000(f"http://127.0.0.1:{port}/{name}"),
                0.5,
                runs=1,
            )
    finally:
        nginx.terminate()
    with serving(dem) as address:
        for kind, path, column, row in [
            ("mesh", "cesium/{}/{}/{}.terrain", 532.4, 389.4),
            ("PNG", "maplibre/{}/{}/{}.png", 266.1, 180.1),
        ]:
            medians = []
            for level in range(14):
                x, y = (int(place * 2.0 ** (level - 9)) for place in (column, row))
                paths = {
                    "/" + path.format(level, x + i % 3, y + i // 3)
                    for i in range(9 if level > 9 else 1)
                }
                medians.append(
                    statistics.median(seconds(lambda p=p: get(address, p)) for p in paths)
                )
            print(
                f"| A {kind} tile on request: the median level, and the slowest | {1000 * statistics.median(medians):.1f} ms, {1000 * max(medians):.1f} ms | | | | 20 ms |"
            )


def run(work):
    dem = work / "mercator.tif"
    if not dem.exists():
        make_dem(dem)
    writing_and_reading(work, dem)
    serving_tiles(work, dem)
