// What a tileset remembers of the run that wrote it, so that an update needs no options and can
// tell what has changed. Tilesets are published, so it has checksums in place of the sources'
// names.
#pragma once

#include "gdal_driver/jobs/tile/dem_survey.hpp"
#include "gdal_driver/jobs/tile/tile_report.hpp"

namespace cesium_terrain {

std::string write_notes(const MosaicRequest& request, const TileSettings& settings,
                        const std::vector<Dem>& dems, bool has_base);

/// Gives the request the last run's options where it has none. Throws if it asks for tiles that
/// could not stand beside the old ones, or lacks what the last run was given.
void inherit_options(const std::string& notes, bool has_base, MosaicRequest& request);

/// Throws if none of the last run's sources is left, since the user may have meant to add to them.
SourceChanges changes_since(const std::string& notes, const std::vector<Dem>& dems);

}  // namespace cesium_terrain
