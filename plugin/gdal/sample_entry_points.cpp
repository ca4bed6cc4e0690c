// The sample job, for the Python package.

#include "gdal_driver/drivers/terrain/terrain_dataset.hpp"
#include "gdal_driver/jobs/sample/sample_layers.hpp"
#include "plugin/gdal/entry_point.hpp"

using namespace cesium_terrain;

namespace {

/// `dataset` or, if that is null, the tileset `name`.
std::shared_ptr<const TerrainDataset> terrain_of(GDALDatasetH dataset, const char* name) {
    if (dataset == nullptr) {
        return TerrainDataset::open(name, nullptr);
    }
    if (const auto* terrain = dynamic_cast<TerrainDataset*>(GDALDataset::FromHandle(dataset))) {
        return {terrain, [](const TerrainDataset*) {}};
    }
    throw Error(name, ": not a CesiumTerrain dataset, or one wrapped by GDAL_OF_THREAD_SAFE");
}

}  // namespace

/// Writes the heights of `count` points. `level` may be null.
EXPORTED const char* CesiumTerrainSample(GDALDatasetH dataset, const char* name, const int* level,
                                         std::size_t count, const double* lon_deg,
                                         const double* lat_deg, double* heights_m) {
    return error_of(Task::sampling, name, [&] {
        terrain_of(dataset, name)
            ->sample({lon_deg, count}, {lat_deg, count}, {heights_m, count},
                     level != nullptr ? std::optional(*level) : std::nullopt);
    });
}

/// Copies a vector file with heights. `options` are those of sampling_option_table().
EXPORTED const char* CesiumTerrainDrape(GDALDatasetH dataset, const char* name, const char* input,
                                        const char* output, CSLConstList options,
                                        GDALProgressFunc progress, std::size_t* off_terrain) {
    return error_of(Task::sampling, name, [&] {
        *off_terrain =
            sample_layers(*terrain_of(dataset, name), LayerSampling::parse(input, output, options),
                          gdal_progress(progress))
                .off_terrain;
    });
}
