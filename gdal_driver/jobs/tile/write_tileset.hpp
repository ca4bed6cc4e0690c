// Writes an open DEM or tileset as a tileset, and holds what that shares with a write of many
// sources.
#pragma once

#include "gdal_driver/host/gdal_context.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"
#include "gdal_driver/jobs/tile/dem_sources.hpp"
#include "gdal_driver/jobs/tile/locked_destination.hpp"

namespace cesium_terrain {

/// For GDAL's CreateCopy. It replaces a tileset that is there.
TileResult write_tileset(GDALDataset& dem, const std::string& path, TileRequest request,
                         const Context& context);

/// A maker and a run for `terrain`, or for the plain window of it that `dem` is.
struct TilesetRewrite {
    TilesetRewrite(GDALDataset& dem, const TilesetDataset& terrain, const TileRequest& request,
                   bool gzip, const Context& context);

    std::unique_ptr<TileMaker> maker;
    WriteRun run;
    bool is_datum_known = true;
};

/// Sets the deepest level, and sea level by the lowest source that has a datum. Returns the
/// vertical CRS of that.
std::string fit_to(const DemSources& sources, TileSettings& settings);

/// Everything that each tile's bytes depend on, besides its sources.
std::string describe(const TileSettings& settings, const std::string& sea_level);

/// A run whose signature stands for the DEMs' places and the settings, but not for their heights.
WriteRun run_for(const TileMaker& maker, const TileRequest& request, const std::string& sources,
                 const std::string& sea_level, Manifest manifest);

}  // namespace cesium_terrain
