"""The manual's examples run, they print what it says that they do, and its links lead somewhere."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.requirements import has_rasterio, require_geoid

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", "CHANGELOG.md", *sorted(f"docs/{p.name}" for p in ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"```(sh|python)\n(?!\./run)(.*?)```(?:\n```text\n(.*?)```)?", re.S)


def text_of(page):
    return (ROOT / page).read_text()


@pytest.fixture
def example_com(tmp_path, sample_tiles, serve, monkeypatch):
    """The address that stands in for example.com, and for Cesium ion. Both have the sample."""
    site = tmp_path / "example.com"
    (site / "v1/assets/1").mkdir(parents=True)
    (site / "tiles").symlink_to(sample_tiles)
    url = serve(site).url
    asset = {"type": "TERRAIN", "url": f"{url}/tiles/", "accessToken": "short", "attributions": []}
    (site / "v1/assets/1/endpoint").write_text(json.dumps(asset))
    monkeypatch.setenv("CESIUM_ION_SERVER", url)
    return url


def first_words_of_server(script, folder):
    """Runs a script that ends in `cesium-terrain serve` on a free port, until that has started."""
    script = script.replace("cesium-terrain serve", "exec cesium-terrain serve --port 0")
    with subprocess.Popen(
        ["bash", "-ec", script], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            line = next((line for line in process.stdout if "http://" in line), None)
        finally:
            process.kill()
    assert line, script
    return re.sub(r":\d+/", ":8000/", line)


def output_of(language, script, folder):
    if "cesium-terrain serve" in script:
        return first_words_of_server(script, folder)
    program = ["bash", "-e"] if language == "sh" else [sys.executable]
    done = subprocess.run([*program, "-c", script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, script + done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if EXAMPLE.search(text_of(page))])
def test_examples(tmp_path, sample_tiles, example_com, page):
    """In a result, an ellipsis stands for any part of one line."""
    if page == "docs/rgb.md":
        require_geoid()
    (tmp_path / "sample_tiles").symlink_to(sample_tiles)
    for language, script, result in EXAMPLE.findall(text_of(page)):
        if "import rasterio" in script and not has_rasterio():
            continue
        printed = output_of(language, script.replace("https://example.com", example_com), tmp_path)
        assert re.search(".*".join(map(re.escape, result.split("…"))), printed), result + printed


def prose_of(path):
    return re.sub(r"```.*?```", "", path.read_text(), flags=re.S)


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", prose_of(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose_of(ROOT / page)):
            name, _, anchor = link.partition("#")
            target = (ROOT / page).parent / name if name else ROOT / page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page}: {link}")
    assert not broken


def test_the_tables_of_options_are_current():
    printed = subprocess.check_output(
        [sys.executable, ROOT / "plugin/packaging/option_tables.py"], text=True
    )
    assert printed == text_of("docs/options.md"), "print the page anew with that script"
