// The sample job, for the Python package. The terrain is `dataset` or, if that is null, `name`.

#include "gdal_driver/drivers/terrain/terrain_to_sample.hpp"
#include "gdal_driver/jobs/sample/ground_sampler.hpp"
#include "gdal_driver/jobs/sample/sample_layers.hpp"
#include "plugin/gdal/entry_point.hpp"

using namespace cesium_terrain;

/// Writes the heights of `count` points. `level` may be null, and must be for a DEM.
EXPORTED const char* CesiumTerrainSample(GDALDatasetH dataset, const char* name, const int* level,
                                         std::size_t count, const double* lon_deg,
                                         const double* lat_deg, double* heights_m) {
    return error_of(Task::sampling, name, [&] {
        const Context context = gdal_context();
        const TerrainInput terrain =
            terrain_to_sample(GDALDataset::FromHandle(dataset), name, nullptr, {}, context);
        // These are a tileset's own coordinates, so it needs neither PROJ nor a copy of them.
        if (const TilesetDataset* tiles = terrain.tiles()) {
            return tiles->sample({lon_deg, count}, {lat_deg, count}, {heights_m, count},
                                 level != nullptr ? std::optional(*level) : std::nullopt);
        }
        if (level != nullptr) {
            throw Error(name, ": is a DEM, and `LEVEL` applies only to tilesets");
        }
        LargeVector<Vec2> points(count);
        std::transform(lon_deg, lon_deg + count, lat_deg, points.begin(),
                       [](double lon, double lat) { return Vec2(lon, lat); });
        std::ranges::copy(GroundSampler(terrain, "", nullptr, context).heights_m(std::move(points)),
                          heights_m);
    });
}

/// Copies a vector file with heights. `options` are those of SampleRequest.
EXPORTED const char* CesiumTerrainDrape(GDALDatasetH dataset, const char* name, const char* input,
                                        const char* output, CSLConstList options,
                                        GDALProgressFunc progress, std::size_t* off_terrain) {
    return error_of(Task::sampling, name, [&] {
        const Context context = gdal_context(gdal_progress(progress));
        const auto request =
            parse_request<SampleRequest>(options, {.input = input, .output = output});
        const TerrainInput terrain = terrain_to_sample(GDALDataset::FromHandle(dataset), name,
                                                       nullptr, request.terrain_unit_m, context);
        *off_terrain = sample_layers(terrain, request, context).off_terrain;
    });
}
