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

    /// As sunlit(), but far quicker: both shares are 0 wherever they are equal. Nothing if that
    /// is everywhere.
    std::optional<Sunlit> changes(const Sun& sun) const;

private:
    /// Past the removed and the proposed buildings alone.
    Sunlit past_site(const LightRay& ray) const;
    void add_shared(const LightRay& ray, Grid<float> shared, Sunlit& sunlit) const;

    const Comparison& comparison_;
    MapTile tile_;
    TopView view_;
    Grid<Cover> cover_;
    Grid<float> counts_;  ///< 1 on the ground and on roofs that stay, and otherwise 0.
    Receivers receivers_;
    Box bounds_;
};

}  // namespace cesium_terrain
