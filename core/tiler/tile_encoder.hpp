// Turns a tile's posts into its file.
#pragma once

#include "core/tiler/tile_draft.hpp"

namespace cesium_terrain {

struct EncodedTile {
    TileKey key;
    Bytes file;
    std::optional<Coverage> coverage;  ///< Nothing if all its posts are measured.
    bool has_water = false;
    ErrorSums errors;
};

using EmitTile = std::function<void(EncodedTile)>;

/// Thrown for a height that the format cannot hold. Running again would not help.
struct HeightOutOfRange : Error {
    using Error::Error;
};

EncodedTile encode_tile(const TileSettings& settings, const TileDraft& draft);

}  // namespace cesium_terrain
