// The metadata by which an exported DEM says what its heights are above. gdalwarp copies metadata
// even when it converts the heights, so a few of them are recorded too, which tell later whether
// the tag still holds.
#pragma once

#include <gdal_priv.h>

#include <span>
#include <string>

namespace cesium_terrain {

inline constexpr const char* datum_tag = "VERTICAL_CRS";
inline constexpr const char* datum_samples_tag = "VERTICAL_CRS_SAMPLES";

/// A height above the tagged datum, as it was exported.
struct DatumSample {
    double lon_deg = 0;
    double lat_deg = 0;
    double height_m = 0;
    double datum_m = 0;  ///< Above the ellipsoid.
};

/// The value of datum_samples_tag. Samples without a height are left out.
std::string describe_samples(std::span<const DatumSample> samples);

/// What has become of the heights since they were tagged.
enum class TaggedHeights {
    unknown,  ///< There is no sample to go by, or the datum is too near the ellipsoid.
    unchanged,
    on_ellipsoid,
    lowered_twice,  ///< Converted to the datum once more.
    changed         ///< In some other way.
};

TaggedHeights compare_with_samples(GDALDataset& dem);

}  // namespace cesium_terrain
