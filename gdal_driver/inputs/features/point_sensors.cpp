#include "gdal_driver/inputs/features/point_sensors.hpp"

#include <map>

#include "core/base/error.hpp"
#include "core/city/plan.hpp"
#include "core/geo/compass.hpp"
#include "core/geo/tiling.hpp"

namespace cesium_terrain {
namespace {

/// The middle of a ground-floor window.
constexpr double window_height_m = 1.6;
constexpr double wall_reach_m = 2;

std::vector<std::string> height_names() {
    return {"height",  "height_m", "h",    "above_m", "altura",
            "hauteur", "hoehe",    "höhe", "hoogte",  "höjd"};
}

std::optional<double> angle_deg(const Feature& feature, const std::vector<std::string>& names,
                                bool may_be_compass) {
    std::string text = lower_case(feature.text(names));
    if (text.empty()) {
        return std::nullopt;
    }
    if (const auto number = parse_number_with_any_decimal_mark(text.substr(0, text.find("°")))) {
        return number;
    }
    for (const char* word : {"north", "east", "south", "west"}) {
        for (std::size_t at = 0; (at = text.find(word)) != std::string::npos;) {
            text.erase(at + 1, std::string_view(word).size() - 1);
        }
    }
    std::erase_if(text, [](char letter) { return letter == '-' || letter == ' '; });
    if (const auto point_deg = compass_point_deg(text); may_be_compass && point_deg) {
        return point_deg;
    }
    throw Error("feature ", feature.row->GetFID(), ": its ", names.front(), " \"",
                feature.text(names), "\" is not a number of degrees",
                may_be_compass ? " or a point of the compass, such as SW" : "");
}

PointSensor sensor_at(const Feature& feature, double ground_m, PointKind kind, const Town& town) {
    constexpr double clearance_m = 0.02;
    if (feature.points.size() != 1) {
        return {&feature, {}, "not a single point"};
    }
    if (std::isnan(ground_m)) {
        return {&feature, {}, "off the terrain"};
    }
    const auto facing = angle_deg(
        feature, {"facing", "facing_deg", "azimuth", "aspect", "orientation", "bearing"}, true);
    const bool is_upright = facing || kind == PointKind::window;
    const double tilt_deg =
        angle_deg(feature, {"tilt", "tilt_deg", "slope"}, false).value_or(is_upright ? 90 : 0);
    const Vec3 normal = SkyAngles{facing.value_or(0), 90 - tilt_deg}.direction();

    Vec3 place = feature.points.front();
    if (const auto height_m = feature.length_m(height_names())) {
        place.z = ground_m + *height_m;
    } else if (place.z == 0) {
        place.z = tilt_deg > 80 ? ground_m + window_height_m
                                : roof_over(town.solids, place).value_or(ground_m);
    }
    if (place.z < ground_m - 0.5) {
        return {&feature, {}, "under the ground", place.z - ground_m};
    }
    place.z = std::max(place.z, ground_m);
    PointSensor own{&feature, Sensor{place + Vec3(0, 0, clearance_m), normal}, "",
                    place.z - ground_m};
    if (tilt_deg > 80) {
        if (const auto on_wall = town.on_nearest_wall(
                place, wall_reach_m, facing ? std::optional(normal) : std::nullopt)) {
            own.sensor = Sensor{on_wall->place, facing ? normal : on_wall->normal};
            return own;
        }
    }
    if (is_inside(town.solids, own.sensor->place)) {
        own.note = "inside a building";
    } else if (!facing && tilt_deg > 0) {
        const Vec3 foot(Vec2(place), ground_m + window_height_m);
        own.note = tilt_deg > 80 && town.on_nearest_wall(foot, wall_reach_m, std::nullopt)
                       ? "higher than the wall beside it"
                       : "without a facing, and not beside a wall";
    }
    own.sensor = own.note.empty() ? own.sensor : std::nullopt;
    return own;
}

}  // namespace

std::unique_ptr<OGRGeometry> PointSensor::geometry() const {
    if (!sensor && (feature->points.empty() || std::isnan(feature->points.front().x))) {
        return nullptr;
    }
    const Vec3 place = sensor ? sensor->place : feature->points.front();
    return std::make_unique<OGRPoint>(place.x, place.y, place.z);
}

std::vector<PointSensor> sensors_at(const FeatureFile& file, PointKind kind, const Town& town,
                                    const Context& context) {
    LargeVector<Vec2> places;
    for (const Feature& feature : file.features) {
        places.emplace_back(feature.points.empty() ? Vec3(no_value) : feature.points.front());
    }
    const LargeVector<float> ground_m =
        town.terrain.heights_at(std::move(places), context.workers());
    std::vector<PointSensor> points;
    std::map<std::string, std::size_t> counts;
    for (const Feature& feature : file.features) {
        points.push_back(about(
            file.name, [&] { return sensor_at(feature, ground_m[points.size()], kind, town); }));
        ++counts[points.back().note];
    }
    std::vector<std::string> reasons;
    for (const auto& [note, count] : counts) {
        if (!note.empty()) {
            reasons.push_back(concat(count, ' ', note));
        }
    }
    if (!points.empty() && !counts.contains("")) {
        throw Error(file.name, ": none of its features can be measured: ", join(reasons, ", "));
    }
    if (!reasons.empty()) {
        context.warn(file.name, ": some features are not measured: ", join(reasons, ", "));
    }
    const auto lacks_height = [](const PointSensor& point) {
        return point.sensor && point.feature->points.front().z == 0 &&
               point.feature->text(height_names()).empty();
    };
    if (const auto count = std::ranges::count_if(points, lacks_height);
        count > 0 && kind == PointKind::window) {
        context.warn(file.name, ": ", count,
                     " of its windows have no field \"height\" and no Z, so they are ",
                     window_height_m, " m above the ground");
    }
    return points;
}

std::vector<Sensor> placed_among(std::span<const PointSensor> points) {
    std::vector<Sensor> sensors;
    for (const PointSensor& point : points) {
        if (point.sensor) {
            sensors.push_back(*point.sensor);
        }
    }
    return sensors;
}

double facing_deg(const Sensor& sensor) {
    return sensor.normal.z > 0.9999 ? no_value : SkyAngles::of(sensor.normal).azimuth_deg;
}

}  // namespace cesium_terrain
