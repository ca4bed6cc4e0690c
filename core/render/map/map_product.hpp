// The map product seam: one kind of raster that can be drawn from a scene, such as a hillshade.
//
// A product promises to draw a tile from the MapTile alone, so that any window of a map equals the
// whole on any number of threads. It fills every pixel of every band with a value of its type, and
// with its nodata where there is neither ground nor a building.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/light/sensors.hpp"
#include "core/render/legend.hpp"
#include "core/render/map/map_tile.hpp"

namespace cesium_terrain {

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

struct MapProduct {
    /// A mask is 1 in shadow and 0 in the sun, and rgba is four bands of bytes.
    enum class Pixel { byte, mask, rgba, building_id, float32 };
    /// The last three give the scene beams: of hours, of shares of the sky, and of energy.
    enum class Sunlight { unused, one_position, over_a_period, whole_sky, energy };
    enum class Shadows { never, on_request, by_default, always };

    const char* name;  ///< As users give it for LAYER.
    TilePixels (*draw)(MapTile&);
    Pixel pixel;
    std::optional<double> nodata = {};
    const char* unit = "";
    Sunlight sunlight = Sunlight::unused;
    Shadows shadows = Shadows::never;
    /// Whether a metre of the map's CRS counts as a metre on the ground, as it does in gdaldem.
    /// That holds only where the two are within half a per cent, so never in Web Mercator.
    bool uses_grid_metres = false;
    bool shows_heights = false;  ///< Its colours depend on Scene::ground_range_m.

    /// For a product whose values are quantities: how they are coloured, and what they are on any
    /// small surfaces, such as those that a view shows. NaN is no value.
    Legend (*legend)(const Scene&) = nullptr;
    std::vector<double> (*measure)(const Scene&, const Sun&, std::span<const Sensor>,
                                   const Context&) = nullptr;

    /// Only such a product needs the tint, the water and the drape.
    bool is_in_colour() const { return pixel == Pixel::rgba; }
};

/// Every product. The first is the default one.
std::span<const MapProduct* const> map_products();

}  // namespace cesium_terrain
