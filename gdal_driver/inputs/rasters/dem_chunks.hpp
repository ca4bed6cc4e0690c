// A DEM's heights in chunks of whole blocks. A GDAL dataset serves one thread at a time, so each
// thread decodes with one of its own, and all share what has been decoded.
#pragma once

#include <gdal_priv.h>

#include "core/base/cache.hpp"
#include "core/base/context.hpp"
#include "core/base/pool.hpp"
#include "core/geo/geometry.hpp"

namespace cesium_terrain {

class DemChunks {
public:
    using Open = std::function<std::shared_ptr<GDALDataset>()>;
    /// Calls its argument with a dataset that no other thread uses meanwhile.
    using Lend = std::function<void(const std::function<void(GDALDataset&)>&)>;

    /// Null unless `dem` is a VRT or a GeoTIFF, in an ordinary file, and has several chunks. `open`
    /// opens it again, and `lend` lends `dem` itself, for when the file has gone or changed.
    static std::unique_ptr<DemChunks> of(GDALDataset& dem, double unit_m, const Open& open,
                                         Lend lend, const Context& context);

    DemChunks(GDALDataset& dem, glm::ivec2 chunk_size, double unit_m, const Open& open, Lend lend,
              const Context& context);

    /// The posts from `first` on, in metres, with NaN for nodata. All are inside the raster.
    void read(glm::ivec2 first, GridView<float> heights_m) const;

    float highest_m() const;

private:
    struct Chunk {
        Grid<float> heights_m;

        std::size_t memory_bytes() const { return heights_m.size() * sizeof(float); }
    };

    /// Null if the file has gone or changed.
    using Reader = std::shared_ptr<GDALDataset>;

    /// Chunks are counted row by row.
    std::shared_ptr<const Chunk> chunk(std::int64_t index) const;
    glm::ivec2 corner_of(std::int64_t index) const;

    glm::ivec2 size_;
    glm::ivec2 chunk_size_;
    glm::i64vec2 counts_;
    double unit_m_;
    Lend lend_;
    mutable Pool<Reader> readers_;
    mutable Cache<std::int64_t, Chunk> cache_;
    std::shared_ptr<const Workers> workers_;
};

}  // namespace cesium_terrain
