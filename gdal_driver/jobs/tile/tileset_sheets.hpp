// A tileset whose files cannot be kept is read like DEMs: one for each place and depth where it
// ends.
#pragma once

#include "gdal_driver/jobs/tile/source_list.hpp"

namespace cesium_terrain {

/// Replaces each tileset among the sources that is RGB terrain or, with `splits_all`, any tileset.
std::vector<NamedSource> with_tilesets_as_sheets(const std::vector<NamedSource>& sources,
                                                 bool splits_all, const Context& context);

}  // namespace cesium_terrain
