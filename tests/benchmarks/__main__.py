"""Times the product beside its peers. Arguments choose groups by name; with none, all run."""

import importlib
import os
import sys
from pathlib import Path

from osgeo import gdal

GROUPS = [
    "reading",
    "meshes",
    "shading",
    "exposure",
    "study",
    "writing",
    "web",
    "viewing",
    "commands",
    "real_files",
    "interfaces",
    "scaling",
]

gdal.UseExceptions()
work = Path(os.environ["BENCH_FOLDER"])
work.mkdir(parents=True, exist_ok=True)
print(f"GDAL {gdal.__version__}, {os.cpu_count()} cores. The ratio is the peer's time over ours.\n")
print("| Job | Ours | Peer | Peer's time | Ratio | Target |\n|---|---|---|---|---|---|")
for group in sys.argv[1:] or GROUPS:
    if group not in GROUPS:
        sys.exit(f"There is no group {group}, only {', '.join(GROUPS)}.")
    print(end="\n" * (group in ("interfaces", "scaling")))  # Each has a table of its own.
    importlib.import_module(f"benchmarks.{group}").run(work)
