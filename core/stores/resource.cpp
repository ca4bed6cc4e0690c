#include "core/stores/resource.hpp"

#include "core/stores/zip_archive.hpp"

namespace cesium_terrain {

Resource Resource::named(const std::string& path, const StoreOptions& options,
                         const StoreHost& host) {
    if (!is_url(path)) {
        return {host, path, nullptr, files_for(path, host)};
    }
    const std::string url = options.query ? derive_url(path, '?' + *options.query) : path;
    auto client = std::make_shared<HttpClient>(host, url, options.headers);
    if (options.token) {
        client->authorize(url, *options.token);
    }
    return {host, url, std::move(client)};
}

Resource Resource::at(const std::string& reference) const {
    if (http) {
        return with(derive_url(address, reference));
    }
    if (is_url(reference)) {
        // A file chose this host, so it gets none of the user's headers.
        return {host, reference, std::make_shared<HttpClient>(host, "", std::vector<std::string>()),
                files, access};
    }
    const std::string path = reference.substr(0, reference.find('?'));
    if (path.starts_with('/') || path.find("://") != std::string::npos) {
        throw Error('"', without_secrets(path), "\" needs a server; open the tileset by its URL");
    }
    return with(path == "." || path == "./" ? address : join_path(address, path));
}

Resource Resource::folder_at(const std::string& reference) const {
    Resource folder = at(reference).as_folder();
    folder.access = std::make_shared<AccessProbe>();
    return folder;
}

Resource Resource::folder() const {
    return with(http ? derive_url(address, "./") : folder_of(address));
}

Fetch Resource::fetch(std::size_t limit_bytes, const std::string& accept) const {
    assert(is_url(address) == (http != nullptr));
    // The probe keeps these functions, so capturing it would make a cycle.
    return [address = address, http = http, files = files, system = host.files, limit_bytes,
            accept](Caching caching) {
        if (http) {
            return http->get(address, limit_bytes, accept, caching);
        }
        if (caching == Caching::bypassed) {
            system->forget(address);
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
            access->note(own, level + (needs_credentials ? max_level + 1 : 0));
        } else if (needs_credentials && !access->still_has_access()) {
            // Some hosts hide their files from those who may not read them.
            throw Error(name(),
                        ": the server no longer has this, nor a tile that it gave before; "
                        "the credentials may have expired");
        }
        return file;
    } catch (const RefusedReply& refused) {
        access->confirm_absent(refused);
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
