"""Processing algorithms that measure light: the study of a proposal, and sunlight at receivers."""

from __future__ import annotations

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingOutputFile,
    QgsProcessingOutputHtml,
    QgsProcessingParameterDateTime,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFile,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterVectorDestination,
    QgsProcessingUtils,
)

import cesium_terrain

from .algorithm import Arguments, Values
from .parameters import STUDY, SUNLIGHT, further_options, parameter_for, without
from .scene_parameters import (
    POINTS,
    POLYGONS,
    Parameters,
    SceneAlgorithm,
    features_file,
    scene_of,
    scene_parameters,
)
from .study_styles import StudyStyler


def _load_results(args: Arguments, report: Values, given: Values) -> None:
    """Have QGIS add the results."""
    kinds = QgsProcessingUtils.LayerHint
    dates = [day["date"] for day in report["dates"]]
    results = [
        (
            day["raster"],
            f"Hours lost on {day['date']}",
            "hours",
            day["date"] == dates[0],
            kinds.Raster,
        )
        for day in report["dates"]
    ]
    names = ["new_shadow", "neighbours", "walls", "site", *(n for n in given if given[n])]
    for name in names:
        title = name.replace("_", " ").capitalize()
        shown = name not in ("new_shadow", "neighbours")
        results.append((f"{report['layers']}|layername={name}", title, name, shown, kinds.Vector))
    for source, title, kind, is_shown, hint in results:
        details = QgsProcessingContext.LayerDetails(title, args.context.project(), title, hint)
        details.forceName = True
        details.setPostProcessor(StudyStyler(kind, dates, is_shown))
        args.context.addLayerToLoadOnCompletion(source, details)


class Study(SceneAlgorithm):
    """Finds who loses sun if a proposal is built, and writes a report. The proposal may be a
    sketch in a scratch layer, and replaces the buildings under it."""

    short_id, title = "study", "Shadow study"
    keywords = "shadow,sun,sunlight,overshadowing,planning,proposal,garden,window,report"
    declared = STUDY

    def parameters(self) -> Parameters:
        self.addOutput(QgsProcessingOutputHtml("REPORT", "Report"))
        self.addOutput(QgsProcessingOutputFile("LAYERS", "Layers"))
        source = QgsProcessingParameterFeatureSource
        return [
            *scene_parameters(
                source("PROPOSAL", "Proposal", POLYGONS),
                parameter_for(STUDY["PROPOSAL_HEIGHT"], "Its height, if it has no such field"),
                source("AREAS", "Gardens and other areas", POLYGONS, optional=True),
                source("WINDOWS", "Windows", POINTS, optional=True),
                parameter_for(STUDY["DATE"], "Dates, such as 2027-03-21, 2027-12-21"),
                parameter_for(STUDY["ZONE"], "Time zone, such as Europe/Madrid"),
                parameter_for(STUDY["TITLE"]),
                parameter_for(STUDY["OVERWRITE"], "Replace an earlier study in the folder"),
            ),
            further_options("HOURS=9-15"),
            QgsProcessingParameterFolderDestination("OUTPUT", "Folder"),
        ]

    def work(self, args: Arguments) -> Values:
        terrain, contents = scene_of(args)
        if contents["proposal"] is None:
            raise ValueError("The proposal's layer is empty; sketch a building in it")
        receivers = {name: features_file(args, name.upper()) for name in ("areas", "windows")}
        folder = args.get("OUTPUT", "FileOutput")
        options = args.options(contents, receivers)
        report = cesium_terrain.study(terrain, folder, progress=args.progress, **options)
        args.feedback.pushInfo(report["summary"])
        if args.context.project() is not None:
            _load_results(args, report, receivers)
        return {"OUTPUT": folder, "REPORT": report["report"], "LAYERS": report["layers"]}


class Sunlight(SceneAlgorithm):
    """Measures the sun, the sky and their energy at points or windows. Without either, it lays a
    grid of points over the walls and the roofs."""

    short_id, title = "sunlight", "Sunlight at points, windows and walls"
    keywords = "sun,hours,vsc,daylight,facade,roof,window,photovoltaic,irradiation"
    declared = without(SUNLIGHT, "TIME")

    def parameters(self) -> Parameters:
        source, day = QgsProcessingParameterFeatureSource, QgsProcessingParameterDateTime.Type.Date
        return [
            *scene_parameters(
                source("POINTS", "Points", POINTS, optional=True),
                source("WINDOWS", "Or windows", POINTS, optional=True),
                parameter_for(SUNLIGHT["SURFACES"], "Or these surfaces"),
                QgsProcessingParameterDateTime("DATE", "Day", day, optional=True),
                QgsProcessingParameterDateTime("LAST_DATE", "Last day", day, optional=True),
                parameter_for(SUNLIGHT["ZONE"], "Time zone, such as Europe/Madrid"),
                QgsProcessingParameterFile("WEATHER", "Weather", extension="epw", optional=True),
            ),
            QgsProcessingParameterExtent("EXTENT", "Extent of the surfaces", optional=True),
            further_options("TIME=2027-03-21T09:00/2027-03-21T15:00"),
            QgsProcessingParameterVectorDestination("OUTPUT", "Sunlight", POINTS[0]),
        ]

    def work(self, args: Arguments) -> Values:
        terrain, contents = scene_of(args)
        own = {
            "points": features_file(args, "POINTS"),
            "windows": features_file(args, "WINDOWS"),
            "time": "/".join(filter(None, [args.day("DATE"), args.day("LAST_DATE")])) or None,
            "extent": args.extent(args.raster("TERRAIN").crs()),
            "overwrite": True,
        }
        output = args.get("OUTPUT", "OutputLayer")
        options = args.options(contents, own)
        report = cesium_terrain.sunlight(terrain, output, progress=args.progress, **options)
        args.feedback.pushInfo(report["summary"])
        return {"OUTPUT": output}
