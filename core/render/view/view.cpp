#include "core/render/view/view.hpp"

#include "core/render/ground_paint.hpp"
#include "core/render/view/ground_lines.hpp"
#include "core/render/view/wall_shadows.hpp"

namespace cesium_terrain {
namespace {

enum LineKind { outline, ground_wire, feature, contour, index_contour };

/// Lines are not shaded, so they are dimmed as the light fades.
float line_brightness(const Lighting& lighting) {
    return lighting.has_sky() ? std::min(1.0F, 2.4F * lighting.sky.y) : 1;
}

}  // namespace

View::View(Scene scene, const World& world, ViewExtras extras, const ViewStyle& style,
           const Context& context)
    : scene_(finish_scene(std::move(scene), context)),
      world_(world),
      extras_(std::move(extras)),
      style_(style),
      detail_(*scene_, world_, context),
      textures_(*scene_, world_, context) {}

void View::set_sky_and_haze(const Camera& camera, FrameState& frame) const {
    if (frame.plain_fill) {
        frame.horizon = frame.zenith = *frame.plain_fill;
        return;
    }
    // Only a globe is seen against the black of space. Less than that is a model, in daylight.
    constexpr double air_height_m = 60'000;
    const double air =
        std::exp(-std::max(0.0, world_.lon_lat_height(camera.eye()).z) / air_height_m);
    const double brightness = scene_->look.base_m ? 1 : air;
    const auto day = float(glm::smoothstep(0.03, 0.35, frame.to_sun.z));
    const auto twilight = float(glm::smoothstep(-0.14, 0.03, frame.to_sun.z));
    const auto by_hour = [&](std::uint32_t at_night, std::uint32_t at_dusk, std::uint32_t by_day) {
        return glm::mix(rgb(at_night), glm::mix(rgb(at_dusk), rgb(by_day), day), twilight) *
               float(brightness);
    };
    frame.horizon = by_hour(0x30374A, 0xE6D5CA, 0xE4EAEF);
    frame.zenith = by_hour(0x141C30, 0x6F86B4, 0x6C9BD2);
    // What the camera is aimed at stays clear, however far away it is.
    frame.haze_from_m = 0.8 * camera.distance_m();
    frame.haze_per_m = camera.is_orthographic()
                           ? 0
                           : style_.haze * air / std::max(15'000.0, 5 * camera.distance_m());
}

void View::light_ground(const Camera& camera, const Workers& workers, FrameState& frame) {
    if (std::exchange(last_sun_, frame.to_sun) != frame.to_sun) {
        textures_.forget_sunlight();
    }
    frame.textures.resize(frame.shapes.size());
    workers.for_each(frame.shapes.size(), [&](std::size_t i) {
        frame.textures[i] = textures_.of(*frame.shapes[i], frame.to_sun);
    });
    if (scene_->look.shadows && frame.to_sun.z > 0) {
        find_wall_shadows(world_, camera, workers, frame);
    }
}

std::vector<DrawnMesh> View::gather_meshes(const Camera& camera, FrameState& frame) const {
    const Mesh& built = scene_->solids.mesh();
    std::vector<DrawnMesh> meshes = {{built.vertices, built.triangles, 0, &scene_->solids}};
    const std::optional<double>& base_m = scene_->look.base_m;
    for (std::uint32_t id = frame.first_patch_id(); const auto& shape : frame.shapes) {
        frame.coarseness.push_back(
            style_.style == Style::wireframe ? 0 : shape->coarseness_for(camera));
        meshes.push_back({shape->vertices, PatchShape::triangles(frame.coarseness.back()), id});
        if (!shape->cut_triangles.empty()) {
            meshes.push_back({shape->vertices, shape->cut_triangles,
                              id + std::uint32_t(PatchShape::triangles().size())});
        }
        if (base_m) {
            add_walls_under(shape->edges, world_, *base_m, frame.base);
        }
        id += PatchShape::most_triangles;
    }
    if (base_m) {
        add_walls_under(extras_.footings, world_, *base_m, frame.base);
    }
    meshes.push_back({frame.base.vertices, frame.base.triangles, frame.first_base_id()});
    return meshes;
}

Image View::draw(const ViewFrame& wanted, const Workers& workers) {
    const Camera& camera = wanted.camera;
    FrameState frame{*scene_, wanted.sun.seen_from(world_.axes()), wanted.sun.in_leaf(),
                     wanted.lighting};
    const float dim = line_brightness(frame.lighting);
    frame.line_colours = {rgb(0x5E5B58) * dim, rgb(0x9AA8B0), style_.line_colour,
                          contour_colour * (1.6F * dim), contour_colour * dim};
    frame.shapes = detail_.choose(camera, workers);
    const std::vector<DrawnMesh> meshes = gather_meshes(camera, frame);
    const bool is_wireframe = style_.style == Style::wireframe;
    if (is_wireframe) {
        frame.plain_fill = Colour(1);
    } else {
        light_ground(camera, workers, frame);
        const std::pair sight(camera, frame.in_leaf);
        if (wanted.painter) {
            paint_layer(wanted.painter, camera, meshes, workers, frame);
        } else if (std::exchange(last_sight_, sight) == sight) {
            frame.lattice = std::move(last_lattice_);
            frame.open_sky = std::move(last_open_sky_);
        } else if (scene_->look.shadows && frame.lighting.has_sky()) {
            last_lattice_.reset();
            find_open_sky(camera, meshes, workers, frame);
        }
    }
    set_sky_and_haze(camera, frame);

    const int samples = style_.antialias ? 2 : 1;
    // A line that is not a whole number of samples wide would look beaded.
    const double outline_px = std::max(1.0, std::round(style_.outline_width_px * samples));
    const double shortest_px = is_wireframe ? 0 : 3;
    const std::vector<Segments> outlines =
        style_.style == Style::filled ? std::vector<Segments>()
                                      : crease_edges(scene_->solids, camera, shortest_px, workers);
    const Segments wires = is_wireframe ? ground_wires(frame) : Segments();
    const std::optional<double>& interval_m = scene_->look.contour_interval_m;
    const auto levels = interval_m ? contours(frame, *interval_m) : std::array<Segments, 2>();
    const std::uint32_t first_id = frame.first_line_id();
    std::vector<DrawnLines> lines = {
        {wires, first_id + ground_wire, outline_px, 4.0 * samples},
        {levels[0], first_id + contour, 1, 3.0 * samples},
        {levels[1], first_id + index_contour, 1.0 * samples, 3.0 * samples},
        {extras_.lines, first_id + feature, style_.line_width_px * samples, 6.0 * samples}};
    lines.reserve(lines.size() + outlines.size());
    for (const Segments& creases : outlines) {
        lines.push_back(
            {creases, first_id + outline, outline_px, 1.0 * samples, shortest_px * samples});
    }

    const Camera fine = camera.scaled(samples);
    Image image;
    std::ranges::generate(
        image, [&] { return Grid<std::uint8_t>::unfilled(camera.size().x, camera.size().y); });
    find_visible(fine, meshes, lines, workers, [&](glm::ivec2 corner, const DepthBuffer& seen) {
        shade_screen_tile(frame, fine, corner, seen, samples, image);
    });
    last_lattice_ = std::move(frame.lattice);
    last_open_sky_ = std::move(frame.open_sky);
    return image;
}

}  // namespace cesium_terrain
