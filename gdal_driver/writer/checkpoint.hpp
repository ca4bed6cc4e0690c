#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/writer/pyramid.hpp"

namespace cesium_terrain {

struct WrittenTile {
    TileKey key;
    std::size_t size = 0;
    Bytes file;  ///< Empty if it is in its place already.
};

/// The record of a finished subtree. It lives only until the tileset is finished.
struct Checkpoint {
    std::uint32_t source_checksum = 0;
    SubtreeTop top;
    std::vector<WrittenTile> tiles;

    void save(const std::string& path) const;

    /// Nothing if it is absent or damaged.
    static std::optional<Checkpoint> load(const std::string& path);
};

std::uint32_t checksum_of(const Grid<float>& values);

}  // namespace cesium_terrain
