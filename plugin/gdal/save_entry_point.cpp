// Saving a map, for the Python package.

#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/write_raster.hpp"
#include "plugin/gdal/entry_point.hpp"

using namespace cesium_terrain;

/// Writes any raster whole or not at all. `options` are those of RasterOutput.
EXPORTED const char* CesiumTerrainSave(GDALDatasetH dataset, const char* path, CSLConstList options,
                                       GDALProgressFunc progress) {
    return error_of(Task::saving, path, [&] {
        GDALDataset& source = *GDALDataset::FromHandle(dataset);

        write_raster(source, parse_request(options, RasterOutput{path}), files_of(source),
                     gdal_progress(progress));
    });
}
