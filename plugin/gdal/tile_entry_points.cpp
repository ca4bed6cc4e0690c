// The tile, copy and check jobs, for the Python package.

#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"
#include "gdal_driver/jobs/check/check_tileset.hpp"
#include "gdal_driver/jobs/copy/copy_job.hpp"
#include "gdal_driver/jobs/tile/tile_job.hpp"
#include "gdal_driver/jobs/tile/write_tileset.hpp"
#include "plugin/gdal/entry_point.hpp"

using namespace cesium_terrain;

/// As the driver's CreateCopy, but GDAL does not first delete a raster that is in the way.
EXPORTED const char* CesiumTerrainWrite(GDALDatasetH dataset, const char* name,
                                        CSLConstList options, GDALProgressFunc progress) {
    return error_of(Task::tiling, name, [&] {
        write_tileset(*GDALDataset::FromHandle(dataset), tileset_path_in(name),
                      parse_request<TileRequest>(options), gdal_context(gdal_progress(progress)));
    });
}

/// The report lasts as an error would.
EXPORTED const char* CesiumTerrainTile(CSLConstList sources, const char* name, CSLConstList options,
                                       GDALProgressFunc progress, const char** json_report) {
    return error_of(Task::tiling, name, [&] {
        thread_local std::string json;
        auto request = parse_request<MosaicRequest>(options);
        request.sources.assign(sources, sources + CSLCount(sources));
        request.destination = name;
        json = tile_sources(std::move(request), gdal_context(gdal_progress(progress))).json();
        *json_report = json.c_str();
    });
}

/// The report lasts as an error would.
EXPORTED const char* CesiumTerrainCopy(const char* source, const char* name, CSLConstList options,
                                       GDALProgressFunc progress, const char** json_report) {
    return error_of(Task::copying, source, [&] {
        thread_local std::string json;
        json = copy_tiles(parse_request<CopyRequest>(options, {source, name}),
                          gdal_context(gdal_progress(progress)))
                   .json();
        *json_report = json.c_str();
    });
}

/// Checks a tileset. The report lasts as an error would.
EXPORTED const char* CesiumTerrainCheck(const char* name, CSLConstList open_options,
                                        GDALProgressFunc progress, const char** json_report) {
    return error_of(Task::checking, name, [&] {
        thread_local std::string json;
        // Python may also describe a heightmap's structure, which is among the open options.
        CheckRequest request{name, parse_request<TileOptions>(open_options)};
        OptionSet comparison(open_options);
        request.declare_comparison(comparison);
        json = check_tileset(request, gdal_context(gdal_progress(progress))).json();
        *json_report = json.c_str();
    });
}
