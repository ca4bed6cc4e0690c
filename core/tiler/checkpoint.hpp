// The record of a finished part of a write. It lives in the work folder until the tileset is
// finished, and a tileset that can be updated keeps a copy.
#pragma once

#include <map>
#include <numeric>

#include "core/stores/destination.hpp"
#include "core/tiler/tile_maker.hpp"

namespace cesium_terrain {

struct Checkpoint : TileMaker::Summary {
    std::vector<StoredFile> files;
    bool has_water = false;
    ErrorSums errors;

    std::size_t memory_bytes() const {
        return std::transform_reduce(
            files.begin(), files.end(), 8 * top.posts.kinds.size(), std::plus(),
            [](const StoredFile& file) { return sizeof(file) + file.bytes.size(); });
    }

    /// With `is_record`, it leaves out what holds only for this run: its files' bytes, and whether
    /// they were there already.
    Bytes encode(bool is_record) const;

    /// Nothing if it is absent or damaged.
    static std::optional<Checkpoint> decode(const std::optional<Bytes>& file);
};

/// What an update must know of a whole tileset. It is stored as a record of its own.
struct UpdateIndex {
    static constexpr TileKey key{max_level, 0, 0};

    struct TopTile {
        std::uint32_t checksum = 0;  ///< Of what it was made from, or 0.
        std::vector<StoredFile> files;
    };

    std::string settings;                     ///< Stands for all that every tile depends on.
    std::string notes;                        ///< The job's own.
    std::map<TileKey, std::uint32_t> stamps;  ///< Of the parts.
    std::map<TileKey, TopTile> top;

    Bytes encode() const;

    /// Nothing if the tileset that is there has none, or a damaged one.
    static std::optional<UpdateIndex> of(const Destination& destination);
};

/// For a grid, a vector or an array of plain values.
template <class Values>
ByteSpan bytes_of(const Values& values) {
    return {reinterpret_cast<const std::uint8_t*>(values.data()),
            values.size() * sizeof(*values.data())};
}

template <class Values>
std::uint32_t checksum_of(const Values& values) {
    return crc32(bytes_of(values));
}

}  // namespace cesium_terrain
