"""Processing algorithms that draw maps."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterCrs,
    QgsProcessingParameterDateTime,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
)
from qgis.PyQt.QtCore import Qt

import cesium_terrain

from .algorithm import Algorithm, Run, Values, further_options, number
from .buildings import building_options, has_guesses
from .inputs import crs_text, dem_of
from .styles import Styler


def _scene_parameters(
    *own: QgsProcessingParameterDefinition,
) -> list[QgsProcessingParameterDefinition]:
    polygons = [QgsProcessing.SourceType.TypeVectorPolygon]
    return [
        QgsProcessingParameterRasterLayer("TERRAIN", "Terrain or DEM"),
        QgsProcessingParameterFeatureSource("BUILDINGS", "Buildings", polygons, optional=True),
        QgsProcessingParameterField(
            "HEIGHT_FIELD", "Height field", None, "BUILDINGS", optional=True
        ),
        *own,
        QgsProcessingParameterMultipleLayers(
            "MORE_BUILDINGS", "More buildings", polygons[0], optional=True
        ),
        QgsProcessingParameterField(
            "STOREYS_FIELD", "Storeys field", None, "BUILDINGS", optional=True
        ),
        number("DEFAULT_HEIGHT", "Default height", within=(0.01, 2000)),
        QgsProcessingParameterExtent("EXTENT", "Extent", optional=True),
        QgsProcessingParameterCrs("CRS", "The map's CRS", optional=True),
        number("RESOLUTION", "Pixel size, in the units of that CRS"),
        further_options("LEVEL_HEIGHT=3.5"),
        QgsProcessingParameterRasterDestination("OUTPUT", "Map"),
    ]


def _buildings(run: Run) -> Values:
    sources = [run.features("BUILDINGS"), *(run.get("MORE_BUILDINGS", "LayerList") or [])]
    fields = [run.get(name, "String") or "" for name in ("HEIGHT_FIELD", "STOREYS_FIELD")]
    chosen = [source for source in dict.fromkeys(sources) if source is not None]
    options = building_options(chosen, fields[0], fields[1], run.copy)
    if chosen and not options:
        run.feedback.pushWarning("There are no buildings in what was chosen")
    return options


def _draw(run: Run, **own: object) -> Values:
    terrain, terrain_options = dem_of(run.raster("TERRAIN"))
    crs = run.get("CRS", "Crs")
    has_crs = crs is not None and crs.isValid()
    given = {
        "terrain_option": [f"{key}={value}" for key, value in terrain_options.items()] or None,
        "default_height": run.get("DEFAULT_HEIGHT", "Double"),
        "extent": run.extent(crs if has_crs else run.raster("TERRAIN").crs()),
        "crs": crs_text(crs) if has_crs else None,
        "resolution": run.get("RESOLUTION", "Double"),
    }
    options = run.options({"full_size": False}, given, _buildings(run), own)
    scene = cesium_terrain.shade(terrain, as_dataset=True, **options)
    if summary := scene.GetMetadataItem("BUILDINGS"):
        (run.feedback.pushWarning if has_guesses(summary) else run.feedback.pushInfo)(summary)
    if scene.GetMetadataItem("SUN_NIGHT"):
        run.feedback.pushWarning("It is night there at that time; check the UTC offset")
    output = run.get("OUTPUT", "OutputLayer")
    cesium_terrain.save(scene, output, overwrite=True, progress=run.progress)
    if run.context.willLoadLayerOnCompletion(output):
        details = run.context.layerToLoadOnCompletionDetails(output)
        details.setPostProcessor(Styler(options["layer"]))
    return {"OUTPUT": output}


def _time(run: Run) -> datetime | None:
    """Return the time with its own offset, or else with the one that was given apart."""
    moment, hours = run.get("TIME", "DateTime"), run.get("UTC_OFFSET", "Double")
    if moment is None or not moment.isValid():
        return None
    offset = None if hours is None else timedelta(minutes=round(hours * 60))
    if moment.timeSpec() != Qt.TimeSpec.LocalTime:
        own = timedelta(seconds=moment.offsetFromUtc())
        if offset not in (None, own):
            raise ValueError(f"The time is in {timezone(own)}, but the UTC offset is {hours:g}")
        offset = own
    if offset is None:
        raise ValueError("A local time needs its UTC offset")
    return datetime.combine(moment.date().toPyDate(), moment.time().toPyTime(), timezone(offset))


class _MapAlgorithm(Algorithm):
    def understood(self, values: Values) -> Values:
        """BUILDINGS may be a list, as it is when it is repeated in qgis_process."""
        values = super().understood(values)
        if isinstance(several := values.get("BUILDINGS"), list):
            more = values.get("MORE_BUILDINGS") or []
            values["BUILDINGS"] = several[0] if several else None
            values["MORE_BUILDINGS"] = several[1:] + (more if isinstance(more, list) else [more])
        return values


class Shade(_MapAlgorithm):
    """Draws terrain and buildings with sun and shadows. The sun stands at an azimuth and altitude,
    or where it truly is at a local time, which needs its UTC offset."""

    short_id, title = "shade", "Shade"
    keywords = "shadow,sun,hillshade,buildings,relief,dem"

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        kinds = ["picture", "hillshade", "shadow", "surface", "building-id"]
        return _scene_parameters(
            QgsProcessingParameterEnum("LAYER", "What to draw", kinds, defaultValue=0),
            number("AZIMUTH", "The sun's azimuth, if not 315°"),
            number("ALTITUDE", "The sun's altitude, if not 45°"),
            QgsProcessingParameterDateTime("TIME", "Or the local time", optional=True),
            number("UTC_OFFSET", "Its UTC offset in hours", within=(-12, 14)),
        )

    def work(self, run: Run) -> Values:
        return _draw(
            run,
            layer=run.choice("LAYER"),
            time=_time(run),
            azimuth=run.get("AZIMUTH", "Double"),
            altitude=run.get("ALTITUDE", "Double"),
        )


class SunHours(_MapAlgorithm):
    """Counts the hours of direct sun on the ground and the roofs, for a day or up to a year."""

    short_id, title = "sunhours", "Sun hours"
    keywords = "shadow,sun,sunlight,insolation,solar,buildings,dem"

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        day = QgsProcessingParameterDateTime.Type.Date
        return _scene_parameters(
            QgsProcessingParameterDateTime("DATE", "Day", day),
            QgsProcessingParameterDateTime("LAST_DATE", "Last day", day, optional=True),
            number("STEP", "Minutes between the sun's positions", 10),
        )

    def work(self, run: Run) -> Values:
        days = [run.day("DATE"), run.day("LAST_DATE")]
        period = "/".join(filter(None, days))
        return _draw(run, layer="sun-hours", time=period, step=run.get("STEP", "Double"))
