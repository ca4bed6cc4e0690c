"""Processing algorithms that read, write and check tilesets."""

from __future__ import annotations

import json
from pathlib import Path

from osgeo import gdal
from qgis.core import (
    QgsProcessingOutputBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterVectorDestination,
)

import cesium_terrain

from . import inputs, layers
from .algorithm import Algorithm, Arguments, Values
from .parameters import DRAPE, OPEN, WRITE, advanced, further_options, parameter_for, without


def _terrain_parameters(title: str) -> list[QgsProcessingParameterDefinition]:
    return [
        QgsProcessingParameterRasterLayer("TERRAIN", title),
        parameter_for(OPEN["LEVEL"], "Deepest level to read"),
        parameter_for(OPEN["VERTICAL_CRS"], "Heights above, if not the ellipsoid"),
        further_options("OVERSAMPLE=2"),
    ]


def _open_terrain(args: Arguments, **more: object) -> gdal.Dataset:
    name, own = layers.name_and_options(args.raster("TERRAIN"))
    return cesium_terrain.open_terrain(name, **args.options(own, more))


def _open_tileset_or_dem(args: Arguments) -> gdal.Dataset:
    layer = args.raster("TERRAIN")
    if layers.is_tileset(layers.name_and_options(layer)[0]):
        return _open_terrain(args)
    if given := args.options():
        raise ValueError(f"{layer.name()}: is a DEM, and takes no {', '.join(given).upper()}")
    return inputs.open_raster(*inputs.dem_of(layer))


class SampleHeights(Algorithm):
    """Gives features the heights that CesiumJS computes, or those of a DEM. Points get Z and a
    height field. Lines and polygons get Z, with a vertex wherever they pass from one triangle to
    the next."""

    short_id, title = "sample", "Sample heights"
    keywords = "elevation,height,drape,z,profile,points"
    declared = without(OPEN, "EXTENT")

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        return [
            QgsProcessingParameterFeatureSource("INPUT", "Features"),
            *_terrain_parameters("Terrain or DEM"),
            parameter_for(DRAPE["FIELD"], "Name of the new field"),
            advanced(parameter_for(DRAPE["TERRAIN_UNIT"])),
            QgsProcessingParameterVectorDestination("OUTPUT", "With heights"),
        ]

    def work(self, args: Arguments) -> Values:
        source = args.features("INPUT")
        file = inputs.own_file(source)
        if file is None or file.where:
            file = args.copy(source)
        output = args.get("OUTPUT", "OutputLayer")
        left = cesium_terrain.drape(
            _open_tileset_or_dem(args),
            file.path,
            output,
            layer=file.layer,
            crs=file.crs,
            field=args.option(DRAPE["FIELD"]),
            terrain_unit=args.option(DRAPE["TERRAIN_UNIT"]),
            overwrite=True,
            progress=args.progress,
        )
        if left:
            args.feedback.pushWarning(f"{left} features leave the terrain, and have no heights")
        return {"OUTPUT": output}


class ExportDem(Algorithm):
    """Writes the terrain as a raster with a pixel on each of its posts."""

    short_id, title = "export", "Export a DEM"
    keywords = "elevation,dem,raster,geotiff,convert,download"
    declared = OPEN

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        return [
            *_terrain_parameters("Cesium terrain"),
            QgsProcessingParameterExtent("EXTENT", "Extent", optional=True),
            QgsProcessingParameterRasterDestination("OUTPUT", "DEM"),
        ]

    def work(self, args: Arguments) -> Values:
        output = args.get("OUTPUT", "OutputLayer")
        terrain = _open_terrain(args, extent=args.extent_in_degrees())
        cesium_terrain.save(terrain, output, overwrite=True, progress=args.progress)
        return {"OUTPUT": output}


class WriteTileset(Algorithm):
    """Writes a DEM as tiles that CesiumJS can load from any web server. A name that ends in
    .mbtiles gives one file instead of a folder."""

    short_id, title = "write", "Write a tileset"
    keywords = "tiles,dem,heightmap,quantized-mesh,mbtiles,convert"
    declared = WRITE

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        # Stored models hold a choice by its place, so this one stays third if formats are added.
        unset = "as a source tileset, or else heightmap"
        formats = [choice.lower() for choice in WRITE["FORMAT"].choices]
        formats.insert(2, unset)
        return [
            QgsProcessingParameterRasterLayer("INPUT", "DEM"),
            parameter_for(WRITE["FORMAT"]._replace(default=unset), "Format", formats),
            parameter_for(WRITE["MAXZOOM"], "Deepest level, if not the first as fine as the DEM"),
            parameter_for(WRITE["VERTICAL_CRS"], "What the DEM's heights are above"),
            parameter_for(WRITE["UNIT"], "Unit of the DEM's heights, if it does not say"),
            further_options("NORMALS=YES"),
            QgsProcessingParameterFolderDestination("OUTPUT", "Tileset"),
        ]

    def work(self, args: Arguments) -> Values:
        dem = inputs.open_raster(*inputs.dem_of(args.raster("INPUT")))
        output = args.get("OUTPUT", "FileOutput")
        cesium_terrain.write_tileset(dem, output, progress=args.progress, **args.options())
        return {"OUTPUT": output}


class CheckTileset(Algorithm):
    """Reads every tile, and says what would go wrong in Cesium and how to mend it."""

    short_id, title = "check", "Check a tileset"
    keywords = "tiles,validate,verify,faults"

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        self.addOutput(QgsProcessingOutputBoolean("OK", "Free of faults"))
        folder = QgsProcessingParameterFile.Behavior.Folder
        return [
            QgsProcessingParameterFile("TILESET", "Folder, MBTiles file or URL", folder),
            QgsProcessingParameterRasterLayer(
                "AGAINST", "A DEM to measure it against", optional=True
            ),
            further_options("SCHEME=slippyMap"),
            QgsProcessingParameterFileDestination(
                "REPORT", "Report", "JSON (*.json)", optional=True
            ),
        ]

    def work(self, args: Arguments) -> Values:
        tileset = args.get("TILESET", "File")
        dem = args.get("AGAINST", "RasterLayer")
        options = args.options({"against": dem and inputs.dem_of(dem)[0]})
        report = cesium_terrain.check(tileset, progress=args.progress, **options)
        if errors := report.get("against"):
            args.feedback.pushInfo(
                "Worst error {worst_error_m:.2f} m, rms {rms_error_m:.2f} m".format(**errors)
            )
        for finding in report["findings"]:
            first = finding["cases"][0]
            tell = args.feedback.pushWarning if finding["fault"] else args.feedback.pushInfo
            tell(
                f"{finding['effect']} ({finding['count']}, such as {first['tile']} "
                f"{first['detail']}). To mend: {finding['remedy']}."
            )
        args.feedback.pushInfo(f"{report['tiles']} tiles checked")
        if path := args.get("REPORT", "FileOutput"):
            Path(path).write_text(json.dumps(report, indent=2), encoding="utf-8")
        return {"OK": report["ok"], "REPORT": path}
