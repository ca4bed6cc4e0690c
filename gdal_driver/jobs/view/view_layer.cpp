#include "gdal_driver/jobs/view/view_layer.hpp"

#include "core/city/plan.hpp"
#include "core/render/map/shadow_frame.hpp"
#include "gdal_driver/jobs/scene/load_scene.hpp"
#include "gdal_driver/jobs/scene/scene_look.hpp"

namespace cesium_terrain {
namespace {

const Colour unmeasured(0.62F);

/// The usual orange would be a colour of the ramp.
constexpr std::uint32_t proposal_in_layer_rgb = 0x5FA8C8;
constexpr std::uint32_t cleared_rgb = 0xBBD9E6;

/// Half of the hours of daylight, since few places lose more.
Legend loss_legend(const Scene& scene) {
    return {"Hours of sun lost", 0,
            std::max(1.0, std::ceil(daylight_hours(scene.beams, scene.axes) / 2)), loss_ramp()};
}

}  // namespace

ViewLayer::ViewLayer(const ViewRequest& request, const World& world, const Context& context)
    : product_(*request.layer), world_(world) {
    SceneRequest own = request;
    own.product = request.layer;
    own.drape.reset();
    // The view's own scene has the same files, and has warned of them.
    const Context quiet{context.threads, context.memory_bytes};
    LoadedScene loaded = load_scene(own, quiet);
    if (product_.shows_heights) {
        choose_look(own, look_window(loaded, 1), loaded);
    }
    if (product_.shadows == MapProduct::Shadows::always && !own.grid.extent &&
        !loaded.scene.solids.buildings().empty()) {
        pixels_ = frame_with_shadows(loaded.scene, loaded.pixels(), 6);
    } else {
        pixels_ = loaded.pixels();
    }
    from_degrees_.emplace(coordinates_of(crs_from_epsg(4326)), loaded.grid);
    caption_ = caption_of(own, loaded);
    if (&product_ == &ViewRequest::hours_lost) {
        legend_ = loss_legend(loaded.scene);
        set_legend(*legend_, caption_);
        caption_.keys.emplace_back("Proposal", rgb(proposal_in_layer_rgb));
        if (loaded.removed.size() > 0) {
            caption_.keys.emplace_back("Cleared", rgb(cleared_rgb));
        }
        comparison_.emplace(std::move(loaded.scene), std::move(loaded.removed), quiet);
    } else if (product_.measure != nullptr) {
        legend_ = product_.legend(loaded.scene);
        scene_ = finish_scene(std::move(loaded.scene), quiet);
    }
}

Lighting ViewLayer::lighting() {
    return {.ambient = Colour(0.72F),
            .lights = {{.direction = SkyAngles{300, 55}.direction(), .colour = Colour(0.34F)}}};
}

std::vector<double> ViewLayer::measure(std::span<const Sensor> sensors, const Sun& sun,
                                       const Context& context) const {
    if (!comparison_) {
        return product_.measure(*scene_, sun, sensors, context);
    }
    const auto states = receive(sensors, comparison_->shared().beams, Incidence::any,
                                comparison_->surroundings(), context);
    std::vector<double> lost(sensors.size());
    std::ranges::transform(
        states[0], states[1], lost.begin(),
        [](const Received& before, const Received& after) { return before.sum - after.sum; });
    return lost;
}

std::vector<Colour> ViewLayer::paint(std::span<const SeenPoint> points, const Sun& sun,
                                     const Context& context) const {
    std::vector<Colour> colours(points.size(), unmeasured);
    if (!legend_) {
        std::ranges::transform(points, colours.begin(), [](const SeenPoint& point) {
            return point.solid != nullptr ? category_colour(point.solid->id * 0x9E3779B1U >> 20)
                                          : unmeasured;
        });
        return colours;
    }
    std::vector<Sensor> sensors(points.size());
    context.workers().for_each_run(std::span(sensors), [&](std::span<Sensor> run) {
        // A sensor stands a little off its surface, which then cannot shade it.
        constexpr double clearance_m = 0.05;
        const std::span<const SeenPoint> seen =
            points.subspan(run.data() - sensors.data(), run.size());
        std::vector<Vec3> places(run.size());
        for (std::size_t i = 0; i < run.size(); ++i) {
            places[i] = world_.lon_lat_height(seen[i].place + Vec3(seen[i].normal) * clearance_m);
            const Vec3 normal =
                world_.axes() * Vec3(seen[i].normal) * axes_at(places[i].x, places[i].y);
            run[i].normal = glm::normalize(normal * Vec3(1, 1, world_.exaggeration()));
        }
        from_degrees_->apply(places);
        for (std::size_t i = 0; i < run.size(); ++i) {
            run[i].place = places[i];
        }
    });
    std::vector<std::size_t> measured;
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (comparison_ && points[i].solid != nullptr &&
            points[i].solid->kind == SolidKind::proposed) {
            colours[i] = rgb(proposal_in_layer_rgb);
        } else if (comparison_ && points[i].solid == nullptr &&
                   roof_over(comparison_->removed(), sensors[i].place)) {
            colours[i] = rgb(cleared_rgb);
        } else if (pixels_.overlaps_in_plan({sensors[i].place, sensors[i].place})) {
            sensors[measured.size()] = sensors[i];
            measured.push_back(i);
        } else if (comparison_) {
            colours[i] = legend_->colour_of(0) * 0.85F;
        }
    }
    const std::vector<double> values =
        measure(std::span(sensors).first(measured.size()), sun, context);
    for (std::size_t i = 0; i < values.size(); ++i) {
        colours[measured[i]] = std::isnan(values[i]) ? unmeasured : legend_->colour_of(values[i]);
    }
    return colours;
}

}  // namespace cesium_terrain
