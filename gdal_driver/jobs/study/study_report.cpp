#include "gdal_driver/jobs/study/study_report.hpp"

#include <ranges>

#include "core/base/html.hpp"
#include "gdal_driver/jobs/study/report_maps.hpp"
#include "gdal_driver/jobs/study/report_method.hpp"
#include "gdal_driver/jobs/study/report_style.hpp"

namespace cesium_terrain {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t most_neighbours = 10;
constexpr std::size_t most_rows = 30;

/// "21 March 2027".
std::string long_date(const std::string& date) {
    const auto months = split(
        "January February March April May June July August September October November December",
        " ");
    return concat(std::stoi(date.substr(8)), "&nbsp;", months[std::stoi(date.substr(5, 2)) - 1],
                  "&nbsp;", date.substr(0, 4));
}

std::string compass_point(double azimuth_deg) {
    return std::string(split("N NE E SE S SW W NW", " ")[std::lround(azimuth_deg / 45) % 8]);
}

std::string change(double before, double after, int decimals, const char* unit = "") {
    return concat(readable(before, decimals), unit, "&nbsp;→&nbsp;", readable(after, decimals),
                  unit);
}

std::string marked(bool is_flagged, const std::string& text) {
    return is_flagged ? "<mark>" + text + "</mark>" : text;
}

bool loses_sky(const Study::Area& /*area*/) {
    return false;
}

bool loses_sky(const Study::Window& window) {
    return std::abs(window.sky_before - window.sky_after) >= 0.05;
}

class Report {
public:
    Report(const Study& study, const Context& context)
        : study_(study), request_(study.request), context_(context) {
        for (const Neighbour& neighbour : study.neighbours) {
            if (worst_day_of(neighbour).lost_h() >= 0.05 || flagged_day_of(neighbour)) {
                worst_hit_.push_back(&neighbour);
            }
        }
        // Those that are flagged come first. Sheds come after the houses, whatever they lose.
        std::ranges::stable_sort(worst_hit_, std::greater(), [this](const Neighbour* neighbour) {
            constexpr double shed_m2 = 60;
            return std::tuple(flagged_day_of(*neighbour).has_value(),
                              worst_day_of(*neighbour).area_m2 > shed_m2,
                              worst_day_of(*neighbour).lost_h());
        });
        worst_hit_.resize(std::min(worst_hit_.size(), most_neighbours));
    }

    std::string html() const {
        const std::string title = escape_html(request_.title);
        const Vec2 place = lon_lat_of(study_.frame.axes);
        std::string page = concat(
            "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><meta name=viewport "
            "content='width=device-width'>\n"
            "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; img-src data:; "
            "style-src 'unsafe-inline'\">\n<title>",
            title, "</title><style>", report_style, "</style>\n<h1>", title,
            "</h1><p class=place>Site at ", readable(std::abs(place.y), 5),
            place.y < 0 ? "° S, " : "° N, ", readable(std::abs(place.x), 5),
            place.x < 0 ? "° W" : "° E", ". Times are ",
            request_.sun.clock().is_solar()
                ? "true solar time"
                : "those of " + escape_html(request_.sun.clock().name()),
            ".</p>\n", finding());
        for (std::size_t day = 0; day < study_.days.size(); ++day) {
            page += maps(day);
            context_.progress.report(double(day + 1) / double(study_.days.size()));
        }
        return concat(page, "<section>", neighbours(), areas(), windows(),
                      inputs_section(study_, context_), method_section(study_),
                      "</section></html>\n");
    }

private:
    static const SunChange& worst_day_of(const Neighbour& neighbour) {
        return *std::ranges::max_element(neighbour.days, {}, &SunChange::lost_h);
    }

    std::string m2(double pixels) const { return readable(pixels * study_.pixel_m2()); }

