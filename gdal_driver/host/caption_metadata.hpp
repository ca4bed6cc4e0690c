// A map carries its caption in the metadata domain FIGURE, so that whoever saves it can colour it
// or make a figure of it.
#pragma once

#include <gdal_priv.h>

#include "core/render/figure/figure.hpp"

namespace cesium_terrain {

void store_caption(const Caption& caption, GDALDataset& map);

/// The scale and north are not stored. What any other raster lacks is empty.
Caption stored_caption(GDALDataset& map);

}  // namespace cesium_terrain
