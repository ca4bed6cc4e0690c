#include "gdal_driver/jobs/shade/shade_job.hpp"

#include "core/base/error.hpp"
#include "core/render/map/shadow_frame.hpp"
#include "gdal_driver/jobs/scene/grid_choice.hpp"
#include "gdal_driver/jobs/scene/load_scene.hpp"
#include "gdal_driver/jobs/scene/scene_caption.hpp"
#include "gdal_driver/jobs/scene/scene_checks.hpp"
#include "gdal_driver/jobs/scene/scene_look.hpp"

namespace cesium_terrain {
namespace {

/// The scene's grid, widened for the buildings' shadows, or shrunk to the size of a picture. Grid
/// version 1 did neither.
MapGrid fitted_grid(const LoadedScene& loaded, const ShadeRequest& request,
                    const Context& context) {
    const Scene& scene = loaded.scene;
    const MapGrid& first = loaded.grid;
    const GridRequest& wanted = request.grid;
    if (!scene.solids.buildings().empty()) {
        const Vec2 size(first.width, first.height);
        if (scene.look.shadows && !wanted.has_place() && !loaded.is_on_raster_grid) {
            if (const Box frame = frame_with_shadows(scene, {Vec3(0), Vec3(size, 0)});
                Vec2(frame.size()) != size) {
                return widened_grid(first, frame, scene.solids, wanted);
            }
        }
    } else if (!wanted.is_full_size && !wanted.resolution && !wanted.like &&
               (request.product->is_in_colour() || loaded.terrain.tiles() != nullptr)) {
        MapGrid grid = handy_grid(first);
        if (grid.transform != first.transform) {
            context.warn("The map has ", grid.width, " by ", grid.height,
                         " pixels. For the terrain's full ", first.width, " by ", first.height,
                         ", give `FULL_SIZE`");
        }
        return grid;
    }
    return first;
}

}  // namespace

void ShadeRequest::declare(OptionSet& options) {
    options.group("Map");
    OptionSet::Choices<const MapProduct*> products;
    for (const MapProduct* row : map_products()) {
        products.emplace_back(row->name, row);
    }
    options.choice("LAYER", product, products, "What to draw");
    options.text("LIKE", grid.like, "A raster whose grid to take");
    options.text("CRS", grid.crs,
                 "The map's CRS. Default: the terrain's, or UTM if that would squash buildings");
    options.parsed("EXTENT", grid.extent, GridRequest::parse_extent, "xmin,ymin,xmax,ymax",
                   "xmin,ymin,xmax,ymax in CRS if that is given, else in LIKE's or the terrain's");
    options.number("RESOLUTION", grid.resolution, {1e-12, 1e9},
                   "The side of a pixel, in the units of the map's CRS");
    options.flag("FULL_SIZE", grid.is_full_size,
                 "Keep the terrain's resolution past 36 million pixels, as an open dataset does");
    options.integer("GRID_VERSION", grid.version, {1, 2},
                    "1 gives the first release's default grid. Default: 2");
    options.choice(
        "NORTH", grid.north, {{"true", North::true_north}, {"grid", North::grid}},
        "What azimuths count from. Default: true, but grid where there are no shadows and no time");
    declare_weather(options);
    if (product->sunlight != MapProduct::Sunlight::energy && (weather || turbidity)) {
        throw Error("WEATHER and TURBIDITY are only for `LAYER=irradiation`");
    }
    options.text("ID_FIELD", buildings.id_field,
                 "The field for building-id. Default: count from 1 in reading order");
    options.flag("OUTLINES", look.outlines, "Outline the buildings in a picture");
    SceneRequest::declare(options);
}

ShadedMap shade_map(const ShadeRequest& request, const Context& context) {
    LoadedScene loaded = load_scene(request, context);
    const TilesetDataset* tiles = loaded.terrain.tiles();
    const MapGrid grid =
        request.grid.version == 1 ? loaded.grid : fitted_grid(loaded, request, context);
    const bool is_fitted = grid.width != loaded.grid.width || grid.height != loaded.grid.height;
    if (is_fitted) {
        move_to_grid(grid, request, context, loaded);
    }
    SceneChecks{request, context}.drape(loaded, SceneChecks::Sight::map);
    if (request.product->is_in_colour()) {
        choose_look(request, look_window(loaded, 1), loaded);
        fill_sea(look_window(loaded, 1.25), loaded.scene);
    }
    Caption caption = caption_of(request, loaded);
    return {std::make_shared<MapRenderer>(std::move(loaded.scene), *request.product,
                                          glm::ivec2(grid.width, grid.height), context),
            loaded.grid,
            std::move(loaded.metadata),
            std::move(loaded.files),
            std::move(caption),
            !request.grid.version &&
                (is_fitted || (tiles != nullptr && tiles->depends_on_grid_version()))};
}

}  // namespace cesium_terrain
