#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/base/grid.hpp"
#include "core/base/large_vector.hpp"
#include "core/base/workers.hpp"
#include "core/geo/geometry.hpp"

namespace cesium_terrain {

/// The part of a raster that lies under a SampleWindow, still on the raster's own grid.
struct SourceWindow {
    static constexpr int margin = 2;

    /// NaN for nodata and outside the raster. They reach `margin` posts past the samples, or past
    /// the raster. Empty if the window misses it.
    std::vector<Grid<float>> bands;

    /// Where every node_spacing-th sample lies, in posts from the centre of the bands' first.
    Grid<Vec2> nodes;

    int node_spacing = 16;

    /// It should have every post but has not, since its samples lie on both sides of a tear.
    bool is_thinned = false;

    /// The window of the nodes.
    SampleWindow nodes_of(const SampleWindow& window) const;

    /// Whether a projection jumps, or bends too sharply, to blend between the nodes.
    bool is_torn() const;
};

/// A raster under a scene. Called from several threads at once.
class HeightField {
public:
    virtual ~HeightField() = default;

    /// With about as many posts as samples, or all the posts that there are if those are fewer.
    virtual SourceWindow source_window(const SampleWindow& window) const = 0;

    /// The first band on its triangles at each point of the scene, or NaN.
    virtual LargeVector<float> heights_at(LargeVector<Vec2> points,
                                          const Workers& workers) const = 0;

    /// The distance between posts in the scene's pixels.
    virtual double post_spacing() const = 0;

    /// No ground is higher, which tells when a ray can stop.
    virtual float highest_m() const = 0;

    /// Around the raster, in the scene's pixels. It may be generous.
    virtual Box bounds() const = 0;
};

/// The height on the triangles between posts. A post holds as far as its pixel reaches, so the
/// result is NaN only where the nearest post is.
float height_between(const Grid<float>& posts, Vec2 place);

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
