#include "gdal_driver/jobs/study/report_method.hpp"

#include "core/base/html.hpp"
#include "core/stores/paths.hpp"
#include "core/stores/url.hpp"

namespace cesium_terrain {
namespace {

/// Without their folders, which say nothing to a reader and may be private.
std::string file_names(const std::vector<std::string>& paths) {
    std::vector<std::string> names;
    for (const std::string& path : std::span(paths).first(std::min<std::size_t>(paths.size(), 6))) {
        const std::string plain = without_secrets(path);
        names.push_back(
            escape_html(file_name_of(plain.substr(0, plain.find_last_not_of('/') + 1))));
    }
    return join(names, ", ") + (paths.size() > names.size()
                                    ? concat(" and ", paths.size() - names.size(), " more")
                                    : "");
}

std::string proposal_size(const Study& study, const Context& context) {
    const Solids& proposed = study.comparison.proposed();
    const Box box = proposed.bounds();
    const float ground_m = study.comparison.shared()
                               .terrain->heights_at({Vec2(box.centre())}, context.workers())
                               .front();
    return std::isnan(ground_m) ? ""
                                : concat(". Its top is ", readable(box.high.z - ground_m, 1),
                                         "&nbsp;m above the ground at its middle");
}

}  // namespace

std::string counted(std::size_t count, const std::string& thing) {
    return concat(readable(double(count)), ' ', thing, count == 1 ? "" : "s");
}

std::size_t guessed_heights(const Study& study) {
    return std::ranges::count(study.comparison.shared().solids.buildings(), true,
                              &Solid::has_default_height) +
           std::ranges::count(study.comparison.removed().all(), true, &Solid::has_default_height);
}

std::string inputs_section(const Study& study, const Context& context) {
    const BuildingRequest& buildings = study.request.buildings;
    const auto said = [&](const char* item) {
        return study.contents.contains(item) ? ": " + escape_html(study.contents.at(item)) : "";
    };
    const auto one = [](const std::optional<std::string>& name) {
        return name ? file_names({*name}) : "";
    };
    std::vector<std::vector<std::string>> rows = {
        {"Terrain", file_names({study.request.terrain})},
        {"Buildings",
         buildings.files.empty() ? "None" : file_names(buildings.files) + said("BUILDINGS")},
        {"Heights from", one(buildings.heights_from)},
        {"Heights guessed",
         concat(counted(guessed_heights(study), "building"),
                guessed_heights(study) > 0 ? concat(", at ", buildings.default_height_m, "&nbsp;m")
                                           : "")},
        {"Proposal",
         file_names(buildings.proposal) + said("PROPOSAL") + proposal_size(study, context)},
        {"To demolish", file_names(buildings.demolish)},
        {"Trees", study.request.trees.files.empty()
                      ? "None"
                      : file_names(study.request.trees.files) + said("TREES")},
        {"Areas", one(study.request.areas)},
        {"Windows", one(study.request.windows)},
        {"Extent", concat(readable(study.grid.width * study.frame.pixel_size_m()), " × ",
                          readable(study.grid.height * study.frame.pixel_size_m()), "&nbsp;m in ",
                          escape_html(study.grid.crs.GetName()), ", with pixels of ",
                          readable(study.frame.pixel_size_m(), 2), "&nbsp;m")}};
    std::erase_if(rows, [](const auto& row) { return row.back().empty(); });
    return "<h2>Inputs</h2>" + html_table({}, rows, 2);
}

std::string method_section(const Study& study) {
    const TreeRequest& trees = study.request.trees;
    const StudyHours& hours = study.request.hours;
    return concat(
        "<h2>Method</h2><p>The sun's centre is traced every ", study.request.sun.step_minutes,
        " minutes while it is at least ", hours.least_altitude_deg, "° high",
        hours.clock_h == StudyHours().clock_h
            ? ""
            : concat(", from ", clock_text(hours.clock_h.x * 3600), " to ",
                     readable(std::floor(hours.clock_h.y)),
                     clock_text(hours.clock_h.y * 3600).substr(2)),
        ", past the terrain and the buildings as they stand and as they are proposed. The sky "
        "is clear, so these are possible hours, and real weather gives fewer. "
        "Losses are measured on the ground and on the roofs that stay; the site itself is left "
        "out. An area is measured on its open ground, and what is built over loses all its "
        "sun. "
        "Walls are measured at points about ",
        study.request.spacing_m,
        "&nbsp;m apart, whether or not they have windows. The maps of hours lost hold every "
        "loss of half an hour or more.</p>",
        trees.files.empty()
            ? ""
            : concat("<p>Trees are the same before and after. Their crowns begin at ",
                     100 * trees.trunk_share,
                     "% of their height unless the file says otherwise, and let ",
                     100 * trees.transmittance.in_leaf, "% of the light through in leaf and ",
                     100 * trees.transmittance.bare,
                     "% when bare. The season of leaves, as months and days, is ",
                     study.request.sun.leaves_at(lon_lat_of(study.frame.axes)).text(),
                     ". Time behind a tree counts by that share, and the maps of shadow show "
                     "sun where at least half arrives.</p>"),
        study.windows.empty()
            ? ""
            : "<p>The vertical sky component is the light that a window gets directly from the "
              "CIE standard overcast sky, as a share of what open level ground gets. An open "
              "wall has 39.6%. Trees count as they are on the first date.</p>",
        "<p class=note>Made with cesium-terrain study. Every figure is in study.gpkg and the "
        "hours-lost rasters beside this page.</p>\n");
}

}  // namespace cesium_terrain
