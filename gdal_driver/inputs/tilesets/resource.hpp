#pragma once

#include <memory>
#include <optional>
#include <string>

#include "gdal_driver/inputs/tilesets/file_tree.hpp"
#include "gdal_driver/inputs/tilesets/http_client.hpp"

namespace cesium_terrain {

/// A folder or file, on a server or on any of GDAL's file systems.
struct Resource {
    std::string address;
    std::shared_ptr<const HttpClient> http;  ///< Set if and only if the address is a URL.
    std::shared_ptr<const FileTree> files = std::make_shared<FileTree>();  ///< For any other.
    std::shared_ptr<AccessProbe> witness =
        std::make_shared<AccessProbe>();  ///< One for each tileset.

    /// What to call it in messages.
    std::string name() const;

    /// What `reference` names from this folder. A site on a server never leads to a local file.
    Resource at(const std::string& reference) const;

    /// As at(), for another tileset's folder.
    Resource folder_at(const std::string& reference) const;

    /// The folder that this file is in.
    Resource folder() const;

    /// Nothing if it is plainly absent. On some hosts an absent file throws a RefusedReply.
    std::optional<Bytes> read(std::size_t limit_bytes, const std::string& accept = "*/*") const;

    /// The same, to be called later.
    Fetch fetch(std::size_t limit_bytes, const std::string& accept = "*/*") const;

    /// As read(), for a remote file of that level, with the witness to say whether it is absent.
    std::optional<Bytes> read_tile(int level, std::size_t limit_bytes,
                                   const std::string& accept = "*/*") const;

    /// A JSON document's text, even if it still has a server's compression.
    std::optional<std::string> read_json_text() const;
};

}  // namespace cesium_terrain
