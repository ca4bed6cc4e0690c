"""The files that shaded layers name in a saved project.

QGIS takes such a layer's source for one opaque name. So it would neither keep the temporary files
in it, nor find the others once the project has moved.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from qgis.core import QgsProject

_PATH = re.compile(r"(^TerrainShade:(?:/vsizip/)?|\|option:BUILDINGS=)([^|]+)")
_SAVED_IN = ("cesium_terrain", "saved_in")


def _with_paths(source: str, change: Callable[[str], str]) -> str:
    return _PATH.sub(lambda found: found[1] + change(found[2]), source)


def keep_beside(project: QgsProject, source: str, names: dict[str, str]) -> str:
    """Return a source whose temporary files, the keys of `names`, are now beside the project."""
    if not project.absolutePath():  # It is in a database.
        return source
    folder = Path(project.absolutePath(), f"{project.baseName()}_shaded")

    def keep(path: str) -> str:
        if path not in names:
            return path
        folder.mkdir(exist_ok=True)
        kept, draft = folder / names[path], folder / f"{names[path]}.partial"
        (_copy_vrt if path.endswith(".vrt") else shutil.copyfile)(Path(path), draft)
        return str(draft.replace(kept))

    return _with_paths(source, keep)


def _copy_vrt(source: Path, destination: Path) -> None:
    """The copy names its raster relative to itself, so that the two can move together."""
    vrt = ElementTree.parse(source)
    for name in vrt.iter("SourceFilename"):
        path = Path(name.text or "")
        if path.is_absolute() and path.anchor == destination.anchor and path.exists():
            name.text = os.path.relpath(path.resolve(), destination.parent.resolve())
            name.set("relativeToVRT", "1")
    vrt.write(destination, encoding="utf-8")


def note_folder(project: QgsProject) -> None:
    """Record where a project is being saved, for `follow_project`."""
    project.writeEntry(*_SAVED_IN, project.absolutePath())


def follow_project(source: str) -> str:
    """Look for a shaded layer's missing files where they would be had they moved with the project."""
    if not source.startswith("TerrainShade:"):
        return source
    project = QgsProject.instance()
    then, now = project.readEntry(*_SAVED_IN)[0], project.absolutePath()

    def follow(path: str) -> str:
        if not then or Path(path).anchor != Path(then).anchor or os.path.exists(path):
            return path
        moved = os.path.normpath(Path(now, os.path.relpath(path, then)))
        return moved if os.path.exists(moved) else path

    return _with_paths(source, follow)
