// The record of a finished part of a write. It lives only until the tileset is finished.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/tiler/pyramid.hpp"

namespace cesium_terrain {

enum class WrittenKind { tile, coverage };

struct WrittenFile {
    TileKey key;
    WrittenKind kind = WrittenKind::tile;
    std::size_t size = 0;
    Bytes bytes;  ///< Empty if it is in its place already.
};

struct Checkpoint {
    std::uint32_t source_checksum = 0;
    SubtreeTop top;
    std::vector<WrittenFile> files;
    bool has_water = false;

    void save(const std::string& path) const;

    /// Nothing if it is absent or damaged.
    static std::optional<Checkpoint> load(const std::string& path);
};

std::uint32_t checksum_of(const Grid<float>& values);

}  // namespace cesium_terrain
