#include "gdal_driver/inputs/rasters/height_unit.hpp"

#include <proj.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "core/base/error.hpp"
#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/proj_context.hpp"

namespace cesium_terrain {
namespace {

using Words = std::vector<std::string>;

/// In lower case, and with each word spelt as PROJ spells it.
Words words_of(const std::string& text) {
    static const std::map<std::string, Words, std::less<>> spellings = {
        {"feet", {"foot"}},      {"'", {"foot"}},
        {"inches", {"inch"}},    {"yards", {"yard"}},
        {"fathoms", {"fathom"}}, {"ftus", {"us", "ft"}},
        {"usft", {"us", "ft"}},  {"ussurveyfoot", {"us", "ft"}},
        {"masl", {"m"}},         {"mètre", {"m"}},
        {"mètres", {"m"}},       {"metros", {"m"}},
        {"metri", {"m"}},        {"м", {"m"}}};
    Words words;
    const std::string lowered = lower_case(text);
    for (const std::string_view piece : split(lowered, " _-.,;:()[]")) {
        std::string word(piece);
        for (const std::string_view metre : {"metres", "meters", "meter"}) {
            if (word.ends_with(metre)) {
                word = word.substr(0, word.size() - metre.size()) + "metre";
            }
        }
        const auto other = spellings.find(word);
        const Words own = other != spellings.end() ? other->second : Words{word};
        words.insert(words.end(), own.begin(), own.end());
    }
    return words;
}

/// PROJ's units of length, by their long and short names.
const std::map<Words, double>& known_units() {
    static const std::map<Words, double> units = [] {
        const ProjContext context = new_proj_context();
        int count = 0;
        const auto list =
            owned(proj_get_units_from_database(context.get(), nullptr, "linear", 0, &count),
                  &proj_unit_list_destroy);
        // PROJ 9.1's database has the decimetre as 0.01 m.
        std::map<Words, double> found = {{{"dm"}, 0.1}, {{"decimetre"}, 0.1}};
        for (const PROJ_UNIT_INFO* unit : std::span(list.get(), count)) {
            for (const char* name : {unit->name, unit->proj_short_name}) {
                found.emplace(words_of(name != nullptr ? name : ""), unit->conv_factor);
            }
        }
        // Esri and netCDF name the survey foot in these ways.
        for (const char* name : {"foot us", "ft us", "us foot", "survey foot"}) {
            found.emplace(words_of(name), found[{"us", "ft"}]);
        }
        return found;
    }();
    return units;
}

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
    const Words words = words_of(text);
    if (words == Words{"m"} || words == Words{"metre"}) {
        return 1;  // PROJ's database is slow to open.
    }
    constexpr std::ptrdiff_t longest_name = 5;
    std::optional<double> metres;
    for (auto first = words.begin(); first != words.end();) {
        auto last = first + std::min(longest_name, words.end() - first);
        while (last != first && !known_units().contains({first, last})) {
            --last;
        }
        // In "height in feet", the second word is no inch.
        if (last == first || (last - first == 1 && *first == "in" && last != words.end())) {
            ++first;
            continue;
        }
        const double own = known_units().at({first, last});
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

void check_value_type(GDALDataset& dem) {
    if (const char* type =
            has_int8 ? nullptr
                     : dem.GetRasterBand(1)->GetMetadataItem("PIXELTYPE", "IMAGE_STRUCTURE");
        type != nullptr && EQUAL(type, "SIGNEDBYTE")) {
        throw Error("has signed bytes, which GDAL reads as such only from version 3.7");
    }
}

}  // namespace cesium_terrain
