#include "gdal_driver/inputs/buildings/option_scope.hpp"

#include "core/stores/url.hpp"
#include "gdal_driver/host/crs.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {
namespace {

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

BuildingRequest OptionScope::request_for(const std::string& path, const BuildingFile& file,
                                         OGRLayer& layer) {
    BuildingRequest own = request_;
    const bool is_proposal = request_.is_proposal(path);
    if (is_proposal) {
        own.where = own.id_field = own.colour_field = std::nullopt;
        own.has_given_default_height = true;  // A missing height is an error of its own.
    }
    const auto drop_unless = [&](std::optional<std::string> BuildingRequest::*option,
                                 const Test& suits) {
        if (!(own.*option) || request_.files.size() + request_.proposal.size() < 2) {
            return;
        }
        const void* key = &(request_.*option);
        if (suits(file, layer)) {
            suits_some_[key] = true;
            return;
        }
        if (!suits_some_.contains(key)) {
            suits_some_[key] = suits_another(path, suits);
        }
        if (suits_some_[key]) {
            (own.*option).reset();
        }
    };
    // A CRS that is the file's own changes nothing, so no other file needs to be opened for it.
    if (const OGRSpatialReference* crs = layer.GetSpatialRef();
        crs == nullptr || file.is_in_given_crs || !own.crs ||
        crs_from_user(*own.crs).IsSame(crs) == 0) {
        drop_unless(&BuildingRequest::crs, lacks_crs);
    }
    for (const auto field : {&BuildingRequest::height_field, &BuildingRequest::storeys_field}) {
        drop_unless(field, [&](const BuildingFile&, OGRLayer& any) {
            return find_field(*any.GetLayerDefn(), {*(request_.*field), "other_tags"}) >= 0;
        });
    }
    drop_unless(&BuildingRequest::where, [&](const BuildingFile&, OGRLayer& any) {
        return takes_condition(any, *request_.where);
    });
    if (request_.where && !own.where && !is_proposal) {
        context_.warn(without_secrets(path),
                      ": lacks the fields of `WHERE`, so all of its buildings are drawn");
    }
    return own;
}

bool OptionScope::suits_another(const std::string& path, const Test& suits) const {
    const ErrorTrap warnings_come_when_it_is_read;
    const auto is_suited = [&](const std::string& other) {
        if (other == path) {
            return false;
        }
        const BuildingFile file = BuildingFile::open(other, request_, context_);
        return std::ranges::any_of(file.layers, [&](OGRLayer* any) { return suits(file, *any); });
    };
    return std::ranges::any_of(request_.files, is_suited) ||
           std::ranges::any_of(request_.proposal, is_suited);
}

}  // namespace cesium_terrain
