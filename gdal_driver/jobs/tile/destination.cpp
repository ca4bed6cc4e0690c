#include "gdal_driver/jobs/tile/destination.hpp"

#include <gdal_priv.h>

#include <algorithm>

#include "gdal_driver/host/files.hpp"
#include "gdal_driver/host/url.hpp"
#include "gdal_driver/inputs/tilesets/layout.hpp"
#include "gdal_driver/inputs/tilesets/mbtiles_store.hpp"
#include "gdal_driver/jobs/tile/work_lock.hpp"

namespace cesium_terrain {
namespace {

/// Whether a name ends as the files of some format do. "v1.2" and "alps.2024" do not.
bool is_name_of_a_file(const std::string& path) {
    std::string extensions = "terrain json pmtiles zip gz tgz tar 7z 3tz";
    GDALDriverManager& drivers = *GetGDALDriverManager();
    for (int i = 0; i < drivers.GetDriverCount(); ++i) {
        const char* own = drivers.GetDriver(i)->GetMetadataItem(GDAL_DMD_EXTENSIONS);
        extensions += concat(' ', own != nullptr ? own : "");
    }
    const std::string name = lower_case(path);
    const std::string known = lower_case(extensions);
    return std::ranges::any_of(split(known, " "), [&](std::string_view extension) {
        return name.ends_with(concat('.', extension)) && !parse_integer(extension);
    });
}

}  // namespace

std::string without_manifest_name(const std::string& path) {
    return lower_case(CPLGetFilename(path.c_str())) == manifest_name ? folder_of(path) : path;
}

std::unique_ptr<Destination> Destination::at(const std::string& path) {
    constexpr const char* kinds = "\": a tileset is written to a folder or an .mbtiles file";
    if (path.empty() || is_url(path) || path.starts_with("/vsizip")) {
        throw Error('"', without_secrets(path), kinds);
    }
    if (is_mbtiles(path)) {
        return mbtiles_destination(path);
    }
    const std::string folder = without_manifest_name(path);
    if (folder == path && is_name_of_a_file(path) &&
        (!exists(path) || lower_case(path).ends_with(".terrain")) &&
        !cesium_terrain::is_folder(path)) {
        throw Error('"', path, kinds, "; if that name is meant for a folder, end it with a slash");
    }
    return folder_destination(folder);
}

std::string Destination::job_path() const {
    return join_path(work_folder(), "job");
}

void Destination::clear_work_folder() const {
    // Without the job's file, nothing that is left can be taken for work to resume.
    remove_file(job_path());
    for (const std::string& name : list_folder(work_folder())) {
        if (const std::string path = join_path(work_folder(), name);
            cesium_terrain::is_folder(path)) {
            VSIRmdirRecursive(path.c_str());
        } else if (name != WorkLock::file_name) {
            remove_file(path);
        }
    }
}

}  // namespace cesium_terrain
