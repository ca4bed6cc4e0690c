#include "gdal_driver/tiles/address.hpp"

#include "core/error.hpp"
#include "gdal_driver/files.hpp"
#include "gdal_driver/stores/url.hpp"
#include "gdal_driver/stores/zip_archive.hpp"

namespace cesium_terrain {

bool has_extension(const std::string& path, std::string_view extension) {
    return lower_case(without_secrets(path)).ends_with(extension);
}

bool is_zip(const std::string& path) {
    if (path.starts_with(zip_prefix)) {
        return has_extension(path, ".zip") || has_extension(path, ".zip/");
    }
    return has_extension(path, ".zip") && !is_url(path) && !is_folder(path);
}

bool is_arcgis(const std::string& url) {
    return is_url(url) &&
           (has_extension(url, "/imageserver") || has_extension(url, "/imageserver/"));
}

std::optional<std::string> token_for(const std::string& address, const TileOptions& options) {
    return options.token ? options.token : setting_for(address, "CESIUM_TERRAIN_TOKEN");
}

Site site_of(std::string path, const TileOptions& options) {
    // GDAL's own file system for the web costs several requests a tile.
    if (constexpr std::string_view curl = "/vsicurl/"; path.starts_with(curl) &&
                                                       is_url(path.substr(curl.size())) &&
                                                       path.find(".zip") == std::string::npos) {
        path.erase(0, curl.size());
    }
    if (!is_url(path)) {
        if (!exists(path)) {
            throw Error(path, ": no such file or folder");
        }
        const std::string inner =
            is_zip(path) && !path.starts_with(zip_prefix) ? concat(zip_prefix, path) : path;
        auto archive = ZipArchive::holding(inner);
        return archive ? Site{inner, nullptr, std::move(archive)} : Site{inner, nullptr};
    }
    auto client = std::make_shared<HttpClient>(path, options.headers);
    if (const auto query = setting_for(path, "CESIUM_TERRAIN_QUERY")) {
        path = derive_url(path, '?' + *query);
    }
    const auto token = token_for(path, options);
    if (token && is_arcgis(path)) {
        path = derive_url(path, "?token=" + url_escape(*token));
    } else if (token) {
        client->authorize(path, *token);
    }
    return {path, std::move(client)};
}

}  // namespace cesium_terrain
