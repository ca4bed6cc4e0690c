#include "core/render/map/map_sky.hpp"

#include "core/base/vectorize.hpp"

namespace cesium_terrain {

MapSky::MapSky(const MapTile& tile) {
    const Scene& scene = tile.scene();
    if (!tile.look().shadows || !tile.look().lighting.has_sky()) {
        return;
    }
    const auto& [samples, first, frame] = tile.grid();
    if (!scene.terrain->bounds().empty()) {
        // At the scale of a town, the valleys are wide.
        ground_step_ *= scene.solids.size() > 0 ? 2 : 1;
        while (ground_step_ < 32 &&
               2 * ground_step_ * samples.step.x <= scene.terrain->post_spacing()) {
            ground_step_ *= 2;
        }
        const Vec2 step(ground_step_);
        over_ground_.emplace(
            scene,
            ReceiverGrid{
                {samples.origin, samples.step * step}, first / ground_step_, frame.scaled(step)},
            map_tile_side / ground_step_);
    }
    ask_solids(tile);
}

void MapSky::ask_solids(const MapTile& tile) {
    const Scene& scene = tile.scene();
    const double pixel_m = tile.frames().centre().pixel_size_m();
    const float detail = sky_detail(scene, pixel_m);
    if (detail == 0) {
        return;
    }
    constexpr int side = map_tile_side / lattice_spacing_px + 2 * sky_margin_nodes;
    const Vec2 first(0.5 - sky_margin_nodes * lattice_spacing_px);
    const SampleWindow nodes{tile.window().at(first.x, first.y),
                             tile.window().step * double(lattice_spacing_px), side, side};
    // Past so many times its height, a solid hides none of the beams.
    const Box area{{nodes.origin, 0}, {nodes.at(side, side), 0}};
    const double reach = 7 * tile.window().step.x / pixel_m;
    bool is_any_near = false;
    scene.solids.search(
        [&](const Box& box) {
            return !is_any_near && box.widened(reach * box.size().z).overlaps_in_plan(area);
        },
        [&](const SolidPiece&) { is_any_near = true; });
    if (!is_any_near) {
        return;
    }
    auto ground_m = Grid<float>::unfilled(side, side);
    scene.terrain->heights_on(nodes, ground_m.view());
    TopView view = top_view_of(scene.solids, nodes, std::move(ground_m), Vec2(0), true);

    PictureLattice lattice(glm::ivec2{side});
    lattice.space = {.origin = {nodes.origin, 0},
                     .unit = {nodes.step, 1},
                     .metres_per_unit = tile.metres_per_unit()};
    lattice.places[2] = std::move(view.heights_m);
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            lattice.places[0].at(x, y) = float(x);
            lattice.places[1].at(x, y) = float(y);
            const std::uint32_t seen = view.has_buildings() ? view.triangles.at(x, y) : no_triangle;
            lattice.faces.at(x, y) =
                seen != no_triangle ? face_of(scene.solids, scene.solids.owner(seen), {0, 0, 1})
                : std::isnan(lattice.places[2].at(x, y)) ? no_face
                                                         : ground_face;
            lattice.normals[2].at(x, y) = lattice.faces.at(x, y) != no_face ? 1 : 0;
        }
    }
    const int wide_stride = scene.usual_solid_m > 30 * pixel_m ? 2 : 0;
    past_solids_ =
        sky_past_solids(scene.casters, lattice, tile.look().sun.in_leaf(), wide_stride, Workers(1));
    std::ranges::for_each(past_solids_, [=](float& share) { share = 1 - (1 - share) * detail; });
    faces_ = std::move(lattice.faces);
}

void MapSky::ground_row(int y, FloatBatch& shares) const {
    if (over_ground_) {
        over_ground_->row(Vec2(0, y) / double(ground_step_), 1.0 / ground_step_, shares);
    } else {
        shares.fill(1);
    }
}

VECTORIZED void MapSky::attenuate_row(int y, const FaceKey* faces, FloatBatch& shares) const {
    if (past_solids_.size() == 0) {
        return;
    }
    // This is LatticeBlend for pixels, which lie a quarter of the way from a node to the
    // next.
    static_assert(lattice_spacing_px == 2);
    const int own_row = sky_margin_nodes + y / 2;
    const std::array rows{own_row, own_row + (y % 2 == 0 ? -1 : 1)};
    const std::array keys{faces_.row(rows[0]) + sky_margin_nodes,
                          faces_.row(rows[1]) + sky_margin_nodes};
    const std::array values{past_solids_.row(rows[0]) + sky_margin_nodes,
                            past_solids_.row(rows[1]) + sky_margin_nodes};
#pragma omp simd
    for (int node = 0; node < map_tile_side / 2; ++node) {
        const auto blend = [&](int beside, FaceKey face) {
            const auto weigh = [&](int row, int at, float weight) {
                return glm::vec2(values[row][at], 1) *
                       (keys[row][at] == face ? weight : weight * stranger_weight);
            };
            const glm::vec2 sum =
                weigh(0, node, 9) + weigh(0, beside, 3) + weigh(1, node, 3) + weigh(1, beside, 1);
            return sum.x / sum.y;
        };
        shares[2 * node] *= blend(node - 1, faces[2 * node]);
        shares[2 * node + 1] *= blend(node + 1, faces[2 * node + 1]);
    }
}

}  // namespace cesium_terrain
