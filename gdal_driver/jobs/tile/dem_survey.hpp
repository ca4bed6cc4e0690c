// What the writer must know of a DEM before it reads any height. All are surveyed before anything
// is written, and then closed, so that a bad one is found at once and thousands need no file
// handles.
#pragma once

#include "gdal_driver/inputs/rasters/sheet_field.hpp"
#include "gdal_driver/jobs/tile/dem_extent.hpp"
#include "gdal_driver/jobs/tile/source_heights.hpp"
#include "gdal_driver/jobs/tile/source_list.hpp"

namespace cesium_terrain {

struct Dem {
    std::string name;  ///< Without secrets.
    Sheet sheet;
    DemExtent extent;
    SourceHeights heights;
    double offset_m = 0;
    bool may_have_fill = false;  ///< It is a Cesium tileset.
    std::optional<int> given_level;
    std::string lattice;  ///< The same for all whose pixels line up. Empty if it can join none.
    std::string reading;  ///< Its place, its size and what its numbers mean.
    std::uint32_t file_stamp = 0;  ///< It changes with its files, and with its nodata value.
};

/// From the sizes and times of a dataset's files, and of those behind its VRTs. One without files
/// may always have changed.
std::uint32_t stamp_of_files(GDALDataset& dem, int nestings_left = 8);

/// Safe to use from several threads.
class DemSurvey {
public:
    /// `usual` holds for DEMs that do not say otherwise.
    DemSurvey(const TileSettings& settings, HeightOptions usual)
        : extents_(settings.tiling),
          extra_levels_(settings.extra_levels()),
          usual_(std::move(usual)) {}

    /// `open` gives the dataset whenever it is needed. Throws if it is no DEM, or has no place.
    Dem of(const NamedSource& source, std::function<std::shared_ptr<GDALDataset>()> open);

    /// Each error names its source.
    std::vector<Dem> of_all(const std::vector<NamedSource>& sources, const Context& context);

private:
    DemExtents extents_;
    int extra_levels_;
    Datums datums_;
    HeightOptions usual_;
};

}  // namespace cesium_terrain
