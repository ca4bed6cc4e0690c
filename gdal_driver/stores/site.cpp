#include "gdal_driver/stores/site.hpp"

#include "core/error.hpp"
#include "gdal_driver/stores/url.hpp"

namespace cesium_terrain {

std::string Site::name() const {
    return without_secrets(address);
}

Site Site::at(const std::string& reference) const {
    if (http) {
        return {derive_url(address, reference), http, files};
    }
    if (is_url(reference)) {
        // A file chose this host, so it gets none of the user's headers.
        return {reference, std::make_shared<HttpClient>("", std::vector<std::string>()), files};
    }
    const std::string path = reference.substr(0, reference.find('?'));
    if (path.starts_with('/') || path.find("://") != std::string::npos) {
        throw Error('"', without_secrets(path), "\" needs a server; open the tileset by its URL");
    }
    return {path == "." || path == "./" ? address : join_path(address, path), nullptr, files};
}

Site Site::folder_at(const std::string& reference) const {
    Site site = at(reference);
    site.address = site.http ? as_folder_url(site.address) : site.address;
    return site;
}

Site Site::folder() const {
    return {http ? derive_url(address, "./") : folder_of(address), http, files};
}

std::optional<Bytes> Site::read(std::size_t limit_bytes, const std::string& accept) const {
    return http ? http->get(address, limit_bytes, accept) : files->read(address, limit_bytes);
}

std::optional<std::string> Site::read_json_text() const {
    constexpr std::size_t limit_bytes = std::size_t{64} << 20;
    auto bytes = read(limit_bytes, "application/json,*/*;q=0.01");
    if (!bytes) {
        return std::nullopt;
    }
    if (auto inflated = about(name(), [&] { return gunzip(*bytes, limit_bytes); })) {
        bytes = std::move(inflated);
    }
    return std::string(bytes->begin(), bytes->end());
}

}  // namespace cesium_terrain