    /// "2 of 12 areas" that are flagged on any date.
    template <class Item>
    std::string flagged_among(const std::vector<Item>& items, const char* thing) const {
        const auto count = std::ranges::count_if(items, [&](const Item& item) {
            return std::ranges::any_of(
                std::views::iota(std::size_t{0}, study_.days.size()),
                [&](std::size_t day) { return study_.is_flagged(item, day); });
        });
        const std::size_t measured = study_.tally(items, 0).measured;
        return measured == 0
                   ? ""
                   : concat("<b>", readable(double(count)), "</b> of ", counted(measured, thing));
    }

    std::string finding() const {
        const auto worst = std::ranges::max_element(study_.ground, {}, [](const GroundLoss& loss) {
            return std::pair(loss.pixels_losing_an_hour, loss.pixels_losing);
        });
        std::string text =
            worst->pixels_losing == 0
                ? "No ground or roof loses direct sun on the dates studied."
                : concat(
                      "The proposal takes most sun on <b>",
                      long_date(study_.days[worst - study_.ground.begin()].date), "</b>, when <b>",
                      m2(worst->pixels_losing_an_hour),
                      "&nbsp;m²</b> of ground and roofs lose an hour or more, and one place loses ",
                      readable(worst->most_lost_h, 1), "&nbsp;hours.");
        if (const Solids& removed = study_.comparison.removed(); removed.size() > 0) {
            const double gaining =
                std::ranges::max_element(study_.ground, {}, &GroundLoss::pixels_gaining)
                    ->pixels_gaining;
            text += concat(" With ", counted(removed.size(), "existing building"),
                           " removed, up to ", m2(gaining), "&nbsp;m² gain sun.");
        }
        std::vector<std::string> flagged = {flagged_among(study_.areas, "area"),
                                            flagged_among(study_.windows, "window"),
                                            flagged_among(study_.neighbours, "affected building")};
        std::erase(flagged, "");
        text += flagged.empty()
                    ? ""
                    : concat(" Flagged on at least one date: ", join(flagged, "; "), '.');

        std::vector<std::string> head = {"Date", "Sun on open ground, h", "Losing any sun, m²",
                                         "Losing an hour, m²", "Greatest loss, h"};
        Rows rows;
        for (std::size_t day = 0; day < study_.days.size(); ++day) {
            const GroundLoss& loss = study_.ground[day];
            rows.push_back({long_date(study_.days[day].date),
                            readable(study_.days[day].open_hours(), 1), m2(loss.pixels_losing),
                            m2(loss.pixels_losing_an_hour), readable(loss.most_lost_h, 1)});
        }
        const auto add_column = [&](const auto& items, const char* title) {
            for (std::size_t day = 0; day < rows.size() && !items.empty(); ++day) {
                const Study::Tally tally = study_.tally(items, day);
                rows[day].push_back(
                    concat(tally.losing, " / ", marked(tally.flagged > 0, concat(tally.flagged))));
            }
            head.resize(rows.front().size(), concat(title, " losing / flagged"));
        };
        add_column(study_.neighbours, "Buildings");
        add_column(study_.areas, "Areas");
        add_column(study_.windows, "Windows");
        return concat("<h2>Finding</h2><p class=finding>", text, "</p>\n", html_table(head, rows),
                      "<p>", thresholds(), "</p>\n", cautions());
    }

    std::string thresholds() const {
        const Thresholds& least = request_.thresholds;
        return concat(
            "A loss is <mark>flagged</mark> if what is left is under ", 100 * least.kept_share,
            "% of what it was, and also under its threshold: ",
            study_.areas.empty() ? ""
                                 : concat(least.area_h, "&nbsp;h of sun on ",
                                          100 * least.area_share, "% of an area; "),
            study_.windows.empty()
                ? ""
                : concat(least.window_h, "&nbsp;h of sun, or a vertical sky component of ",
                         least.sky_percent, "%, at a window; "),
            "a mean of ", least.window_h,
            "&nbsp;h of sun on any one wall of a building. Losses of under a quarter of an hour "
            "are not flagged. These thresholds were chosen for this "
            "study, which claims compliance with no standard.");
    }

