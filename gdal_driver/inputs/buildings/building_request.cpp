#include "gdal_driver/inputs/buildings/building_request.hpp"

#include "core/city/height_text.hpp"

namespace cesium_terrain {

std::optional<Place> Place::parse(std::string_view text) {
    const bool has_height = split(text, ", ").size() == 3;
    const auto numbers = parse_numbers(text, has_height ? 3 : 2);
    if (!numbers || std::abs(numbers->at(0)) > 180 || std::abs(numbers->at(1)) > 90) {
        return std::nullopt;
    }
    return Place{{numbers->at(0), numbers->at(1)},
                 has_height ? std::optional(numbers->at(2)) : std::nullopt};
}

void BuildingRequest::declare(OptionSet& options) {
    options.group("Buildings");
    options.list("BUILDINGS", files,
                 "Footprints or solids in any OGR source, CityJSON, CityGML, OBJ or glTF; or a "
                 "raster of heights");
    options.text("BUILDINGS_LAYER", layer,
                 "Their layer. Default: the only one, or those named like buildings");
    options.text("BUILDINGS_CRS", crs,
                 "The CRS of the files that have none; if all have one, it replaces those");
    options.text("WHERE", where, "Draw only the buildings that pass this SQL condition");
    options.text("HEIGHT_FIELD", height_field,
                 "The field with heights. Default: the usual ones, then storeys");
    options.text("STOREYS_FIELD", storeys_field,
                 "The field with numbers of storeys. Default: the usual ones");
    options.text("HEIGHTS_FROM", heights_from,
                 "A surface model, which gives heights to footprints that lack them");
    options.choice("HEIGHT_UNIT", height_unit_m, {{"m", 1}, {"ft", metres_per_foot}},
                   "The unit of heights that give none. Default: a known field's own, else m");
    options.choice(
        "UNKNOWN_FIELDS", stops_at_unknown_fields, {{"warn", false}, {"stop", true}},
        "If only unknown fields seem to hold heights. Default: stop, but warn in GDAL's tools");
    options.number("DEFAULT_HEIGHT", default_height_m, {0.01, 2000},
                   "Metres, for a building without a height");
    has_given_default_height = options.was_given() || heights_from;
    options.number("LEVEL_HEIGHT", storey_height_m, {0.1, 100}, "Metres for each storey");
    options.choice(
        "GROUND", grounding,
        {{"check", Grounding::check}, {"clamp", Grounding::clamp}, {"keep", Grounding::keep}},
        "Solids keep their Z if it meets the terrain, are set on it, or keep it anyway");
    has_given_z = options.was_given();
    options.number("Z_OFFSET", z_offset_m, {-20000, 20000}, "Metres to add to the Z of solids");
    has_given_z |= options.was_given();
    options.flag("ROOF_SHAPES", has_roof_shapes,
                 "Give footprints the roofs that they are tagged with");
    options.flag("MARK_GUESSED", marks_guessed_heights,
                 "Draw the buildings that got the default height in blue");
    options.parsed(
        "BUILDING_COLORS", colours, parse_ramp, ramp_form,
        "The buildings' colour, or colours from low to high. Default: as tagged, else neutral");
    options.text("COLOR_FIELD", colour_field, "A field of colours, numbers or categories");

    options.group("Proposal");
    options.list("PROPOSAL", proposal, "New buildings, which replace those under them");
    options.number("PROPOSAL_HEIGHT", proposal_height_m, {0.01, 2000},
                   "Metres, for a new building without a height");
    options.list("DEMOLISH", demolish,
                 "Polygons around other buildings that go, or points on them");

    options.group("Models");
    options.number("LOD", lod, {0, 4},
                   "The highest level of detail to take from a city model. Default: its best");
    options.parsed(
        "MODEL_POSITION", model_position, Place::parse,
        "longitude,latitude in degrees, and perhaps a height in metres",
        "lon,lat[,height] of the origin of a DXF, OBJ or glTF model that is not in a CRS");
    options.number(
        "MODEL_HEADING", model_heading_deg, {-360, 360},
        "Where the top of that model's plan points, clockwise from true north. Default: 0");
    options.choice("MODEL_UNIT", model_unit_m,
                   {{"m", 1},
                    {"cm", 0.01},
                    {"mm", 0.001},
                    {"ft", metres_per_foot},
                    {"in", metres_per_foot / 12}},
                   "The model's unit. Default: that of its CRS, or as it declares, else m");
    options.choice("MODEL_UP", model_up, {{"y", UpAxis::y}, {"z", UpAxis::z}},
                   "The model's axis that points up. Default: from its format and coordinates");
}

}  // namespace cesium_terrain
