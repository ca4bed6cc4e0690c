#include "gdal_driver/jobs/scene/scene_checks.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "gdal_driver/host/caller.hpp"
#include "gdal_driver/host/url.hpp"
#include "gdal_driver/jobs/scene/grid_choice.hpp"

namespace cesium_terrain {
namespace {

void warn(const std::string& message) {
    CPLError(CE_Warning, CPLE_AppDefined, "%s", message.c_str());
}

/// A VRT that was stored must go on opening, so for it this is a warning.
void refuse(const std::string& message) {
    if (!is_opened_by_vrt()) {
        throw Error(message);
    }
    warn(message);
}

std::string building_files(const Options& options) {
    std::vector<std::string> names = options.list("BUILDINGS");
    std::transform(names.begin(), names.end(), names.begin(),
                   [](const std::string& name) { return without_secrets(name); });
    return names.size() > 3 ? concat(names.front(), " and ", names.size() - 1, " more files")
                            : join(names, ", ");
}

bool has_skipped(const BuildingCounts& tally, std::string_view words) {
    return std::any_of(tally.skipped.begin(), tally.skipped.end(), [&](const auto& reason) {
        return reason.first.find(words) != std::string::npos;
    });
}

void report_none_drawn(const BuildingCounts& tally, const Options& options) {
    const std::string files = building_files(options);
    if (tally.out_of_reach > 0) {
        warn(concat(files, ": ", tally.summary()));  // The others may be sound.
    } else if (has_skipped(tally, "off the terrain")) {
        refuse(concat(files, ": ", tally.summary(),
                      ". The terrain has a void there, or their CRS is wrong: fill the void, draw "
                      "them on flat, or give --buildings-crs"));
    } else if (has_skipped(tally, "without an area")) {
        refuse(concat(files, ": ", tally.summary(),
                      ". Buildings must be polygons or solids, but these are points, open lines "
                      "or rows without a geometry"));
    } else if (!tally.skipped.empty()) {
        refuse(concat(files, ": ", tally.summary()));
    } else if (const auto filter = options.text("WHERE")) {
        refuse(
            concat(files, ": no building passes the filter WHERE (--where), which is ", *filter));
    } else {
        warn(files + ": is empty, so no building is drawn");
    }
}

}  // namespace

bool check_buildings_read(const std::vector<BuildingLayer>& layers, const BuildingCounts& tally,
                          const Options& options) {
    const bool has_any = std::any_of(layers.begin(), layers.end(), [](const BuildingLayer& layer) {
        return std::any_of(layer.batches.begin(), layer.batches.end(),
                           [](const BuildingBatch& batch) { return !batch.buildings().empty(); });
    });
    if (!has_any && !options.list("BUILDINGS").empty()) {
        report_none_drawn(tally, options);
    }
    return has_any;
}

void check_buildings_drawn(const LoadedScene& loaded, const BuildingCounts& tally,
                           const Options& options) {
    const Solids& buildings = loaded.scene.buildings;
    if (buildings.size() == 0) {
        return report_none_drawn(tally, options);
    }
    for (const auto& [file, doubt] : tally.doubts) {
        warn(concat(without_secrets(file), ": ", doubt));
    }
    const Box map{Vec3(0), Vec3(loaded.grid.width, loaded.grid.height, 0)};
    if (std::none_of(buildings.all().begin(), buildings.all().end(), [&](const Solid& solid) {
            return buildings.box_of(solid).overlaps_in_plan(map);
        })) {
        warn(concat(building_files(options), ": no building is on the map, which spans ",
                    describe(loaded.grid),
                    ". Unless that is meant, their x and y may be swapped, or their CRS wrong: "
                    "give --buildings-crs"));
    }
}

void check_drape(const LoadedScene& loaded, const Options& options, Sight sight) {
    if (!loaded.drape) {
        return;
    }
    const MapGrid drape = MapGrid::of(*loaded.drape);
    if (meet(drape, loaded.grid)) {
        return;
    }
    const bool is_on_terrain = loaded.dem && meet(drape, MapGrid::of(*loaded.dem));
    if (is_on_terrain && sight == Sight::whole_terrain) {
        return;
    }
    const std::string message =
        concat(without_secrets(options.text("DRAPE").value_or("")),
               ": the drape misses the map: it spans ", describe(drape), ", and the map ",
               describe(loaded.grid),
               ". It may be another sheet, or have its x and y swapped; if its CRS is wrong, "
               "assign the right one with gdal_translate -a_srs");
    is_on_terrain&& has_given_extent(options) ? warn(message) : refuse(message);
}

}  // namespace cesium_terrain
