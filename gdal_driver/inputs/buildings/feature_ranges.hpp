// Reads a large layer on several threads, or only the part of it that a map needs.
#pragma once

#include <ogrsf_frmts.h>

#include <functional>
#include <string>
#include <vector>

#include "core/geo/geometry.hpp"

namespace cesium_terrain {

/// A layer's features in consecutive ranges, which threads can read side by side. Only a large
/// GeoPackage table or Shapefile has several, since they can begin at any feature.
class FeatureRanges {
public:
    /// The layer may have a filter only if `most` is 1.
    FeatureRanges(GDALDataset& file, OGRLayer& layer, int most,
                  const std::vector<std::string>& ignored_fields);

    std::size_t size() const { return ranges_; }

    /// Visits one range's features in order, also under a spatial filter. Throws if any cannot be
    /// read.
    void read(std::size_t range, const std::function<void(const OGRFeature&)>& visit) const;

private:
    GIntBig first_id(std::size_t range) const {
        return features_ / GIntBig(ranges_) * GIntBig(range);
    }

    OGRLayer& layer_;
    std::string path_;
    std::string layer_name_;
    CPLStringList ignored_fields_;
    GIntBig features_ = 0;
    std::size_t ranges_ = 1;
};

/// Has the source itself pass over the features outside `box`, if that is quicker than reading
/// them. Returns whether it does. The layer's x repeats after `turn`, unless that is 0.
bool narrow_to(const Box& box, double turn, GDALDataset& file, OGRLayer& layer);

}  // namespace cesium_terrain
