// The ground frames of a grid, measured through PROJ: scale, convergence and all.
#pragma once

#include <mutex>
#include <optional>

#include "core/geo/ground_frame.hpp"
#include "gdal_driver/host/map_grid.hpp"

namespace cesium_terrain {

enum class North { true_north, grid };

class CrsGeometry final : public GroundGeometry {
public:
    /// For `prefers_grid_metres`, see MapProduct::uses_grid_metres.
    CrsGeometry(const MapGrid& grid, North north, bool prefers_grid_metres = false);

    /// False for a local CRS, or none.
    bool is_on_globe() const { return to_angles_.has_value(); }

    Grid<GroundFrame> frames(const SampleWindow& window) const override;

private:
    Vec2 north_in_pixels_;
    North north_;
    GroundFrame local_frame_;  ///< With the CRS's own metres.
    bool uses_grid_metres_ = false;
    Ellipsoid ellipsoid_;
    double degrees_per_unit_ = 1;
    double prime_meridian_deg_ = 0;
    std::optional<GridMapping> to_angles_;
    mutable std::mutex mutex_;
};

}  // namespace cesium_terrain
