#pragma once

#include <cstdint>
#include <span>

#include "core/grid.hpp"
#include "core/terrain/gzip.hpp"

namespace cesium_terrain {

inline constexpr int water_mask_side = 256;

/// One decoded, immutable tile. Places in it are given in cells from its north-west corner.
class Tile {
public:
    /// `water_mask` has no values, one, or water_mask_side squared.
    explicit Tile(Bytes water_mask) : water_mask_(std::move(water_mask)) {}
    virtual ~Tile() = default;

    virtual double height_m(double column, double row) const = 0;

    /// Writes the height at every crossing of `columns` and `rows`.
    virtual void fill(std::span<const double> columns, std::span<const double> rows,
                      GridView<float> heights_m) const = 0;
    virtual void fill(std::span<const double> columns, std::span<const double> rows,
                      GridView<double> heights_m) const = 0;

    /// From 0 on land to 255 on water, for a pixel of the mask.
    std::uint8_t water(int x, int y_from_north) const {
        if (water_mask_.size() > 1) {
            return water_mask_[y_from_north * water_mask_side + x];
        }
        return water_mask_.empty() || water_mask_.front() == 0 ? 0 : 255;
    }

    virtual std::size_t memory_bytes() const { return water_mask_.size(); }

private:
    Bytes water_mask_;
};

}  // namespace cesium_terrain
