"""Processing algorithms that read, write and check tilesets."""

from __future__ import annotations

import json
from pathlib import Path

from osgeo import gdal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingOutputBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
    QgsProcessingParameterVectorDestination,
)

import cesium_terrain

from . import inputs, layers
from .algorithm import Algorithm, Run, Values, further_options, number

_AS_THE_SOURCE = "as a source tileset, or else heightmap"


def _terrain_parameters() -> list[QgsProcessingParameterDefinition]:
    return [
        QgsProcessingParameterRasterLayer("TERRAIN", "Cesium terrain"),
        number("LEVEL", "Deepest level to read", whole=True),
        QgsProcessingParameterString(
            "VERTICAL_CRS", "Heights above, such as EGM96, if not the ellipsoid", optional=True
        ),
        further_options("OVERSAMPLE=2"),
    ]


def _open_terrain(run: Run, **more: object) -> gdal.Dataset:
    name, own = layers.name_and_options(run.raster("TERRAIN"))
    given = {"level": run.get("LEVEL", "Int"), "vertical_crs": run.get("VERTICAL_CRS", "String")}
    return cesium_terrain.open_terrain(name, **run.options(own, given, more))


class SampleHeights(Algorithm):
    """Gives features the heights that CesiumJS computes. Points get Z and a height field. Lines
    and polygons get Z, with a vertex wherever they pass from one triangle to the next."""

    short_id, title = "sample", "Sample heights"
    keywords = "elevation,height,drape,z,profile,points"

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        return [
            QgsProcessingParameterFeatureSource("INPUT", "Features"),
            *_terrain_parameters(),
            QgsProcessingParameterString("FIELD", "Name of the new field", optional=True),
            QgsProcessingParameterVectorDestination("OUTPUT", "With heights"),
        ]

    def work(self, run: Run) -> Values:
        source = run.features("INPUT")
        file = inputs.own_file(source)
        if file is None or file.where:
            file = run.copy(source, {})
        output = run.get("OUTPUT", "OutputLayer")
        left = cesium_terrain.drape(
            _open_terrain(run),
            file.path,
            output,
            layer=file.layer,
            crs=file.crs,
            field=run.get("FIELD", "String"),
            overwrite=True,
            progress=run.progress,
        )
        if left:
            run.feedback.pushWarning(f"{left} features leave the terrain, and have no heights")
        return {"OUTPUT": output}


class ExportDem(Algorithm):
    """Writes the terrain as a raster with a pixel on each of its posts."""

    short_id, title = "export", "Export a DEM"
    keywords = "elevation,dem,raster,geotiff,convert,download"

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        return [
            *_terrain_parameters(),
            QgsProcessingParameterExtent("EXTENT", "Extent", optional=True),
            QgsProcessingParameterRasterDestination("OUTPUT", "DEM"),
        ]

    def work(self, run: Run) -> Values:
        extent = run.extent(QgsCoordinateReferenceSystem("EPSG:4326"))
        if extent:  # The map canvas can show more than the world.
            extent = [max(-end, min(x, end)) for x, end in zip(extent, [180, 90] * 2, strict=True)]
        output = run.get("OUTPUT", "OutputLayer")
        terrain = _open_terrain(run, extent=extent)
        cesium_terrain.save(terrain, output, overwrite=True, progress=run.progress)
        return {"OUTPUT": output}


class WriteTileset(Algorithm):
    """Writes a DEM as tiles that CesiumJS can load from any web server. A name that ends in
    .mbtiles gives one file instead of a folder."""

    short_id, title = "write", "Write a tileset"
    keywords = "tiles,dem,heightmap,quantized-mesh,mbtiles,convert"

    def parameters(self) -> list[QgsProcessingParameterDefinition]:
        return [
            QgsProcessingParameterRasterLayer("INPUT", "DEM"),
            QgsProcessingParameterEnum(
                "FORMAT", "Format", ["heightmap", "mesh", _AS_THE_SOURCE], defaultValue=2
            ),
            number("MAXZOOM", "Deepest level, if not the first as fine as the DEM", whole=True),
            QgsProcessingParameterString(
                "VERTICAL_CRS", "What the DEM's heights are above, such as EGM96", optional=True
            ),
            QgsProcessingParameterString(
                "UNIT", "Unit of the DEM's heights if it does not say, such as ft", optional=True
            ),
            further_options("NORMALS=YES"),
            QgsProcessingParameterFolderDestination("OUTPUT", "Tileset"),
        ]

    def work(self, run: Run) -> Values:
        dem = inputs.open_raster(*inputs.dem_of(run.raster("INPUT")))
        given = {
            "format": None if run.choice("FORMAT") == _AS_THE_SOURCE else run.choice("FORMAT"),
            "unit": run.get("UNIT", "String"),
            "maxzoom": run.get("MAXZOOM", "Int"),
            "vertical_crs": run.get("VERTICAL_CRS", "String"),
        }
        output = run.get("OUTPUT", "FileOutput")
        cesium_terrain.write_tileset(dem, output, progress=run.progress, **run.options(given))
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
            further_options("SCHEME=slippyMap"),
            QgsProcessingParameterFileDestination(
                "REPORT", "Report", "JSON (*.json)", optional=True
            ),
        ]

    def work(self, run: Run) -> Values:
        tileset = run.get("TILESET", "File")
        report = cesium_terrain.check(tileset, progress=run.progress, **run.options())
        for finding in report["findings"]:
            first = finding["cases"][0]
            tell = run.feedback.pushWarning if finding["fault"] else run.feedback.pushInfo
            tell(
                f"{finding['effect']} ({finding['count']}, such as {first['tile']} "
                f"{first['detail']}). To mend: {finding['remedy']}."
            )
        run.feedback.pushInfo(f"{report['tiles']} tiles checked")
        if path := run.get("REPORT", "FileOutput"):
            Path(path).write_text(json.dumps(report, indent=2), encoding="utf-8")
        return {"OK": report["ok"], "REPORT": path}
