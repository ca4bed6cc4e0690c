#include "gdal_driver/host/crs.hpp"

#include <cmath>
#include <limits>
#include <vector>

#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {

OGRSpatialReference crs_from_epsg(int code) {
    const ErrorTrap trap;
    OGRSpatialReference crs;
    trap.check(crs.importFromEPSG(code) == OGRERR_NONE);
    crs.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    return crs;
}

OGRSpatialReference crs_from_user(const std::string& definition) {
    const ErrorTrap trap;
    OGRSpatialReference crs;
    if (crs.SetFromUserInput(definition.c_str()) != OGRERR_NONE) {
        throw Error('"', definition, "\" is not a known CRS; write one such as EPSG:32632");
    }
    crs.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    return crs;
}

OGRSpatialReference horizontal_part(const OGRSpatialReference& crs) {
    OGRSpatialReference flat = crs;
    if (!flat.IsEmpty() && flat.GetAxesCount() > 2) {
        std::vector<int> axes = crs.GetDataAxisToSRSAxisMapping();
        axes.resize(2);
        flat.DemoteTo2D(nullptr);
        flat.SetDataAxisToSRSAxisMapping(axes);
    }
    return flat;
}

double z_unit_of(const OGRSpatialReference& crs) {
    if (crs.IsVertical() != 0) {
        return crs.GetTargetLinearUnits("VERT_CS");
    }
    return crs.IsProjected() != 0 ? crs.GetLinearUnits() : 1;
}

bool points_down(const OGRSpatialReference& crs) {
    OGRAxisOrientation direction = OAO_Up;
    return crs.GetAxesCount() == 3 && crs.GetAxis(nullptr, 2, &direction) != nullptr &&
           direction == OAO_Down;
}

std::string to_wkt(const OGRSpatialReference& crs) {
    char* wkt = nullptr;
    crs.exportToWkt(&wkt, std::array<const char*, 2>{"FORMAT=WKT2", nullptr}.data());
    return take_text(wkt);
}

std::string definition_of(const OGRSpatialReference& crs) {
    const char* authority = crs.GetAuthorityName(nullptr);
    if (const char* code = crs.GetAuthorityCode(nullptr); authority != nullptr && code != nullptr) {
        return concat(authority, ':', code);
    }
    const ErrorTrap some_have_no_such_form;
    char* text = nullptr;
    crs.exportToWkt(&text, std::array<const char*, 2>{"FORMAT=WKT1", nullptr}.data());
    const std::string wkt = take_text(text);
    return wkt.empty() ? to_wkt(crs) : wkt;
}

Reprojection::Reprojection(const OGRSpatialReference& from, const OGRSpatialReference& to) {
    const OGRSpatialReference source = horizontal_part(from);
    const OGRSpatialReference target = horizontal_part(to);
    if (source.IsEmpty() != target.IsEmpty()) {
        throw Error("a raster without a CRS cannot be matched with data that has one");
    }
    if (source.IsEmpty() || source.IsSame(&target) != 0) {
        return;
    }
    const ErrorTrap trap;
    transform_.reset(OGRCreateCoordinateTransformation(&source, &target));
    if (!transform_) {
        throw Error("there is no way from the CRS \"", source.GetName(), "\" to \"",
                    target.GetName(), '"');
    }
}

void Reprojection::apply(std::span<double> x, std::span<double> y) const {
    if (!transform_ || x.empty()) {
        return;
    }
    const ErrorTrap trap;
    std::vector<int> moved(x.size());
    transform_->Transform(int(x.size()), x.data(), y.data(), nullptr, moved.data());
    for (std::size_t i = 0; i < x.size(); ++i) {
        if (moved[i] == 0 || !std::isfinite(x[i] + y[i])) {
            x[i] = y[i] = std::numeric_limits<double>::quiet_NaN();
        }
    }
}

}  // namespace cesium_terrain
