#include "gdal_driver/jobs/scene/load_scene.hpp"

#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/inputs/rasters/drape_image.hpp"
#include "gdal_driver/inputs/rasters/raster_field.hpp"
#include "gdal_driver/jobs/scene/grid_choice.hpp"
#include "gdal_driver/jobs/scene/scene_beams.hpp"
#include "gdal_driver/jobs/scene/scene_checks.hpp"

namespace cesium_terrain {
namespace {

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
    scene.axes = axes;
    scene.look = request.look;
    scene.look.shadows = request.has_shadows();
    if (time) {
        loaded.metadata["SUN_TIME"] = time->text;
    }
    if (time && request.sun.zone) {
        loaded.metadata["SUN_ZONE"] = request.sun.zone->name();
    }
    if (product.sunlight == MapProduct::Sunlight::one_position) {
        const Vec2 place = lon_lat_of(axes);
        scene.look.sun = request.is_animated && request.sun.is_span()
                             ? request.sun.position_at(request.sun.sweep(place, 3)[1], place)
                             : request.sun.position(place);
        const SkyAngles angles = SkyAngles::of(scene.look.sun.seen_from(axes));
        scene.look.lighting = request.lighting(angles, loaded.grid.circles_globe());
        const bool was_night = loaded.metadata.contains("SUN_NIGHT");
        record_sun(angles, loaded.metadata);
        loaded.metadata["SUN_AZIMUTH_FROM"] = north == North::grid ? "grid north" : "true north";
        if (angles.altitude_deg < 0 && !was_night) {
            context.warn("It is night at the middle of the scene: the sun is ",
                         std::round(-10 * angles.altitude_deg) / 10, " degrees below the horizon");
        }
    }
}

/// GDAL would pass over a misspelt one with a warning at most.
void check_open_options(GDALDataset& dem, const std::vector<std::string>& given) {
    GDALDriver* const driver = given.empty() ? nullptr : dem.GetDriver();
    const char* known =
        driver != nullptr ? driver->GetMetadataItem(GDAL_DMD_OPENOPTIONLIST) : nullptr;
    std::string list = lower_case(known != nullptr ? known : "");
    std::ranges::replace(list, '\'', '"');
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

TerrainInput open_terrain(const SceneRequest& request, const Context& context) {
    std::vector<std::string> given = request.terrain_options;
    TerrainInput terrain =
        TerrainInput::open(request.terrain, given, request.terrain_unit_m, context);
    if (terrain.dataset) {
        check_open_options(*terrain.dataset, given);
    }
    if (terrain.tiles() != nullptr && terrain.tiles()->depends_on_grid_version() &&
        request.grid.version == 1) {
        given.emplace_back("GRID_VERSION=1");
        return TerrainInput::open(request.terrain, given, request.terrain_unit_m, context);
    }
    return terrain;
}

/// The geoid that a tileset was made from, if a picture will look for a sea on it.
std::shared_ptr<const VerticalDatum> sea_level_of(const TerrainInput& terrain,
                                                  const SceneRequest& request,
                                                  const Context& context) {
    const auto code = terrain.tiles() != nullptr ? terrain.tiles()->sea_level_epsg() : std::nullopt;
    if (!code || !request.seeks_sea || !request.product->is_in_colour()) {
        return nullptr;
    }
    try {
        return std::make_shared<VerticalDatum>(concat("EPSG:", *code));
    } catch (const Error& error) {
        context.warn("A sea may be drawn as land, since ", error.what());
        return nullptr;
    }
}

void lay_ground(const MapGrid& grid, const SceneRequest& request, const Context& context,
                LoadedScene& loaded) {
    Scene& scene = loaded.scene;
    scene.terrain = loaded.terrain.height_field(grid, context);
    if (!request.product->is_in_colour()) {
        return;
    }
    if (const TilesetDataset* tiles = loaded.terrain.tiles()) {
        scene.water = std::make_unique<RasterField>(tiles->water_mask(), grid);
        if (loaded.sea_level) {
            const TerrainInput above{tiles->above(loaded.sea_level), loaded.terrain.unit_m};
            scene.sea.ground_above = above.height_field(grid, context);
        }
    }
    if (const auto& name = request.drape) {
        // The name must still hold after the host has changed its working folder.
        const auto open = [path = exists(*name) ? absolute_path(*name) : *name] {
            return open_drape(path);
        };
        loaded.drape = loaded.drape ? loaded.drape : open();
        auto image = about(*name, [&] {
            return std::make_unique<RasterField>(loaded.drape, grid,
                                                 RasterReading{.band_count = 4});
        });
        image->reopen_with(open, context);
        scene.drape = std::move(image);
    }
}

/// Does all that depends on the scene's grid, but for the buildings.
void set_grid(const MapGrid& grid, const SceneRequest& request, const Context& context,
              LoadedScene& loaded) {
    loaded.grid = grid;
    light(request, context, loaded);
    lay_ground(grid, request, context, loaded);
    loaded.scene.beams = beams_for(request, loaded, context);
}

}  // namespace

LoadedScene load_scene(const SceneRequest& request, const Context& context, Contents contents) {
    LoadedScene loaded;
    loaded.terrain = open_terrain(request, context);
    loaded.sea_level = sea_level_of(loaded.terrain, request, context);
    GDALDataset* const dem = loaded.terrain.dataset.get();
    const auto terrain_grid = dem != nullptr ? std::optional(MapGrid::of(*dem)) : std::nullopt;
    SceneSolids solids(request, contents, terrain_grid, context);

    GridRequest grid = request.grid;
    if (const auto raster = solids.leading_raster()) {
        grid.like = raster;
        loaded.is_on_raster_grid = true;
    }
    set_grid(choose_grid(grid, terrain_grid, solids.layers(), context), request, context, loaded);
    if (request.sun.time && request.sun.zone) {
        SceneChecks{request, context}.zone(loaded, request.sun.time->begin.local_s());
    }
    loaded.files = dem != nullptr ? files_of(*dem) : std::vector<std::string>();
    solids.place_in(loaded);
    for (const auto& name : {request.drape, request.grid.like, request.weather}) {
        if (name) {
            loaded.add_files({*name});
        }
    }
    return loaded;
}

void move_to_grid(const MapGrid& grid, const SceneRequest& request, const Context& context,
                  LoadedScene& loaded) {
    std::array<Vec2, 2> unit_square = {Vec2(0), Vec2(1)};
    GridMapping(loaded.grid, grid).apply(unit_square);
    loaded.scene.solids.rescale(unit_square[1] - unit_square[0], unit_square[0], context.workers());
    set_grid(grid, request, context, loaded);
}

void lay_whole_ground(const MapGrid& grid, const SceneRequest& request, const Context& context,
                      LoadedScene& loaded) {
    TerrainInput& terrain = loaded.terrain;
    if (terrain.tiles() != nullptr) {
        terrain.dataset = terrain.tiles()->widened();
    }
    if (terrain.dataset) {
        const MapGrid own = MapGrid::of(*terrain.dataset);
        loaded.scene.is_worldwide = own.circles_globe() && own.height > 0.44 * own.width;
    }
    lay_ground(grid, request, context, loaded);
}

}  // namespace cesium_terrain
