"""Processing algorithms that draw maps."""

from __future__ import annotations

from datetime import timedelta, timezone

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterCrs,
    QgsProcessingParameterDateTime,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
)

import cesium_terrain

from .algorithm import Algorithm, Run, Values, further_options, number
from .shaded import crs_text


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
        QgsProcessingParameterExtent("EXTENT", "Extent", optional=True),
        QgsProcessingParameterCrs("CRS", "The map's CRS", optional=True),
        number("RESOLUTION", "Pixel size, in the units of that CRS"),
        further_options("DEFAULT_HEIGHT=6"),
        QgsProcessingParameterRasterDestination("OUTPUT", "Map"),
    ]


def _draw(run: Run, **own: object) -> Values:
    terrain, terrain_options = run.raster("TERRAIN")
    crs = run.get("CRS", "Crs")
    has_crs = crs is not None and crs.isValid()
    given = {
        "terrain_option": [f"{key}={value}" for key, value in terrain_options.items()] or None,
        "height_field": run.get("HEIGHT_FIELD", "String"),
        "extent": run.extent(crs if has_crs else run.get("TERRAIN", "RasterLayer").crs()),
        "crs": crs_text(crs) if has_crs else None,
        "resolution": run.get("RESOLUTION", "Double"),
    }
    if run.get("BUILDINGS", "Source") is not None:
        names = ("buildings", "buildings_layer", "buildings_crs")
        given |= dict(zip(names, run.vector("BUILDINGS"), strict=True))
    scene = cesium_terrain.shade(terrain, as_dataset=True, **run.options(given, own))
    if summary := scene.GetMetadataItem("BUILDINGS"):
        run.feedback.pushInfo(summary)
    if scene.GetMetadataItem("SUN_NIGHT"):
        run.feedback.pushWarning("It is night there at that time; check the UTC offset")
    output = run.get("OUTPUT", "OutputLayer")
    cesium_terrain.save(scene, output, overwrite=True, progress=run.progress)
    return {"OUTPUT": output}


class Shade(Algorithm):
    """Draws terrain and buildings with sun and shadows. The sun stands at an azimuth and altitude,
    or where it truly is at a local time, which needs its UTC offset."""

    short_id, title = "shade", "Shade"

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        kinds = ["picture", "hillshade", "shadow", "surface", "building-id"]
        return _scene_parameters(
            QgsProcessingParameterEnum("LAYER", "What to draw", kinds, defaultValue=0),
            number("AZIMUTH", "The sun's azimuth, if not 315°"),
            number("ALTITUDE", "The sun's altitude, if not 45°"),
            QgsProcessingParameterDateTime("TIME", "Or the local time", optional=True),
            number("UTC_OFFSET", "Its UTC offset in hours"),
        )

    def work(self, run: Run) -> Values:
        moment, hours = run.get("TIME", "DateTime"), run.get("UTC_OFFSET", "Double")
        time = None
        if moment is not None and moment.isValid():
            if hours is None:
                raise ValueError("A local time needs its UTC offset")
            time = moment.toPyDateTime().replace(
                tzinfo=timezone(timedelta(minutes=round(hours * 60)))
            )
        return _draw(
            run,
            layer=run.choice("LAYER"),
            time=time,
            azimuth=run.get("AZIMUTH", "Double"),
            altitude=run.get("ALTITUDE", "Double"),
        )


class SunHours(Algorithm):
    """Counts the hours of direct sun on the ground and the roofs, for a day or up to a year."""

    short_id, title = "sunhours", "Sun hours"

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
