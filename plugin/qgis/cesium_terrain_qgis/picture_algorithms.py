"""Processing algorithms that make pictures to publish: views, figures and animations."""

from __future__ import annotations

from collections.abc import Callable

import qgis.utils
from qgis.core import (
    QgsProcessingOutputHtml,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFileDestination,
    QgsProcessingUtils,
    QgsReferencedRectangle,
)
from qgis.PyQt.QtCore import QThread, QUrl

import cesium_terrain

from .algorithm import Arguments, Values
from .inputs import crs_text
from .parameters import SHADE_FILE, VIEW, further_options, parameter_for, without
from .scene_parameters import Parameters, SceneAlgorithm, scene_of, scene_parameters

_FORMATS = "PNG (*.png);;JPEG (*.jpg);;TIFF (*.tif);;GIF (*.gif);;WebP (*.webp);;MP4 (*.mp4)"


def _canvas() -> tuple[QgsReferencedRectangle | None, float]:
    """Return what the map canvas shows, and the bearing of its top. qgis_process has no canvas."""
    # A model makes its algorithms on another thread, which must not touch a widget.
    if qgis.utils.iface is None or QThread.currentThread() != qgis.utils.iface.thread():
        return None, 0
    canvas = qgis.utils.iface.mapCanvas()
    crs = canvas.mapSettings().destinationCrs()
    if not crs.authid() or canvas.extent().isEmpty():
        return None, 0
    return QgsReferencedRectangle(canvas.extent(), crs), -canvas.rotation() % 360


class _PictureAlgorithm(SceneAlgorithm):
    def initAlgorithm(self, configuration: Values | None = None) -> None:
        super().initAlgorithm(configuration)
        self.addOutput(QgsProcessingOutputHtml("PAGE", "The picture"))

    def common_parameters(self) -> Parameters:
        # Only the dialog starts from the canvas, so that a stored model does not depend on it.
        extent = QgsProcessingParameterExtent("EXTENT", "Area to show", optional=True)
        if (shown := _canvas()[0]) is not None:
            sides = shown.xMinimum(), shown.xMaximum(), shown.yMinimum(), shown.yMaximum()
            extent.setGuiDefaultValueOverride(
                f"{','.join(map(str, sides))} [{shown.crs().authid()}]"
            )
        return [
            extent,
            parameter_for(VIEW["ZONE"], "Time zone"),
            parameter_for(VIEW["FIGURE"], "Add a title, a legend, a scale bar and north"),
            parameter_for(VIEW["TITLE"]),
            further_options("CONTOURS=20"),
            QgsProcessingParameterFileDestination("OUTPUT", "Picture", _FORMATS),
        ]

    def draw(self, args: Arguments, function: Callable[..., cesium_terrain.PictureFile]) -> Values:
        terrain, contents = scene_of(args)
        crs = args.get("EXTENT", "ExtentCrs")
        if crs is None or not crs.isValid() or crs.isGeographic():
            crs = args.raster("TERRAIN").crs()
        extent = args.extent(crs)
        place = {
            "extent": extent,
            "crs": crs_text(crs) if extent and not crs.isGeographic() else None,
        }
        options = args.options({"overwrite": True}, place, contents)
        written = function(
            terrain, args.get("OUTPUT", "FileOutput"), progress=args.progress, **options
        )
        if written.summary:
            args.feedback.pushInfo(written.summary)
        page = QgsProcessingUtils.generateTempFilename("picture.html")
        tag = "video controls loop" if written.lower().endswith(".mp4") else "img"
        address = QUrl.fromLocalFile(str(written)).toEncoded().data().decode()
        with open(page, "w", encoding="ascii") as file:
            file.write(f'<!doctype html><{tag} src="{address}" style="max-width: 100%">')
        return {"OUTPUT": str(written), "PAGE": page}


class View(_PictureAlgorithm):
    """Draws terrain and buildings in perspective. It starts from what the map canvas shows, and
    looks towards its top. A GIF or an MP4 turns around that area, or with a date for the time, shows
    that day's sun. The result is in the Results Viewer."""

    short_id, title = "view", "View in 3D"
    keywords = "perspective,render,picture,figure,animation,orbit,buildings,dem"
    declared = without(VIEW, "EXTENT")

    def parameters(self) -> Parameters:
        heading = parameter_for(VIEW["HEADING"])
        shown, top = _canvas()
        if shown is not None:
            heading.setGuiDefaultValueOverride(top)
        time = parameter_for(VIEW["TIME"], "Time or date")
        own = heading, parameter_for(VIEW["PITCH"]), parameter_for(VIEW["LAYER"], "Colour by"), time
        return [*scene_parameters(*own), *self.common_parameters()]

    def work(self, args: Arguments) -> Values:
        return self.draw(args, cesium_terrain.view)


class MapPicture(_PictureAlgorithm):
    """Saves a map as a figure for a report, or as an animation. With a date for the time, a GIF, a
    WebP or an MP4 shows that day's shadows with a clock. The result is in the Results Viewer."""

    short_id, title = "mappicture", "Map as a figure or animation"
    keywords = "shadow,sun,picture,figure,legend,animation,gif,buildings,dem"
    declared = without(
        SHADE_FILE, "EXTENT", "CRS", "FULL_SIZE", "UNKNOWN_FIELDS", "FORMAT", "OVERWRITE"
    )

    def parameters(self) -> Parameters:
        own = (
            parameter_for(SHADE_FILE["LAYER"], "What to draw"),
            parameter_for(VIEW["TIME"], "Time or date"),
        )
        return [*scene_parameters(*own), *self.common_parameters()]

    def work(self, args: Arguments) -> Values:
        return self.draw(args, cesium_terrain.shade)
