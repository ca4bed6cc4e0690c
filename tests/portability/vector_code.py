"""Checks that each VECTORIZED function of the core computes with NEON vectors on 64-bit ARM.

The argument is a unity build's folder, which has one object file for each folder of the core.
"""

import functools
import re
import subprocess
import sys
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]

# Scalar code also uses vector registers to copy and to select, so only arithmetic counts.
ARITHMETIC = re.compile(
    r"\t(f?(add|sub|mul|div|sqrt|cm(eq|g[et]|l[et]))|[fsu](min|max)\w*|fcvt\w+|[su]cvtf)"
    r"\tv\d+\.(16b|8h|4s|2d)"
)

# These look up values by index, so they are scalar with AVX2 too.
SCALAR_EVERYWHERE = {"SkyOverGround::row", "add_triangles"}


def marked_functions():
    """Return the file of each, and its name as it is written there."""
    return [
        (path, name)
        for path in sorted((TOP / "core").rglob("*.[ch]pp"))
        for name in re.findall(r"^ *VECTORIZED .*?([\w:]+)\(", path.read_text(), re.MULTILINE)
    ]


@functools.cache
def disassembly(build, folder):
    (file,) = Path(build, "core").rglob(f"unity_in_{folder}_cxx.*.o")
    command = ["aarch64-linux-gnu-objdump", "--disassemble", file]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split("\n\n")


def is_vector_code(name, functions):
    """Say whether the function of that name is, or any instance of it if it is a template."""
    mangled = "".join(f"{len(part)}{part}" for part in name.split("::"))
    heading = re.compile(
        rf"\w+ <_ZNK?14cesium_terrain(12_GLOBAL__N_1)?(\d+[A-Za-z]+)?{mangled}[EI]"
    )
    return any(heading.match(code) and ARITHMETIC.search(code) for code in functions)


def main(build):
    functions = [(path, name) for path, name in marked_functions() if name not in SCALAR_EVERYWHERE]
    scalar = [
        f"{path.relative_to(TOP)}: {name} has no vector arithmetic"
        for path, name in functions
        if not is_vector_code(name, disassembly(build, path.parent.name))
    ]
    summary = f"vectorized: {len(functions) - len(scalar)} passed, {len(scalar)} failed"
    print(*scalar, summary, sep="\n")
    return 1 if scalar or not functions else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
