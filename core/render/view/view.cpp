#include "core/render/view/view.hpp"

#include "core/render/view/pipeline.hpp"
#include "core/render/view/wall_shadows.hpp"

namespace cesium_terrain {
namespace {

enum LineKind { outline, ground_wire, feature };

/// Every eighth line of each patch's grid.
Segments ground_wires(const FrameState& frame) {
    constexpr int apart = 8;
    constexpr int side = patch_cells + 1;
    Segments wires;
    for (const auto& shape : frame.shapes) {
        for (int line = 0; line < side; line += apart) {
            for (int i = 0; i < patch_cells; ++i) {
                wires.push_back(
                    {shape->vertices[line * side + i], shape->vertices[line * side + i + 1]});
                wires.push_back(
                    {shape->vertices[i * side + line], shape->vertices[(i + 1) * side + line]});
            }
        }
    }
    return wires;
}

/// How far above the ground shadow tops must be exact. It allows for buildings that float.
float tallest_m(const Solids& buildings, const World& world) {
    constexpr double least_m = 150;
    return float(least_m + std::max(0.0, buildings.bounds().size().z) / world.exaggeration());
}

}  // namespace

View::View(Scene scene, const World& world, Segments lines, const ViewStyle& style,
           const Context& context)
    : scene_(finish_scene(std::move(scene), context)),
      world_(world),
      lines_(std::move(lines)),
      style_(style),
      detail_(*scene_, world_, context) {}

void View::set_sky_and_haze(const Camera& camera, FrameState& frame) const {
    if (frame.plain_fill) {
        frame.horizon = frame.zenith = *frame.plain_fill;
        return;
    }
    constexpr double air_height_m = 60'000;
    const double air =
        std::exp(-std::max(0.0, world_.lon_lat_height(camera.eye()).z) / air_height_m);
    const auto brightness = float(air * std::clamp(0.6 + 4 * frame.to_sun.z, 0.08, 1.0));
    frame.horizon = rgb(0xDCE6EE) * brightness;
    frame.zenith = rgb(0x6C9BD2) * brightness;
    // What the camera is aimed at stays clear, however far away it is.
    frame.haze_from_m = 0.8 * camera.distance_m();
    frame.haze_per_m = camera.is_orthographic()
                           ? 0
                           : style_.haze * air / std::max(15'000.0, 5 * camera.distance_m());
}

Image View::draw(const Camera& camera, const Sun& sun, Lighting lighting,
                 const Workers& workers) const {
    FrameState frame{*scene_, sun.seen_from(world_.axes()), sun.in_leaf(), std::move(lighting)};
    frame.line_colours = {rgb(0x5A4A44), rgb(0x9AA8B0), style_.line_colour};
    frame.shapes = detail_.choose(camera, workers);
    const bool is_wireframe = style_.style == Style::wireframe;
    if (is_wireframe) {
        frame.plain_fill = Colour(1);
    } else {
        frame.textures.resize(frame.shapes.size());
        workers.for_each(frame.shapes.size(), [&](std::size_t i) {
            frame.textures[i].emplace(*scene_, world_, *frame.shapes[i], frame.to_sun,
                                      tallest_m(scene_->solids, world_));
        });
        if (scene_->look.shadows && frame.to_sun.z > 0) {
            find_wall_shadows(world_, camera, workers, frame);
        }
    }
    set_sky_and_haze(camera, frame);

    const Mesh& built = scene_->solids.mesh();
    std::vector<DrawnMesh> meshes = {{built.vertices, built.triangles, 0, &scene_->solids}};
    for (std::uint32_t id = frame.first_patch_id(); const auto& shape : frame.shapes) {
        meshes.push_back({shape->vertices, PatchShape::triangles(), id});
        id += std::uint32_t(PatchShape::triangles().size());
    }
    const int samples = style_.antialias ? 2 : 1;
    const double outline_px = std::max(1.0, style_.outline_width_px * samples);
    const Segments wires = is_wireframe ? ground_wires(frame) : Segments();
    std::vector<DrawnLines> lines;
    const double shortest_px = is_wireframe ? 0 : 3;
    const std::vector<Segments> outlines =
        style_.style == Style::filled ? std::vector<Segments>()
                                      : crease_edges(scene_->solids, camera, shortest_px, workers);
    lines.reserve(outlines.size() + 2);
    for (const Segments& creases : outlines) {
        lines.push_back({creases, frame.first_line_id() + outline, outline_px, 1.0 * samples,
                         shortest_px * samples});
    }
    lines.push_back({wires, frame.first_line_id() + ground_wire, outline_px, 4.0 * samples});
    lines.push_back(
        {lines_, frame.first_line_id() + feature, style_.line_width_px * samples, 6.0 * samples});

    const Camera fine = camera.enlarged(samples);
    Image image;
    image.fill({camera.size().x, camera.size().y});
    find_visible(fine, meshes, lines, workers, [&](glm::ivec2 corner, const DepthBuffer& seen) {
        shade_screen_tile(frame, fine, corner, seen, samples, image);
    });
    return image;
}

}  // namespace cesium_terrain
