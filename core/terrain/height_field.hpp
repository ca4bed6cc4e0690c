// The height field seam: the ground as one surface, be it a tileset, a DEM or a level plane.
//
// A field is asked in the coordinates of a scene, and answers in metres. Every kind promises:
// - Points and grids are samples of the same triangles, so they agree to within the grid's detail.
// - A sample does not depend on which others are asked for with it, or on the number of threads.
// - NaN means that there is no ground. A failure to read throws, and never becomes NaN.
// - Any number of threads may call it at once.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/base/grid.hpp"
#include "core/base/large_vector.hpp"
#include "core/base/workers.hpp"
#include "core/geo/geometry.hpp"

namespace cesium_terrain {

/// The posts that lie under a SampleWindow, still on the field's own grid.
struct SourceWindow {
    static constexpr int margin = 2;

    /// NaN for nodata and outside the field. They reach `margin` posts past the samples, or past
    /// the field. Empty if the window misses it. An image has several bands, and heights have one.
    std::vector<Grid<float>> bands;

    /// Where every node_spacing-th sample lies, in posts from the centre of the bands' first.
    Grid<Vec2> nodes;
    int node_spacing = 16;

    /// The field's own number of the bands' first post, unless they are fewer than its own.
    std::optional<glm::ivec2> first_post;

    /// Whether posts were left out because the samples lie on both sides of a cut in a projection.
    bool is_thinned = false;

    SampleWindow nodes_of(const SampleWindow& window) const {
        return {window.origin, window.step * double(node_spacing),
                (window.width - 1) / node_spacing + 2, (window.height - 1) / node_spacing + 2};
    }
};

class HeightField {
public:
    virtual ~HeightField() = default;

    /// The height at each point, on the finest triangles. The points may come in any order.
    virtual LargeVector<double> precise_heights_at(LargeVector<Vec2> points,
                                                   const Workers& workers) const = 0;

    /// The posts for a grid: about as many as it has samples, or all if those are fewer.
    virtual SourceWindow source_window(const SampleWindow& window) const = 0;

    /// A box around all the ground that can cast a shadow. It may be generous.
    virtual Box bounds() const = 0;

    /// No ground is higher, which tells when a ray can stop.
    virtual float highest_m() const = 0;

    /// The distance between the finest posts, in the scene's units.
    virtual double post_spacing() const = 0;

    /// The same for the area between the samples. Nothing only if the field has no ground there.
    virtual std::optional<double> post_spacing_in(const SampleWindow& /*area*/) const {
        return post_spacing();
    }

    /// Moves points to where they lie among the finest posts. The triangles' edges are where x, y
    /// or x + y is a whole number. A point that is off the field may become NaN.
    virtual void to_cells(std::span<Vec2> points) const {
        for (Vec2& point : points) {
            point /= post_spacing();
        }
    }

    /// The heights at points in single precision, which is enough to draw with.
    LargeVector<float> heights_at(LargeVector<Vec2> points, const Workers& workers) const;

    /// The heights on a grid. `heights_m` has the window's size.
    void heights_on(const SampleWindow& window, GridView<float> heights_m) const;
    Grid<float> heights_on(const SampleWindow& window) const {
        auto heights_m = Grid<float>::unfilled(window.width, window.height);
        heights_on(window, heights_m.view());
        return heights_m;
    }
};

}  // namespace cesium_terrain
