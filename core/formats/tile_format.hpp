#pragma once

#include <memory>
#include <optional>
#include <span>

#include "core/formats/heightmap_format.hpp"

namespace cesium_terrain {

enum class Encoding { heightmap, mesh, lerc };

/// How a tileset's files are to be read.
struct TileFormat {
    Encoding encoding = Encoding::heightmap;
    HeightmapFormat heightmap;         ///< Its width, height and scale are LERC's too.
    std::optional<float> lerc_nodata;  ///< A stored value that is no height.

    const char* name() const;
    int cells_across() const;
    int cells_down() const;

    /// No file of this format is larger.
    std::size_t limit_bytes() const;

    /// About how much memory a decoded tile takes.
    std::size_t typical_bytes() const;

    /// Throws an Error that says what is wrong with the file.
    std::shared_ptr<const Tile> decode(std::span<const std::uint8_t> file) const;
};

}  // namespace cesium_terrain
