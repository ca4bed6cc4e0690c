// An address together with the means to read it, so that stores treat files and URLs alike.
#pragma once

#include "core/stores/http_client.hpp"
#include "core/stores/paths.hpp"
#include "core/stores/store_options.hpp"
#include "core/stores/url.hpp"

namespace cesium_terrain {

/// A folder or file, on a server or on one of the host's file systems.
struct Resource {
    StoreHost host;
    std::string address;
    std::shared_ptr<const HttpClient> http;  ///< Set if and only if the address is a URL.
    std::shared_ptr<const FileTree> files = host.files;  ///< For any other address.
    std::shared_ptr<AccessProbe> access = std::make_shared<AccessProbe>();  ///< One per tileset.

    /// What a user named: a URL with their credentials, or a path that may lead into a zip file.
    static Resource named(const std::string& path, const StoreOptions& options,
                          const StoreHost& host);

    /// Another address that is read by the same means.
    Resource with(std::string other) const { return {host, std::move(other), http, files, access}; }

    /// A folder's URL must end in a slash.
    Resource as_folder() const { return with(http ? as_folder_url(address) : address); }

    /// What to call it in messages.
    std::string name() const { return without_secrets(address); }

    /// What `reference` names from this folder. A folder on a server never leads to a local file.
    Resource at(const std::string& reference) const;

    /// As at(), for another tileset's folder.
    Resource folder_at(const std::string& reference) const;

    /// The folder that this file is in.
    Resource folder() const;

    /// Nothing if it is plainly absent. On some hosts an absent file throws a RefusedReply.
    std::optional<Bytes> read(std::size_t limit_bytes, const std::string& accept = "*/*") const {
        return fetch(limit_bytes, accept)(Caching::allowed);
    }

    /// The same, to be called later.
    Fetch fetch(std::size_t limit_bytes, const std::string& accept = "*/*") const;

    /// As read(), for a remote file of that level, with `access` to say whether it is absent.
    std::optional<Bytes> read_tile(int level, std::size_t limit_bytes,
                                   const std::string& accept = "*/*") const;

    /// A JSON document's text, even if it still has a server's compression.
    std::optional<std::string> read_json_text() const;
};

}  // namespace cesium_terrain
