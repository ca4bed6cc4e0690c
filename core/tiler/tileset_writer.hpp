// Puts a TileMaker's tiles into a Destination. Each finished part leaves a checkpoint, so threads,
// resumed runs and shards on several machines are one mechanism.
#pragma once

#include "core/stores/destination.hpp"
#include "core/tiler/checkpoint.hpp"
#include "core/tiler/tile_result.hpp"

namespace cesium_terrain {

/// Which of the parts one run writes.
struct Shard {
    enum class Kind { whole, one_of_many, finish };

    Kind kind = Kind::whole;
    std::size_t index = 0;  ///< From 0.
    std::size_t count = 1;
};

struct WriteRun {
    Shard shard;
    bool resume = false;
    /// Stands for the source and the options. Earlier work is kept only if it had the same.
    std::string signature;
    /// Gives the name, the description, the attribution, and extensions that hold whatever the
    /// tiles.
    Manifest manifest;

    /// If this is set, the tileset keeps records, and this is among them.
    std::optional<UpdateIndex> index;
    /// If this is set, only what differs from the tileset that has this index is written.
    std::optional<UpdateIndex> old_index;
};

/// The caller holds the destination's WorkLock. `files` reaches its work folder.
TileResult write_tiles(const TileMaker& maker, const WriteRun& run, Destination& destination,
                       const FileSystem& files, const Context& context);

}  // namespace cesium_terrain
