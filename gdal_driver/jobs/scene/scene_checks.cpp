#include "gdal_driver/jobs/scene/scene_checks.hpp"

#include "core/base/error.hpp"
#include "core/stores/url.hpp"
#include "gdal_driver/jobs/scene/grid_choice.hpp"

namespace cesium_terrain {
namespace {

std::string building_files(std::vector<std::string> names) {
    std::ranges::transform(names, names.begin(),
                           [](const std::string& name) { return without_secrets(name); });
    return names.size() > 3 ? concat(names.front(), " and ", names.size() - 1, " more files")
                            : join(names, ", ");
}

bool has_skipped(const BuildingCounts& counts, std::string_view words) {
    return std::ranges::any_of(counts.skipped, [&](const auto& reason) {
        return reason.first.find(words) != std::string::npos;
    });
}

}  // namespace

void SceneChecks::refuse(const std::string& message) const {
    if (!request.is_stored) {
        throw Error(message);
    }
    context.warn(message);
}

void SceneChecks::report_none_drawn(const BuildingCounts& counts) const {
    const std::string files = building_files(request.buildings.files);
    if (counts.out_of_reach > 0) {
        context.warn(files, ": ", counts.summary());  // The others may be sound.
    } else if (has_skipped(counts, "off the terrain")) {
        refuse(concat(files, ": ", counts.summary(),
                      ". The terrain has a void there, or their CRS is wrong: fill the void, draw "
                      "them on flat, or give `BUILDINGS_CRS`"));
    } else if (has_skipped(counts, "without an area")) {
        refuse(concat(files, ": ", counts.summary(),
                      ". Buildings must be polygons or solids, but these are points, open lines "
                      "or rows without a geometry"));
    } else if (!counts.skipped.empty()) {
        refuse(concat(files, ": ", counts.summary()));
    } else if (const auto& filter = request.buildings.where) {
        refuse(concat(files, ": no building passes the filter `WHERE`, which is ", *filter));
    } else {
        context.warn(files + ": is empty, so no building is drawn");
    }
}

bool SceneChecks::buildings_read(const std::vector<BuildingLayer>& layers,
                                 const BuildingCounts& counts) const {
    const bool has_any = std::ranges::any_of(layers, &BuildingLayer::has_buildings);
    if (!has_any && !request.buildings.files.empty()) {
        report_none_drawn(counts);
    }
    return has_any;
}

void SceneChecks::buildings_drawn(const LoadedScene& loaded, const BuildingCounts& counts) const {
    const Solids& buildings = loaded.scene.solids;
    const auto stands = [](const Solid& solid) { return solid.kind == SolidKind::building; };
    if (std::ranges::none_of(buildings.all(), stands)) {
        return report_none_drawn(counts);
    }
    for (const auto& [file, doubt] : counts.doubts) {
        context.warn(without_secrets(file), ": ", doubt);
    }
    if (std::none_of(buildings.all().begin(), buildings.all().end(), [&](const Solid& solid) {
            return stands(solid) && buildings.box_of(solid).overlaps_in_plan(loaded.pixels());
        })) {
        context.warn(building_files(request.buildings.files),
                     ": no building is on the map, which spans ", describe(loaded.grid),
                     ". Unless that is meant, their x and y may be swapped, or their CRS wrong: "
                     "give `BUILDINGS_CRS`");
    }
}

void SceneChecks::zone(const LoadedScene& loaded, double unix_s) const {
    constexpr double farthest_h = 3.6;  // Western China's clocks are three hours ahead of its sun.
    const double lon_deg = loaded.lon_lat_deg().x;
    const double ahead_s =
        request.sun.clock().local_s(unix_s, lon_deg) - Clock().local_s(unix_s, lon_deg);
    if (const double apart_h = std::abs(std::remainder(ahead_s, seconds_per_day)) / 3600;
        apart_h > farthest_h) {
        context.warn("The clocks of ", request.sun.clock().name(), " are ", std::lround(apart_h),
                     " hours from the sun at the scene's longitude of ", std::lround(lon_deg),
                     "; check `ZONE`");
    }
}

void SceneChecks::drape(const LoadedScene& loaded, Sight sight) const {
    if (!loaded.drape) {
        return;
    }
    const MapGrid image = MapGrid::of(*loaded.drape);
    if (meet(image, loaded.grid)) {
        return;
    }
    const bool is_on_terrain =
        loaded.terrain.dataset && meet(image, MapGrid::of(*loaded.terrain.dataset));
    if (is_on_terrain && sight == Sight::whole_terrain) {
        return;
    }
    const std::string message =
        concat(without_secrets(request.drape.value_or("")), ": the drape misses the map: it spans ",
               describe(image), ", and the map ", describe(loaded.grid),
               ". It may be another sheet, or have its x and y swapped; if its CRS is wrong, "
               "assign the right one with gdal_translate -a_srs");
    if (is_on_terrain && request.grid.has_place()) {
        context.warn(message);
    } else {
        refuse(message);
    }
}

}  // namespace cesium_terrain
