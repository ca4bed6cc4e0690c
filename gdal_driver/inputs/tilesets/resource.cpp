#include "gdal_driver/inputs/tilesets/resource.hpp"

#include "core/base/error.hpp"
#include "gdal_driver/host/url.hpp"

namespace cesium_terrain {

std::string Resource::name() const {
    return without_secrets(address);
}

Resource Resource::at(const std::string& reference) const {
    if (http) {
        return {derive_url(address, reference), http, files, witness};
    }
    if (is_url(reference)) {
        // A file chose this host, so it gets none of the user's headers.
        return {reference, std::make_shared<HttpClient>("", std::vector<std::string>()), files,
                witness};
    }
    const std::string path = reference.substr(0, reference.find('?'));
    if (path.starts_with('/') || path.find("://") != std::string::npos) {
        throw Error('"', without_secrets(path), "\" needs a server; open the tileset by its URL");
    }
    return {path == "." || path == "./" ? address : join_path(address, path), nullptr, files,
            witness};
}

Resource Resource::folder_at(const std::string& reference) const {
    Resource site = at(reference);
    site.address = site.http ? as_folder_url(site.address) : site.address;
    site.witness = std::make_shared<AccessProbe>();
    return site;
}

Resource Resource::folder() const {
    return {http ? derive_url(address, "./") : folder_of(address), http, files, witness};
}

std::optional<Bytes> Resource::read(std::size_t limit_bytes, const std::string& accept) const {
    return fetch(limit_bytes, accept)(Caching::allowed);
}

Fetch Resource::fetch(std::size_t limit_bytes, const std::string& accept) const {
    // The witness keeps these, so they must not keep it.
    return [address = address, http = http, files = files, limit_bytes, accept](Caching caching) {
        if (http) {
            return http->get(address, limit_bytes, accept, caching);
        }
        if (caching == Caching::bypassed) {
            FileTree::forget(address);
        }
        return files->read(address, limit_bytes);
    };
}

std::optional<Bytes> Resource::read_tile(int level, std::size_t limit_bytes,
                                         const std::string& accept) const {
    const bool needs_credentials = http && http->sends_credentials_to(address);
    const Fetch own = fetch(limit_bytes, accept);
    try {
        auto file = own(Caching::allowed);
        if (file) {
            // Deep tiles are the least likely to be public.
            witness->note(own, level + (needs_credentials ? max_level + 1 : 0));
        } else if (needs_credentials && !witness->still_has_access()) {
            // Some hosts hide their files from those who may not read them.
            throw Error(name(),
                        ": the server no longer has this, nor a tile that it gave before; "
                        "the credentials may have expired");
        }
        return file;
    } catch (const RefusedReply& refusal) {
        witness->confirm_absent(refusal);
        return std::nullopt;
    }
}

std::optional<std::string> Resource::read_json_text() const {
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
