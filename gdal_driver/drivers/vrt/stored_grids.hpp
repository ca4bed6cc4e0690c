// A VRT holds pixel windows into the grid that its source had when it was written, and GDAL does
// not notice when that grid has changed. The driver is shown every file that GDAL opens, so it
// notes the VRTs, and can look up in them which grid a source is expected to have.
#pragma once

#include <gdal_priv.h>

#include <optional>
#include <vector>

#include "gdal_driver/drivers/vrt/open_request.hpp"
#include "gdal_driver/host/compat.hpp"

namespace cesium_terrain {

/// What a VRT says about the grid of one of its sources.
struct StoredGrid {
    int overview = -1;  ///< The rest describes this overview; -1 is the raster itself.
    std::optional<std::array<int, 2>> size;
    std::array<double, 2> window_end{};
    std::optional<GeoTransform> transform;

    bool fits(GDALDataset& dataset) const;
};

/// Remembers the name of the file, if it is a VRT. Cheap enough for every file that GDAL opens.
void note_if_vrt(const GDALOpenInfo& file);

/// Remembers that a VRT, which may never be a file, is being built on this dataset's grid.
void note_new_vrt(const OpenRequest& source, GDALDataset& dataset);

/// What the VRT that is now opening `source` says about its grid. If that may be one of several
/// VRTs, what all of them say.
std::vector<StoredGrid> stored_grids_of(const OpenRequest& source);

}  // namespace cesium_terrain
