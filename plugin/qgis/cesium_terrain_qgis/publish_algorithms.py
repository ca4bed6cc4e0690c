"""Processing algorithms that publish terrain from many sources, and copy it."""

from __future__ import annotations

from qgis.core import (
    QgsProcessing,
    QgsProcessingOutputNumber,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFile,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterMapLayer,
    QgsProcessingParameterMultipleLayers,
    QgsRasterLayer,
)

import cesium_terrain

from . import inputs
from .algorithm import Algorithm, Arguments, Values
from .parameters import COPY, TILE, further_options, parameter_for


def _water(args: Arguments) -> str | None:
    layer = args.get("WATER", "Layer")
    if layer is None:
        return None
    return inputs.dem_of(layer)[0] if isinstance(layer, QgsRasterLayer) else args.copy(layer).path


def _results(args: Arguments, report: Values, output: str) -> Values:
    args.feedback.pushInfo(report["summary"])
    return {"OUTPUT": output, "TILES": report["tiles"], "WORST_ERROR": report["worst_error_m"]}


class TileSources(Algorithm):
    """Writes one tileset from many DEMs, or brings it up to date. Each place goes as deep as its
    own source. A name that ends in .mbtiles, .pmtiles or .zip gives one file and not a folder."""

    short_id, title = "tile", "Publish terrain from many sources"
    keywords = "tiles,dem,mosaic,update,lidar,quantized-mesh,mbtiles,pmtiles,rgb,maplibre"
    declared = TILE

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        self.addOutput(QgsProcessingOutputNumber("TILES", "Tiles"))
        self.addOutput(QgsProcessingOutputNumber("WORST_ERROR", "Worst error in metres"))
        rasters = QgsProcessing.SourceType.TypeRaster
        folder = QgsProcessingParameterFile.Behavior.Folder
        return [
            QgsProcessingParameterMultipleLayers("SOURCES", "Sources", rasters, optional=True),
            QgsProcessingParameterFile("FILES", "A folder, list or recipe", folder, optional=True),
            parameter_for(TILE["VERTICAL_CRS"], "What heights are above, where a DEM does not say"),
            parameter_for(TILE["MAX_ERROR"], "Largest error in metres"),
            QgsProcessingParameterMapLayer("WATER", "Water", optional=True),
            parameter_for(TILE["UPDATE"], "Bring an existing tileset up to date"),
            parameter_for(TILE["OVERWRITE"], "Replace an existing tileset"),
            further_options("FORMAT=heightmap"),
            QgsProcessingParameterFolderDestination("OUTPUT", "Tileset"),
        ]

    def work(self, args: Arguments) -> Values:
        sources = []
        for layer in args.get("SOURCES", "LayerList") or []:
            name, open_options = inputs.dem_of(layer)
            if open_options:
                raise ValueError(f"{layer.name()}: has open options; export it as a DEM first")
            sources.append(name)
        sources += filter(None, [args.get("FILES", "File")])
        output = args.get("OUTPUT", "FileOutput")
        options = args.options({"water": _water(args)})
        return _results(
            args, cesium_terrain.tile(sources, output, progress=args.progress, **options), output
        )


class CopyTileset(Algorithm):
    """Copies tiles to a folder, an .mbtiles file or a .zip file without changing them, whole or
    cut by extent and level. The copy gets a layer.json that matches its tiles."""

    short_id, title = "copy", "Copy a tileset"
    keywords = "tiles,download,clip,extract,mend,mbtiles,zip"
    declared = COPY

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        self.addOutput(QgsProcessingOutputNumber("TILES", "Tiles"))
        folder = QgsProcessingParameterFile.Behavior.Folder
        return [
            QgsProcessingParameterFile("TILESET", "Folder, MBTiles file or URL", folder),
            QgsProcessingParameterExtent("EXTENT", "Extent", optional=True),
            parameter_for(COPY["MAXZOOM"], "Deepest level"),
            parameter_for(COPY["OVERWRITE"], "Replace an existing tileset"),
            further_options("COMPRESS=gzip"),
            QgsProcessingParameterFolderDestination("OUTPUT", "Copy"),
        ]

    def work(self, args: Arguments) -> Values:
        source, output = args.get("TILESET", "File"), args.get("OUTPUT", "FileOutput")
        options = args.options({"extent": args.extent_in_degrees()})
        return _results(
            args, cesium_terrain.copy(source, output, progress=args.progress, **options), output
        )
