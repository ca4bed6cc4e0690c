// How much of the sky's light a picture's surfaces get. It is the question that the sky-view layer
// asks of the same casters, with fewer beams and at fewer points, and smoothed.
#pragma once

#include "core/render/lattice.hpp"
#include "core/render/scene.hpp"

namespace cesium_terrain {

/// A lattice needs so many nodes beyond those whose values are used, for a `wide_stride` up to 2.
inline constexpr int sky_margin_nodes = 8;

/// From 0 where the scene's solids are too small to show how they darken each other, up to 1.
float sky_detail(const Scene& scene, double pixel_m);

/// The share of the sky's light that buildings and trees leave to each node. Neighbouring nodes ask
/// about different beams and pool their answers (Keller and Heidrich's interleaved sampling, 2001).
/// They also pool with nodes `wide_stride` apart, if that is not 0, which hides the single beams in
/// a close-up.
Grid<float> sky_past_solids(const Casters& casters, const PictureLattice& lattice, float in_leaf,
                            int wide_stride, const Workers& workers);

/// The share of the sky's light that the terrain leaves to a square of itself.
class SkyOverGround {
public:
    /// The square has `cells` + 1 samples of `grid` along each side.
    SkyOverGround(const Scene& scene, const ReceiverGrid& grid, int cells);

    /// Interpolates along a row of places, which count from the square's first sample.
    void row(Vec2 first, double step, std::span<float> shares) const;

    std::size_t memory_bytes() const { return shares_.size() * sizeof(float); }

private:
    static constexpr int margin = 2;
    Grid<float> shares_;
};

}  // namespace cesium_terrain
