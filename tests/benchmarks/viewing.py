"""Perspective frames of 1920 × 1080."""

import shutil
import subprocess
from pathlib import Path

from benchmarks.timing import compare, process, state

SAMPLE = Path(__file__).parents[2] / "sample_tiles"


def run(work):
    for name, cells, target in (
        [("2 million", 1000, 3), ("2,000", 32, 1.5)] if shutil.which("llvmpipe") else []
    ):
        ours, mesa, agreed = map(float, subprocess.check_output(["llvmpipe", str(cells)]).split())
        assert agreed >= 0.999
        compare(
            f"a frame of {name} lit triangles",
            lambda s=ours: s,
            "Mesa llvmpipe",
            lambda s=mesa: s,
            target,
        )

    def view(*flags):
        town = ["--buildings", SAMPLE / "buildings.geojson", "--overwrite"]
        return process("cesium-terrain", "view", SAMPLE, work / "frame.tif", *town, *flags)

    def further_frame(*flags):
        return lambda: (view("--frames", 13, *flags)() - view("--frames", 1, *flags)()) / 12

    state("`view` of the sample with everything on, whole process", view(), most_s=1)
    state("each further frame of an orbit", further_frame(), runs=3, most_s=0.15)
    day = further_frame("--time", "2027-03-20")
    state("each further frame of a day", day, runs=3, most_s=0.15)
