// Telling an absent file from a lost permission, on hosts that answer alike to both.

#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "core/base/error.hpp"
#include "core/base/gzip.hpp"
#include "core/geo/tiling.hpp"

namespace cesium_terrain {

/// A reply that is not the file: status 403, or a web page. It is an error unless an AccessProbe
/// shows that it is this host's way to say "absent".
struct RefusedReply : Error {
    RefusedReply(const std::string& message, const std::string& look)
        : Error(message), kind(std::hash<std::string>()(look)) {}

    std::size_t kind;  ///< The same for replies that look alike.
};

enum class Caching { allowed, bypassed };

/// Reads one remote file. It gives nothing for a plain "not found", and may throw a RefusedReply.
using Fetch = std::function<std::optional<Bytes>(Caching)>;

/// A tile that no tileset has, and that any server can be asked for.
inline constexpr TileKey impossible_tile{max_level, 0, 0};

/// Keeps a file that is known to exist, for all the stores of one folder. A refused reply means
/// "absent" if a file that cannot exist is refused in the same way, and the known file can still be
/// read afterwards. Safe to use from several threads.
class AccessProbe {
public:
    /// Names the file that cannot exist, and some to try while none is known to exist. The first
    /// call holds.
    void prepare(Fetch impossible, std::vector<Fetch> likely);

    /// Tells of a file that has been read. The one with the highest `rank` is kept.
    void note(const Fetch& fetch, int rank);

    /// Throws the reply unless it means that the file is absent.
    void confirm_absent(const RefusedReply& refused);

    /// Whether the known file, if there is one, can still be read. Threads share one request, but
    /// never one that was made before they asked.
    bool still_has_access();

private:
    Fetch known() const;
    bool means_absent(const RefusedReply& refused);

    mutable std::mutex known_mutex_;  ///< Guards the next two.
    Fetch known_;
    int known_rank_ = 0;

    std::atomic<std::int64_t> checks_begun_ = 0;
    std::mutex check_mutex_;  ///< Guards the rest, and is held during requests.
    std::int64_t last_good_check_ = 0;
    Fetch impossible_;
    std::vector<Fetch> likely_;
    std::optional<std::size_t> absent_kind_;
};

}  // namespace cesium_terrain
