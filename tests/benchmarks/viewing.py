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

    def view(frames):
        flags = ["--buildings", SAMPLE / "buildings.geojson", "--frames", frames, "--overwrite"]
        return process("cesium-terrain", "view", SAMPLE, work / "frame.tif", *flags)

    state("`view` of the sample with everything on, whole process", view(1), runs=3)
    state("each further frame of an orbit", lambda: (view(5)() - view(1)()) / 4, runs=1)
