#include "gdal_driver/inputs/tilesets/address.hpp"

#include <cpl_vsi.h>

#include "core/base/error.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/host/url.hpp"
#include "gdal_driver/inputs/tilesets/layout.hpp"
#include "gdal_driver/inputs/tilesets/mbtiles_store.hpp"
#include "gdal_driver/inputs/tilesets/zip_archive.hpp"

namespace cesium_terrain {
namespace {

std::string first_bytes_of(const std::string& path) {
    const std::unique_ptr<VSILFILE, decltype(&VSIFCloseL)> file(VSIFOpenL(path.c_str(), "rb"),
                                                                &VSIFCloseL);
    std::string start(64, '\0');
    start.resize(file ? VSIFReadL(start.data(), 1, start.size(), file.get()) : 0);
    return start;
}

Resource local_site_of(const std::string& path) {
    if (!exists(path)) {
        refuse_if_unfinished(path);
        // A bucket that cannot be listed shows no folders.
        if (!is_virtual(path) || !exists(join_path(path, manifest_name))) {
            throw Error(path, ": no such file or folder");
        }
        return {path, nullptr};
    }
    std::string inner = path;
    if (is_zip(path)) {
        inner = path.starts_with(zip_prefix) ? path : concat(zip_prefix, path);
    } else if (!is_folder(path) && kind_of_file(path) == FileKind::zip) {
        inner = concat(zip_prefix, '{', path, '}');
    }
    auto archive = ZipArchive::holding(inner);
    return archive ? Resource{inner, nullptr, std::move(archive)} : Resource{inner, nullptr};
}

}  // namespace

bool has_extension(const std::string& path, std::string_view extension) {
    return lower_case(without_secrets(path)).ends_with(extension);
}

bool is_zip(const std::string& path) {
    if (path.starts_with(zip_prefix)) {
        return has_extension(path, ".zip") || has_extension(path, ".zip/");
    }
    return has_extension(path, ".zip") && !is_url(path) && !is_folder(path);
}

bool has_tile_extension(const std::string& path) {
    return has_extension(path, ".terrain") || has_extension(path, ".terrain.gz");
}

FileKind kind_of_file(const std::string& path) {
    if (has_tile_extension(path)) {
        return FileKind::tile;
    }
    if (has_extension(path, ".json") || has_extension(path, ".json.gz")) {
        return FileKind::manifest;
    }
    const std::string start = is_mbtiles(path) || is_zip(path) ? "" : first_bytes_of(path);
    if (is_mbtiles(path) || start.starts_with("SQLite format 3")) {
        return FileKind::mbtiles;
    }
    if (is_zip(path) || start.starts_with("PK\3\4")) {
        return FileKind::zip;
    }
    const std::size_t first = start.find_first_not_of("\xEF\xBB\xBF \t\r\n");
    return first != std::string::npos && start[first] == '{' && is_manifest({path, nullptr})
               ? FileKind::manifest
               : FileKind::tile;
}

bool is_arcgis(const std::string& url) {
    return is_url(url) &&
           (has_extension(url, "/imageserver") || has_extension(url, "/imageserver/"));
}

std::optional<std::string> token_for(const std::string& address, const StoreOptions& options) {
    return options.token ? options.token : setting_for(address, "CESIUM_TERRAIN_TOKEN");
}

Resource resource_of(std::string path, const StoreOptions& options) {
    // GDAL's own file system for the web costs several requests a tile.
    if (constexpr std::string_view curl = "/vsicurl/";
        path.starts_with(curl) && is_url(path.substr(curl.size())) &&
        path.find(".zip") == std::string::npos && !is_mbtiles(path)) {
        path.erase(0, curl.size());
    }
    if (!is_url(path)) {
        return local_site_of(path);
    }
    if (const auto query = setting_for(path, "CESIUM_TERRAIN_QUERY")) {
        path = derive_url(path, '?' + *query);
    }
    auto client = std::make_shared<HttpClient>(path, options.headers);
    const auto token = token_for(path, options);
    if (token && is_arcgis(path)) {
        path = derive_url(path, "?token=" + url_escape(*token));
    } else if (token) {
        client->authorize(path, *token);
    }
    return {path, std::move(client)};
}

}  // namespace cesium_terrain
