"""Sky view, irradiation and sun hours on 512² pixels of the town, as one surface."""

import shutil

from osgeo import gdal

from benchmarks import shading
from benchmarks.inputs import kept
from benchmarks.timing import compare, from_debian


@kept("surface.tif")
def surface(path, work):
    shading.rasterize(work, shading.crop(work), shading.crop_footprints(work))()
    gdal.Translate(str(path), str(work / "burnt.tif"), srcWin=[0, 0, 512, 512])


def irradiation(work, time):
    return shading.shade(work, surface(work), "--layer", "irradiation", "--time", time)


def run(work):
    if shutil.which("saga_cmd"):
        saga = from_debian(
            "saga_cmd", "-f=s", "ta_lighting", 3, f"-DEM={surface(work)}", f"-SVF={work}/saga.sdat",
            f"-VISIBLE={work}/visible.sdat", "-RADIUS=500", "-NDIRS=32",
        )  # fmt: skip
        ours = shading.shade(work, surface(work), "--layer", "sky-view")
        compare("`sky-view`, 512²", ours, "SAGA, 32 directions", saga, 30, runs=1)
    day = irradiation(work, "2027-03-20")
    if shutil.which("grass"):
        steps = f"r.in.gdal {surface(work)} out=d && r.sun d day=79 step=0.1667 glob_rad=g"
        grass = from_debian("grass", "--tmp-location", surface(work), "--exec", "sh", "-c", steps)
        compare("`irradiation`, a day", day, "GRASS r.sun", grass, 30, runs=1)
    year = irradiation(work, "2027-01-01/2027-12-31")
    compare("`irradiation`, a year", year, "a day of it", day, 1 / 5, runs=3)
    day, year = (
        shading.shade(work, surface(work), "--layer", "sun-hours", "--time", time)
        for time in ("2027-03-20", "2027-01-01/2027-12-31")
    )
    compare("`sun-hours`, a year", year, "a day of it", day, 1 / 5, runs=3)
