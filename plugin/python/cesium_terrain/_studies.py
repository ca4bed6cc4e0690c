"""Measuring light: what a new building takes from its neighbours, and what any place gets."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from ._keywords import takes
from ._native import Name, library, option_list, report_of
from ._progress import Progress
from .options import StudyOptions, SunlightOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


@takes(StudyOptions)
def study(
    terrain: Name,
    folder: Name,
    *,
    progress: Progress | None = None,
    **options: Unpack[StudyOptions],
) -> dict[str, Any]:
    """Compare the sun before and after a proposal, as `cesium-terrain study` does.

    Args:
        terrain: A tileset, any DEM, "flat" or "flat:HEIGHT".
        folder: Where to write study.gpkg, report.html and the rasters of hours lost.
        progress: Is told the share that is done, and may return False to cancel.

    Returns:
        The paths of the `report` and the `layers`, the totals of the `dates`, and a `summary`.
    """
    arguments = os.fsencode(terrain), os.fsencode(folder), option_list(options)
    return report_of(library.CesiumTerrainStudy, *arguments, progress=progress)


@takes(SunlightOptions)
def sunlight(
    terrain: Name,
    output: Name,
    *,
    progress: Progress | None = None,
    **options: Unpack[SunlightOptions],
) -> dict[str, Any]:
    """Write the sun, sky and energy at points, at windows, or over walls and roofs.

    Args:
        terrain: A tileset, any DEM, "flat" or "flat:HEIGHT".
        output: The layer of points to write, in any of OGR's formats.
        progress: Is told the share that is done, and may return False to cancel.

    Returns:
        A `summary` as text.
    """
    arguments = os.fsencode(terrain), os.fsencode(output), option_list(options)
    return report_of(library.CesiumTerrainSunlight, *arguments, progress=progress)
