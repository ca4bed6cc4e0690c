// The study and sunlight jobs, for the Python package. Their reports last as an error would.

#include "core/base/json.hpp"
#include "gdal_driver/jobs/study/study_job.hpp"
#include "gdal_driver/jobs/sunlight/sunlight_job.hpp"
#include "plugin/gdal/entry_point.hpp"

using namespace cesium_terrain;

EXPORTED const char* CesiumTerrainStudy(const char* terrain, const char* folder,
                                        CSLConstList options, GDALProgressFunc progress,
                                        const char** json_report) {
    return error_of(Task::measuring, terrain, [&] {
        thread_local std::string json;
        auto request = parse_request<StudyRequest>(options);
        request.terrain = terrain;
        request.folder = folder;
        json = make_study(std::move(request), gdal_context(gdal_progress(progress))).json;
        *json_report = json.c_str();
    });
}

EXPORTED const char* CesiumTerrainSunlight(const char* terrain, const char* path,
                                           CSLConstList options, GDALProgressFunc progress,
                                           const char** json_report) {
    return error_of(Task::measuring, terrain, [&] {
        thread_local std::string json;
        auto request = parse_request<SunlightRequest>(options);
        request.terrain = terrain;
        request.output = path;
        json = Json{{"summary",
                     measure_sunlight(std::move(request), gdal_context(gdal_progress(progress)))}}
                   .dump();
        *json_report = json.c_str();
    });
}
