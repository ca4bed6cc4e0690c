#include "gdal_driver/jobs/scene/load_scene.hpp"

#include <algorithm>
#include <cmath>

#include "core/city/building_colours.hpp"
#include "core/geo/tiling.hpp"
#include "gdal_driver/host/crs_geometry.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/host/url.hpp"
#include "gdal_driver/inputs/buildings/building_reader.hpp"
#include "gdal_driver/inputs/rasters/dataset_source.hpp"
#include "gdal_driver/inputs/rasters/drape_image.hpp"
#include "gdal_driver/inputs/rasters/height_unit.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"
#include "gdal_driver/jobs/scene/grid_choice.hpp"
#include "gdal_driver/jobs/scene/scene_checks.hpp"

namespace cesium_terrain {
namespace {

std::optional<double> flat_height(const std::string& terrain) {
    const std::string word = lower_case(terrain);
    if (word == "flat" && !exists(terrain)) {
        return 0;
    }
    return word.starts_with("flat:") ? parse_number(word.substr(word.find(':') + 1)) : std::nullopt;
}

/// A name that still holds after the program has changed its working folder.
std::string from_any_folder(const std::string& name) {
    return !is_virtual(name) && exists(name) ? absolute_path(name) : name;
}

double height_unit_m(GDALDataset& dem, const Context& context) {
    check_value_type(dem);
    const HeightUnit unit = height_unit_of(dem);
    if (!unit.doubt.empty()) {
        context.warn(without_secrets(dem.GetDescription()), ": ", unit.doubt,
                     ". Its heights are drawn in units of ", unit.metres,
                     " m; `TERRAIN_UNIT` settles that");
    }
    return unit.metres;
}

/// Stretches the tint over the map's heights, but leaves a flat place in the lowland colours.
void fit_tint(LoadedScene& loaded) {
    constexpr float least_range_m = 300;
    float lowest = infinity;
    float highest = -infinity;
    for (const float height_m : loaded.ground_m(loaded.spread(128))) {
        lowest = std::fmin(lowest, height_m);
        highest = std::fmax(highest, height_m);
    }
    if (lowest <= highest) {
        loaded.scene.look.tint_low_m = lowest;
        loaded.scene.look.tint_high_m = std::max(highest, lowest + least_range_m);
    }
}

void record_sun(const SkyAngles& angles, North north, const Context& context, LoadedScene& loaded) {
    const auto degrees = [](double value) { return concat(std::round(value * 1e4) / 1e4); };
    loaded.metadata["SUN_AZIMUTH"] = degrees(angles.azimuth_deg);
    loaded.metadata["SUN_ALTITUDE"] = degrees(angles.altitude_deg);
    loaded.metadata["SUN_AZIMUTH_FROM"] = north == North::grid ? "grid north" : "true north";
    if (angles.altitude_deg < 0 && loaded.metadata.emplace("SUN_NIGHT", "YES").second) {
        context.warn("It is night at the middle of the scene: the sun is ",
                     std::round(-10 * angles.altitude_deg) / 10, " degrees below the horizon");
    }
}

void light(const SceneRequest& request, const Context& context, LoadedScene& loaded) {
    const MapProduct& product = *request.product;
    const auto& time = request.sun.time;
    // gdaldem lights a plain hillshade from the top of the map; shadows need the true direction.
    const North north = request.grid.north.value_or(
        time || request.has_shadows() ? North::true_north : North::grid);
    auto geometry = std::make_unique<CrsGeometry>(loaded.grid, north, product.uses_grid_metres);
    if (time && !geometry->is_on_globe()) {
        throw Error("TIME needs to know where on Earth the scene is, but its CRS does not say");
    }
    const glm::dmat3 axes = geometry->frame_at(loaded.grid.centre_pixel()).axes;
    Scene& scene = loaded.scene;
    scene.geometry = std::move(geometry);
    scene.look = request.look;
    scene.look.shadows = request.has_shadows();
    if (time) {
        loaded.metadata["SUN_TIME"] = time->text;
    }
    if (product.sunlight == MapProduct::Sunlight::over_a_period) {
        scene.sun_path = request.sun.path(std::atan2(axes[2].y, axes[2].x) / radians_per_degree);
    } else if (product.sunlight == MapProduct::Sunlight::one_position) {
        scene.look.sun = request.sun.position();
        const SkyAngles angles = SkyAngles::of(scene.look.sun.seen_from(axes));
        scene.look.lighting = request.lights.lighting(product.is_in_colour(), angles);
        record_sun(angles, north, context, loaded);
    }
}

std::shared_ptr<GDALDataset> open_terrain(const std::string& terrain, const SceneRequest& request) {
    if (flat_height(terrain)) {
        return nullptr;
    }
    std::vector<std::string> given = request.terrain_options;
    std::shared_ptr<GDALDataset> dem = open_raster(terrain, given);
    const auto* tiles = dynamic_cast<const TilesetDataset*>(dem.get());
    if (tiles != nullptr && tiles->depends_on_grid_version() && request.grid.version == 1) {
        given.emplace_back("GRID_VERSION=1");
        dem = open_raster(terrain, given);
    }
    return dem;
}

/// GDAL would pass over a misspelt one with a warning at most.
void check_open_options(GDALDataset& dem, const std::vector<std::string>& given) {
    GDALDriver* const driver = given.empty() ? nullptr : dem.GetDriver();
    const char* known =
        driver != nullptr ? driver->GetMetadataItem(GDAL_DMD_OPENOPTIONLIST) : nullptr;
    std::string list = lower_case(known != nullptr ? known : "");
    std::replace(list.begin(), list.end(), '\'', '"');
    for (const std::string& option : given) {
        const std::string name = lower_case(option.substr(0, option.find('=')));
        if (name.size() == option.size() ||
            (list.find("name=\"" + name + '"') == std::string::npos && name != "overview_level")) {
            throw Error("TERRAIN_OPTION must be NAME=VALUE, with an open option of the ",
                        dem.GetDriverName(), " driver, but one begins with \"",
                        option.substr(0, option.find_first_of("=: ")), '"');
        }
    }
}

std::vector<std::string> input_files(GDALDataset* dem, const std::vector<BuildingLayer>& layers,
                                     const SceneRequest& request) {
    std::vector<std::string> files = dem != nullptr ? files_of(*dem) : std::vector<std::string>();
    std::vector<std::string> more = request.buildings.files;
    for (const BuildingLayer& layer : layers) {
        more.insert(more.end(), layer.files.begin(), layer.files.end());
    }
    for (const auto& name : {request.drape, request.grid.like}) {
        if (name) {
            more.push_back(*name);
        }
    }
    for (const std::string& file : more) {
        if (std::find(files.begin(), files.end(), file) == files.end()) {
            files.push_back(file);
        }
    }
    return files;
}

void lay_ground(const MapGrid& grid, const SceneRequest& request, const Context& context,
                LoadedScene& loaded) {
    const std::shared_ptr<GDALDataset>& dem = loaded.dem;
    Scene& scene = loaded.scene;
    const auto* tiles = dynamic_cast<const TilesetDataset*>(dem.get());
    if (dem) {
        auto source = about(without_secrets(request.terrain), [&] {
            loaded.unit_m = loaded.unit_m ? *loaded.unit_m : height_unit_m(*dem, context);
            return std::make_unique<DatasetSource>(dem, 1, *loaded.unit_m, grid);
        });
        if (tiles == nullptr) {
            source->reopen_with([whole = from_any_folder(request.terrain), request] {
                return open_terrain(whole, request);
            });
        }
        scene.terrain = std::move(source);
    } else {
        scene.terrain = std::make_unique<FlatGround>(flat_height(request.terrain).value());
    }
    if (!request.product->is_in_colour()) {
        return;
    }
    if (tiles != nullptr) {
        scene.water = std::make_unique<DatasetSource>(tiles->water_mask(), 1, 1, grid);
    }
    if (const auto& drape = request.drape) {
        const auto open = [whole = from_any_folder(*drape)] { return open_drape(whole); };
        loaded.drape = loaded.drape ? loaded.drape : open();
        auto source = about(
            *drape, [&] { return std::make_unique<DatasetSource>(loaded.drape, 4, 1, grid); });
        source->reopen_with(open);
        scene.drape = std::move(source);
    }
}

/// Does all that depends on the scene's grid, but for the buildings.
void set_grid(const MapGrid& grid, const SceneRequest& request, const Context& context,
              LoadedScene& loaded) {
    loaded.grid = grid;
    light(request, context, loaded);
    lay_ground(grid, request, context, loaded);
    if (request.product->is_in_colour()) {
        fit_tint(loaded);
    }
}

PlacementOptions placement_for(const SceneRequest& request) {
    const BuildingRequest& buildings = request.buildings;
    // Plain "flat" has no height of its own that solids could agree with.
    const bool stands =
        lower_case(request.terrain) == "flat" && !exists(request.terrain) && !buildings.has_given_z;
    return {.default_height_m = buildings.default_height_m,
            .grounding = stands ? Grounding::stand : buildings.grounding,
            .z_offset_m = buildings.z_offset_m,
            .colours = buildings.colours.value_or(usual_building_colours())};
}

}  // namespace

LoadedScene load_scene(const SceneRequest& request, const Context& context) {
    const std::shared_ptr<GDALDataset> dem =
        open_terrain(from_any_folder(request.terrain), request);
    if (dem) {
        check_open_options(*dem, request.terrain_options);
    }
    const auto terrain_grid = dem ? std::optional(MapGrid::of(*dem)) : std::nullopt;
    const SceneChecks checks{request, context};
    BuildingCounts counts;
    std::vector<BuildingLayer> layers =
        read_buildings(request.buildings, context, counts, reach_of(request, terrain_grid));
    const bool has_buildings = checks.buildings_read(layers, counts);

    LoadedScene loaded{.files = input_files(dem.get(), layers, request),
                       .dem = dem,
                       .unit_m = request.terrain_unit_m};
    set_grid(choose_grid(request.grid, terrain_grid, layers, context), request, context, loaded);

    const Workers& workers = context.workers();
    Scene& scene = loaded.scene;
    std::vector<BuildingGroup> groups;
    for (BuildingLayer& buildings : layers) {
        about(buildings.path, [&] { buildings.move_to(loaded.grid, workers); });
        groups.push_back({buildings.path, std::move(buildings.batches)});
    }
    if (!groups.empty()) {
        place_buildings(std::move(groups), *scene.terrain, placement_for(request), workers,
                        scene.buildings, counts);
    }
    scene.buildings.finish(workers);
    if (has_buildings) {
        checks.buildings_drawn(loaded, counts);
    }
    if (!layers.empty()) {
        loaded.metadata["BUILDINGS"] = counts.summary();
    }
    return loaded;
}

void move_to_grid(const MapGrid& grid, const SceneRequest& request, const Context& context,
                  LoadedScene& loaded) {
    std::array<Vec2, 2> unit_square = {Vec2(0), Vec2(1)};
    GridMapping(loaded.grid, grid).apply(unit_square);
    loaded.scene.buildings.rescale(unit_square[1] - unit_square[0], unit_square[0],
                                   context.workers());
    set_grid(grid, request, context, loaded);
}

void lay_whole_ground(const MapGrid& grid, const SceneRequest& request, const Context& context,
                      LoadedScene& loaded) {
    if (const auto* tiles = dynamic_cast<const TilesetDataset*>(loaded.dem.get())) {
        loaded.dem = tiles->widened();
    }
    if (loaded.dem) {
        const MapGrid own = MapGrid::of(*loaded.dem);
        loaded.scene.is_worldwide = own.circles_globe() && own.height > 0.44 * own.width;
    }
    lay_ground(grid, request, context, loaded);
}

}  // namespace cesium_terrain
