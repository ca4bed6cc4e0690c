// DEMs as the sources of a mosaic: which of them join as one, how deep each goes, and which is on
// top.
#pragma once

#include "core/tiler/mosaic_source.hpp"
#include "gdal_driver/jobs/tile/dem_survey.hpp"

namespace cesium_terrain {

class DemSources {
public:
    /// A `deepest_level` holds back the sources that would go deeper. If none would, it deepens
    /// them all alike.
    /// For RGB terrain, the sources give heights above sea level at the pixels' centres.
    DemSources(std::vector<Dem> dems, const TileSettings& settings,
               std::optional<int> deepest_level, const Workers& workers);
    ~DemSources();

    /// From the bottom up.
    const std::vector<const MosaicSource*>& sources() const { return in_order_; }

    /// The sheets of one of those.
    const std::vector<const Dem*>& dems_of(std::size_t source) const;
    const std::vector<Dem>& dems() const { return dems_; }

private:
    class Source;
    struct Fields;

    std::vector<Dem> dems_;
    Tiling tiling_;
    bool is_for_rgb_;
    std::shared_ptr<const VerticalDatum> geoid_;  ///< If heights must be brought to sea level.
    OpenSheets files_;
    mutable Cache<const Source*, Fields> fields_;
    std::vector<std::unique_ptr<Source>> sources_;
    std::vector<const MosaicSource*> in_order_;
};

}  // namespace cesium_terrain
