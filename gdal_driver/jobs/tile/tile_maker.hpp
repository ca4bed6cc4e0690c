// Where a write's tiles come from: a DEM, or another tileset.
#pragma once

#include <gdal_priv.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/context.hpp"
#include "core/tiler/pyramid.hpp"
#include "gdal_driver/inputs/rasters/sheets.hpp"
#include "gdal_driver/jobs/tile/source_heights.hpp"
#include "gdal_driver/jobs/tile/tile_request.hpp"

namespace cesium_terrain {

/// Makes a tileset in parts that wait for nothing of each other. A part gives the same bytes on any
/// thread and in any run.
class TileMaker {
public:
    /// What is kept of a finished part.
    struct Summary {
        std::uint32_t source_checksum = 0;
        SubtreeTop top;
    };

    virtual ~TileMaker() = default;

    const TileSettings& settings() const { return settings_; }
    const SourceHeights& heights() const { return heights_; }

    /// West is greater than east if the source crosses the antimeridian.
    const LonLatBox& bounds() const { return bounds_; }

    /// A part's tiles are at or under its key, within coverage_depth.
    const std::vector<TileKey>& parts() const { return parts_; }

    /// Tells most other sources from this one, and reads little of it.
    virtual std::uint32_t fingerprint() const = 0;

    virtual Summary make_part(const TileKey& part, const EmitTile& emit) const = 0;

    /// The checksum that make_part() would give.
    virtual std::uint32_t source_checksum(const TileKey& part) const = 0;

    /// Emits the tiles that belong to no part. It asks `top_of` about every part.
    virtual void make_top(const std::function<SubtreeTop(const TileKey&)>& top_of,
                          const EmitTile& emit) const = 0;

protected:
    /// Throws if so many parts would make more tiles than can be written.
    static void check_part_count(double parts) {
        constexpr std::int64_t most = 1 << 22;
        if (parts > most) {
            throw Error("would make about ", std::int64_t(parts * 85 / 1e6),
                        " million tiles, past the limit of ", most * 85 / 1'000'000,
                        " million; lower MAXZOOM or narrow the source");
        }
    }

    TileSettings settings_;
    SourceHeights heights_;
    LonLatBox bounds_;
    std::vector<TileKey> parts_;
};

// In both, `gzip` is the default of COMPRESS, and `dem` and `sheets` outlive the maker.

/// Tiles of one depth from any raster.
std::unique_ptr<TileMaker> tile_dem(GDALDataset& dem, const Sheets& sheets,
                                    const TileRequest& request, bool gzip, const Context& context);

/// Tiles that follow those of a tileset. Null unless `dem` is one, or a plain window of one.
std::unique_ptr<TileMaker> copy_tileset(GDALDataset& dem, const Sheets& sheets,
                                        const TileRequest& request, bool gzip);

}  // namespace cesium_terrain
