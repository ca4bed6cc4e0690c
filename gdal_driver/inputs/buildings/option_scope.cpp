#include "gdal_driver/inputs/buildings/option_scope.hpp"

#include <algorithm>
#include <cmath>

#include "gdal_driver/host/crs.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/url.hpp"

namespace cesium_terrain {
namespace {

OGRFeatureUniquePtr first_feature(OGRLayer& layer) {
    OGRFeatureUniquePtr feature(layer.GetNextFeature());
    layer.ResetReading();
    return feature;
}

/// A GeoJSON file without a CRS claims degrees, whatever its coordinates are.
bool lacks_crs(const BuildingFile& file, OGRLayer& layer) {
    const OGRSpatialReference* crs = layer.GetSpatialRef();
    if (file.is_in_given_crs || crs == nullptr || crs->IsEmpty() || crs->IsLocal() != 0) {
        return true;
    }
    const OGRFeatureUniquePtr feature = crs->IsGeographic() != 0 ? first_feature(layer) : nullptr;
    OGREnvelope box;
    if (feature && feature->GetGeometryRef() != nullptr) {
        feature->GetGeometryRef()->getEnvelope(&box);
    }
    return box.IsInit() != 0 && (std::abs(box.MinX) > 360 || std::abs(box.MinY) > 90);
}

}  // namespace

bool takes_condition(OGRLayer& layer, const std::string& where) {
    const ErrorTrap trap;
    const bool is_taken = layer.SetAttributeFilter(where.c_str()) == OGRERR_NONE;
    if (is_taken) {
        first_feature(layer);  // A database only looks at a condition when it is read.
    }
    layer.SetAttributeFilter(nullptr);
    return is_taken && !trap.failed();
}

Options OptionScope::options_for(const std::string& path, const BuildingFile& file,
                                 OGRLayer& layer) {
    std::vector<std::string> dropped;
    const auto drop_unless = [&](const char* option, const Test& suits) {
        if (!options_.text(option) || options_.list("BUILDINGS").size() < 2) {
            return false;
        }
        if (suits(file, layer)) {
            suiting_.insert(option);
            return false;
        }
        const bool drops = suits_another(option, path, suits);
        if (drops) {
            dropped.emplace_back(option);
        }
        return drops;
    };
    const auto value = [this](const char* option) { return options_.text(option).value_or(""); };

    // A CRS that is the file's own changes nothing, so no other file needs to be opened for it.
    if (const OGRSpatialReference* own = layer.GetSpatialRef();
        own == nullptr || file.is_in_given_crs || !options_.text("BUILDINGS_CRS") ||
        crs_from_user(value("BUILDINGS_CRS")).IsSame(own) == 0) {
        drop_unless("BUILDINGS_CRS", lacks_crs);
    }
    for (const char* option : {"HEIGHT_FIELD", "STOREYS_FIELD"}) {
        drop_unless(option, [&](const BuildingFile&, OGRLayer& any) {
            return find_field(*any.GetLayerDefn(), {value(option), "other_tags"}) >= 0;
        });
    }
    if (drop_unless("WHERE", [&](const BuildingFile&, OGRLayer& any) {
            return takes_condition(any, value("WHERE"));
        })) {
        CPLError(CE_Warning, CPLE_AppDefined,
                 "%s: lacks the fields of WHERE (--where), so all of its buildings are drawn",
                 without_secrets(path).c_str());
    }
    return options_.without(dropped);
}

bool OptionScope::suits_another(const std::string& option, const std::string& path,
                                const Test& suits) {
    if (!looked_for_.insert(option).second) {
        return suiting_.contains(option);
    }
    const ErrorTrap warnings_come_when_it_is_read;
    for (const std::string& other : options_.list("BUILDINGS")) {
        if (other == path || suiting_.contains(option)) {
            continue;
        }
        const BuildingFile file = BuildingFile::open(other, options_);
        if (std::ranges::any_of(file.layers, [&](OGRLayer* any) { return suits(file, *any); })) {
            suiting_.insert(option);
        }
    }
    return suiting_.contains(option);
}

}  // namespace cesium_terrain
