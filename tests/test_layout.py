"""Holds the source to the layout in docs/architecture.md. It needs no build."""

import graphlib
import re
from pathlib import Path

import pytest

TOP = Path(__file__).parent.parent

# A file may include from its own folder, and from those before it in this list.
FOLDERS = [
    "core/base",
    "core/geo",
    "core/formats",
    "core/stores",
    "core/terrain",
    "core/tiler",
    "core/city",
    "core/light",
    "core/render",
    "core/render/map",
    "core/render/view",
    "core/render/study",
    "core/render/figure",
    "gdal_driver/host",
    "gdal_driver/inputs",
    "gdal_driver/jobs",
    "gdal_driver/drivers",
    "plugin",
]
SOURCES = {
    path.relative_to(TOP).as_posix(): path.read_text()
    for folder in ("core", "gdal_driver", "plugin")
    for path in (TOP / folder).rglob("*.[ch]pp")
}
INCLUDES = {
    name: re.findall(r'^#include "((?:core|gdal_driver|plugin)/.*)"', text, re.MULTILINE)
    for name, text in SOURCES.items()
}


def rank(name):
    ranks = [i for i, folder in enumerate(FOLDERS) if name.startswith(folder + "/")]
    assert ranks, f"{name} lies outside the layout's folders"
    return ranks[-1]


def test_includes_point_one_way():
    upward = [
        f"{name} includes {header}"
        for name, headers in INCLUDES.items()
        for header in headers
        if rank(header) > rank(name)
    ]
    assert not upward, "\n".join(upward)


@pytest.mark.parametrize("unit", [lambda path: path.parent, lambda path: path.with_suffix("")])
def test_no_folders_or_files_include_each_other(unit):
    graph = graphlib.TopologicalSorter()
    for name, headers in INCLUDES.items():
        own = unit(Path(name))
        graph.add(own, *({unit(Path(header)) for header in headers} - {own}))
    assert list(graph.static_order())


def test_core_knows_nothing_of_gdal():
    gdal_header = re.compile(r"^#include <(cpl_|gdal|ogr|proj|vrt)", re.MULTILINE)
    assert not [
        name
        for name, text in SOURCES.items()
        if name.startswith("core/") and gdal_header.search(text)
    ]


def test_each_file_opens_with_what_it_is_for():
    """A source file that has a header of its own name leaves that to the header."""
    silent = [
        name
        for name, text in SOURCES.items()
        if not text.startswith("// ")
        and not (name.endswith(".cpp") and name[:-3] + "hpp" in SOURCES)
    ]
    assert not silent, "\n".join(silent)


def test_no_two_files_define_a_class_of_one_name():
    """The linker would mix up their inline members without a word."""
    homes = {}
    for name, text in SOURCES.items():
        shared = re.sub(r"^namespace \{$.*?^\}  // namespace$", "", text, flags=re.M | re.S)
        for found in re.findall(
            r"^(?:struct|class|enum class) (\w+)(?: final)? (?:\{|: )", shared, re.M
        ):
            homes.setdefault(found, set()).add(name)
    assert len(homes) > 100
    assert not {found: names for found, names in homes.items() if len(names) > 1}
