// Watches small reads that come one by one, each of which waits for its tiles, and says when it
// pays to load the whole area that they are scattered over.
#pragma once

#include <optional>

#include "core/geo/tile_region.hpp"

namespace cesium_terrain {

class ScatteredReads {
public:
    /// A server's tiles are `costly`: it may count or bill them.
    explicit ScatteredReads(bool are_costly) : are_costly_(are_costly) {}

    /// Notes a wait for so many tiles, of which `key` is one. Returns the area to load on its
    /// level, if the time has come.
    std::optional<TileRange> note(const TileKey& key, int tiles);

private:
    bool are_costly_;
    int level_ = -1;
    int waits_ = 0;
    std::int64_t tiles_ = 0;
    TileRange waited_for_;
    TileRange loaded_;
};

}  // namespace cesium_terrain
