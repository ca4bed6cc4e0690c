#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/terrain/tile_region.hpp"
#include "core/terrain/tiling.hpp"

namespace cesium_terrain {

/// Which way the rows in file names count.
enum class RowOrder { from_south, from_north };

/// What a layer.json says. The defaults are what Cesium assumes without one.
struct Manifest {
    Tiling tiling;
    RowOrder row_order = RowOrder::from_south;
    std::vector<std::string> url_templates = {"{z}/{x}/{y}.terrain"};
    std::string version = "1.0.0";
    std::string name;
    std::string description;
    std::string attribution;
    std::optional<LonLatBox> bounds;

    /// The `available` ranges of each level, cut to the grid. Empty when nothing is listed.
    std::vector<TileRegion> available;
};

/// Whether `json` is a terrain manifest, if perhaps a damaged one, and not another program's file.
bool is_terrain_manifest(std::string_view json);

/// Throws an Error that names the bad key.
Manifest parse_manifest(std::string_view json);

}  // namespace cesium_terrain
