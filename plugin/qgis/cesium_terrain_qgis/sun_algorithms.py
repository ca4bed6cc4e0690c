"""Processing algorithms that draw maps."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone

from qgis.core import (
    QgsProcessingParameterCrs,
    QgsProcessingParameterDateTime,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFile,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
)
from qgis.PyQt.QtCore import Qt

import cesium_terrain

from .algorithm import Arguments, Values
from .buildings import uses_default_height
from .inputs import crs_text
from .parameters import SHADE, further_options, parameter_for, without
from .scene_parameters import Parameters, SceneAlgorithm, scene_of, scene_parameters
from .styles import Styler


def _map_parameters(*own: QgsProcessingParameterDefinition) -> Parameters:
    return [
        *scene_parameters(*own),
        QgsProcessingParameterExtent("EXTENT", "Extent", optional=True),
        QgsProcessingParameterCrs("CRS", "The map's CRS", optional=True),
        parameter_for(SHADE["RESOLUTION"], "Pixel size, in the units of that CRS"),
        further_options("FULL_SIZE=YES"),
        QgsProcessingParameterRasterDestination("OUTPUT", "Map"),
    ]


def _draw(args: Arguments, **own: object) -> Values:
    terrain, contents = scene_of(args)
    crs = args.get("CRS", "Crs")
    has_crs = crs is not None and crs.isValid()
    given = {
        "extent": args.extent(crs if has_crs else args.raster("TERRAIN").crs()),
        "crs": crs_text(crs) if has_crs else None,
    }
    options = args.options({"full_size": False}, given, contents, own)
    scene = cesium_terrain.shade(terrain, as_dataset=True, **options)
    if summary := scene.GetMetadataItem("BUILDINGS"):
        (args.feedback.pushWarning if uses_default_height(summary) else args.feedback.pushInfo)(
            summary
        )
    if scene.GetMetadataItem("SUN_NIGHT"):
        args.feedback.pushWarning("It is night there at that time; check the UTC offset")
    output = args.get("OUTPUT", "OutputLayer")
    cesium_terrain.save(scene, output, overwrite=True, progress=args.progress)
    if args.context.willLoadLayerOnCompletion(output):
        details = args.context.layerToLoadOnCompletionDetails(output)
        details.setPostProcessor(Styler(scene))
    return {"OUTPUT": output}


def _time(args: Arguments) -> datetime | None:
    """Return the time with its own offset, or else with the one that was given apart."""
    moment, hours = args.get("TIME", "DateTime"), args.get("UTC_OFFSET", "Double")
    if moment is None or not moment.isValid():
        return None
    offset = None if hours is None else timedelta(minutes=round(hours * 60))
    if moment.timeSpec() != Qt.TimeSpec.LocalTime:
        own = timedelta(seconds=moment.offsetFromUtc())
        if offset not in (None, own):
            raise ValueError(f"The time is in {timezone(own)}, but the UTC offset is {hours:g}")
        offset = own
    if offset is None and not args.get("ZONE", "String"):
        raise ValueError("A local time needs its UTC offset, or a time zone")
    zone = None if offset is None else timezone(offset)
    return datetime.combine(moment.date().toPyDate(), moment.time().toPyTime(), zone)


class Shade(SceneAlgorithm):
    """Draws terrain and buildings with sun and shadows. The sun stands at an azimuth and altitude,
    or where it truly is at a local time, which needs its time zone or its UTC offset."""

    short_id, title = "shade", "Shade"
    keywords = "shadow,sun,hillshade,buildings,relief,dem"
    declared = without(SHADE, "STEP", "WEATHER", "TURBIDITY")

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        # Sums over a period have algorithms of their own. Stored models hold a choice by its place.
        maps = [name for name in SHADE["LAYER"].choices if name not in ("sun-hours", "irradiation")]
        hours = QgsProcessingParameterNumber.Type.Double, None, True, -12, 14
        return _map_parameters(
            parameter_for(SHADE["LAYER"], "What to draw", maps),
            parameter_for(SHADE["AZIMUTH"], "The sun's azimuth"),
            parameter_for(SHADE["ALTITUDE"], "The sun's altitude"),
            QgsProcessingParameterDateTime("TIME", "Or the local time", optional=True),
            parameter_for(SHADE["ZONE"], "Its time zone"),
            QgsProcessingParameterNumber("UTC_OFFSET", "Or its UTC offset in hours", *hours),
        )

    def work(self, args: Arguments) -> Values:
        return _draw(args, time=_time(args))


class _PeriodAlgorithm(SceneAlgorithm):
    layer: str
    declared = without(SHADE, "LAYER", "TIME", "AZIMUTH", "ALTITUDE")

    def own_parameters(self) -> list[QgsProcessingParameterDefinition]:
        return []

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        day = QgsProcessingParameterDateTime.Type.Date
        return _map_parameters(
            QgsProcessingParameterDateTime("DATE", "Day", day),
            QgsProcessingParameterDateTime("LAST_DATE", "Last day", day, optional=True),
            *self.own_parameters(),
            parameter_for(SHADE["STEP"], "Minutes between the sun's positions"),
        )

    def work(self, args: Arguments) -> Values:
        days = [args.day("DATE"), args.day("LAST_DATE")]
        return _draw(args, layer=self.layer, time="/".join(filter(None, days)))


class SunHours(_PeriodAlgorithm):
    """Counts the hours of direct sun on the ground and the roofs, for a day or up to a year."""

    short_id, title, layer = "sunhours", "Sun hours", "sun-hours"
    keywords = "shadow,sun,sunlight,insolation,solar,buildings,dem"
    declared = without(_PeriodAlgorithm.declared, "WEATHER", "TURBIDITY")


class Irradiation(_PeriodAlgorithm):
    """Sums the sun's and the sky's energy on the ground and the roofs, in kWh per square metre, for
    a day or up to a year. Without a weather file the sky is clear."""

    short_id, title, layer = "irradiation", "Solar irradiation", "irradiation"
    keywords = "sun,energy,radiation,insolation,solar,photovoltaic,epw,buildings,dem"

    def own_parameters(self) -> list[QgsProcessingParameterDefinition]:
        return [QgsProcessingParameterFile("WEATHER", "Weather", extension="epw", optional=True)]
