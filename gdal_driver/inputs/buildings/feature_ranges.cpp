#include "gdal_driver/inputs/buildings/feature_ranges.hpp"

#include <array>

#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"

namespace cesium_terrain {
namespace {

std::string escaped(const char* text, int scheme) {
    return take_text(CPLEscapeString(text, -1, scheme));
}

/// SQLite keeps such a table in the order of its ids, and none of them is null.
bool is_keyed_table(GDALDataset& file, OGRLayer& layer) {
    const ErrorTrap a_failure_means_no;
    const std::string query =
        concat("SELECT 1 FROM pragma_table_info('", escaped(layer.GetName(), CPLES_SQL),
               "') WHERE pk = 1 AND upper(type) = 'INTEGER' AND name = '",
               escaped(layer.GetFIDColumn(), CPLES_SQL), '\'');
    OGRLayer* const keys = file.ExecuteSQL(query.c_str(), nullptr, nullptr);
    const bool has_key = keys != nullptr && OGRFeatureUniquePtr(keys->GetNextFeature()) != nullptr;
    file.ReleaseResultSet(keys);
    return has_key;
}

bool can_begin_anywhere(GDALDataset& file, OGRLayer& layer) {
    const std::string_view driver = file.GetDriverName();
    // Other threads would not have the caller's credentials, or would inflate an archive again.
    return !is_virtual(file.GetDescription()) &&
           (driver == "ESRI Shapefile" || (driver == "GPKG" && is_keyed_table(file, layer)));
}

/// In others, such as a VRT, the geometry may come from a field.
bool can_ignore_fields(GDALDataset& file) {
    constexpr std::array<std::string_view, 5> drivers = {"ESRI Shapefile", "FlatGeobuf", "GPKG",
                                                         "OpenFileGDB", "Parquet"};
    return std::ranges::find(drivers, file.GetDriverName()) != drivers.end();
}

}  // namespace

FeatureRanges::FeatureRanges(GDALDataset& file, OGRLayer& layer, int most,
                             const std::vector<std::string>& ignored_fields)
    : layer_(layer),
      path_(file.GetDescription()),
      layer_name_(layer.GetName()),
      ignored_fields_(can_ignore_fields(file) ? to_string_list(ignored_fields) : CPLStringList()) {
    if (most > 1 && can_begin_anywhere(file, layer)) {
        constexpr GIntBig worth_opening_again = 20'000;
        features_ = layer.GetFeatureCount(FALSE);
        ranges_ = std::clamp<GIntBig>(features_ / worth_opening_again, 1, most);
    }
}

void FeatureRanges::read(std::size_t range,
                         const std::function<void(const OGRFeature&)>& visit) const {
    const ErrorTrap trap;
    const GDALDatasetUniquePtr again = range > 0 ? open_dataset(path_, GDAL_OF_VECTOR) : nullptr;
    OGRLayer& layer = again ? *chosen_layers(*again, layer_name_).front() : layer_;
    layer.SetIgnoredFields(const_cast<const char**>(ignored_fields_.List()));
    const GIntBig begin = range > 0 ? first_id(range) : GINTBIG_MIN;
    const GIntBig last = range + 1 < ranges_ ? first_id(range + 1) - 1 : GINTBIG_MAX;
    if (ranges_ > 1 && *layer.GetFIDColumn() != '\0') {
        const std::string filter = concat('"', escaped(layer.GetFIDColumn(), CPLES_SQLI),
                                          "\" BETWEEN ", begin, " AND ", last);
        trap.check(layer.SetAttributeFilter(filter.c_str()) == OGRERR_NONE);
    } else if (range > 0) {
        trap.check(layer.SetNextByIndex(begin) == OGRERR_NONE);
    }
    // An index has an order of its own, which would change with the filter.
    const bool needs_sorting = layer.GetSpatialFilter() != nullptr;
    std::vector<OGRFeatureUniquePtr> found;
    for (OGRFeatureUniquePtr feature(layer.GetNextFeature()); feature && feature->GetFID() <= last;
         feature.reset(layer.GetNextFeature())) {
        if (needs_sorting) {
            found.push_back(std::move(feature));
        } else {
            visit(*feature);
        }
    }
    std::ranges::stable_sort(found, {}, [](const auto& feature) { return feature->GetFID(); });
    for (OGRFeatureUniquePtr& feature : found) {
        visit(*std::exchange(feature, nullptr));
    }
    trap.check();
}

bool narrow_to(const Box& box, double turn, GDALDataset& file, OGRLayer& layer) {
    const ErrorTrap a_failure_means_no;
    // These two keep a box with each feature, and so are quick even without an index.
    const std::string_view driver = file.GetDriverName();
    if (layer.TestCapability(OLCFastSpatialFilter) == 0 && driver != "ESRI Shapefile" &&
        driver != "GPKG") {
        return false;
    }
    if (OGREnvelope all; layer.GetExtent(&all, FALSE) == OGRERR_NONE) {
        const Vec2 low(all.MinX, all.MinY);
        const Vec2 high(all.MaxX, all.MaxY);
        const Vec2 shared =
            glm::max(glm::min(high, Vec2(box.high)) - glm::max(low, Vec2(box.low)), 0.0);
        // Much of a layer is read sooner in ranges.
        if (4 * shared.x * shared.y > (high.x - low.x) * (high.y - low.y) ||
            (turn > 0 && (high.x >= box.low.x + turn || low.x <= box.high.x - turn))) {
            return false;
        }
    }
    layer.SetSpatialFilterRect(box.low.x, box.low.y, box.high.x, box.high.y);
    return true;
}

}  // namespace cesium_terrain
