#include "gdal_driver/jobs/scene/scene_options.hpp"

#include "gdal_driver/inputs/buildings/building_files.hpp"

namespace cesium_terrain {

using enum OptionType;

const OptionTable& scene_option_table() {
    static const OptionTable table = {
        {"TERRAIN_OPTION", settings, "An open option for the terrain, as NAME=VALUE"},
        {"TERRAIN_UNIT",
         choice,
         "The unit of a DEM's heights. Default: as it declares, else m",
         {"m", "ft"}},

        {"BUILDINGS", list,
         "Files of footprints or solids: any OGR source, CityJSON, CityGML, OBJ or glTF"},
        {"BUILDINGS_LAYER", text,
         "Their layer. Default: the only one, or those named like buildings"},
        {"BUILDINGS_CRS", text,
         "The CRS of the files that have none; if all have one, it replaces those"},
        {"WHERE", text, "Draw only the buildings that pass this SQL condition"},
        {"HEIGHT_FIELD", text, "The field with heights. Default: the usual ones, then storeys"},
        {"STOREYS_FIELD", text, "The field with numbers of storeys. Default: the usual ones"},
        {"HEIGHT_UNIT",
         choice,
         "The unit of heights that give none. Default: a known field's own, else m",
         {"m", "ft"}},
        {"UNKNOWN_FIELDS",
         choice,
         "If only unknown fields seem to hold heights. Default: stop, but warn in GDAL's tools",
         {"warn", "stop"}},
        {"DEFAULT_HEIGHT", number, "Metres, for a building without a height. Default: 9"},
        {"LEVEL_HEIGHT", number, "Metres for each storey. Default: 3"},
        {"GROUND",
         choice,
         "Solids keep their Z if it meets the terrain (default), are set on it, or keep it anyway",
         {"check", "clamp", "keep"}},
        {"Z_OFFSET", number, "Metres to add to the Z of solids"},

        {"AZIMUTH", number, "Where the sun is, in degrees clockwise from north. Default: 315"},
        {"ALTITUDE", number, "How high the sun is, in degrees. Default: 45"},
        {"TIME", text,
         "The true sun at 2027-06-21T15:30+02:00; for sun-hours, a date or BEGIN/END"},
        {"SHADOWS", toggle, "Cast shadows. Default: yes, except in a hillshade"},
        {"LIGHT", list,
         "A further light: azimuth,altitude[,intensity][,colour][,terrain or buildings]"},
        {"HEADLIGHT", number, "The intensity of a light at the eye. Default: 0"},
        {"AMBIENT", number, "The intensity of light from all around, where 1 is white"},
        {"INTENSITY", number, "The intensity of the sun, where 1 is white"},
        {"MULTIDIRECTIONAL", flag, "Spread the sun's light over four azimuths"},
        {"FACETS", flag, "Show the terrain's triangles instead of smooth slopes"},

        {"TINT", text, "The ground's colour, or colours from low to high: #9b7,#ec9,white"},
        {"DRAPE", text, "A georeferenced image to lay on the ground"},
        {"BUILDING_COLORS", text, "The buildings' colour, or colours from low to high"},
        {"COLOR_FIELD", text,
         "A field of colours, numbers or categories. Default: colour by height"},
        {"MATERIAL", choice, "The buildings' surface. Default: matte", {"matte", "glossy"}},
        {"TERRAIN_MATERIAL", choice, "The ground's surface. Default: matte", {"matte", "glossy"}},
    };
    static const OptionTable all = joined(table, building_file_option_table());
    return all;
}

const OptionTable& map_option_table() {
    static const OptionTable table = {
        {"LAYER",
         choice,
         "What to draw. Default: picture",
         {"picture", "hillshade", "shadow", "sun-hours", "surface", "building-id"}},
        {"LIKE", text, "A raster whose grid to take"},
        {"CRS", text,
         "The map's CRS. Default: the terrain's, or UTM if that would squash buildings"},
        {"EXTENT", text,
         "xmin,ymin,xmax,ymax in CRS if that is given, else in LIKE's or the terrain's"},
        {"RESOLUTION", number, "The side of a pixel, in the units of the map's CRS"},
        {"FULL_SIZE", flag,
         "Keep the terrain's resolution past 36 million pixels, as an open dataset does"},
        {"GRID_VERSION", integer, "1 gives the first release's default grid. Default: 2"},
        {"NORTH",
         choice,
         "What azimuths count from. Default: true, but grid for a hillshade without shadows",
         {"true", "grid"}},
        {"STEP", number, "Minutes between the sun's positions, for sun-hours. Default: 10"},
        {"ID_FIELD", text, "The field for building-id. Default: count from 1 in reading order"},
        {"OUTLINES", toggle, "Outline the buildings in a picture. Default: yes"},
    };
    return table;
}

const OptionTable& shade_option_table() {
    static const OptionTable table = joined(map_option_table(), scene_option_table());
    return table;
}

}  // namespace cesium_terrain
