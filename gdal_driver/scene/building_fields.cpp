#include "gdal_driver/scene/building_fields.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/buildings/height_text.hpp"
#include "core/error.hpp"
#include "gdal_driver/datasets.hpp"

namespace cesium_terrain {
namespace {

/// Anything taller is a nodata value such as 9999.
constexpr double tallest_m = 2000;

/// From `"key"=>"value","key"=>"value"`, where quotes inside are escaped by backslashes.
std::string tag_value(std::string_view tags, const std::string& key) {
    const std::string opening = '"' + key + "\"=>\"";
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

}  // namespace

BuildingFields::BuildingFields(const OGRFeatureDefn& fields, const Options& options)
    : other_tags_(find_field(fields, {"other_tags"})),
      unit_m_(options.choice<bool>("HEIGHT_UNIT").value_or(false) ? metres_per_foot : 1),
      level_height_m_(options.number("LEVEL_HEIGHT", 0.1, 100).value_or(3)),
      // The names of ten letters are what a Shapefile leaves of the longer ones.
      height_(usual(fields, {"height", "building:height", "building_height", "building_h",
                             "measuredHeight", "measured_height", "measuredHe", "height_m",
                             "render_height", "est_height", "hauteur", "hoehe", "altura"})),
      levels_(usual(fields, {"building:levels", "building_levels", "building_l", "levels",
                             "num_floors", "floors", "storeysAboveGround", "storeys", "stories"})),
      min_height_(usual(fields, {"min_height", "building:min_height", "render_min_height"})),
      min_level_(
          usual(fields, {"building:min_level", "building_min_level", "min_level", "min_floor"})),
      building_(usual(fields, {"building"})),
      part_(usual(fields, {"building:part", "building_part", "building_p"})),
      location_(usual(fields, {"location"})),
      id_(named(fields, options, "ID_FIELD")),
      colour_(named(fields, options, "COLOR_FIELD")) {
    if (const auto name = options.text("HEIGHT_FIELD")) {
        const Source chosen = named(fields, options, "HEIGHT_FIELD");
        const bool counts_storeys =
            !chosen.fields.empty() &&
            std::count(levels_.fields.begin(), levels_.fields.end(), chosen.fields.front()) > 0;
        height_ = counts_storeys ? Source{} : chosen;
        levels_ = counts_storeys ? chosen : Source{};
    }
}

BuildingFields::Source BuildingFields::usual(const OGRFeatureDefn& fields,
                                             const std::vector<std::string>& names) const {
    Source source;
    for (const std::string& name : names) {
        if (const int field = find_field(fields, {name}); field >= 0) {
            source.fields.push_back(field);
        } else if (other_tags_ >= 0) {
            source.tags.push_back(name);
        }
    }
    return source;
}

BuildingFields::Source BuildingFields::named(const OGRFeatureDefn& fields, const Options& options,
                                             const char* option) const {
    const auto name = options.text(option);
    Source source = name ? usual(fields, {*name}) : Source{};
    if (name && source.empty()) {
        options.reject(option, "one of the fields " + join(field_names(fields), ", "));
    }
    return source;
}

std::vector<std::string> BuildingFields::texts(const OGRFeature& feature,
                                               const Source& source) const {
    std::vector<std::string> found;
    found.reserve(source.fields.size() + source.tags.size());
    for (const int field : source.fields) {
        found.emplace_back(trim(feature.GetFieldAsString(field)));
    }
    for (const std::string& tag : source.tags) {
        found.push_back(tag_value(feature.GetFieldAsString(other_tags_), tag));
    }
    std::erase(found, "");
    return found;
}

std::string BuildingFields::first_text(const OGRFeature& feature, const Source& source) const {
    const std::vector<std::string> found = texts(feature, source);
    return found.empty() ? "" : found.front();
}

std::optional<double> BuildingFields::metres(const OGRFeature& feature, const Source& length,
                                             const Source& levels) const {
    const auto is_usable = [](double value_m) { return value_m > 0 && value_m <= tallest_m; };
    if (!length.fields.empty() &&
        feature.GetFieldDefnRef(length.fields.front())->GetType() == OFTReal) {
        if (const double value_m = feature.GetFieldAsDouble(length.fields.front()) * unit_m_;
            is_usable(value_m)) {
            return value_m;
        }
    }
    for (const std::string& text : texts(feature, length)) {
        if (const double value_m = parse_length_m(text, unit_m_).value_or(0); is_usable(value_m)) {
            return value_m;
        }
    }
    for (const std::string& text : texts(feature, levels)) {
        if (const double value_m = parse_levels(text).value_or(0) * level_height_m_;
            is_usable(value_m)) {
            return value_m;
        }
    }
    return std::nullopt;
}

std::vector<std::string> BuildingFields::unused(const OGRFeatureDefn& fields) const {
    std::set<int> used = {other_tags_};
    for (const Source* source : {&height_, &levels_, &min_height_, &min_level_, &building_, &part_,
                                 &location_, &id_, &colour_}) {
        used.insert(source->fields.begin(), source->fields.end());
    }
    std::vector<std::string> names;
    for (int i = 0; i < fields.GetFieldCount(); ++i) {
        // GDAL goes by name, in any letter case, and takes OGR_GEOMETRY for the geometry.
        if (const char* name = fields.GetFieldDefn(i)->GetNameRef();
            !used.contains(fields.GetFieldIndex(name)) && !STARTS_WITH_CI(name, "OGR_")) {
            names.emplace_back(name);
        }
    }
    return names;
}

bool BuildingFields::is_building(const OGRFeature& feature) const {
    // An export may have been trimmed to the buildings, and lost the column that says so.
    return other_tags_ < 0 || affirms(first_text(feature, building_)) ||
           affirms(first_text(feature, part_)) ||
           (building_.fields.empty() && !height_.fields.empty());
}

bool BuildingFields::is_underground(const OGRFeature& feature) const {
    return !location_.empty() && first_text(feature, location_) == "underground";
}

void BuildingFields::describe(const OGRFeature& feature, Building& building) const {
    building.height_m = metres(feature, height_, levels_);
    building.min_height_m = metres(feature, min_height_, min_level_).value_or(0);
    building.is_part = !part_.empty() && affirms(first_text(feature, part_));
    if (!id_.empty()) {
        const std::string text = first_text(feature, id_);
        const double id = parse_number(text).value_or(0);
        if (id < 1 || id > std::numeric_limits<std::uint32_t>::max() || id != std::floor(id)) {
            throw Error("ID_FIELD must hold whole numbers from 1 to 4294967295, but one is \"",
                        text, '"');
        }
        building.id = std::uint32_t(id);
    }
}

}  // namespace cesium_terrain
