// What the ground and the roofs receive from all of a scene's beams: a share of the sky's light,
// or the energy of a period.

#include "core/render/map/products/measures.hpp"
#include "core/render/map/products/tile_rows.hpp"

namespace cesium_terrain {
namespace {

constexpr float exposure_nodata = -1;

/// The normals of the very surface under each sample. Unlike SurfaceNormals, they show no walls.
std::vector<VectorBatch> own_normals(const MapTile& tile, const TopView& view) {
    std::vector<VectorBatch> rows(map_tile_side);
    const Slopes slopes = tile.ground_slopes();
    FloatBatch slope_x;
    FloatBatch slope_y;
    for (int y = 0; y < map_tile_side; ++y) {
        slopes.row({1, y + 1}, slope_x, slope_y);
        for (int x = 0; view.has_buildings() && x < map_tile_side; ++x) {
            if (const std::uint32_t roof = view.triangles.at(x + 1, y + 1); roof != no_triangle) {
                const glm::vec2 slope = tile.slope_of(roof);
                slope_x[x] = slope.x;
                slope_y[x] = slope.y;
            }
        }
        tile.frames().normals(y, slope_x.data(), slope_y.data(), rows[y]);
    }
    return rows;
}

/// `beam` points to the light, and is as long as its weight.
VECTORIZED void add_beam(const std::vector<VectorBatch>& normals, glm::vec3 beam,
                         const Grid<float>& passing, Grid<float>& sums) {
    for (int y = 0; y < map_tile_side; ++y) {
        const VectorBatch& normal = normals[y];
        const float* const share = passing.row(y);
        float* const sum = sums.row(y);
#pragma omp simd
        for (int x = 0; x < map_tile_side; ++x) {
            const float facing =
                normal[0][x] * beam.x + normal[1][x] * beam.y + normal[2][x] * beam.z;
            sum[x] += share[x] * (facing > 0 ? facing : 0);
        }
    }
}

TilePixels draw_exposure(MapTile& tile, float most) {
    const TopView view = tile.top_view(tile.ground_m());
    const std::vector<VectorBatch> normals = own_normals(tile, view);
    Grid<float> sums(map_tile_side, map_tile_side);
    for (const Beam& beam : tile.scene().beams) {
        add_beam(normals, tile.shadow_ray(beam.sun).to_light * beam.weight,
                 tile.sunlit(beam.sun, view), sums);
    }
    return where_covered(view, exposure_nodata,
                         [&](int x, int y) { return std::min(sums.at(x, y), most); });
}

/// It ends at about what the best tilted surface would get in the open.
Legend irradiation_legend(const Scene& scene) {
    Vec3 best(0, 0, 1e-9);
    for (const Beam& beam : scene.beams) {
        best += beam.sun.seen_from(scene.axes) * beam.weight;
    }
    double most = 0;
    for (const Beam& beam : scene.beams) {
        most += beam.weight *
                std::max(0.0, glm::dot(glm::normalize(best), beam.sun.seen_from(scene.axes)));
    }
    const double step = round_step(std::max(most, 0.01) / 20);
    return {"Irradiation, kWh/m²", 0, std::max(1.0, std::ceil(most / step)) * step, inferno()};
}

}  // namespace

extern const MapProduct sky_view_product{
    .name = "sky-view",
    .draw = [](MapTile& tile) { return draw_exposure(tile, 1); },
    .pixel = MapProduct::Pixel::float32,
    .nodata = exposure_nodata,
    .unit = "of open sky",
    .sunlight = MapProduct::Sunlight::whole_sky,
    .shadows = MapProduct::Shadows::always,
    .legend =
        [](const Scene&) {
            return Legend{"Share of the sky's light", 0, 1, cividis()};
        },
    .measure = measure_beams<Incidence::cosine>,
};

extern const MapProduct irradiation_product{
    .name = "irradiation",
    .draw = [](MapTile& tile) { return draw_exposure(tile, infinity); },
    .pixel = MapProduct::Pixel::float32,
    .nodata = exposure_nodata,
    .unit = "kWh/m2",
    .sunlight = MapProduct::Sunlight::energy,
    .shadows = MapProduct::Shadows::always,
    .legend = irradiation_legend,
    .measure = measure_beams<Incidence::cosine>,
};

}  // namespace cesium_terrain
