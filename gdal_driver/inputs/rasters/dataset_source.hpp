// SHIM: the old form of RasterField. Use TerrainInput for terrain, and RasterField for the rest.
#pragma once
#include "core/terrain/flat_ground.hpp"
#include "gdal_driver/host/gdal_context.hpp"
#include "gdal_driver/inputs/rasters/raster_field.hpp"
#include "gdal_driver/inputs/rasters/sheets.hpp"
namespace cesium_terrain {
struct DatasetSource : RasterField {
    DatasetSource(std::shared_ptr<GDALDataset> dataset, int bands, double unit,
                  const MapGrid& scene, GDALRIOResampleAlg shrinking = GRIORA_NearestNeighbour)
        : RasterField(std::move(dataset), scene, {bands, unit, shrinking}) {}
    void reopen_with(DemChunks::Open open) { RasterField::reopen_with(open, gdal_context()); }
    void limit_to(const Sheets& sheets) { reading_.sources = &sheets; }
    bool may_have_data(const SampleWindow& w) const { return post_spacing_in(w).has_value(); }
};
}  // namespace cesium_terrain
