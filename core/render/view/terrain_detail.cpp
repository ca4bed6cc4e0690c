#include "core/render/view/terrain_detail.hpp"

namespace cesium_terrain {
namespace {

constexpr double largest_texel_px = 2.5;

/// The lowest that ground is assumed to lie, until it has been sampled.
double lowest_ground_m(double eye_height_m) {
    return eye_height_m < 0 ? -11'000 : -500;
}

/// A tile that may be drawn, and the heights between which its ground is assumed to lie.
struct Candidate {
    TileKey key;
    double lowest_m;
    double highest_m;
};

class TileInView {
public:
    TileInView(const Camera& camera, const World& world, const Candidate& tile)
        : camera_(camera), world_(world), tile_(tile) {
        const SampleWindow window = PatchShape::window_of(tile.key);
        middle_ = raster_to_degrees(world, window.at(patch_texels / 2.0, patch_texels / 2.0));
        size_m_ = std::numbers::pi * earth_radius_m / tiles_per_root(tile.key.level);
        // If the eye's height is within the tile's range, the nearest point is level with it.
        eye_ = world.lon_lat_height(camera.eye());
        distance_m_ = glm::distance(
            camera.eye(),
            world.point({middle_, std::clamp(eye_.z, tile.lowest_m, tile.highest_m)}));
    }

    bool is_visible() const {
        const double relief_m = (tile_.highest_m - tile_.lowest_m) * world_.exaggeration();
        const Vec3 centre = world_.point({middle_, (tile_.lowest_m + tile_.highest_m) / 2});
        const auto to_horizon = [&](double height_m) {
            const double lowest_horizon_m = lowest_ground_m(eye_.z);
            return std::acos(earth_radius_m /
                             (earth_radius_m +
                              std::max(0.0, height_m - lowest_horizon_m) * world_.exaggeration()));
        };
        const double apart = std::acos(std::clamp(
            glm::dot(axes_at(eye_.x, eye_.y)[2], axes_at(middle_.x, middle_.y)[2]), -1.0, 1.0));
        const bool is_over_horizon = apart - 0.75 * size_m_ / earth_radius_m >
                                     to_horizon(eye_.z) + to_horizon(tile_.highest_m);
        return (camera_.is_orthographic() || !is_over_horizon) &&
               camera_.may_see(centre, std::hypot(0.75 * size_m_, relief_m / 2));
    }

    bool is_too_coarse() const {
        const double nearest_m = std::max(1.0, distance_m_ - 0.7 * size_m_);
        // Ground that is seen at a glancing angle shows fewer of its texels.
        const double steepness = camera_.is_orthographic() ? 1
                                                           : std::abs(eye_.z - tile_.lowest_m) *
                                                                 world_.exaggeration() / nearest_m;
        return size_m_ / patch_texels * std::sqrt(std::clamp(steepness, 0.06, 1.0)) >
               largest_texel_px * camera_.pixel_size_m(nearest_m);
    }

private:
    const Camera& camera_;
    const World& world_;
    Candidate tile_;
    Vec2 middle_;
    Vec3 eye_;
    double size_m_;
    double distance_m_;
};

}  // namespace

TerrainDetail::TerrainDetail(const Scene& scene, const World& world, const Context& context)
    : scene_(scene), world_(world), voids_(*scene.terrain), shapes_(context.memory_share(1.0 / 4)) {
    // Refine until a triangle is half a terrain cell, and a texel is a pixel of water or drape.
    double finest = std::min(scene.terrain->post_spacing() / 4, 0x1p-13);
    for (const HeightField* layer : {scene.water.get(), scene.drape.get()}) {
        finest = layer != nullptr ? std::min(finest, layer->post_spacing()) : finest;
    }
    deepest_level_ = int(std::min(22.0, std::ceil(-std::log2(finest) - 1e-3)));
}

std::vector<std::shared_ptr<const PatchShape>> TerrainDetail::choose(const Camera& camera,
                                                                     const Workers& workers) const {
    // On coarser levels, a patch's samples can miss the summits, or the whole terrain.
    constexpr int first_reliable_level = 9;
    const Box terrain = scene_.terrain->bounds();
    std::vector<std::shared_ptr<const PatchShape>> chosen;
    const double lowest_m = lowest_ground_m(world_.lon_lat_height(camera.eye()).z);
    // This is only the first guess. It is raised if a patch has higher ground.
    constexpr double summits_m = 9000;
    std::vector<Candidate> tiles = {{{0, 0, 0}, lowest_m, summits_m},
                                    {{0, 1, 0}, lowest_m, summits_m}};
    while (!tiles.empty()) {
        std::erase_if(tiles, [&](const Candidate& tile) {
            const SampleWindow window = PatchShape::window_of(tile.key);
            const Box area{{window.origin, 0}, {window.at(patch_texels, patch_texels), 0}};
            return !(terrain.empty() || terrain.overlaps_in_plan(area)) ||
                   !TileInView(camera, world_, tile).is_visible();
        });
        std::vector<std::shared_ptr<const PatchShape>> shapes(tiles.size());
        workers.for_each(tiles.size(), [&](std::size_t i) {
            shapes[i] = shapes_.get(tiles[i].key, [&] {
                return std::make_shared<PatchShape>(scene_, world_, voids_, tiles[i].key);
            });
        });
        std::vector<Candidate> children;
        for (std::size_t i = 0; i < tiles.size(); ++i) {
            const PatchShape& shape = *shapes[i];
            const Candidate measured = shape.has_ground()
                                           ? Candidate{shape.key, shape.lowest_m, shape.highest_m}
                                           : tiles[i];
            if (shape.key.level < deepest_level_ &&
                TileInView(camera, world_, measured).is_too_coarse()) {
                const double slack_m = 0.2 * (measured.highest_m - measured.lowest_m) + 5;
                const bool is_reliable =
                    shape.has_ground() && shape.key.level >= first_reliable_level;
                const double highest_m = shape.highest_m + slack_m;
                for (int bit = 0; bit < 4; ++bit) {
                    children.push_back(
                        {shape.key.child(bit),
                         is_reliable ? measured.lowest_m - slack_m : tiles[i].lowest_m,
                         is_reliable ? highest_m : std::max(highest_m, tiles[i].highest_m)});
                }
            } else if (shape.has_ground()) {
                chosen.push_back(shapes[i]);
            }
        }
        tiles = std::move(children);
    }
    return chosen;
}

}  // namespace cesium_terrain
