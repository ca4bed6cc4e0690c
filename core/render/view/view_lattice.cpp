#include "core/render/view/view_lattice.hpp"

#include <numeric>

#include "core/render/view/sample_shader.hpp"

namespace cesium_terrain {
namespace {

/// The nodes of a lattice, and which triangle each of them sees.
struct SeenNodes {
    PictureLattice lattice;
    Grid<std::uint32_t> ids;
};

/// A lattice has at least two nodes each way, to interpolate between.
SeenNodes see_nodes(const FrameState& frame, const Camera& camera,
                    std::span<const DrawnMesh> meshes, const Workers& workers) {
    const Camera coarse = camera.scaled(1.0 / lattice_spacing_px);
    const glm::ivec2 size = glm::max(coarse.size(), 2);
    SeenNodes nodes{PictureLattice(size), {size.x, size.y, no_triangle}};
    PictureLattice& lattice = nodes.lattice;
    lattice.space = {.origin = camera.eye()};
    const Solids& solids = frame.scene.solids;
    const std::uint32_t first_patch_id = frame.first_patch_id();
    const std::uint32_t first_base_id = frame.first_base_id();
    find_visible(coarse, meshes, {}, workers, [&](glm::ivec2 corner, const DepthBuffer& seen) {
        const CameraRays rays(coarse, corner);
        const glm::ivec2 count =
            glm::min(glm::ivec2(screen_tile_width, screen_tile_height), coarse.size() - corner);
        FloatBatch columns;
        FloatBatch row;
        std::iota(columns.begin(), columns.end(), 0);
        VectorBatch offsets;
        for (int y = 0; y < count.y; ++y) {
            row.fill(float(y));
            rays.locate({count.x, columns.data(), row.data(), seen.nearness.row(y)}, offsets,
                        depth_bias);
            for (int x = 0; x < count.x; ++x) {
                const std::uint32_t id = seen.triangle.at(x, y);
                if (id >= first_base_id) {
                    continue;
                }
                const std::size_t node = std::size_t(corner.y + y) * size.x + corner.x + x;
                glm::vec3 normal(0, 0, 1);
                FaceKey face = ground_face;
                if (id < first_patch_id) {
                    normal = solids.normal(id);
                    normal *= std::copysign(1.0F, -glm::dot(normal, rays.ray(float(x), float(y))));
                    face = face_of(solids, solids.owner(id), normal);
                }
                nodes.ids.data()[node] = id;
                lattice.faces.data()[node] = face;
                for (int axis = 0; axis < 3; ++axis) {
                    lattice.places[axis].data()[node] = offsets[axis][x];
                    lattice.normals[axis].data()[node] = normal[axis];
                }
            }
        }
    });
    return nodes;
}

glm::vec3 vector_at(const std::array<Grid<float>, 3>& grids, std::size_t node) {
    return {grids[0].data()[node], grids[1].data()[node], grids[2].data()[node]};
}

/// The normal with which a point on the ground is shaded. `id` counts from the first patch's.
glm::vec3 ground_normal(const FrameState& frame, std::uint32_t id, const glm::vec3& offset,
                        const Vec3& eye) {
    const TextureMap map(frame, id, eye);
    PatchMaterial::Texel texel;
    frame.textures[id / PatchShape::most_triangles].texels().blend_at(map.at(offset), texel);
    using enum PatchMaterial::Part;
    return glm::normalize(glm::vec3(texel[normal_x], texel[normal_y], texel[normal_z]));
}

}  // namespace

void find_open_sky(const Camera& camera, std::span<const DrawnMesh> meshes, const Workers& workers,
                   FrameState& frame) {
    const Scene& scene = frame.scene;
    const Box box = scene.solids.bounds();
    if (box.empty()) {
        return;
    }
    const Vec3 ahead = camera.axes()[2];
    const double nearest_m =
        camera.to_view(box.centre()).z - glm::dot(glm::abs(ahead), box.size()) / 2;
    if (sky_detail(scene, camera.pixel_size_m(std::max(nearest_m, Camera::near_m))) == 0) {
        return;
    }
    PictureLattice& lattice =
        frame.lattice.emplace(see_nodes(frame, camera, meshes, workers).lattice);
    const auto detail_at = [&](std::size_t node) {
        const double depth_m = glm::dot(vector_at(lattice.places, node), glm::vec3(ahead));
        return std::isnan(depth_m) ? 0 : sky_detail(scene, camera.pixel_size_m(depth_m));
    };
    auto details = Grid<float>::unfilled(lattice.size().x, lattice.size().y);
    workers.for_each_run(std::span(details.data(), details.size()), [&](std::span<float> run) {
        for (float& detail : run) {
            detail = detail_at(&detail - details.data());
            lattice.places[2].data()[&detail - details.data()] += detail > 0 ? 0 : no_value;
        }
    });
    const double usual_px = scene.usual_solid_m / camera.pixel_size_m(camera.distance_m());
    frame.open_sky =
        sky_past_solids(scene.casters, lattice, frame.in_leaf,
                        usual_px > 30 ? int(std::clamp(usual_px / 40, 2.0, 9.0)) : 0, workers);
    std::ranges::transform(frame.open_sky, details, frame.open_sky.begin(),
                           [](float share, float detail) { return 1 - (1 - share) * detail; });
}

void paint_layer(const LayerPainter& painter, const Camera& camera,
                 std::span<const DrawnMesh> meshes, const Workers& workers, FrameState& frame) {
    auto [lattice, ids] = see_nodes(frame, camera, meshes, workers);
    const auto is_painted = [](FaceKey face) { return face != no_face && face != tree_face; };
    std::vector<SeenPoint> points;
    points.reserve(ids.size());
    for (std::size_t node = 0; node < ids.size(); ++node) {
        const std::uint32_t id = ids.data()[node];
        const glm::vec3 offset = vector_at(lattice.places, node);
        if (const FaceKey face = lattice.faces.data()[node]; face == ground_face) {
            points.push_back(
                {camera.eye() + Vec3(offset),
                 ground_normal(frame, id - frame.first_patch_id(), offset, camera.eye())});
        } else if (is_painted(face)) {
            points.push_back({camera.eye() + Vec3(offset), vector_at(lattice.normals, node),
                              &frame.scene.solids.owner(id)});
        }
    }
    const std::vector<Colour> colours = painter(points);
    frame.layer_paint.fill({ids.width(), ids.height(), 0.4F});
    for (std::size_t node = 0, next = 0; node < ids.size(); ++node) {
        if (is_painted(lattice.faces.data()[node])) {
            for (int c = 0; c < 3; ++c) {
                frame.layer_paint[c].data()[node] = colours[next][c];
            }
            ++next;
        }
    }
    frame.lattice = std::move(lattice);
}

}  // namespace cesium_terrain
