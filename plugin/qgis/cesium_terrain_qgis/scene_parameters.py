"""The parameters that say what stands in a scene, and the driver's options that they become."""

from __future__ import annotations

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterMapLayer,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterRasterLayer,
    QgsRasterLayer,
)

from .algorithm import Algorithm, Arguments, Values
from .buildings import building_options
from .inputs import dem_of, features_of
from .parameters import SHADE, advanced, parameter_for

Parameters = list[QgsProcessingParameterDefinition]
POLYGONS = [QgsProcessing.SourceType.TypeVectorPolygon]
POINTS = [QgsProcessing.SourceType.TypeVectorPoint]


def scene_parameters(*own: QgsProcessingParameterDefinition) -> Parameters:
    """Return the terrain and the buildings, an algorithm's `own`, and then what else may stand."""
    source, raster = QgsProcessingParameterFeatureSource, QgsProcessingParameterRasterLayer
    field = QgsProcessingParameterField
    rest = [
        QgsProcessingParameterMapLayer("TREES", "Trees", optional=True),
        raster("HEIGHTS_FROM", "Surface model, for missing heights", optional=True),
        raster("BUILDING_RASTER", "Buildings as a raster of heights", optional=True),
        QgsProcessingParameterMultipleLayers(
            "MORE_BUILDINGS", "More buildings", POLYGONS[0], optional=True
        ),
        field("STOREYS_FIELD", "Storeys field", None, "BUILDINGS", optional=True),
        # It starts unset, since any height that is given also accepts a layer with unknown fields.
        parameter_for(SHADE["DEFAULT_HEIGHT"]._replace(default="")),
        advanced(source("PROPOSAL", "Proposal", POLYGONS, optional=True)),
        advanced(source("DEMOLISH", "Buildings to demolish", POLYGONS + POINTS, optional=True)),
    ]
    names = {parameter.name() for parameter in own}
    return [
        raster("TERRAIN", "Terrain or DEM"),
        source("BUILDINGS", "Buildings", POLYGONS, optional=True),
        field("HEIGHT_FIELD", "Height field", None, "BUILDINGS", optional=True),
        *own,
        *(parameter for parameter in rest if parameter.name() not in names),
    ]


def features_file(args: Arguments, name: str) -> str | None:
    """Return a copy of a parameter's features, or None if it has none."""
    source = args.features(name)
    return args.copy(source).path if source is not None and list(features_of(source, 1)) else None


def _layer_file(args: Arguments, name: str) -> str | None:
    layer = args.get(name, "Layer")
    if layer is None:
        return None
    return dem_of(layer)[0] if isinstance(layer, QgsRasterLayer) else args.copy(layer).path


def _buildings(args: Arguments) -> Values:
    sources = [args.features("BUILDINGS"), *(args.get("MORE_BUILDINGS", "LayerList") or [])]
    fields = [args.get(name, "String") or "" for name in ("HEIGHT_FIELD", "STOREYS_FIELD")]
    chosen = [source for source in dict.fromkeys(sources) if source is not None]
    options = building_options(chosen, fields[0], fields[1], args.copy)
    if chosen and not options:
        args.feedback.pushWarning("There are no buildings in what was chosen")
    if raster := _layer_file(args, "BUILDING_RASTER"):
        options["BUILDINGS"] = [*options.get("BUILDINGS", []), raster]
    return options


def scene_of(args: Arguments) -> tuple[str, Values]:
    """Return the terrain's name, and the options for all that `scene_parameters` asks about."""
    terrain, open_options = dem_of(args.raster("TERRAIN"))
    return terrain, _buildings(args) | {
        "terrain_option": [f"{key}={value}" for key, value in open_options.items()] or None,
        "trees": _layer_file(args, "TREES"),
        "heights_from": _layer_file(args, "HEIGHTS_FROM"),
        "proposal": features_file(args, "PROPOSAL"),
        "demolish": features_file(args, "DEMOLISH"),
    }


class SceneAlgorithm(Algorithm):
    def normalized(self, values: Values) -> Values:
        """BUILDINGS may be a list, as it is when it is repeated in qgis_process."""
        values = super().normalized(values)
        if isinstance(several := values.get("BUILDINGS"), list):
            more = values.get("MORE_BUILDINGS") or []
            values["BUILDINGS"] = several[0] if several else None
            values["MORE_BUILDINGS"] = several[1:] + (more if isinstance(more, list) else [more])
        return values
