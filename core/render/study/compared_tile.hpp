// One square of a study's map, before and after. The light is that on the ground and on the roofs
// that stay, so the site itself is left out.
#pragma once

#include "core/render/map/map_tile.hpp"
#include "core/render/study/comparison.hpp"

namespace cesium_terrain {

class ComparedTile {
public:
    /// What a pixel shows.
    enum class Cover : std::uint8_t { nothing, ground, roof, removed, proposed };

    /// The shares of the sun's light that arrive.
    struct Sunlit {
        Grid<float> before, after;

        /// Sun through bare branches still counts as sun.
        static bool is_sun(float share) { return share >= 0.5F; }
        bool is_new_shadow(std::size_t i) const {
            return is_sun(before.data()[i]) && !is_sun(after.data()[i]);
        }
    };

    /// `grid` and `first` are as for a MapTile.
    ComparedTile(const Comparison& comparison, const SampleWindow& grid, glm::ivec2 first);

    const MapTile& tile() const { return tile_; }
    const TopView& view() const { return view_; }
    const Grid<Cover>& cover() const { return cover_; }

    Sunlit sunlit(const Sun& sun) const;

    /// The side of the blocks in which changes are looked for.
    static constexpr int block_side = 64;

    /// Far quicker than sunlit(): calls `visit(corner, sunlit)` only for the blocks in which the
    /// light changes. Both shares are 0 wherever they are equal.
    void for_each_change(const Sun& sun,
                         const std::function<void(glm::ivec2, const Sunlit&)>& visit) const;

private:
    /// A square of the tile's receivers.
    struct Block {
        glm::ivec2 corner;
        ReceiverGrid grid;
        Receivers receivers;
        Box bounds;
    };

    Block block_at(glm::ivec2 corner, int side) const;

    /// Past the removed and the proposed buildings alone.
    Sunlit past_site(const Block& block, const LightRay& ray) const;
    void add_shared(const Block& block, const LightRay& ray, Grid<float> shared,
                    Sunlit& sunlit) const;

    const Comparison& comparison_;
    MapTile tile_;
    TopView view_;
    Grid<Cover> cover_;
    Grid<float> counts_;  ///< 1 on the ground and on roofs that stay, and otherwise 0.
    std::vector<Block> blocks_;
};

}  // namespace cesium_terrain
