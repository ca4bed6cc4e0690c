// The least that a reader of tiles needs: a tile's bytes by its key.
#pragma once

#include <optional>
#include <string>

#include "core/base/gzip.hpp"
#include "core/formats/post_kind.hpp"
#include "core/geo/tiling.hpp"

namespace cesium_terrain {

/// Where tiles' bytes come from. Called from several threads at once.
class TileSource {
public:
    virtual ~TileSource() = default;

    /// The tile as stored, or nothing if it is absent. Every other failure throws, as does a file
    /// over `limit_bytes`.
    virtual std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const = 0;

    /// What to call the tile in messages.
    virtual std::string name(const TileKey& key) const = 0;

    /// Which of the tile's posts are real data; nothing if all are, or nobody has recorded it.
    virtual std::optional<Coverage> coverage(const TileKey& /*key*/) const { return std::nullopt; }
};

}  // namespace cesium_terrain
