// A tile with a height at each pixel's centre. Between centres it is bilinear, as in MapLibre, and
// in its outermost half pixel that takes pixels of the tiles beside it.
#pragma once

#include <functional>

#include "core/formats/tile.hpp"

namespace cesium_terrain {

class PixelTile final : public TileOf<PixelTile> {
public:
    /// Gives the tile so many columns east and rows south on the same level, or null.
    using Neighbours = std::function<std::shared_ptr<const Tile>(int east, int south)>;

    /// NaN is nodata. Without neighbours, the outermost pixels hold to the tile's edge.
    explicit PixelTile(std::shared_ptr<const Grid<float>> heights_m, Neighbours neighbours = {})
        : TileOf({}), heights_m_(std::move(heights_m)), neighbours_(std::move(neighbours)) {}

    const std::shared_ptr<const Grid<float>>& pixels_m() const { return heights_m_; }

    double height_m(double column, double row) const override;
    std::size_t memory_bytes() const override { return heights_m_->size() * sizeof(float); }

    template <class Real>
    void fill_with(std::span<const double> columns, std::span<const double> rows, Real nodata,
                   GridView<Real> heights_m) const;

private:
    float pixel_m(int x, int y) const;

    std::shared_ptr<const Grid<float>> heights_m_;
    Neighbours neighbours_;
};

}  // namespace cesium_terrain
