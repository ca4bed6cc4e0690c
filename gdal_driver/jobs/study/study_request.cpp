#include "gdal_driver/jobs/study/study_request.hpp"

#include <chrono>
#include <regex>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

constexpr std::size_t most_dates = 24;

std::optional<Vec2> parse_hours(const std::string& text) {
    static const std::regex form(
        R"(\s*(\d\d?)(?::([0-5]\d))?\s*[-/,]\s*(\d\d?)(?::([0-5]\d))?\s*)");
    std::smatch parts;
    if (!std::regex_match(text, parts, form)) {
        return std::nullopt;
    }
    const auto hour = [&](int i) {
        return parse_number(parts[i].str()).value_or(0) +
               parse_number(parts[i + 1].str()).value_or(0) / 60;
    };
    return hour(1) < hour(3) && hour(3) <= 24 ? std::optional(Vec2(hour(1), hour(3)))
                                              : std::nullopt;
}

/// In their order, and each once. None gives this year's equinox in March and its solstices.
std::vector<WrittenTime> parse_dates(std::vector<std::string> texts) {
    if (texts.empty()) {
        const std::string year =
            date_text(
                double(std::chrono::system_clock::to_time_t(std::chrono::system_clock::now())))
                .substr(0, 4);
        texts = {year + "-03-21", year + "-06-21", year + "-12-21"};
    }
    std::vector<WrittenTime> dates;
    for (const std::string& text : texts) {
        for (const std::string_view one : split(text, ", ")) {
            const WrittenTime date = about("DATE", [&] { return parse_time(one); });
            if (date.clock_s) {
                throw bad_value("DATE", one,
                                "a day such as 2027-03-21; `HOURS` chooses a part of it");
            }
            if (std::ranges::count(dates, date.midnight_s, &WrittenTime::midnight_s) == 0) {
                dates.push_back(date);
            }
        }
    }
    if (dates.empty() || dates.size() > most_dates) {
        throw Error("a study has 1 to ", most_dates, " dates, but `DATE` has ", dates.size());
    }
    return dates;
}

}  // namespace

void StudyRequest::declare(OptionSet& options) {
    options.group("Study");
    options.text("AREAS", areas, "Polygons whose sun to compare, such as gardens and playgrounds");
    options.text("WINDOWS", windows,
                 "Points at windows, with perhaps the fields height and facing");
    std::vector<std::string> days;
    options.list("DATE", days, "A day to study. Default: 21 March, June and December of this year");
    dates = parse_dates(days);
    declare_zone(options);
    options.parsed("HOURS", hours.clock_h, parse_hours,
                   "two times of day, such as 9-15 or 8:30-17:00",
                   "The part of each day that counts, such as 9-15. Default: all");
    options.number("MIN_ALTITUDE", hours.least_altitude_deg, {1, 80},
                   "The sun counts from this many degrees above the horizon");
    sun.step_minutes = 5;
    options.number("STEP", sun.step_minutes, {1, 60}, "Minutes between the sun's positions");
    options.number("RESOLUTION", resolution_m, {0.05, 100},
                   "The side of a pixel in metres. Default: 0.5, or more past 2.5 km");
    options.number("SPACING", spacing_m, {0.2, 20}, "Metres between the points on walls");
    options.text("ID_FIELD", buildings.id_field,
                 "The field that numbers the buildings. Default: count from 1 in reading order");
    options.text("TITLE", title, "The report's title");
    options.flag("OVERWRITE", overwrite, "Replace the files of an earlier study");

    options.group("Thresholds");
    options.number("AREA_HOURS", thresholds.area_h, {0.05, 24},
                   "The hours of sun that a place in an area should get");
    options.number("AREA_SHARE", thresholds.area_share, {0, 1},
                   "The share of an area that should get them");
    options.number("WINDOW_HOURS", thresholds.window_h, {0.05, 24},
                   "The hours of sun that a window or a wall should get");
    options.number("SKY_COMPONENT", thresholds.sky_percent, {0, 100},
                   "The vertical sky component that a window should have, in per cent");
    options.number(
        "KEPT_SHARE", thresholds.kept_share, {0, 1},
        "Below a threshold, a value is flagged if it keeps less than this share of what it was");
    declare_contents(options);
}

}  // namespace cesium_terrain
