// Saving maps and views, for the Python package. A report lasts as an error would.

#include "core/base/json.hpp"
#include "gdal_driver/drivers/shade/shade_file.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/jobs/picture/write_pictures.hpp"
#include "gdal_driver/jobs/view/view_file.hpp"
#include "plugin/gdal/entry_point.hpp"

using namespace cesium_terrain;

namespace {

const char* summary_report(const std::string& summary) {
    thread_local std::string json;
    json = Json{{"summary", summary}}.dump();
    return json.c_str();
}

}  // namespace

/// Writes any raster whole or not at all. `options` are those of PictureOutput.
EXPORTED const char* CesiumTerrainSave(GDALDatasetH dataset, const char* path, CSLConstList options,
                                       GDALProgressFunc progress) {
    return error_of(Task::saving, path, [&] {
        const std::shared_ptr<GDALDataset> source(GDALDataset::FromHandle(dataset),
                                                  [](GDALDataset*) {});
        auto output = parse_request(options, PictureOutput{{path}});
        if (output.motion() == Motion::mp4) {
            throw Error(path, ": an MP4 is for frames; give its name to shade() or view()");
        }
        write_pictures(
            [&](int) {
                return Picture{source, output.figure.is_wanted ? map_caption(*source) : Caption()};
            },
            output, files_of(*source), gdal_progress(progress));
    });
}

EXPORTED const char* CesiumTerrainShade(const char* terrain, const char* path, CSLConstList options,
                                        GDALProgressFunc progress, const char** json_report) {
    return error_of(Task::drawing, terrain, [&] {
        *json_report = summary_report(
            shade_to_file(terrain, path, options, [&] { return gdal_progress(progress); }));
    });
}

EXPORTED const char* CesiumTerrainView(const char* terrain, const char* path, CSLConstList options,
                                       GDALProgressFunc progress, const char** json_report) {
    return error_of(Task::viewing, terrain, [&] {
        *json_report = summary_report(
            view_to_file(terrain, path, options, [&] { return gdal_progress(progress); }));
    });
}
