// The header, the directories and the tile ids of PMTiles version 3, as specified at
// https://github.com/protomaps/PMTiles.
#pragma once

#include "core/formats/tile.hpp"
#include "core/geo/tiling.hpp"

namespace cesium_terrain {

/// Ids run along a Hilbert curve, one level after another.
std::uint64_t pmtiles_id(const TileKey& key);

/// `id` is under pmtiles_id_limit.
TileKey pmtiles_key(std::uint64_t id);

/// The first id past max_level.
inline constexpr std::uint64_t pmtiles_id_limit =
    ((std::uint64_t{1} << 2 * (max_level + 1)) - 1) / 3;

struct PmtilesSection {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

struct PmtilesHeader {
    enum Compression : std::uint8_t { unknown, none, gzip };
    enum TileType : std::uint8_t { png = 2, jpeg, webp };

    static constexpr std::size_t size = 127;
    /// Clients fetch so many bytes first, and expect the root directory to end within them.
    static constexpr std::size_t first_request = 16384;

    PmtilesSection root;
    PmtilesSection metadata;
    PmtilesSection leaves;
    PmtilesSection tiles;
    std::uint64_t addressed_tiles = 0;
    std::uint64_t entries = 0;
    std::uint64_t contents = 0;
    std::uint8_t internal_compression = gzip;
    std::uint8_t tile_compression = none;
    std::uint8_t tile_type = png;
    int min_zoom = 0;
    int max_zoom = 0;
    LonLatBox bounds;

    static PmtilesHeader parse(ByteSpan file);
    /// It declares the tiles to be clustered.
    Bytes encode() const;
};

struct PmtilesEntry {
    std::uint64_t id = 0;
    std::uint64_t offset = 0;
    std::uint32_t size = 0;
    std::uint32_t run = 1;  ///< How many ids in a row have these bytes; 0 for a leaf directory.
};

/// From inflated bytes. Throws unless the ids ascend.
std::vector<PmtilesEntry> parse_pmtiles_directory(ByteSpan bytes);

Bytes encode_pmtiles_directory(std::span<const PmtilesEntry> entries);

}  // namespace cesium_terrain
