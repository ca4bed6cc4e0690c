#include "gdal_driver/jobs/check/check_tileset.hpp"

#include "core/stores/store_table.hpp"
#include "core/stores/url.hpp"
#include "core/tiler/check/check_layers.hpp"
#include "gdal_driver/host/stores/gdal_store_host.hpp"
#include "gdal_driver/inputs/tilesets/tileset.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"
#include "gdal_driver/jobs/check/compare_with_dem.hpp"

namespace cesium_terrain {

Report check_tileset(const CheckRequest& request, const Context& context) {
    const std::string path = tileset_path_in(request.tileset);
    const StoreHost host = gdal_store_host();
    if (store_at(path, host) == &single_tile_store) {
        throw Error(without_secrets(path), ": is a single file; name a whole tileset");
    }
    const auto open = [&](const StoreOptions& own) { return open_layers(path, own, context); };
    Report report = check_layers({path, request.access, open, host.files}, context);
    if (request.dem) {
        TileOptions options;
        static_cast<StoreOptions&>(options) = request.access;
        report.accuracy = compare_with_dem(open_tileset(path, options, context), *request.dem,
                                           request.dem_heights, context);
    }
    return report;
}

}  // namespace cesium_terrain
