"""The manual's examples run."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.requirements import has_rasterio, require_geoid

ROOT = Path(__file__).parents[2]
PAGES = [
    "README.md",
    *(
        f"docs/{p.name}"
        for p in ROOT.glob("docs/*.md")
        if re.search("```(sh|python)", p.read_text())
    ),
]


@pytest.mark.parametrize("page", PAGES)
def test_examples(tmp_path, sample_tiles, page):
    if page == "docs/rgb.md":
        require_geoid()
    (tmp_path / "sample_tiles").symlink_to(sample_tiles)
    examples = re.findall(r"```(sh|python)\n(?!\./run)(.*?)```", (ROOT / page).read_text(), re.S)
    assert examples
    for language, text in examples:
        if "import rasterio" in text and not has_rasterio():
            continue
        program = ["bash", "-e"] if language == "sh" else [sys.executable]
        done = subprocess.run([*program, "-c", text], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
