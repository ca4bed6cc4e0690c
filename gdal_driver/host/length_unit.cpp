#include "gdal_driver/host/length_unit.hpp"

#include <array>
#include <map>
#include <span>

#include "core/base/text.hpp"
#include "gdal_driver/host/proj_context.hpp"

namespace cesium_terrain {
namespace {

using Words = std::vector<std::string>;

/// In lower case, and with each word spelt as PROJ spells it.
Words words_of(std::string_view text) {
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
    for (const std::string_view piece : split(lowered, unit_separators)) {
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

/// The names that Esri and netCDF have for some of PROJ's units.
constexpr std::array<std::pair<const char*, const char*>, 16> other_names = {
    {{"foot us", "us-ft"},
     {"ft us", "us-ft"},
     {"us foot", "us-ft"},
     {"survey foot", "us-ft"},
     {"us inch", "us-in"},
     {"us yard", "us-yd"},
     {"us mile", "us-mi"},
     {"clarke foot", "Clarke's foot"},
     {"clarke yard", "Clarke's yard"},
     {"clarke link", "Clarke's link"},
     {"sears foot", "British foot (Sears 1922)"},
     {"sears yard", "British yard (Sears 1922)"},
     {"sears chain", "British chain (Sears 1922)"},
     {"sears 1922 truncated chain", "British chain (Sears 1922 truncated)"},
     {"benoit 1895 b chain", "British chain (Benoit 1895 B)"},
     {"indian 1937 yard", "Indian yard (1937)"}}};

/// PROJ's units of length, by their long and short names.
const std::map<Words, double>& known_units() {
    static const std::map<Words, double> units = [] {
        const ProjContext context = new_proj_context();
        int count = 0;
        const auto list =
            owned(proj_get_units_from_database(context.get(), nullptr, "linear", 0, &count),
                  &proj_unit_list_destroy);
        // PROJ 9.1's database has the decimetre as 0.01 m, and lacks two of Esri's units.
        std::map<Words, double> found = {{{"dm"}, 0.1},
                                         {{"decimetre"}, 0.1},
                                         {{"50", "kilometre"}, 50e3},
                                         {{"150", "kilometre"}, 150e3}};
        for (const PROJ_UNIT_INFO* unit : std::span(list.get(), count)) {
            for (const char* name : {unit->name, unit->proj_short_name}) {
                found.emplace(words_of(name != nullptr ? name : ""), unit->conv_factor);
            }
        }
        for (const auto& [other_name, name] : other_names) {
            if (const auto unit = found.find(words_of(name)); unit != found.end()) {
                found.emplace(words_of(other_name), unit->second);
            }
        }
        return found;
    }();
    return units;
}

}  // namespace

std::optional<double> metres_per_unit(std::string_view name) {
    const Words words = words_of(name);
    if (words == Words{"m"} || words == Words{"metre"}) {
        return 1;  // PROJ's database is slow to open.
    }
    if (words.empty() || !known_units().contains(words)) {
        return std::nullopt;
    }
    return known_units().at(words);
}

}  // namespace cesium_terrain
