#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/render/map/map_tile.hpp"

namespace cesium_terrain {

enum class Layer { picture, hillshade, shadow, sun_hours, surface, building_id };

/// A drawn tile: map_tile_side squared values for each band, one band after another.
struct TilePixels {
    std::vector<std::byte> bytes;

    template <class Value>
    static TilePixels of(int bands) {
        return {std::vector<std::byte>(sizeof(Value) * bands * map_tile_side * map_tile_side)};
    }

    template <class Value>
    Value* row(int y, int band = 0) {
        return reinterpret_cast<Value*>(bytes.data()) + (band * map_tile_side + y) * map_tile_side;
    }

    std::size_t memory_bytes() const { return bytes.size(); }
};

inline constexpr std::uint8_t hillshade_nodata = 0;
inline constexpr std::uint8_t shadow_nodata = 255;
inline constexpr float sun_hours_nodata = -1;
inline constexpr float surface_nodata = -32768;
inline constexpr std::uint32_t no_building = 0;

/// Bytes for the picture (red, green, blue, alpha), hillshade and shadow; floats for sun hours and
/// the surface; 32 bits for building ids.
TilePixels draw_layer(Layer layer, MapTile& tile);

}  // namespace cesium_terrain
