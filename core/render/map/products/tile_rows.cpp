#include "core/render/map/products/tile_rows.hpp"

namespace cesium_terrain {
namespace {

VECTORIZED void add_building_slopes(const TopView& view, int y, FloatBatch& slope_x,
                                    FloatBatch& slope_y, FloatBatch& is_building) {
    const int stride = view.heights_m.width();
    const float* own = MapTile::inner(view.heights_m).row(y);
    const std::uint32_t* seen = MapTile::inner(view.triangles).row(y);
    std::array<std::uint32_t, map_tile_side + 2> columns;
    for (int x = -1; x <= map_tile_side; ++x) {
        columns[x + 1] = seen[x - stride] & seen[x] & seen[x + stride];
    }
#pragma omp simd
    for (int x = 0; x < map_tile_side; ++x) {
        const int is_near = -int((columns[x] & columns[x + 1] & columns[x + 2]) != no_triangle);
        const glm::vec2 horn = horn_slope(own + x - stride, own + x, own + x + stride);
        slope_x[x] = select(is_near, std::isnan(horn.x) ? 0 : horn.x, slope_x[x]);
        slope_y[x] = select(is_near, std::isnan(horn.y) ? 0 : horn.y, slope_y[x]);
        is_building[x] = seen[x] != no_triangle ? 1 : 0;
    }
}

}  // namespace

void SurfaceNormals::row(int y, VectorBatch& normals, FloatBatch& is_building) const {
    FloatBatch slope_x;
    FloatBatch slope_y;
    slopes_.row({1, y + 1}, slope_x, slope_y);
    if (view_.has_buildings()) {
        add_building_slopes(view_, y, slope_x, slope_y, is_building);
    }
    tile_.frames().normals(y, slope_x.data(), slope_y.data(), normals);
}

}  // namespace cesium_terrain
