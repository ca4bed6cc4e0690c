#pragma once

#include <gdal_priv.h>

#include <optional>
#include <vector>

#include "core/terrain/tiling.hpp"
#include "core/writer/post_grid.hpp"
#include "gdal_driver/scene/dataset_source.hpp"
#include "gdal_driver/vertical_datum.hpp"

namespace cesium_terrain {

/// The first level whose posts are as close together as the DEM's pixels.
int lossless_level(GDALDataset& dem, const Tiling& tiling);

/// A DEM, as ellipsoid heights on the posts of one level.
class PostSource {
public:
    /// `vertical_crs` is empty for heights that are above the ellipsoid already.
    PostSource(GDALDataset& dem, const Tiling& tiling, int level, const std::string& vertical_crs);

    /// West is greater than east if the DEM crosses the antimeridian.
    const LonLatBox& bounds() const { return bounds_; }

    /// The tiles of `root_level` that the DEM may touch, row by row.
    std::vector<TileKey> roots(int root_level) const;

    /// The posts under a tile. Those on its rim have the same bits as its neighbours'. For any
    /// thread.
    PostGrid posts_under(const TileKey& root) const;

private:
    bool may_touch(const TileKey& key) const;
    void sample(glm::dvec2 first, GridView<float> heights_m) const;

    Tiling tiling_;
    int level_;
    LonLatBox bounds_;
    DatasetSource source_;
    std::optional<VerticalDatum> datum_;
};

}  // namespace cesium_terrain
