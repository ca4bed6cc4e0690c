#include "gdal_driver/inputs/buildings/building_fields.hpp"

#include "core/base/error.hpp"
#include "core/city/building_schemas.hpp"
#include "core/city/height_text.hpp"
#include "core/city/roofs.hpp"
#include "core/geo/compass.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/length_unit.hpp"

namespace cesium_terrain {
namespace {

/// Anything taller is a nodata value such as 9999.
bool is_usable(double height_m) {
    return height_m > 0 && height_m <= 2000;
}

/// From `"key"=>"value","key"=>"value"`, where quotes inside are escaped by backslashes.
std::string tag_value(std::string_view tags, const std::string& opening) {
    const std::size_t at = tags.find(opening);
    std::string value;
    for (std::size_t i = at + opening.size();
         at != std::string_view::npos && i < tags.size() && tags[i] != '"'; ++i) {
        i += tags[i] == '\\' && i + 1 < tags.size() ? 1 : 0;
        value += tags[i];
    }
    return value;
}

bool affirms(const std::string& value) {
    const std::string word = lower_case(value);
    return !word.empty() && word != "no" && word != "0" && word != "false";
}

/// From degrees, or from a point of the compass such as NNE.
std::optional<double> parse_direction_deg(const std::string& text) {
    const auto point_deg = compass_point_deg(lower_case(text));
    return point_deg ? point_deg : parse_number_with_any_decimal_mark(text);
}

/// A hash will do, since a part must also touch its outline.
std::uint32_t family_of(const std::string& key) {
    return key.empty() ? 0 : std::uint32_t(std::hash<std::string>()(key)) | 1U;
}

}  // namespace

BuildingFields::BuildingFields(const OGRFeatureDefn& fields, const BuildingRequest& request)
    : fields_(fields),
      other_tags_(find_field(fields, {"other_tags"})),
      level_height_m_(request.storey_height_m),
      building_(usual({"building"})),
      part_(usual({"building:part", "building_part", "building_p"})),
      class_(usual({"class"}, 1, false)),
      location_(usual({"location"})),
      is_underground_(usual({"is_underground", "is_undergr"}, 1, false)),
      parking_(usual({"parking"})),
      layer_(usual({"layer"})),
      extrude_(usual({"extrude"}, 1, false)),
      altitude_mode_(usual({"altitudeMode", "altitudeMo"}, 1, false)),
      id_(named(request.id_field, "ID_FIELD")),
      colour_(named(request.colour_field, "COLOR_FIELD")),
      wall_colour_(usual({"building:colour", "building_colour", "facade_color"})),
      roof_colour_(usual({"roof:colour", "roof_colour", "roof_color"})) {
    if (request.has_roof_shapes) {
        roof_shape_ = usual({"roof:shape", "roof_shape"});
        roof_direction_ = usual({"roof:direction", "roof_direction"});
        roof_orientation_ = usual({"roof:orientation", "roof_orientation"});
    }
    find_heights(request);
    choose_heights(request);
    find_family();
}

BuildingFields::Source BuildingFields::usual(const std::vector<std::string>& names, double unit_m,
                                             bool may_be_tags) {
    Source source;
    for (const std::string& name : names) {
        if (const int field = find_field_by_words(fields_, name); field >= 0) {
            source.push_back({.field = field, .unit_m = unit_m});
            used_.insert(field);
        } else if (other_tags_ >= 0 && may_be_tags) {
            source.push_back({.tag = '"' + name + "\"=>\"", .unit_m = unit_m});
        }
    }
    return source;
}

BuildingFields::Source BuildingFields::named(const std::optional<std::string>& name,
                                             const char* option) {
    Source source = name ? usual({*name}) : Source{};
    if (name && source.empty()) {
        throw bad_value(option, *name, "one of the fields " + join(field_names(fields_), ", "));
    }
    return source;
}

void BuildingFields::find_heights(const BuildingRequest& request) {
    const auto unit_or = [&](double usual_m) { return request.height_unit_m.value_or(usual_m); };
    for (const BuildingSchema& schema : building_schemas()) {
        // Tags are OpenStreetMap's, which has the first two rows.
        const bool may_be_tags = &schema - building_schemas().data() < 2;
        const Source ground = schema.ground.empty() ? Source() : usual({schema.ground}, 1, false);
        if (schema.ground.empty() || !ground.empty()) {
            for (Column& column : usual(schema.heights, unit_or(schema.unit_m), may_be_tags)) {
                column.ground = ground.empty() ? -1 : ground.front().field;
                column.has_unit =
                    request.height_unit_m || schema.unit_m != 1 ||
                    (column.field >= 0 &&
                     lower_case(fields_.GetFieldDefn(column.field)->GetNameRef()).ends_with("_m"));
                height_.push_back(std::move(column));
            }
        }
        for (const Column& column : usual(schema.storeys, 1, may_be_tags)) {
            levels_.push_back(column);
            if (schema.no_storeys_is_underground) {
                levels_above_ground_.push_back(column);
            }
        }
    }
    roof_levels_ = usual({"roof:levels", "roof_levels"});
    // Outside OpenStreetMap and Overture, a roof_height is that of the whole building.
    roof_height_ =
        usual({find_field(fields_, {"building_levels", "num_floors"}) >= 0 ? "roof_height"
                                                                           : "roof:height"},
              unit_or(1));
    // Beside an average, as in Toronto, the minimum is the lowest point of the roof.
    if (find_field(fields_, {"avg_height", "mean_height", "median_height"}) < 0) {
        min_height_ = usual({"min_height", "building:min_height", "render_min_height"}, unit_or(1));
    }
    if (!request.height_unit_m) {
        unit_ = usual({"height_unit", "height_units", "height_uni", "height_uom", "unit", "units"},
                      1, false);
    }
    // A bare min_level only numbers the floors indoors.
    min_level_ = usual({"building:min_level", "building_min_level", "min_floor"});
}

void BuildingFields::choose_heights(const BuildingRequest& request) {
    Source height = named(request.height_field, "HEIGHT_FIELD");
    const Source storeys = named(request.storeys_field, "STOREYS_FIELD");
    if (height.empty() && storeys.empty()) {
        for (const std::string& name : unused()) {
            if (looks_like_height(name) || looks_like_storeys(name)) {
                const Source found = usual({name}, 1, false);
                Source& likely = looks_like_height(name) ? likely_heights_ : likely_storeys_;
                likely.insert(likely.end(), found.begin(), found.end());
            }
        }
        return;
    }
    const auto is_chosen = [&](const Column& known) {
        return !height.empty() && known.field == height[0].field && known.tag == height[0].tag;
    };
    if (storeys.empty() && std::ranges::any_of(levels_, is_chosen)) {
        levels_ = std::exchange(height, {});
    } else {
        levels_ = storeys;
    }
    if (const auto known = std::ranges::find_if(height_, is_chosen); known != height_.end()) {
        height = {*known};  // With its unit and datum.
    } else if (!height.empty()) {
        height[0].unit_m = request.height_unit_m.value_or(1);
        height[0].has_unit = request.height_unit_m.has_value();
        may_take_storeys_for_metres_ =
            !request.height_unit_m && looks_like_storeys(request.height_field.value_or(""));
    }
    height_ = height;
}

/// Overture's parts name their outline's `id` in `building_id`.
void BuildingFields::find_family() {
    const int id = find_field(fields_, {"id"});
    has_parts_ = usual({"has_parts"}, 1, false);
    const bool has_key =
        id >= 0 && (!has_parts_.empty() || fields_.GetFieldDefn(id)->GetType() == OFTString);
    own_key_ = has_key ? usual({"id"}) : Source();
    // With OpenStreetMap's tag for parts, a building_id is the feature's own.
    outline_key_ = part_.empty() ? usual({"building_id", "building_i"}) : Source();
}

std::string BuildingFields::text(const OGRFeature& feature, const Column& column) const {
    return column.field >= 0 ? std::string(trim(feature.GetFieldAsString(column.field)))
                             : tag_value(feature.GetFieldAsString(other_tags_), column.tag);
}

std::string BuildingFields::first_text(const OGRFeature& feature, const Source& source) const {
    for (const Column& column : source) {
        if (std::string found = text(feature, column); !found.empty()) {
            return found;
        }
    }
    return "";
}

std::optional<double> BuildingFields::length_m(const OGRFeature& feature,
                                               const Source& source) const {
    const auto number = [&](int field) {
        return parse_number_with_any_decimal_mark(feature.GetFieldAsString(field))
            .value_or(no_value);
    };
    const auto stated_m =
        unit_.empty() ? std::nullopt : metres_per_unit(first_text(feature, unit_));
    for (const Column& column : source) {
        const double unit_m = column.has_unit ? column.unit_m : stated_m.value_or(column.unit_m);
        double value_m = 0;
        if (column.ground >= 0) {
            value_m = (number(column.field) - number(column.ground)) * unit_m;
        } else if (column.field >= 0 &&
                   feature.GetFieldDefnRef(column.field)->GetType() == OFTReal) {
            value_m = feature.GetFieldAsDouble(column.field) * unit_m;
        } else if (const std::string found = text(feature, column); !found.empty()) {
            value_m = parse_length_m(found, unit_m).value_or(0);
        }
        if (is_usable(value_m)) {
            return value_m;
        }
    }
    return std::nullopt;
}

std::optional<double> BuildingFields::storeys_m(const OGRFeature& feature,
                                                const Source& source) const {
    for (const Column& column : source) {
        const std::string found = text(feature, column);
        if (const double value_m =
                found.empty() ? 0 : parse_levels(found).value_or(0) * level_height_m_;
            is_usable(value_m)) {
            return value_m;
        }
    }
    return std::nullopt;
}

std::optional<double> BuildingFields::metres(const OGRFeature& feature, const Source& length,
                                             const Source& storeys) const {
    const auto found_m = length_m(feature, length);
    return found_m ? found_m : storeys_m(feature, storeys);
}

void BuildingFields::count_likely_fields(const OGRFeature& feature, bool has_height,
                                         std::map<std::string, std::size_t>& counts) const {
    const auto count = [&](const Source& source) {
        for (const Column& column : source) {
            if (parse_length_m(text(feature, column)).value_or(0) > 0) {
                ++counts[feature.GetFieldDefnRef(column.field)->GetNameRef()];
            }
        }
    };
    if (!likely_heights_.empty() && (!has_height || !length_m(feature, height_))) {
        count(likely_heights_);
    }
    if (!has_height) {
        count(likely_storeys_);
    }
}

bool BuildingFields::assumes_metres(const OGRFeature& feature) const {
    const auto read = std::ranges::find_if(
        height_, [&](const Column& column) { return !text(feature, column).empty(); });
    return read != height_.end() && !read->has_unit &&
           parse_number(text(feature, *read)).value_or(0) > 0 &&
           !metres_per_unit(first_text(feature, unit_));
}

std::vector<std::string> BuildingFields::unused() const {
    std::vector<std::string> names;
    for (int i = 0; i < fields_.GetFieldCount(); ++i) {
        // GDAL goes by name, in any letter case, and takes OGR_GEOMETRY for the geometry.
        if (const char* name = fields_.GetFieldDefn(i)->GetNameRef();
            i != other_tags_ && !used_.contains(fields_.GetFieldIndex(name)) &&
            !STARTS_WITH_CI(name, "OGR_")) {
            names.emplace_back(name);
        }
    }
    return names;
}

bool BuildingFields::is_building(const OGRFeature& feature) const {
    const auto has_field = [](const Source& source) {
        return std::ranges::any_of(source, [](const Column& column) { return column.field >= 0; });
    };
    // An export may have been trimmed to the buildings, and lost the column that says so.
    return other_tags_ < 0 || affirms(first_text(feature, building_)) ||
           affirms(first_text(feature, part_)) || (!has_field(building_) && has_field(height_));
}

bool BuildingFields::is_located_underground(const OGRFeature& feature) const {
    return first_text(feature, location_) == "underground";
}

BuildingFields::Extrusion BuildingFields::extrusion(const OGRFeature& feature) const {
    // GDAL gives -1 where the file does not say.
    if (extrude_.empty() || first_text(feature, extrude_) != "1") {
        return Extrusion::none;
    }
    const std::string mode = first_text(feature, altitude_mode_);
    return mode == "absolute"               ? Extrusion::over_datum
           : mode.starts_with("relativeTo") ? Extrusion::over_ground
                                            : Extrusion::none;
}

bool BuildingFields::is_underground(const OGRFeature& feature, const std::string& kind,
                                    bool has_height) const {
    if (affirms(first_text(feature, is_underground_)) ||
        (!has_height && parse_number(first_text(feature, levels_above_ground_)) == 0)) {
        return true;
    }
    // Either tag alone may be on a house over its garage, or on a building under a bridge.
    const auto is_low = [&] { return first_text(feature, layer_).starts_with('-'); };
    return first_text(feature, parking_) == "underground"
               ? !has_height || is_low()
               : !has_height && (kind == "parking" || kind.starts_with("garage")) && is_low();
}

std::shared_ptr<const Appearance> BuildingFields::appearance(const OGRFeature& feature,
                                                             bool counts_storeys) const {
    const std::string walls = first_text(feature, wall_colour_);
    const std::string roof = first_text(feature, roof_colour_);
    const std::string shape = first_text(feature, roof_shape_);
    if (walls.empty() && roof.empty() && shape.empty()) {
        return nullptr;
    }
    const auto roof_m = metres(feature, roof_height_, roof_levels_);
    return std::make_shared<Appearance>(
        Appearance{.wall_colour = parse_colour(walls),
                   .roof_colour = parse_colour(roof),
                   .roof_shape = roof_shape_named(shape),
                   .roof_height_m = roof_m,
                   .roof_direction_deg = parse_direction_deg(first_text(feature, roof_direction_)),
                   .has_ridge_across = first_text(feature, roof_orientation_) == "across",
                   .is_roof_extra = counts_storeys && !roof_m});
}

void BuildingFields::describe(const OGRFeature& feature, Building& building) const {
    building.height_m = length_m(feature, height_);
    const bool has_length = building.height_m.has_value();
    // A height includes the roof, and a count of storeys does not.
    if (const auto walls_m = building.height_m ? std::nullopt : storeys_m(feature, levels_)) {
        building.height_m = *walls_m + metres(feature, roof_height_, roof_levels_).value_or(0);
    }
    building.appearance = appearance(feature, !has_length && building.height_m);
    building.min_height_m = metres(feature, min_height_, min_level_).value_or(0);

    const std::string kind =
        lower_case(first_text(feature, building_.empty() ? class_ : building_));
    const std::string part = first_text(feature, part_);
    building.is_part = affirms(part);
    building.is_canopy = kind == "roof" || kind == "carport";
    if (is_underground(feature, kind, building.height_m.has_value())) {
        building.absence = Absence::underground;
    } else if (kind == "no" && !building.is_part) {
        building.absence = Absence::no_building;
    }

    const std::string outline_key = first_text(feature, outline_key_);
    if (!outline_key.empty() && !affirms(first_text(feature, has_parts_))) {
        building.is_part = true;
        building.family = family_of(outline_key);
    } else if (!building.is_part) {
        building.family = family_of(first_text(feature, own_key_));
    }

    if (!id_.empty()) {
        const std::string given = first_text(feature, id_);
        const double id = parse_number(given).value_or(0);
        if (id < 1 || id > std::numeric_limits<std::uint32_t>::max() || id != std::floor(id)) {
            throw Error("ID_FIELD must hold whole numbers from 1 to 4294967295, but one is \"",
                        given, '"');
        }
        building.id = std::uint32_t(id);
    }
}

}  // namespace cesium_terrain
