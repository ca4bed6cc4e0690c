// What stores need from the program that they run in: files, HTTP, and a few facts. Stores touch
// the outside world only through these, except that SQLite and file locks use ordinary paths.
// Everything here may be called from any thread, and fails by throwing an Error.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/gzip.hpp"

namespace cesium_terrain {

/// Files that can be read whole: those of a file system, or those in an archive.
class FileTree {
public:
    virtual ~FileTree() = default;

    /// Nothing if the file is absent. A server's 403 throws a RefusedReply. Every other failure
    /// throws an Error, as does a file over `limit_bytes`.
    virtual std::optional<Bytes> read(const std::string& path, std::size_t limit_bytes) const = 0;

    /// The names in a folder; none if it is absent or cannot be listed, as on most web servers.
    virtual std::vector<std::string> list(const std::string& folder) const = 0;

    /// A bucket may deny listing, and still give its files.
    virtual bool can_list(const std::string& folder) const { return !list(folder).empty(); }

    /// Whether a file or a folder is there.
    virtual bool has(const std::string& path) const = 0;
};

/// An open file, for one thread at a time. It gives `size` bytes from `offset`, or fewer at its
/// end.
using RangeReader = std::function<Bytes(std::uint64_t offset, std::size_t size)>;

class FileSystem : public FileTree {
public:
    virtual bool is_folder(const std::string& path) const = 0;
    /// Nothing unless it is a file.
    virtual std::optional<std::uint64_t> size_of(const std::string& path) const = 0;
    virtual RangeReader open(const std::string& path) const = 0;

    /// Whether each look at the path is a request to a server.
    virtual bool is_remote(const std::string& /*path*/) const { return false; }
    /// Drops what is cached of a remote file, so that its server is asked again.
    virtual void forget(const std::string& /*path*/) const {}

    /// Writes the file whole or not at all. It and move() make folders and replace what is there.
    virtual void write(const std::string& path, std::span<const std::uint8_t> bytes) const = 0;
    virtual void move(const std::string& from, const std::string& to) const = 0;
    virtual void make_folders(const std::string& path) const = 0;
    /// A file that is absent already is no failure.
    virtual void remove(const std::string& path) const = 0;
    /// Deletes as much as it can of a folder and what is in it.
    virtual void remove_tree(const std::string& folder) const = 0;
    /// Returns whether the folder was empty and is gone. It never throws.
    virtual bool remove_if_empty(const std::string& folder) const = 0;
};

struct HttpReply {
    long status = 0;
    Bytes body;  ///< It is cut off soon after it passes the limit.
    std::string content_type;
    std::string redirect;
    double retry_after_s = 0;

    std::string failure;           ///< Why the transfer broke off, if it did.
    bool is_transient = false;     ///< That was a timeout or a dropped connection.
    bool was_crowded_out = false;  ///< It failed among many requests, perhaps for that reason.
};

/// Single GET requests for one dataset, which follow no redirect and are not tried again. The
/// host's passwords, cookies and certificates go only to the origin that it was made for.
struct HttpTransport {
    virtual ~HttpTransport() = default;
    virtual HttpReply get(const std::string& url, const std::vector<std::string>& headers,
                          std::size_t limit_bytes) const = 0;

    std::vector<std::string> home_headers;  ///< The host's own, which the caller adds for it.
    bool has_credentials = false;           ///< A password, a cookie or a header is set.
    double most_retries = 0;
    double first_wait_s = 0;
};

struct StoreHost {
    std::shared_ptr<const FileSystem> files;

    /// A transport for the origin of the URL `home`. If that is empty, no origin gets credentials.
    std::unique_ptr<HttpTransport> (*connect)(const std::string& home) = nullptr;

    /// The unit of a vertical CRS such as "EPSG:6360", negative for depths; nothing if unknown.
    std::optional<double> (*vertical_unit_m)(const std::string& crs) = nullptr;

    /// A name from a zip file in UTF-8, where it is neither ASCII nor declared as UTF-8.
    std::string (*recode_zip_name)(const std::string& name) = nullptr;

    /// The extensions of the file formats that the host knows, without dots and between spaces.
    std::string (*file_extensions)() = nullptr;
};

}  // namespace cesium_terrain
