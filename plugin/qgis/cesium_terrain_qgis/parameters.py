"""Processing parameters, made from the options that the driver's C++ requests declare."""

from collections.abc import Sequence

from qgis.core import (
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)

from cesium_terrain import Option, describe, options

from .inputs import respell


def without(declared: dict[str, Option], *names: str) -> dict[str, Option]:
    return {name: option for name, option in declared.items() if name not in names}


# Secrets belong in the authentication store, and the next two have other defaults here than in GDAL.
OPEN = without(describe(options.OpenOptions), "TOKEN", "HEADER")
SHADE = without(describe(options.ShadeOptions), "FULL_SIZE", "UNKNOWN_FIELDS")
VIEW = without(describe(options.ViewOptions), "UNKNOWN_FIELDS", "FORMAT", "OVERWRITE", "CRS")
SHADE_FILE = describe(options.ShadeFileOptions)
STUDY = without(describe(options.StudyOptions), "UNKNOWN_FIELDS")
SUNLIGHT = without(describe(options.SunlightOptions), "UNKNOWN_FIELDS", "FORMAT", "OVERWRITE")
DRAPE = describe(options.DrapeOptions)
WRITE = describe(options.WriteOptions)
TILE = without(describe(options.TileOptions), "WATER_MASK")
COPY = without(describe(options.CopyOptions), "TOKEN", "HEADER")

# The help for parameters that are no option of the driver's, or that take another form in QGIS.
HELP = {
    "AGAINST": "The worst and the rms error against its pixels are reported.",
    "BUILDINGS": "Footprints or solids, as QGIS shows them, with any unsaved edits.",
    "BUILDING_RASTER": "Heights over the ground, or a surface model.",
    "DATE": "The day to count, or the first of several.",
    "EXTENT": "The area to write. By default it is chosen from the input.",
    "FILES": "More sources, for sheets that are too many to load as layers.",
    "INPUT": "The layer is read as QGIS shows it, in the CRS that it has there.",
    "LAST_DATE": "For a period of up to a year.",
    "MORE_BUILDINGS": "Further layers to draw with the first, such as a sketch of a new building.",
    "OPTIONS": "Any of the driver's options, as NAME=VALUE with spaces between them.",
    "OUTPUT": "Where to write the result.",
    "REPORT": "A JSON file with the findings.",
    "SOURCES": "DEMs and tilesets. The finest wins, and the later one among equals.",
    "TERRAIN": "The ground. Name a server as CesiumTerrain:URL.",
    "TILESET": "The tileset to read.",
    "TIME": "Such as 2027-06-21T15:30+02:00, or a local time with the offset given apart.",
    "UTC_OFFSET": "Hours ahead of UTC, with any summer time. Not needed if the time has its own.",
}


def parameter_for(
    option: Option, title: str = "", choices: Sequence[str] = ()
) -> QgsProcessingParameterDefinition:
    """Return an option's parameter, perhaps with a better title or other choices."""
    names = option.name, title or option.name.replace("_", " ").capitalize()
    if option.type in (int, float):
        kinds = QgsProcessingParameterNumber.Type
        kind = kinds.Integer if option.type is int else kinds.Double
        default = float(option.default) if option.default else None
        parameter = QgsProcessingParameterNumber(*names, kind, default, True, *option.range)
    elif option.type is bool and option.default:
        parameter = QgsProcessingParameterBoolean(*names, option.default == "YES", True)
    elif option.type is bool or option.choices:  # A tick box could not be left unset.
        words = list(choices or option.choices or ("no", "yes"))
        index = words.index(option.default) if option.default else None
        parameter = QgsProcessingParameterEnum(*names, words, False, index, index is None)
    else:
        parameter = QgsProcessingParameterString(*names, option.default or None, optional=True)
    parameter.setHelp(respell(option.help))
    return parameter


def advanced(parameter: QgsProcessingParameterDefinition) -> QgsProcessingParameterDefinition:
    parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
    return parameter


def further_options(example: str) -> QgsProcessingParameterDefinition:
    title = f"Further options, such as {example}"
    return advanced(QgsProcessingParameterString("OPTIONS", title, optional=True))
