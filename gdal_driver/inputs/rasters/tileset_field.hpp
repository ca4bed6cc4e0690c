// The height field of a tileset. Points lie on the tiles' own triangles, and grids are sampled from
// them without GDAL's reading in between.
#pragma once

#include "gdal_driver/inputs/rasters/gridded_field.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"

namespace cesium_terrain {

/// Where a tileset answers for points.
enum class PointReach {
    raster,    ///< In the extent and on the level that it was opened with, as it is drawn.
    all_tiles  ///< Wherever it has a tile. Unless LEVEL was given, the deepest one answers.
};

class TilesetField final : public GriddedField {
public:
    TilesetField(const std::shared_ptr<TilesetDataset>& tiles, const MapGrid& scene, double unit_m,
                 PointReach reach);

    LargeVector<double> precise_heights_at(LargeVector<Vec2> points,
                                           const Workers& workers) const override;
    void to_cells(std::span<Vec2> points) const override;

private:
    void read_inside(int band, glm::ivec2 shrunk_size, glm::ivec2 first,
                     GridView<float> posts) const override;
    std::optional<double> pixels_per_post_in(const Box& pixels) const override;
    float find_highest_m() const override;
    void to_lon_lat(std::span<Vec2> points) const;

    std::shared_ptr<const TilesetDataset> tiles_;
    const Surface& surface_;
    double unit_m_;
    std::optional<SharedMapping> to_lon_lat_;  ///< Only for PointReach::all_tiles.
};

}  // namespace cesium_terrain
