// What a proposal does to the ground and the roofs around it, pixel by pixel.
#pragma once

#include "core/render/study/compared_tile.hpp"
#include "core/render/study/study_days.hpp"

namespace cesium_terrain {

/// Some pixels of a map, as runs along its rows.
struct PixelSet {
    struct Run {
        int y, begin_x, end_x;
    };
    std::vector<Run> runs;

    double count() const;
    Box box() const;  ///< Around the whole pixels.
};

/// The totals of one day.
struct GroundLoss {
    static constexpr float nodata = -9999;
    /// Less than this many hours is taken for no change.
    static constexpr float least_h = 0.01F;

    std::vector<PixelSet> new_shadows;  ///< For each of the day's moments.
    Box losing;                         ///< Around the pixels that lose sun.
    Box losing_much;                    ///< Around those that lose half an hour or more.
    double pixels_losing = 0;
    double pixels_losing_an_hour = 0;
    double pixels_gaining = 0;
    float most_lost_h = 0;
};

/// The hours that each pixel of a tile loses on a day, or nodata on the site and off the terrain.
Grid<float> hours_lost(const ComparedTile& tile, const StudyDay& day);

/// Goes over a map of `size` pixels, tile by tile. `save` gets the index of a day, a tile's first
/// pixel and its hours lost, on the caller's thread and in a fixed order.
std::vector<GroundLoss> find_ground_loss(
    const Comparison& comparison, glm::ivec2 size, std::span<const StudyDay> days,
    const std::function<void(std::size_t, glm::ivec2, GridView<float>)>& save,
    const Context& context);

}  // namespace cesium_terrain
