// The share of the sky's light that arrives across one tile of a map.
#pragma once

#include "core/render/map/map_tile.hpp"
#include "core/render/sky_light.hpp"

namespace cesium_terrain {

class MapSky {
public:
    explicit MapSky(const MapTile& tile);

    /// What the terrain leaves to the ground, along a row.
    void ground_row(int y, FloatBatch& shares) const;

    /// Multiplies a row by what buildings and trees leave to the faces that are seen there.
    void attenuate_row(int y, const FaceKey* faces, FloatBatch& shares) const;

private:
    void ask_solids(const MapTile& tile);

    std::optional<SkyOverGround> over_ground_;
    int ground_step_ = 4;
    Grid<FaceKey> faces_;
    Grid<float> past_solids_;  ///< Empty if that is all 1.
};

}  // namespace cesium_terrain
