#include "gdal_driver/jobs/tile/recipe.hpp"

#include "core/base/error.hpp"
#include "gdal_driver/jobs/tile/water_mask.hpp"

namespace cesium_terrain {

TileRecipe parse_recipe(const Options& options, TileRecipe recipe,
                        const std::function<int(const Tiling&)>& usual_level) {
    if (const auto projection = options.choice<Projection>("PROJECTION")) {
        recipe.tiling = Tiling(*projection);
    }
    recipe.encoding = options.choice<Encoding>("FORMAT").value_or(recipe.encoding);
    const bool is_mesh = recipe.encoding == Encoding::mesh;
    const auto level = options.integer("MAXZOOM", 0, 23);
    recipe.deepest_level = level ? *level : usual_level(recipe.tiling);
    recipe.fill_m = float(
        options.number("FILL", is_mesh ? -100'000 : -1000, is_mesh ? 100'000 : 12107).value_or(0));
    recipe.gzip = options.choice<bool>("COMPRESS").value_or(recipe.gzip);
    recipe.normals = options.flag("NORMALS").value_or(recipe.normals && is_mesh);
    recipe.max_error_m = options.number("MAX_ERROR", 0, 1e6);
    if (!is_mesh && (recipe.normals || recipe.max_error_m)) {
        throw Error("NORMALS and MAX_ERROR are for FORMAT=MESH");
    }
    if (const auto water = options.text("WATER_MASK")) {
        recipe.water_mask = open_water_mask(*water, recipe.tiling);
    }
    return recipe;
}

}  // namespace cesium_terrain
