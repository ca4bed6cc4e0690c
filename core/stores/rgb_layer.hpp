// Finds out what metadata seldom tells of RGB terrain: which tiles there are, how large they are,
// and whether they are terrain at all.
#pragma once

#include "core/stores/store.hpp"

namespace cesium_terrain {

/// The tiles in the manifest's bounds, on its levels from the least to the greatest zoom.
std::vector<TileRegion> tiles_in_bounds(const Manifest& manifest);

/// Completes the manifest of a layer of pictures from a few of its tiles. Throws unless their
/// encoding is known, and gives heights that the Earth has.
void settle_rgb_layer(TileLayer& layer, const StoreOptions& options);

}  // namespace cesium_terrain
