#include "core/render/view/wall_shadows.hpp"

#include <map>

namespace cesium_terrain {
namespace {

constexpr double node_spacing_px = 4;
constexpr double most_cells = 256;

/// A patch that is drawn, with its place among the frame's shapes and textures.
using Patch = std::pair<const TileKey, std::size_t>;

/// Finds the texel under a point in world space.
class Texels {
public:
    struct Texel {
        const Patch* patch = nullptr;  ///< Null where no ground is drawn.
        glm::ivec2 place{0};
    };

    Texels(const FrameState& frame, const World& world) : frame_(frame), world_(world) {
        for (std::size_t i = 0; i < frame.shapes.size(); ++i) {
            patches_[frame.shapes[i]->key] = i;
            deepest_ = std::max(deepest_, frame.shapes[i]->key.level);
        }
    }

    double finest_m() const {
        return std::numbers::pi * earth_radius_m / tiles_per_root(deepest_) / patch_texels;
    }

    /// `likely` is tried first, and may be null.
    Texel under(const Vec3& point, const Patch* likely) const {
        const Vec2 place = degrees_to_raster(world_, world_.lon_lat_height(point));
        const auto key_on = [&](int level) {
            const Vec2 tile = place * tiles_per_root(level) / double(patch_texels);
            return TileKey{level, std::int64_t(tile.x), std::int64_t(tile.y)};
        };
        const Patch* patch =
            likely != nullptr && key_on(likely->first.level) == likely->first ? likely : nullptr;
        for (int level = deepest_; patch == nullptr && level >= 0; --level) {
            const auto found = patches_.find(key_on(level));
            patch = found != patches_.end() ? &*found : nullptr;
        }
        if (patch == nullptr) {
            return {};
        }
        const SampleWindow window = PatchShape::window_of(patch->first);
        return {patch, glm::round((place - window.origin) / window.step)};
    }

    /// The tops of the penumbra and of the umbra over a texel. They are lowered until the umbra's
    /// is no higher than `most_m`.
    Vec2 tops_m(const Texel& texel, double most_m) const {
        const std::size_t index = texel.patch->second;
        const auto [x, y] = std::pair(texel.place.x, texel.place.y);
        const SoftShadowTops& tops = frame_.textures[index].sunlight->tops;
        Vec2 heights_m = tops.top_m.size() > 0 ? Vec2(tops.top_m.at(x, y), tops.umbra_m.at(x, y))
                                               : Vec2(frame_.shapes[index]->heights_m.at(x, y));
        return heights_m - std::max(0.0, heights_m.y - most_m);
    }

    bool has_ground(const Texel& texel) const {
        const auto [patch, place] = texel;
        return patch != nullptr &&
               !std::isnan(frame_.shapes[patch->second]->heights_m.at(place.x, place.y));
    }

    bool is_shaded(const Texel& texel) const {
        const auto [patch, place] = texel;
        if (!has_ground(texel)) {
            return false;
        }
        const Grid<float>& shares = frame_.textures[patch->second].sunlight->shares;
        return shares.size() > 0 && shares.at(place.x, place.y) < 1;
    }

private:
    const FrameState& frame_;
    const World& world_;
    std::map<TileKey, std::size_t> patches_;
    int deepest_ = 0;
};

std::unique_ptr<const WallShadow> tops_over(const Box& box, const Texels& texels,
                                            const FrameState& frame, const World& world,
                                            const Camera& camera) {
    const double radius_m = glm::length(box.size()) / 2;
    if (box.empty() || !camera.may_see(box.centre(), radius_m)) {
        return nullptr;
    }
    const double pixel_m = camera.pixel_size_m(camera.to_view(box.centre()).z - radius_m);
    const double spacing_m = std::max(node_spacing_px * pixel_m, texels.finest_m());
    // A side that is shorter than the spacing has one node, at its middle.
    const Vec2 cells = glm::min(glm::floor(Vec2(box.size()) / spacing_m), most_cells);
    const Vec2 step = glm::max(Vec2(box.size()) / glm::max(cells, 1.0), spacing_m);
    const SampleWindow nodes{Vec2(box.centre()) - step * cells / 2.0, step, int(cells.x) + 1,
                             int(cells.y) + 1};

    const Grid<Vec2> places = nodes.places();
    std::vector<Texels::Texel> under;
    for (const Vec2& node : places) {
        under.push_back(
            texels.under({node, box.centre().z}, under.empty() ? nullptr : under.back().patch));
    }
    if (std::ranges::none_of(under, std::bind_front(&Texels::is_shaded, &texels))) {
        return nullptr;
    }
    // A top far over the roof would darken all the way to the next node.
    const double most_m = world.lon_lat_height(box.centre() + Vec3(0, 0, 4 * radius_m)).z;
    auto tops = Grid<glm::vec2>::unfilled(nodes.width, nodes.height);
    // Where the ground is out of the picture, the heights are those of the last node that has any.
    Texels::Texel known =
        *std::ranges::find_if(under, std::bind_front(&Texels::has_ground, &texels));
    for (std::size_t i = 0; i < under.size(); ++i) {
        known = texels.has_ground(under[i]) ? under[i] : known;
        const Vec3 node(places.data()[i], box.centre().z);
        const Vec2 degrees = world.lon_lat_height(node);
        const Vec2 heights_m = texels.tops_m(known, most_m);
        for (int edge = 0; edge < 2; ++edge) {
            tops.data()[i][edge] = float(glm::dot(
                world.point({degrees, heights_m[edge]}) - camera.eye(), frame.shadow_normal()));
        }
    }
    return std::make_unique<WallShadow>(
        WallShadow{nodes.origin - Vec2(camera.eye()), 1.0 / step, std::move(tops)});
}

}  // namespace

void find_wall_shadows(const World& world, const Camera& camera, const Workers& workers,
                       FrameState& frame) {
    if (std::ranges::all_of(frame.textures, [](const PatchTexture& texture) {
            return texture.sunlight->shares.size() == 0;
        })) {
        return;
    }
    const Solids& buildings = frame.scene.solids;
    const Texels texels(frame, world);
    frame.wall_shadows.resize(buildings.size());
    workers.for_each(buildings.size(), [&](std::size_t i) {
        const Box& box = buildings.box_of(buildings.all()[i]);
        frame.wall_shadows[i] = tops_over(box, texels, frame, world, camera);
    });
}

}  // namespace cesium_terrain
