// The unit of a DEM's heights, from what its band and its CRS say.
#pragma once

#include <gdal_priv.h>

#include <optional>
#include <string>

namespace cesium_terrain {

/// The metres in the one unit of length that `text` names, as "ft" and "metres (above sea level)"
/// do. Names are PROJ's, and match as whole words.
std::optional<double> metres_in(const std::string& text);

struct HeightUnit {
    double metres = 1;

    /// Empty, unless the DEM leaves its unit open or contradicts itself. Then it says how, and
    /// `metres` is a guess.
    std::string doubt;
};

HeightUnit height_unit_of(GDALDataset& dem);

/// Whether the band or the CRS names a unit for the heights.
bool declares_height_unit(GDALDataset& dem);

/// Throws if this version of GDAL would misread the DEM's numbers.
void check_value_type(GDALDataset& dem);

}  // namespace cesium_terrain
