// Tells which of a tile's points lie on a level sea. A mesh follows those closely, since any slope
// of the water would show as land.
#pragma once

#include "core/tiler/tile_draft.hpp"

namespace cesium_terrain {

class SeaLevel {
public:
    /// How far a mesh may leave the sea.
    static constexpr float error_m = 0.02F;

    /// Under a given `max_error_m` the sea is ground like any other, and holds no point.
    SeaLevel(const TileSettings& settings, const TileDraft& draft);

    /// `post` is the one nearest to the point. Both tiles that share it give the same answer.
    bool holds(glm::ivec2 post, float height_m) const {
        return heights_m_.size() > 0 &&
               std::abs(height_m - heights_m_.at(post.x, post.y)) <= error_m;
    }

private:
    Grid<double> heights_m_;  ///< NaN where the source has no data, and empty on high ground.
};

}  // namespace cesium_terrain
