#include "gdal_driver/inputs/rasters/height_unit.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/error.hpp"
#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/length_unit.hpp"

namespace cesium_terrain {
namespace {

/// The two feet differ by two parts in a million, and files name either for the other.
bool is_same_length(double a_m, double b_m) {
    return std::abs(a_m / b_m - 1) < 1e-4;
}

/// The unit of the CRS's third axis, if it has one.
std::optional<double> vertical_unit_m(const OGRSpatialReference& crs) {
    double metres = 1;
    return crs.GetAxesCount() == 3 && crs.GetAxis(nullptr, 2, nullptr, &metres) != nullptr
               ? std::optional(metres)
               : std::nullopt;
}

}  // namespace

std::optional<double> metres_in(const std::string& text) {
    const std::string lowered = lower_case(text);
    const std::vector<std::string_view> words = split(lowered, unit_separators);
    const auto unit_of = [](auto first, auto last) {
        return metres_per_unit({first->begin(), (last - 1)->end()});
    };
    constexpr std::ptrdiff_t longest_name = 5;
    std::optional<double> metres;
    for (auto first = words.begin(); first != words.end();) {
        auto last = first + std::min(longest_name, words.end() - first);
        while (last != first && !unit_of(first, last)) {
            --last;
        }
        // In "height in feet", the second word is no inch.
        if (last == first || (last - first == 1 && *first == "in" && last != words.end())) {
            ++first;
            continue;
        }
        const double own = unit_of(first, last).value_or(1);
        if (metres && !is_same_length(*metres, own)) {
            return std::nullopt;
        }
        metres = own;
        first = last;
    }
    return metres;
}

HeightUnit height_unit_of(GDALDataset& dem) {
    const OGRSpatialReference* crs = dem.GetSpatialRef();
    const std::optional<double> of_crs = crs != nullptr ? vertical_unit_m(*crs) : std::nullopt;
    const std::string text(trim(dem.GetRasterBand(1)->GetUnitType()));
    static const std::set<std::string> silent = {"",  "unknown", "unspecified", "none",
                                                 "-", "1",       "z",           "elevation"};
    if (!silent.contains(lower_case(text))) {
        const std::optional<double> of_band = metres_in(text);
        if (!of_band) {
            return {of_crs.value_or(1),
                    of_crs ? "" : concat("its band's unit, \"", text, "\", names no one length")};
        }
        return {*of_band, !of_crs || is_same_length(*of_band, *of_crs)
                              ? ""
                              : concat("its band's unit is \"", text,
                                       "\", but that of its CRS's heights is ", *of_crs, " m")};
    }
    if (const char* name = nullptr; !of_crs && crs != nullptr && crs->IsProjected() != 0 &&
                                    !is_same_length(crs->GetLinearUnits(&name), 1) &&
                                    crs->GetLinearUnits() < 1) {
        return {1, concat("its CRS counts in the ", name,
                          ", and nothing says whether its heights do too")};
    }
    return {of_crs.value_or(1), ""};
}

bool declares_height_unit(GDALDataset& dem) {
    const OGRSpatialReference* crs = dem.GetSpatialRef();
    return metres_in(dem.GetRasterBand(1)->GetUnitType()) ||
           (crs != nullptr && vertical_unit_m(*crs));
}

void check_value_type(GDALDataset& dem) {
    if (const char* type =
            has_int8 ? nullptr
                     : dem.GetRasterBand(1)->GetMetadataItem("PIXELTYPE", "IMAGE_STRUCTURE");
        type != nullptr && EQUAL(type, "SIGNEDBYTE")) {
        throw Error("has signed bytes, which GDAL reads as such only from version 3.7");
    }
}

}  // namespace cesium_terrain
