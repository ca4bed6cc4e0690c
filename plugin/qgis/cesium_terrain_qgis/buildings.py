"""Layers of buildings as the driver's options, and what the driver says of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from qgis.core import QgsFeatureSource

from .inputs import VectorFile, features_of, own_file

Copy = Callable[[QgsFeatureSource, dict[str, str]], VectorFile]
"""Copies a layer, with the fields that are to be renamed."""

# The names under which the driver finds these fields by itself.
_USUAL_NAMES = {"HEIGHT_FIELD": "height", "STOREYS_FIELD": "building:levels"}


def building_options(
    given: Sequence[QgsFeatureSource], height_field: str, storeys_field: str, copy: Copy
) -> dict[str, Any]:
    """Return the options that draw these layers.

    The driver applies each option to all of its files, so a layer that needs one of its own is
    copied instead.
    """
    sources = [source for source in given if list(features_of(source, 1))]
    if not sources:
        return {}
    options: dict[str, Any] = {}
    partial: dict[str, str] = {}
    for option, field in zip(_USUAL_NAMES, (height_field, storeys_field), strict=True):
        # The driver reports a field that no layer has.
        is_in_all = all(_name_in(source, field) for source in sources)
        if is_in_all or not any(_name_in(source, field) for source in given):
            options[option] = field
        else:
            partial[field] = _USUAL_NAMES[option]

    files = []
    for source in sources:
        renamed = {own: new for field, new in partial.items() if (own := _name_in(source, field))}
        file = None if renamed else own_file(source)
        if file is None or (len(sources) > 1 and not file.speaks_for_itself()):
            file = copy(source, renamed)
        files.append(file)
    options["BUILDINGS"] = [file.path for file in files]
    if len(files) == 1:
        (file,) = files
        options |= {"BUILDINGS_LAYER": file.layer, "BUILDINGS_CRS": file.crs, "WHERE": file.where}
    return {name: value for name, value in options.items() if value}


def _name_in(source: QgsFeatureSource, field: str) -> str | None:
    index = source.fields().lookupField(field)
    return str(source.fields().at(index).name()) if index >= 0 else None


def has_guesses(summary: str) -> bool:
    """Tell from the driver's count of the buildings whether any got the default height."""
    return re.search(r"[1-9][\d,]* with the default height", summary) is not None
