// Turns the posts of a SourceWindow into heights, colours and slopes at its samples.
#pragma once

#include "core/terrain/height_field.hpp"

namespace cesium_terrain {

/// The height on the triangles between posts. A post holds as far as its pixel reaches, so the
/// result is NaN only where the nearest post is.
float height_between(const Grid<float>& posts, Vec2 place);

/// Where a place between the samples of a window lies among its posts.
Vec2 place_in_posts(const SourceWindow& source_window, Vec2 sample);

void resample_heights(const SourceWindow& source_window, GridView<float> heights_m);

/// Bilinear, for colours and masks.
void resample_band(const SourceWindow& source_window, int band, GridView<float> values);

enum class Normals {
    smooth,  ///< Horn's slopes at the posts, as gdaldem has them, blended in between.
    facets   ///< The slope of each triangle.
};

/// The metres gained from one sample to the next. They are worked out a row at a time, since a
/// whole tile's would not stay in the processor's cache.
class Slopes {
public:
    /// `source_window` outlives this, and has `size` samples.
    Slopes(const SourceWindow& source_window, Normals normals, glm::ivec2 size);

    /// From the sample `first` on, along its row.
    void row(glm::ivec2 first, std::span<float> along_x, std::span<float> along_y) const;

private:
    const SourceWindow& source_window_;
    Normals normals_;
    std::optional<glm::ivec2> first_post_;  ///< If the slopes are smooth, and samples are on posts.
    Grid<float> at_posts_x_;                ///< If they are smooth, and samples are between posts.
    Grid<float> at_posts_y_;
};

/// Horn's slope at a point that has eight neighbours (Proceedings of the IEEE 69, 1981).
inline glm::vec2 horn_slope(const float* above, const float* own, const float* below) {
    const float left_to_right =
        (above[1] - above[-1]) + 2 * (own[1] - own[-1]) + (below[1] - below[-1]);
    const float top_to_bottom =
        (below[-1] - above[-1]) + 2 * (below[0] - above[0]) + (below[1] - above[1]);
    return {left_to_right / 8, top_to_bottom / 8};
}

}  // namespace cesium_terrain
