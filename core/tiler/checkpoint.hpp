// The record of a finished part of a write. It lives only until the tileset is finished.
#pragma once

#include "core/stores/destination.hpp"
#include "core/tiler/pyramid.hpp"

namespace cesium_terrain {

struct Checkpoint {
    std::uint32_t source_checksum = 0;
    SubtreeTop top;
    std::vector<StoredFile> files;
    bool has_water = false;

    void save(const FileSystem& disk, const std::string& path) const;

    /// Nothing if it is absent or damaged.
    static std::optional<Checkpoint> load(const FileTree& disk, const std::string& path);
};

std::uint32_t checksum_of(const Grid<float>& values);

}  // namespace cesium_terrain
