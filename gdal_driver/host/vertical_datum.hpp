// Geoids and other vertical datums, through PROJ.
#pragma once

#include <ogr_spatialref.h>

#include <cmath>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "core/base/grid.hpp"

namespace cesium_terrain {

/// How far the zero of a vertical CRS, such as a geoid, lies above the WGS 84 ellipsoid. Safe to
/// use from several threads.
class VerticalDatum {
public:
    /// Geoids bend so gently that a line over the coarse step stays within a centimetre of them.
    static constexpr double coarse_step_deg = 0.005;
    static constexpr double fine_step_deg = 0.001;

    /// `definition` is a vertical or compound CRS, "EGM96" or "EGM2008". Throws, naming the grid,
    /// unless PROJ can really convert to it.
    explicit VerticalDatum(const std::string& definition);

    const std::string& name() const { return name_; }
    std::optional<int> epsg_code() const { return epsg_code_; }

    /// The CRS's own unit, and whether it counts downwards. Neither changes the offsets.
    double unit_m() const { return unit_m_; }
    bool is_depth() const { return is_depth_; }

    /// NaN outside the datum's grid.
    std::vector<double> offsets_m(std::span<const double> lon_deg,
                                  std::span<const double> lat_deg) const;

    /// At every crossing of the longitudes and latitudes. Geoids are smooth, so PROJ is asked
    /// only every `step_deg`.
    Grid<double> offsets_on_lattice_m(std::span<const double> lon_deg,
                                      std::span<const double> lat_deg, double step_deg) const;

    /// `height_m` plus `offset_m`. Throws if the offset is NaN and the height is not.
    double shifted(double height_m, double offset_m, double lon_deg, double lat_deg) const {
        if (std::isnan(offset_m) && !std::isnan(height_m)) {
            refuse_place(lon_deg, lat_deg);
        }
        return height_m + offset_m;
    }

private:
    [[noreturn]] void refuse_place(double lon_deg, double lat_deg) const;

    std::string name_;
    std::string wkt_;
    std::optional<int> epsg_code_;
    double unit_m_ = 1;
    bool is_depth_ = false;
    std::unique_ptr<OGRCoordinateTransformation> from_ellipsoid_;
    mutable std::mutex mutex_;
};

}  // namespace cesium_terrain
