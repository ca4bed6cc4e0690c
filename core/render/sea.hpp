// The water of a picture: whether a DEM has a sea, where its shore runs, and how deep it looks.
#pragma once

#include "core/terrain/height_field.hpp"

namespace cesium_terrain {

struct Sea {
    /// Ground up to this height is under water. Without it, only a water mask makes any.
    std::optional<float> level_m;

    /// Where the sea follows a geoid: the ground's height above that, on the ground's own posts.
    /// `level_m` is then the highest that the water stands on the map.
    std::shared_ptr<const HeightField> ground_above;

    /// The depth of the deepest sea floor. It is 0 if the DEM has only the water's surface.
    float deepest_m = 0;

    /// Where no depth is known, water darkens away from the shore: from 0 there towards 1.
    SampleWindow offshore_window;
    Grid<float> offshore;

    float offshore_at(Vec2 place) const;
};

bool is_at_sea_level(float height_m);

/// Whether heights, which are sampled `spacing_m` apart, show a sea at 0 m. They do if they go
/// from land to deeper than any dry land, or if a low shore meets a wide plain of exactly that
/// height.
bool has_sea(const Grid<float>& heights_m, double spacing_m);

/// The ground with its hollows filled up to a sea that has a level. Its source windows have the
/// water's depth as a second band, which is negative on land.
std::unique_ptr<const HeightField> flooded(std::unique_ptr<const HeightField> ground,
                                           const Sea& sea);

/// The share of each sample of a flooded ground that is under water. `depths_m` is set too.
Grid<float> under_sea(const Sea& sea, const SourceWindow& ground, Grid<float>& depths_m);

/// For Sea::offshore, from each sample's share of water.
Grid<float> offshore_shares(const Grid<float>& wet);

}  // namespace cesium_terrain
