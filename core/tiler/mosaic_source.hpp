// One source of a mosaic: a DEM, or several sheets that join as one. It is asked in the posts of
// its own level, counted from the tiling's north-west corner, and from any thread.
#pragma once

#include "core/tiler/tile_draft.hpp"

namespace cesium_terrain {

class MosaicSource {
public:
    struct Sheet {
        LonLatBox bounds;         ///< West is greater than east across the antimeridian.
        std::uint32_t stamp = 0;  ///< It changes with the file, and with how the file is read.
    };

    virtual ~MosaicSource() = default;

    /// False only if there is no height between the samples.
    virtual bool may_have_data(const SampleWindow& area) const = 0;

    /// Metres above the ellipsoid, or NaN. The same window always gives the same bits.
    virtual PostGrid heights_m(const SampleWindow& window) const = 0;

    /// The pixels on a tile of its level, out to border_reach, where they are the same for each
    /// tile that asks. There are none if they are so much finer than the posts as to be averaged.
    virtual std::vector<SourcePixel> pixels_on(const TileKey& key) const = 0;

    int level = 0;  ///< The deepest that it is written to.
    std::vector<Sheet> sheets;
};

/// The smallest box around the sources and more `boxes`. It may cross the antimeridian.
LonLatBox box_around(const std::vector<const MosaicSource*>& sources,
                     std::vector<LonLatBox> boxes = {});

}  // namespace cesium_terrain
