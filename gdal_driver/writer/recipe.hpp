#pragma once

// What is to be written, from the source and the creation options.

#include <gdal_priv.h>

#include <string>

#include "core/writer/level_encoder.hpp"
#include "gdal_driver/options.hpp"

namespace cesium_terrain {

/// Throws unless it has one band of real numbers, and perhaps alpha.
void check_is_dem(GDALDataset& dem);

/// What the source's heights are above; empty for the ellipsoid.
std::string vertical_crs_of(GDALDataset& dem, const Options& options);

TileRecipe parse_recipe(GDALDataset& dem, const Options& options, bool to_folder);

}  // namespace cesium_terrain
