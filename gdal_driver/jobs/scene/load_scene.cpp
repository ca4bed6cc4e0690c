#include "gdal_driver/jobs/scene/load_scene.hpp"

#include <algorithm>
#include <cmath>

#include "core/city/height_text.hpp"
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
#include "gdal_driver/jobs/scene/look_options.hpp"
#include "gdal_driver/jobs/scene/scene_checks.hpp"
#include "gdal_driver/jobs/scene/shadow_frame.hpp"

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

double height_unit_m(GDALDataset& dem, const Options& options) {
    if (const auto in_feet = options.choice<bool>("TERRAIN_UNIT")) {
        return *in_feet ? metres_per_foot : 1;
    }
    check_value_type(dem);
    const HeightUnit unit = height_unit_of(dem);
    if (!unit.doubt.empty()) {
        CPLError(CE_Warning, CPLE_AppDefined,
                 "%s: %s. Its heights are drawn in units of %g m; TERRAIN_UNIT (--terrain-unit) "
                 "settles that",
                 without_secrets(dem.GetDescription()).c_str(), unit.doubt.c_str(), unit.metres);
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

void record_sun(const Sun& sun, const glm::dmat3& axes, North north, LoadedScene& loaded) {
    const SkyAngles angles = SkyAngles::of(sun.seen_from(axes));
    const auto degrees = [](double value) { return concat(std::round(value * 1e4) / 1e4); };
    loaded.metadata["SUN_AZIMUTH"] = degrees(angles.azimuth_deg);
    loaded.metadata["SUN_ALTITUDE"] = degrees(angles.altitude_deg);
    loaded.metadata["SUN_AZIMUTH_FROM"] = north == North::grid ? "grid north" : "true north";
    if (angles.altitude_deg < 0 && loaded.metadata.emplace("SUN_NIGHT", "YES").second) {
        CPLError(
            CE_Warning, CPLE_AppDefined,
            "It is night at the middle of the scene: the sun is %.1f degrees below the horizon",
            -angles.altitude_deg);
    }
}

void light(LoadedScene& loaded, const Options& options, Layer layer) {
    Scene& scene = loaded.scene;
    const auto time = options.text("TIME");
    // gdaldem lights a plain hillshade from the top of the map; shadows need the true direction.
    const North north = options.choice<North>("NORTH").value_or(
        time || wants_shadows(options, layer) ? North::true_north : North::grid);
    auto geometry = std::make_unique<CrsGeometry>(loaded.grid, north);
    if (time && !geometry->is_on_globe()) {
        throw Error("TIME needs to know where on Earth the scene is, but its CRS does not say");
    }
    const glm::dmat3 axes = geometry->frame_at(loaded.grid.centre_pixel()).axes;
    scene.geometry = std::move(geometry);
    scene.look = parse_look(options, layer, axes);
    if (time) {
        loaded.metadata["SUN_TIME"] = *time;
    }
    if (layer == Layer::sun_hours) {
        scene.sun_path =
            parse_sun_path(options, std::atan2(axes[2].y, axes[2].x) / radians_per_degree);
    } else if (layer != Layer::surface && layer != Layer::building_id) {
        record_sun(scene.look.sun, axes, north, loaded);
    }
}

std::shared_ptr<GDALDataset> open_terrain(const std::string& terrain, const Options& options) {
    if (flat_height(terrain)) {
        return nullptr;
    }
    std::vector<std::string> given = options.list("TERRAIN_OPTION");
    std::shared_ptr<GDALDataset> dem = open_raster(terrain, given);
    const auto* tiles = dynamic_cast<const TilesetDataset*>(dem.get());
    if (tiles != nullptr && tiles->depends_on_grid_version() && grid_version(options) == 1) {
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
                                     const Options& options) {
    std::vector<std::string> files = dem != nullptr ? files_of(*dem) : std::vector<std::string>();
    std::vector<std::string> more = options.list("BUILDINGS");
    for (const BuildingLayer& layer : layers) {
        more.insert(more.end(), layer.files.begin(), layer.files.end());
    }
    for (const char* option : {"DRAPE", "LIKE"}) {
        if (const auto name = options.text(option)) {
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

void lay_ground_of(const std::string& terrain, const Options& options, const MapGrid& grid,
                   Layer layer, LoadedScene& loaded) {
    const std::shared_ptr<GDALDataset>& dem = loaded.dem;
    Scene& scene = loaded.scene;
    const auto* tiles = dynamic_cast<const TilesetDataset*>(dem.get());
    if (dem) {
        auto source = about(without_secrets(terrain), [&] {
            loaded.unit_m = loaded.unit_m ? *loaded.unit_m : height_unit_m(*dem, options);
            return std::make_unique<DatasetSource>(dem, 1, *loaded.unit_m, grid);
        });
        if (tiles == nullptr) {
            source->reopen_with([whole = from_any_folder(terrain), options] {
                return open_terrain(whole, options);
            });
        }
        scene.terrain = std::move(source);
    } else {
        scene.terrain = std::make_unique<FlatGround>(flat_height(terrain).value());
    }
    if (layer != Layer::picture) {
        return;
    }
    if (tiles != nullptr) {
        scene.water = std::make_unique<DatasetSource>(tiles->water_mask(), 1, 1, grid);
    }
    if (const auto drape = options.text("DRAPE")) {
        const auto open = [whole = from_any_folder(*drape)] { return open_drape(whole); };
        loaded.drape = loaded.drape ? loaded.drape : open();
        auto source = about(
            *drape, [&] { return std::make_unique<DatasetSource>(loaded.drape, 4, 1, grid); });
        source->reopen_with(open);
        scene.drape = std::move(source);
    }
}

/// Moves the scene to a grid that differs from its own only in extent and resolution.
void move_to_grid(const MapGrid& grid, const std::string& terrain, const Options& options,
                  Layer layer, const Workers& workers, LoadedScene& loaded) {
    std::array<Vec2, 2> unit_square = {Vec2(0), Vec2(1)};
    GridMapping(loaded.grid, grid).apply(unit_square);
    loaded.scene.buildings.rescale(unit_square[1] - unit_square[0], unit_square[0], workers);
    loaded.grid = grid;
    light(loaded, options, layer);
    lay_ground_of(terrain, options, grid, layer, loaded);
    if (layer == Layer::picture) {
        fit_tint(loaded);
    }
}

}  // namespace

std::optional<int> grid_version(const Options& options) {
    return options.integer("GRID_VERSION", 1, 2);
}

SampleWindow LoadedScene::spread(int side) const {
    const Vec2 step = Vec2(grid.width, grid.height) / double(side);
    return {step / 2.0, step, side, side};
}

Grid<float> LoadedScene::ground_m(const SampleWindow& window) const {
    auto heights_m = Grid<float>::unfilled(window.width, window.height);
    resample_heights(scene.terrain->source_window(window), heights_m.view());
    return heights_m;
}

void lay_whole_ground(const std::string& terrain, const Options& options, const MapGrid& grid,
                      LoadedScene& loaded) {
    if (const auto* tiles = dynamic_cast<const TilesetDataset*>(loaded.dem.get())) {
        loaded.dem = tiles->widened();
    }
    if (loaded.dem) {
        const MapGrid own = MapGrid::of(*loaded.dem);
        loaded.scene.is_worldwide = own.circles_globe() && own.height > 0.44 * own.width;
    }
    lay_ground_of(terrain, options, grid, Layer::picture, loaded);
}

LoadedScene load_scene(const std::string& terrain, const Options& options, Layer layer,
                       const Workers& workers, bool is_map) {
    const std::shared_ptr<GDALDataset> dem = open_terrain(from_any_folder(terrain), options);
    if (dem) {
        check_open_options(*dem, options.list("TERRAIN_OPTION"));
    }
    const PlacementOptions placement = parse_placement(options, terrain);
    BuildingCounts tally;
    std::vector<BuildingLayer> layers = read_buildings(
        options, workers, tally, is_map ? MapReach::of(options, dem.get(), layer) : std::nullopt);
    const bool has_buildings = check_buildings_read(layers, tally, options);

    LoadedScene loaded{.dem = dem};
    loaded.grid = choose_grid(options, dem ? std::optional(MapGrid::of(*dem)) : std::nullopt,
                              layers, workers);
    loaded.files = input_files(dem.get(), layers, options);
    Scene& scene = loaded.scene;
    light(loaded, options, layer);
    lay_ground_of(terrain, options, loaded.grid, layer, loaded);
    if (layer == Layer::picture) {
        fit_tint(loaded);
    }

    std::vector<BuildingGroup> groups;
    for (BuildingLayer& buildings : layers) {
        about(buildings.path, [&] { buildings.move_to(loaded.grid, workers); });
        groups.push_back({buildings.path, std::move(buildings.batches)});
    }
    if (!groups.empty()) {
        place_buildings(std::move(groups), *scene.terrain, placement, workers, scene.buildings,
                        tally);
    }
    scene.buildings.finish(workers);
    if (has_buildings) {
        check_buildings_drawn(loaded, tally, options);
    }
    if (!layers.empty()) {
        loaded.metadata["BUILDINGS"] = tally.summary();
    }
    return loaded;
}

bool fit_map(const std::string& terrain, const Options& options, Layer layer,
             const Workers& workers, LoadedScene& loaded) {
    const Scene& scene = loaded.scene;
    const MapGrid first = loaded.grid;
    MapGrid grid = first;
    if (scene.buildings.size() > 0) {
        const bool has_shadows =
            scene.look.shadows && layer != Layer::surface && layer != Layer::building_id;
        if (has_shadows && !has_given_extent(options)) {
            const Box frame = frame_with_shadows(loaded);
            if (Vec2(frame.size()) != Vec2(first.width, first.height)) {
                grid = widened_grid(first, frame, scene.buildings, options);
            }
        }
    } else if (!options.flag("FULL_SIZE").value_or(true) && !options.text("RESOLUTION") &&
               !options.text("LIKE") &&
               (layer == Layer::picture ||
                dynamic_cast<const TilesetDataset*>(loaded.dem.get()) != nullptr)) {
        grid = handy_grid(first);
        if (grid.transform != first.transform) {
            CPLError(CE_Warning, CPLE_AppDefined,
                     "The map has %d by %d pixels. For the terrain's full %d by %d, give FULL_SIZE "
                     "(--full-size)",
                     grid.width, grid.height, first.width, first.height);
        }
    }
    const bool differs = grid.width != first.width || grid.height != first.height;
    if (differs) {
        move_to_grid(grid, terrain, options, layer, workers, loaded);
    }
    return differs;
}

}  // namespace cesium_terrain
