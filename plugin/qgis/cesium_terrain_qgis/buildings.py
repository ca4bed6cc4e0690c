"""Layers of buildings as the driver's options, and what the driver says of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from qgis.core import QgsFeatureSource

from .inputs import VectorFile, features_of, own_file


def building_options(
    given: Sequence[QgsFeatureSource],
    height_field: str,
    storeys_field: str,
    copy: Callable[[QgsFeatureSource], VectorFile],
) -> dict[str, Any]:
    """Return the options that draw these layers.

    The driver takes one layer name, CRS and filter for all of its files. So if there are several,
    a layer that needs any of these is copied.
    """
    sources = [source for source in given if list(features_of(source, 1))]
    if not sources:
        return {}
    options: dict[str, Any] = {}
    for option, field in [("HEIGHT_FIELD", height_field), ("STOREYS_FIELD", storeys_field)]:
        # The driver refuses a field that none of its files has, but it may be in an empty layer.
        owners = [source for source in given if source.fields().lookupField(field) >= 0]
        if not owners or any(source in sources for source in owners):
            options[option] = field

    files = []
    for source in sources:
        file = own_file(source)
        if file is None or (len(sources) > 1 and not file.is_whole_file()):
            file = copy(source)
        files.append(file)
    options["BUILDINGS"] = [file.path for file in files]
    if len(files) == 1:
        (file,) = files
        options |= {"BUILDINGS_LAYER": file.layer, "BUILDINGS_CRS": file.crs, "WHERE": file.where}
    return {name: value for name, value in options.items() if value}


def uses_default_height(summary: str) -> bool:
    """Tell from the driver's count of the buildings whether any got the default height."""
    return re.search(r"[1-9][\d,]* with the default height", summary) is not None
