// An open store, which may also list its tiles, and helpers that several stores share.
#pragma once

#include <functional>

#include "core/base/error.hpp"
#include "core/geo/tile_region.hpp"
#include "core/stores/tile_source.hpp"

namespace cesium_terrain {

/// Where one tileset's files are kept. The defaults are those of a server.
class TileStore : public TileSource {
public:
    /// Returns true to stop the search.
    using Visit = std::function<bool(const TileKey&)>;

    /// Whether find_tiles() can see anything: a server cannot be listed.
    virtual bool can_list() const { return false; }

    /// Whether its requests slow down by themselves when a server is busy.
    virtual bool paces_requests() const { return true; }

    /// Visits the tiles that are there. Returns whether the search was stopped.
    virtual bool find_tiles(const Visit& /*visit*/) const { return false; }

    /// Whether any of the `listed` tiles is there, as far as that is cheap to find out.
    virtual bool may_have_any_of(const TileRegion& /*listed*/, int /*level*/) const { return true; }

    /// What a copy needs besides the manifest: the tiles' files or, if they are very many, the
    /// folders that hold them. `listed` is how many are believed to be there.
    virtual std::vector<std::string> files(std::int64_t /*listed*/) const { return {}; }

    std::vector<TileKey> all_tiles() const {
        std::vector<TileKey> keys;
        find_tiles([&keys](const TileKey& key) { return keys.push_back(key), false; });
        return keys;
    }
};

/// A few of a region's tiles, spread out: enough to tell whether a listed level exists at all.
inline std::vector<TileKey> probes_of(const TileRegion& region, int level) {
    constexpr std::size_t most = 6;
    std::vector<TileKey> keys;
    for (const TileRange& r : region.ranges()) {
        if (keys.size() < most) {
            keys.insert(keys.end(), {{level, (r.x_begin + r.x_end) / 2, (r.y_begin + r.y_end) / 2},
                                     {level, r.x_begin, r.y_begin},
                                     {level, r.x_end - 1, r.y_end - 1}});
        }
    }
    return keys;
}

/// The tiles that a tileset is surest to have: its roots, and a few of the first that it lists
/// below them.
inline std::vector<TileKey> likely_tiles(const Tiling& tiling,
                                         const std::vector<TileRegion>& listed) {
    std::vector<TileKey> keys = {{0, tiling.columns(0) - 1, 0}, {0, 0, 0}};
    for (int level = 1; level < std::ssize(listed) && keys.size() == 2; ++level) {
        const std::vector<TileKey> probes = probes_of(listed[level], level);
        keys.insert(keys.end(), probes.begin(), probes.end());
    }
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    return keys;
}

/// What gzip adds to a file's name. Servers such as nginx give that file for the name without it.
inline constexpr std::string_view gzip_suffix = ".gz";

/// A file with that suffix, less the outer layer if gzip was run on a tile that was gzipped
/// already.
inline Bytes gzipped_once(Bytes file, std::size_t limit_bytes) {
    try {
        auto inner = gunzip(file, limit_bytes);
        return inner && has_gzip_header(*inner) ? std::move(*inner) : std::move(file);
    } catch (const Error&) {
        return file;  // Its decoder will say what is wrong.
    }
}

}  // namespace cesium_terrain