    std::string cautions() const {
        std::string text;
        if (const auto guessed = guessed_heights(study_); guessed > 0) {
            text += concat("The heights of ", counted(guessed, "building"), " were guessed, at ",
                           request_.buildings.default_height_m, "&nbsp;m. ");
        }
        if (const auto said = study_.contents.find("BUILDINGS");
            said != study_.contents.end() &&
            said->second.find("off the terrain") != std::string::npos) {
            text += concat("Buildings off the terrain model cast no shadow here: ",
                           escape_html(said->second), ". ");
        }
        if (request_.buildings.files.empty()) {
            text += "No existing buildings were given. ";
        }
        if (!study_.cut_short.empty()) {
            std::vector<std::string> dates(study_.cut_short.size());
            std::ranges::transform(study_.cut_short, dates.begin(), long_date);
            text += concat(
                "Some new shadow falls beyond the terrain model, or over 5&nbsp;km away, and is "
                "not counted: on ",
                join(dates, ", "), ". ");
        }
        return text.empty() ? "" : "<p><b>Caution.</b> " + text + "</p>\n";
    }

    std::string maps(std::size_t day) const {
        const StudyDay& own = study_.days[day];
        const std::string heading = concat("<section><h2>", long_date(own.date), "</h2>");
        if (own.beams.empty()) {
            return concat(heading, "<p>The sun stays below ", request_.hours.least_altitude_deg,
                          "° in the hours studied.</p></section>\n");
        }
        std::vector<std::string> areas;
        areas.reserve(own.moments.size());
        for (std::size_t i = 0; i < own.moments.size(); ++i) {
            areas.push_back(concat(clock_text(own.moments[i].hour * 3600), "&nbsp;<b>",
                                   m2(study_.ground[day].new_shadows[i].count()), "</b>"));
        }
        return concat(
            heading, loss_figure(study_, day, worst_hit_, context_.workers()),
            own.moments.empty()
                ? ""
                : concat("<p class=note>New shadow at each hour, in m²: ", join(areas, " · "),
                         "</p><h3>Old and new shadow on ", long_date(own.date), "</h3>",
                         shadow_figures(study_, day, context_.workers())),
            "</section>\n");
    }

    /// Of the days on which it is flagged, the one on which it loses most.
    std::optional<std::size_t> flagged_day_of(const Neighbour& neighbour) const {
        std::optional<std::size_t> worst;
        for (std::size_t day = 0; day < neighbour.days.size(); ++day) {
            if (study_.is_flagged(neighbour, day) &&
                (!worst || neighbour.days[day].lost_h() > neighbour.days[*worst].lost_h())) {
                worst = day;
            }
        }
        return worst;
    }

    std::string neighbours() const {
        Rows rows;
        for (const Neighbour* neighbour : worst_hit_) {
            const std::size_t day =
                flagged_day_of(*neighbour)
                    .value_or(&worst_day_of(*neighbour) - neighbour->days.data());
            const SunChange& sun = neighbour->days[day];
            const Neighbour::Wall& wall =
                *std::ranges::max_element(neighbour->walls, {}, [&](const Neighbour::Wall& own) {
                    return std::pair(request_.thresholds.flags_window(own.days[day]),
                                     own.days[day].lost_h());
                });
            const Vec2 away_m =
                study_.frame.metres_per_pixel *
                Vec2(study_.comparison.shared().solids.box_of(*neighbour->building).centre() -
                     study_.comparison.proposed().bounds().centre());
            rows.push_back(
                {concat("<b>", char('A' + rows.size()), "</b>"),
                 concat(neighbour->building->id,
                        neighbour->building->has_default_height ? " (height guessed)" : ""),
                 concat(readable(glm::length(away_m)), "&nbsp;m&nbsp;",
                        compass_point(SkyAngles::of({away_m, 0}).azimuth_deg)),
                 long_date(study_.days[day].date), change(sun.before_h, sun.after_h, 1),
                 marked(study_.is_flagged(*neighbour, day),
                        concat(compass_point(wall.facing_deg), ":&nbsp;",
                               change(wall.days[day].before_h, wall.days[day].after_h, 1))),
                 readable(sun.most_lost_h, 1)});
        }
        return "<h2>The worst-hit neighbours</h2>" +
               (rows.empty()
                    ? "<p>No building's walls lose as much as three minutes of sun on average.</p>"
                    : "<p>Flagged ones come first, and then by the mean loss over all their walls, "
                      "each on its worst date. The "
                      "letters are those on the maps.</p>" +
                          html_table({"", "Building", "From the site", "Date", "All walls' sun, h",
                                      "Worst wall's sun, h", "Greatest loss, h"},
                                     rows, 4));
    }

