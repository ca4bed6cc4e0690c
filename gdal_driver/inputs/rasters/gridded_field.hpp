// What the height fields of DEMs and tilesets share: finding a scene's samples on a georeferenced
// grid of posts, in any CRS and across 180 degrees.
#pragma once

#include <mutex>

#include "core/terrain/source_window.hpp"
#include "gdal_driver/host/map_grid.hpp"

namespace cesium_terrain {

class GriddedField : public HeightField {
public:
    SourceWindow source_window(const SampleWindow& window) const final;
    LargeVector<double> precise_heights_at(LargeVector<Vec2> points,
                                           const Workers& workers) const override;
    void to_cells(std::span<Vec2> points) const override;
    Box bounds() const final { return bounds_; }
    float highest_m() const final;
    double post_spacing() const final { return post_spacing_; }
    std::optional<double> post_spacing_in(const SampleWindow& area) const final;

protected:
    static constexpr float above_earths_summits_m = 9000;

    /// The posts are the centres of the pixels of `own`.
    GriddedField(const MapGrid& own, const MapGrid& scene, int band_count = 1);

    /// Fills `posts`, from the post `first` on, as if the grid were shrunk to `size`. All of them
    /// are inside the grid. Bands count from 1.
    virtual void read_inside(int band, glm::ivec2 size, glm::ivec2 first,
                             GridView<float> posts) const = 0;

    /// How many pixels apart the finest data in a box of pixels is, unless it has none.
    virtual std::optional<double> pixels_per_post_in(const Box& pixels) const = 0;

    /// What highest_m() returns. It is called once, and may throw.
    virtual float find_highest_m() const = 0;

    /// As read_inside(), for any posts. Those outside are NaN, unless the grid circles the globe.
    Grid<float> read(int band, glm::ivec2 size, glm::ivec2 first, glm::ivec2 count) const;

    /// Moves points of the scene to the grid's pixels. Those that are off the grid become NaN.
    void to_pixels(std::span<Vec2> points) const;

    glm::ivec2 size() const { return size_; }

private:
    /// Where the samples lie in the grid's pixels.
    Grid<Vec2> locate(const SampleWindow& window) const;
    bool circles_globe() const { return pixels_per_turn_ > 0 && size_.x > pixels_per_turn_ - 0.01; }

    int band_count_;
    glm::ivec2 size_;
    double pixels_per_turn_;
    SharedMapping from_scene_;
    double post_spacing_ = 1;
    Box bounds_;
    mutable std::once_flag measured_;
    mutable float highest_m_ = infinity;
};

}  // namespace cesium_terrain
