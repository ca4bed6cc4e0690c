#pragma once

#include <gdal_priv.h>

#include <functional>
#include <memory>

#include "core/base/cache.hpp"
#include "core/base/grid.hpp"
#include "core/base/pool.hpp"
#include "core/base/workers.hpp"
#include "core/geo/geometry.hpp"

namespace cesium_terrain {

/// The configuration option that lets a plain GeoTIFF be mapped into memory. A mapped file that is
/// cut short ends the process, so it is off in hosts such as QGIS, which have other work to lose.
inline constexpr const char* map_dem_setting = "CESIUM_TERRAIN_MAP_DEM";

/// A DEM's heights in chunks of whole blocks. A GDAL dataset serves one thread at a time, so each
/// thread decodes with one of its own, and all share what has been decoded. A mapped file needs no
/// decoding, and none of it is kept.
class DemChunks {
public:
    using Open = std::function<std::shared_ptr<GDALDataset>()>;
    /// Calls its argument with a dataset that no other thread uses meanwhile.
    using Lend = std::function<void(const std::function<void(GDALDataset&)>&)>;

    /// Null unless `dem` is a VRT or a compressed or mapped GeoTIFF, in an ordinary file, and has
    /// several chunks. `open` opens it again, and `lend` lends `dem` itself, for when the file has
    /// gone or changed.
    static std::unique_ptr<DemChunks> of(GDALDataset& dem, double unit_m, const Open& open,
                                         Lend lend);

    DemChunks(GDALDataset& dem, glm::ivec2 chunk_size, double unit_m, const Open& open, Lend lend);

    /// The posts from `first` on, in metres, with NaN for nodata. All are inside the raster.
    void read(glm::ivec2 first, GridView<float> heights_m) const;

    float highest_m() const;

private:
    struct Chunk {
        Grid<float> heights_m;

        std::size_t memory_bytes() const { return heights_m.size() * sizeof(float); }
    };

    struct Reader {
        std::shared_ptr<GDALDataset> dem;  ///< Null if the file has gone or changed.
        std::int64_t posts_read = 0;
    };

    /// Reads past the cache.
    void decode(glm::ivec2 first, GridView<float> heights_m) const;

    /// They count row by row.
    std::shared_ptr<const Chunk> chunk(std::int64_t index) const;
    glm::ivec2 corner_of(std::int64_t index) const;

    glm::ivec2 size_;
    glm::ivec2 chunk_size_;
    glm::i64vec2 counts_;
    double unit_m_;
    bool is_mapped_;
    Lend lend_;
    Open open_if_same_;
    mutable Pool<Reader> readers_;
    mutable Cache<std::int64_t, Chunk> cache_;
    Workers workers_;
};

}  // namespace cesium_terrain
