#pragma once

#include <gdal_priv.h>

#include <functional>
#include <string>

namespace cesium_terrain {

/// Writes a DEM as a tileset, or a shard's part of one. Returns whether the tileset is finished.
/// `progress` is called on the caller's thread, with the share done, and returns false to cancel.
bool write_tileset(GDALDataset& dem, const std::string& path, CSLConstList creation_options,
                   const std::function<bool(double)>& progress);

/// Whether the dataset reads from the tileset at `path`.
bool reads_from(GDALDataset& dataset, const std::string& path);

}  // namespace cesium_terrain
