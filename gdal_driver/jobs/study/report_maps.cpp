#include "gdal_driver/jobs/study/report_maps.hpp"

#include <iomanip>
#include <numeric>

#include "core/base/html.hpp"
#include "core/render/study/study_maps.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/host/memory_file.hpp"

namespace cesium_terrain {
namespace {

std::string png_address(const Grid<std::uint8_t>& map) {
    const GDALDatasetUniquePtr raster = memory_raster({&map, 1});
    GDALColorTable palette;
    for (int i = 0; const std::uint32_t code : ink_colours) {
        const GDALColorEntry entry{short(code >> 16), short(code >> 8 & 255), short(code & 255),
                                   255};
        palette.SetColorEntry(i++, &entry);
    }
    raster->GetRasterBand(1)->SetColorTable(&palette);
    const MemoryFile file("", "map.png");
    VSIUnlink(file.path().c_str());
    const CPLConfigOptionSetter no_side_file("GDAL_PAM_ENABLED", "NO", false);
    translate(*raster, file.path(), {"-of", "PNG", "-co", "ZLEVEL=4"});
    const Bytes png = read_file(file.path(), SIZE_MAX / 2).value_or(Bytes());
    return "data:image/png;base64," + take_text(CPLBase64Encode(int(png.size()), png.data()));
}

std::string key(Ink ink, const std::string& meaning) {
    return concat("<span><i style='background:#", std::hex, std::setw(6), std::setfill('0'),
                  ink_colours[int(ink)], "'></i>", meaning, "</span> ");
}

std::string common_keys(const Study& study) {
    const bool has_removed = study.comparison.removed().size() > 0;
    return concat(has_removed ? key(Ink::freed, "Gains sun") : "", key(Ink::proposed, "Proposal"),
                  has_removed ? key(Ink::removed, "Removed") : "",
                  study.comparison.shared().solids.trees().empty()
                      ? ""
                      : "<span><i class=trees></i>Trees</span> ",
                  study.areas.empty() ? "" : "<span><i class=area></i>Area studied</span> ");
}

/// A part of the study's map, and its picture.
class MapFrame {
public:
    /// It holds the site and `box`, in a picture of that `width` that is `aspect` times as wide as
    /// high.
    MapFrame(const Study& study, Box box, int width, double aspect) : study_(study) {
        box.add(study.comparison.proposed().bounds());
        box = box.widened(0.06 * std::max(box.size().x, box.size().y) +
                          20 / study.frame.pixel_size_m());
        const Vec2 size = std::max(box.size().x / aspect, box.size().y) * Vec2(aspect, 1);
        const double step = size.x / width;
        window_ = {Vec2(box.centre()) - size / 2.0, Vec2(step), width, int(size.y / step)};
    }

    const SampleWindow& window() const { return window_; }
    Vec2 place(Vec2 pixel) const { return (pixel - window_.origin) / window_.step + 0.5; }

    /// `unit` is how many of its pixels make a point of print. `marks` are drawn over it.
    std::string svg(const Grid<std::uint8_t>& map, double unit,
                    const std::string& marks = "") const {
        return concat(std::setprecision(5), "<svg viewBox='0 0 ", window_.width, ' ',
                      window_.height, "' font-size='", 8 * unit, "' stroke-width='", 0.8 * unit,
                      "' role=img><image width=100% height=100% href='", png_address(map), "'/>",
                      area_outlines(), marks, scale_bar(unit), north_arrow(unit), "</svg>");
    }

private:
    std::string area_outlines() const {
        const Box shown{Vec3(window_.origin, 0),
                        Vec3(window_.at(window_.width, window_.height), 0)};
        std::string path;
        for (const Study::Area& area : study_.areas) {
            for (const Face& face : area.feature->box().overlaps_in_plan(shown)
                                        ? area.feature->faces
                                        : std::vector<Face>()) {
                for (char command = 'M'; const Vec3& corner : face.front()) {
                    path += concat(std::exchange(command, 'L'), std::lround(place(corner).x), ' ',
                                   std::lround(place(corner).y));
                }
            }
        }
        return "<path class=area d='" + path + "'/>";
    }

    std::string scale_bar(double unit) const {
        const double pixel_m = study_.frame.pixel_size_m() * window_.step.x;
        const double most_m = window_.width * pixel_m / 4;
        const double power = std::pow(10, std::floor(std::log10(most_m)));
        const double length_m = power * (most_m >= 5 * power ? 5 : most_m >= 2 * power ? 2 : 1);
        const double length = length_m / pixel_m / unit;
        return concat(std::setprecision(5), "<g class=scale transform='translate(", 8 * unit, ' ',
                      window_.height - 7 * unit, ") scale(", unit,
                      ")'><rect x=-4 y=-13 height=17 width=", length + 8, " /><path d='M0 -4V0H",
                      length, "V-4'/><text y=-4 x=", length / 2, " >", readable(length_m),
                      " m</text></g>");
    }

    std::string north_arrow(double unit) const {
        const Vec2 north = glm::inverse(study_.frame.metres_per_pixel) * Vec2(0, 1);
        return concat(std::setprecision(5), "<g class=north transform='translate(",
                      window_.width - 13 * unit, ' ', 16 * unit, ") scale(", unit, ") rotate(",
                      SkyAngles::of({north.x, -north.y, 0}).azimuth_deg,
                      ")'><rect x=-7 y=-12 width=14 height=25 /><path d='M0 -10L4 2L0 -1L-4 "
                      "2Z'/><text y=11 >N</text></g>");
    }

