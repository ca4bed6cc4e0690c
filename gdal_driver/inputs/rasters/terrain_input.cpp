#include "gdal_driver/inputs/rasters/terrain_input.hpp"

#include "core/base/error.hpp"
#include "core/stores/url.hpp"
#include "core/terrain/flat_ground.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/inputs/rasters/height_unit.hpp"
#include "gdal_driver/inputs/rasters/raster_field.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"

namespace cesium_terrain {

TerrainInput TerrainInput::open(const std::string& name,
                                const std::vector<std::string>& open_options,
                                std::optional<double> given_unit_m, const Context& context) {
    const std::string word = lower_case(name);
    if (word == "flat" && !exists(name)) {
        return {};
    }
    if (const auto height_m =
            word.starts_with("flat:") ? parse_number(word.substr(5)) : std::nullopt) {
        return {.flat_height_m = float(*height_m)};
    }
    // The name must still hold after the host has changed its working folder.
    const std::string path = !is_virtual(name) && exists(name) ? absolute_path(name) : name;
    TerrainInput terrain = of(open_raster(path, open_options), given_unit_m, context);
    terrain.reopen = [path, open_options] { return open_raster(path, open_options); };
    return terrain;
}

TerrainInput TerrainInput::of(std::shared_ptr<GDALDataset> dataset,
                              std::optional<double> given_unit_m, const Context& context) {
    if (dataset->GetRasterCount() == 0) {
        throw Error(dataset->GetDescription(), ": has no band, and so no heights");
    }
    TerrainInput terrain{.dataset = std::move(dataset), .unit_m = given_unit_m.value_or(1)};
    if (given_unit_m || terrain.tiles() != nullptr) {
        return terrain;
    }
    const std::string name = without_secrets(terrain.dataset->GetDescription());
    about(name, [&] { check_value_type(*terrain.dataset); });
    const HeightUnit unit = height_unit_of(*terrain.dataset);
    if (!unit.doubt.empty()) {
        context.warn(name, ": ", unit.doubt, ". Its heights are taken in units of ",
                     float(unit.metres), " m; `TERRAIN_UNIT` settles that");
    }
    terrain.unit_m = unit.metres;
    return terrain;
}

std::vector<std::string> TerrainInput::files() const {
    if (tiles() == nullptr) {
        return dataset ? files_of(*dataset) : std::vector<std::string>();
    }
    std::vector<std::string> names = tiles()->files();
    names.push_back(tileset_path_in(dataset->GetDescription()));
    return names;
}

std::unique_ptr<HeightField> TerrainInput::height_field(const MapGrid& scene,
                                                        const Context& context,
                                                        PointReach reach) const {
    if (!dataset) {
        return std::make_unique<FlatGround>(flat_height_m);
    }
    MapGrid::of(*dataset);  // If it throws, its error has the name already.
    return about(without_secrets(dataset->GetDescription()), [&]() -> std::unique_ptr<HeightField> {
        if (tiles() != nullptr && !tiles()->is_water_mask()) {
            return std::make_unique<TilesetField>(std::static_pointer_cast<TilesetDataset>(dataset),
                                                  scene, unit_m, reach);
        }
        auto dem = std::make_unique<RasterField>(dataset, scene, RasterReading{.unit = unit_m});
        if (reopen) {
            dem->reopen_with(reopen, context);
        }
        return dem;
    });
}

}  // namespace cesium_terrain
