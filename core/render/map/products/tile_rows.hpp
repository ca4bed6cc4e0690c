// What the products of one band share: they go through a tile row by row.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/vectorize.hpp"
#include "core/render/map/map_product.hpp"

namespace cesium_terrain {

/// Writes `value(x)` along a row where there is ground or a building, and `nodata` elsewhere.
template <class Value, class Compute>
VECTORIZED void write_row(const TopView& view, int y, Value nodata, TilePixels& pixels,
                          Compute value) {
    const float* heights_m = MapTile::inner(view.heights_m).row(y);
    std::array<Value, map_tile_side> row;
    for (int x = 0; x < map_tile_side; ++x) {
        const Value own = value(x);
        row[x] = std::isnan(heights_m[x]) ? nodata : own;
    }
    std::ranges::copy(row, pixels.row<Value>(y));
}

/// One band of such rows, from `value(x, y)`.
template <class Value, class Compute>
TilePixels where_covered(const TopView& view, Value nodata, Compute value) {
    TilePixels pixels = TilePixels::of<Value>(1);
    for (int y = 0; y < map_tile_side; ++y) {
        write_row(view, y, nodata, pixels, [&](int x) { return value(x, y); });
    }
    return pixels;
}

/// The unit normals of what is seen from above. On buildings and beside them they come from the
/// heights of neighbouring pixels, so that walls show as they do in gdaldem.
class SurfaceNormals {
public:
    SurfaceNormals(const MapTile& tile, const TopView& view)
        : tile_(tile), view_(view), slopes_(tile.ground_slopes()) {}

    /// `is_building` is written only if the tile has buildings.
    void row(int y, VectorBatch& normals, FloatBatch& is_building) const;

private:
    const MapTile& tile_;
    const TopView& view_;
    Slopes slopes_;
};

/// One band of floats, from `value(east, north, up)` of the surface's normal.
template <class Compute>
TilePixels from_normals(MapTile& tile, float nodata, Compute value) {
    const TopView view = tile.top_view(tile.ground_m());
    const SurfaceNormals surface(tile, view);
    TilePixels pixels = TilePixels::of<float>(1);
    VectorBatch normals;
    FloatBatch is_building;
    for (int y = 0; y < map_tile_side; ++y) {
        surface.row(y, normals, is_building);
        write_row(view, y, nodata, pixels,
                  [&](int x) { return value(normals[0][x], normals[1][x], normals[2][x]); });
    }
    return pixels;
}

}  // namespace cesium_terrain