    /// The items' rows on the dates on which they change, with those that are flagged or lose most
    /// first.
    template <class Item, class Cells>
    std::string changes_of(const std::vector<Item>& items, const char* title,
                           const std::vector<std::string>& head, Cells&& cells) const {
        std::vector<std::pair<const Item*, std::size_t>> changed;
        for (const Item& item : items) {
            for (std::size_t day = 0; day < item.days.size(); ++day) {
                if (item.days[day].is_changed() || study_.is_flagged(item, day) ||
                    (day == 0 && loses_sky(item))) {
                    changed.emplace_back(&item, day);
                }
            }
        }
        std::ranges::stable_sort(changed, std::greater(), [&](const auto& own) {
            return std::pair(study_.is_flagged(*own.first, own.second),
                             own.first->days[own.second].lost_h());
        });
        Rows rows;
        for (const auto& [item, day] :
             std::span(changed).first(std::min(changed.size(), most_rows))) {
            rows.push_back(cells(*item, item->days[day]));
            rows.back().insert(rows.back().begin() + 1, long_date(study_.days[day].date));
        }
        const std::size_t measured = study_.tally(items, 0).measured;
        return items.empty() ? ""
                             : concat("<h2>", title, "</h2><p>", readable(double(measured)), " of ",
                                      readable(double(items.size())), " could be measured",
                                      measured < items.size()
                                          ? "; the notes in study.gpkg say why the rest could not. "
                                          : ". ",
                                      rows.empty() ? "None of them changes."
                                      : changed.size() > rows.size()
                                          ? concat("These are the ", rows.size(), " greatest of ",
                                                   changed.size(), " changes; study.gpkg has all.")
                                          : "Those that do not change on a date are left out.",
                                      "</p>", rows.empty() ? "" : html_table(head, rows, 2));
    }

    std::string areas() const {
        const Thresholds& least = request_.thresholds;
        return changes_of(
            study_.areas, "Areas",
            {"Area", "Date", "Size, m²", "Mean sun, h",
             concat("Share with ", least.area_h, "&nbsp;h")},
            [&](const Study::Area& area, const SunChange& sun) -> std::vector<std::string> {
                return {name_of(*area.feature, "Area"), readable(sun.area_m2),
                        change(sun.before_h, sun.after_h, 1),
                        marked(least.flags_area(sun),
                               change(100 * sun.share_before, 100 * sun.share_after, 0, "%"))};
            });
    }

    std::string windows() const {
        const Thresholds& least = request_.thresholds;
        return changes_of(
            study_.windows, "Windows",
            {"Window", "Date", "Height, m", "Faces", "Sun, h", "Vertical sky component"},
            [&](const Study::Window& window, const SunChange& sun) -> std::vector<std::string> {
                const double facing = facing_deg(*window.point.sensor);
                return {name_of(*window.point.feature, "Window"),
                        readable(window.point.height_m, 1),
                        std::isnan(facing) ? "up" : compass_point(facing),
                        marked(least.flags_window(sun), change(sun.before_h, sun.after_h, 1)),
                        marked(least.flags(window.sky_before, window.sky_after, least.sky_percent),
                               change(window.sky_before, window.sky_after, 1, "%"))};
            });
    }

    const Study& study_;
    const StudyRequest& request_;
    const Context& context_;
    std::vector<const Neighbour*> worst_hit_;
};

}  // namespace

std::string study_report(const Study& study, const Context& context) {
    return Report(study, context).html();
}

}  // namespace cesium_terrain
