#include "gdal_driver/height_unit.hpp"

#include <algorithm>

#include "core/buildings/height_text.hpp"
#include "core/error.hpp"
#include "gdal_driver/compat.hpp"

namespace cesium_terrain {
namespace {

constexpr double metres_per_survey_foot = 1200.0 / 3937;

std::optional<double> metres_in(const std::string& unit) {
    if (unit.find("us") != std::string::npos && unit.find('f') != std::string::npos) {
        return metres_per_survey_foot;
    }
    if (const auto metres = unit.empty() ? std::nullopt : parse_length_m("1 " + unit)) {
        return metres;
    }
    // Longer phrases and rarer units, by a word that they have in them.
    static const std::vector<std::pair<const char*, double>> units = {
        {"us survey", metres_per_survey_foot},
        {"ft foot feet '", metres_per_foot},
        {"inch inches", metres_per_foot / 12},
        {"yd yard yards", 3 * metres_per_foot},
        {"fath fathom fathoms", 6 * metres_per_foot},
        {"mm millimetre millimetres millimeter millimeters", 1e-3},
        {"cm centimetre centimetres centimeter centimeters", 1e-2},
        {"dm decimetre decimetres decimeter decimeters", 0.1},
        {"km kilometre kilometres kilometer kilometers", 1e3},
        {"m metre metres meter meters", 1}};
    const std::vector<std::string_view> words = split(unit, " _-.,()[]");
    for (const auto& [names, metres] : units) {
        const std::vector<std::string_view> own = split(names, " ");
        if (std::find_first_of(words.begin(), words.end(), own.begin(), own.end()) != words.end()) {
            return metres;
        }
    }
    return std::nullopt;
}

}  // namespace

double declared_height_unit_m(GDALDataset& dem) {
    if (const char* type =
            has_int8 ? nullptr
                     : dem.GetRasterBand(1)->GetMetadataItem("PIXELTYPE", "IMAGE_STRUCTURE");
        type != nullptr && EQUAL(type, "SIGNEDBYTE")) {
        throw Error("has signed bytes, which GDAL reads as such only from version 3.7");
    }
    if (const auto metres = metres_in(lower_case(dem.GetRasterBand(1)->GetUnitType()))) {
        return *metres;
    }
    const OGRSpatialReference* crs = dem.GetSpatialRef();
    return crs != nullptr && crs->IsVertical() != 0 ? crs->GetTargetLinearUnits("VERT_CS") : 1;
}

}  // namespace cesium_terrain