    const Study& study_;
    SampleWindow window_;
};

/// Those of a low sun would shrink the site to a dot, so they are left out while there are others.
std::vector<std::size_t> moments_to_show(const StudyDay& day) {
    constexpr std::size_t most = 6;
    std::vector<std::size_t> all(day.moments.size());
    std::iota(all.begin(), all.end(), 0);
    const auto altitude_deg = [&](std::size_t i) { return day.moments[i].angles.altitude_deg; };
    while (all.size() > most &&
           std::min(altitude_deg(all.front()), altitude_deg(all.back())) < 20) {
        all.erase(altitude_deg(all.front()) < altitude_deg(all.back()) ? all.begin()
                                                                       : all.end() - 1);
    }
    std::vector<std::size_t> chosen(std::min(most, all.size()));
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        chosen[i] =
            all[all.size() > most ? (i * (all.size() - 1) + (most - 1) / 2) / (most - 1) : i];
    }
    return chosen;
}

}  // namespace

std::string name_of(const Feature& feature, const char* kind) {
    const std::string name =
        feature.text({"name", "label", "title", "address", "nom", "nombre", "namn", "naam", "id"});
    return name.empty() ? concat(kind, ' ', feature.row->GetFID()) : escape_html(name);
}

std::string loss_figure(const Study& study, std::size_t day,
                        std::span<const Neighbour* const> labelled, const Workers& workers) {
    constexpr double unit = 2.8;
    Box shown = study.ground[day].losing_much.empty() ? study.ground[day].losing
                                                      : study.ground[day].losing_much;
    for (const Neighbour* neighbour : labelled) {
        shown.add(study.comparison.shared().solids.box_of(*neighbour->building).centre());
    }
    const MapFrame frame(study, shown, 1400, 1.75);
    std::string labels;
    // More names than this would hide the map.
    constexpr std::size_t most_named = 20;
    const auto name = [&](const Feature& feature, const char* kind, Vec2 pixel, bool has_dot) {
        const Vec2 at = frame.place(pixel);
        labels += concat("<g class=name transform='translate(", std::lround(at.x), ' ',
                         std::lround(at.y), ") scale(", unit, ")'>",
                         has_dot ? "<circle r=1.6 /><text y=-3 >" : "<text y=2 >",
                         name_of(feature, kind), "</text></g>");
    };
    for (const Study::Area& area : study.areas) {
        if (study.areas.size() <= most_named && !area.days.empty()) {
            name(*area.feature, "Area", area.feature->box().centre(), false);
        }
    }
    for (const Study::Window& window : study.windows) {
        if (study.windows.size() <= most_named && !window.days.empty() &&
            window.days[day].is_changed()) {
            name(*window.point.feature, "Window", window.point.feature->points.front(), true);
        }
    }
    for (int rank = 0; const Neighbour* neighbour : labelled) {
        const Vec2 at =
            frame.place(study.comparison.shared().solids.box_of(*neighbour->building).centre());
        labels += concat("<g class=label transform='translate(", std::lround(at.x), ' ',
                         std::lround(at.y), ") scale(", unit, ")'><circle r=5.5 /><text y=2.6 >",
                         char('A' + rank++), "</text></g>");
    }
    std::string keys = "<b>Hours lost</b> ";
    for (std::size_t i = 0; i < loss_steps_h.size(); ++i) {
        keys +=
            key(Ink(int(Ink::loss) + 2 * i), i == 0 ? concat("under ", loss_steps_h[1])
                                             : i + 1 < loss_steps_h.size()
                                                 ? concat(loss_steps_h[i], "–", loss_steps_h[i + 1])
                                                 : concat(loss_steps_h[i], " or more"));
    }
    return concat("<figure class=loss>",
                  frame.svg(draw_losses(study.comparison, frame.window(), study.days[day], workers),
                            unit, labels),
                  "<figcaption class=legend>", keys, common_keys(study),
                  "</figcaption></figure>\n");
}

std::string shadow_figures(const Study& study, std::size_t day, const Workers& workers) {
    const std::vector<PixelSet>& shadows = study.ground[day].new_shadows;
    const std::vector<std::size_t> shown = moments_to_show(study.days[day]);
    Box all;
    std::ranges::for_each(shown, [&](std::size_t i) { all.add(shadows[i].box()); });
    const MapFrame frame(study, all, 660, 1.1);
    std::vector<std::string> figures(shown.size());
    workers.for_each_in_turn(shown.size(), [&](std::size_t i) {
        const StudyDay::Moment& moment = study.days[day].moments[shown[i]];
        figures[i] = concat(
            "<figure>",
            frame.svg(draw_shadows(study.comparison, frame.window(), moment.sun, Workers(1)), 3.7),
            "<figcaption><b>", clock_text(moment.hour * 3600), "</b> ",
            readable(shadows[shown[i]].count() * study.pixel_m2()), " m² new; sun ",
            readable(moment.angles.altitude_deg), "° high</figcaption></figure>\n");
    });
    return concat("<p class=legend>", key(Ink::sun, "Sun"), key(Ink::old_shadow, "Existing shadow"),
                  key(Ink::new_shadow, "New shadow"), common_keys(study), "</p><div class=moments>",
                  join(figures, ""), "</div>\n");
}

}  // namespace cesium_terrain
