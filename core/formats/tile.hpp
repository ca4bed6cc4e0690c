// What every codec decodes a file into: a tile that gives the height at any place in it.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/base/grid.hpp"
#include "core/base/gzip.hpp"

namespace cesium_terrain {

using ByteSpan = std::span<const std::uint8_t>;

inline constexpr int water_mask_side = 256;

inline constexpr std::uint8_t all_children = 0x0F;

/// What a tile may have besides heights.
struct TileMasks {
    std::optional<std::uint8_t> children;  ///< See TileKey::child.
    Bytes water;                           ///< No values, one, or water_mask_side squared.

    bool has_water() const { return water.size() > 1 || (!water.empty() && water.front() != 0); }
};

/// The water mask, or one byte if it is all land or all water.
Bytes shortened_mask(Bytes mask);

/// For an error about a file that holds a server's message: "; it holds text that begins ...".
std::string describe_if_text(ByteSpan file);

/// One decoded, immutable tile. Places in it are given in cells from its north-west corner.
class Tile {
public:
    explicit Tile(TileMasks masks) : masks_(std::move(masks)) {}
    virtual ~Tile() = default;

    /// NaN where the tile has no ground.
    virtual double height_m(double column, double row) const = 0;

    /// Writes the height at every crossing of `columns` and `rows`, which ascend.
    virtual void fill(std::span<const double> columns, std::span<const double> rows, float nodata,
                      GridView<float> heights_m) const = 0;
    virtual void fill(std::span<const double> columns, std::span<const double> rows, double nodata,
                      GridView<double> heights_m) const = 0;

    const TileMasks& masks() const { return masks_; }
    std::optional<std::uint8_t> child_mask() const { return masks_.children; }

    /// From 0 on land to 255 on water, for a pixel of the mask.
    std::uint8_t water(int x, int y_from_north) const {
        if (masks_.water.size() > 1) {
            return masks_.water[y_from_north * water_mask_side + x];
        }
        return has_water() ? 255 : 0;
    }

    bool has_water() const { return masks_.has_water(); }

    virtual std::size_t memory_bytes() const { return masks_.water.size(); }

protected:
    /// Asks height_m() for each value that is `nodata` or NaN.
    template <class Real>
    void fill_gaps(std::span<const double> columns, std::span<const double> rows, Real nodata,
                   GridView<Real> heights_m) const {
        for (int y = 0; y < heights_m.height; ++y) {
            for (int x = 0; x < heights_m.width; ++x) {
                if (Real& value = heights_m.at(x, y); value == nodata || std::isnan(value)) {
                    const double found_m = height_m(columns[x], rows[y]);
                    value = std::isnan(found_m) ? nodata : Real(found_m);
                }
            }
        }
    }

private:
    TileMasks masks_;
};

/// A tile whose one `fill_with` template serves both precisions.
template <class Kind>
class TileOf : public Tile {
public:
    void fill(std::span<const double> columns, std::span<const double> rows, float nodata,
              GridView<float> heights_m) const final {
        static_cast<const Kind&>(*this).fill_with(columns, rows, nodata, heights_m);
    }
    void fill(std::span<const double> columns, std::span<const double> rows, double nodata,
              GridView<double> heights_m) const final {
        static_cast<const Kind&>(*this).fill_with(columns, rows, nodata, heights_m);
    }

private:
    friend Kind;
    explicit TileOf(TileMasks masks) : Tile(std::move(masks)) {}
};

}  // namespace cesium_terrain
