#include "gdal_driver/inputs/buildings/height_checks.hpp"

#include "core/base/error.hpp"
#include "core/city/height_text.hpp"
#include "core/stores/url.hpp"

namespace cesium_terrain {

void HeightChecks::count(const Building& building, const OGRFeature& feature,
                         const BuildingFields& fields) {
    if (building.is_solid || building.absence != Absence::none) {
        return;
    }
    if (building.height_m) {
        ++known_;
        assumes_metres_ = assumes_metres_ || (known_ <= 20 && fields.assumes_metres(feature));
        like_storeys_ += building.height_m == 1 || building.height_m == 2 ? 1 : 0;
    } else {
        // A part without a height takes its outline's.
        guessed_ += building.is_part && building.family == 0 ? 0 : 1;
    }
    fields.count_likely_fields(feature, building.height_m.has_value(), likely_fields_);
}

void HeightChecks::add(const HeightChecks& other) {
    known_ += other.known_;
    guessed_ += other.guessed_;
    like_storeys_ += other.like_storeys_;
    assumes_metres_ |= other.assumes_metres_;
    for (const auto& [name, count] : other.likely_fields_) {
        likely_fields_[name] += count;
    }
}

void HeightChecks::check(const std::string& path, const BuildingFields& fields,
                         const OGRSpatialReference& crs, const BuildingRequest& request,
                         const Context& context) const {
    const auto warn = [&](const std::string& message) {
        context.warn(without_secrets(path), ": ", message);
    };
    const bool is_mostly_low = known_ >= 10 && 3 * like_storeys_ > known_ && !request.height_unit_m;
    if (known_ > 0 && (fields.may_take_storeys_for_metres() || is_mostly_low)) {
        warn(
            "its heights are read as metres, but look like storeys. If they are, name their field "
            "with `STOREYS_FIELD`; if not, give `HEIGHT_UNIT=m`");
    }
    if (assumes_metres_ && crs.IsProjected() != 0 &&
        std::abs(crs.GetLinearUnits() - metres_per_foot) < 1e-3) {
        warn("its CRS is in feet, but its heights are read as metres. Give `HEIGHT_UNIT=ft` or m");
    }
    if (known_ + guessed_ == 0 || request.has_given_default_height) {
        return;
    }
    std::vector<std::string> likely;
    for (const auto& [name, count] : likely_fields_) {
        if (known_ == 0 || 2 * count > known_ + guessed_) {
            likely.push_back(name);
        }
    }
    if (known_ > 0) {
        if (!likely.empty()) {
            warn(concat(
                "most heights are guessed or counted in storeys, but these unknown fields may hold "
                "them: ",
                join(likely, ", "), ". Name the right one with `HEIGHT_FIELD` or `STOREYS_FIELD`"));
        }
        return;
    }
    if (likely.empty()) {
        warn(
            "no building has a height or storeys, so all get the default height. Name a field "
            "with `HEIGHT_FIELD` or `STOREYS_FIELD`, or choose one height with `DEFAULT_HEIGHT`");
        return;
    }
    const std::string advice = concat(
        "no known field has heights, but these may hold heights or storeys: ", join(likely, ", "),
        ". Name one with `HEIGHT_FIELD` (and `HEIGHT_UNIT=ft` for feet) or `STOREYS_FIELD`, or "
        "give every building one height with `DEFAULT_HEIGHT`");
    if (request.stops_at_unknown_fields.value_or(false)) {
        throw Error(advice);
    }
    warn(advice);
}

}  // namespace cesium_terrain
