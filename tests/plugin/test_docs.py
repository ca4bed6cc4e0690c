"""The manual's examples run, and print what it says that they do."""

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
    pattern = r"```(sh|python)\n(?!\./run)(.*?)```(?:\n```text\n(.*?)```)?"
    examples = re.findall(pattern, (ROOT / page).read_text(), re.S)
    assert examples
    for language, text, result in examples:
        if "import rasterio" in text and not has_rasterio():
            continue
        program = ["bash", "-e"] if language == "sh" else [sys.executable]
        done = subprocess.run([*program, "-c", text], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert result in done.stdout + done.stderr


def test_the_tables_of_options_are_current():
    printed = subprocess.check_output(
        [sys.executable, ROOT / "plugin/packaging/option_tables.py"], text=True
    )
    assert printed == (ROOT / "docs/options.md").read_text(), "print the page anew with that script"
