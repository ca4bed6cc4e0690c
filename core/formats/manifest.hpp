// Reads and writes layer.json, the manifest that tells Cesium a tileset's format and tiles, and
// the TileJSON that does so for RGB terrain.
#pragma once

#include <string>
#include <string_view>

#include "core/formats/codec.hpp"
#include "core/geo/tile_region.hpp"

namespace cesium_terrain {

/// Which way the rows in file names count.
enum class RowOrder { from_south, from_north };

/// What a layer.json says. The defaults are what Cesium assumes without one.
struct Manifest {
    TileFormat format;
    Tiling tiling;
    RowOrder row_order = RowOrder::from_south;
    std::vector<std::string> url_templates = {"{z}/{x}/{y}.terrain?v={version}"};
    std::string version = "1.0.0";
    std::string name;
    std::string description;
    std::string attribution;
    std::optional<LonLatBox> bounds;
    std::vector<std::string> extensions;
    std::string parent_url;  ///< Of the tileset that has the tiles which this one lacks.
    int min_zoom = 0;
    int max_zoom = 0;  ///< As stated, which is often wrong.
    bool has_max_zoom = false;

    /// Above 0, the tiles on every such level list those below them, and `available` is ignored.
    int metadata_interval = 0;

    /// The `available` ranges of each level, cut to the grid. Empty when nothing is listed.
    std::vector<TileRegion> available;

    /// The keys of our writer's coverage files, on each level. Empty for other producers.
    std::vector<TileRegion> coverage;

    /// Our writer's checksum of its source and options.
    std::string checksum;

    /// Our writer's note of the vertical CRS from which it raised the heights to the ellipsoid.
    std::optional<int> sea_level_epsg;
};

/// Whether `json` is a terrain manifest, if perhaps a damaged one, and not another program's file.
bool is_terrain_manifest(std::string_view json);

/// Whether `json` is a TileJSON of pictures, even if it does not say that they are terrain.
bool is_picture_manifest(std::string_view json);

/// What holds for pictures on the web unless metadata says otherwise.
Manifest picture_layout(const std::string& url_template);

/// How the tiles that are written are named.
std::string tile_template(const TileFormat& format);

/// Throws an Error that names the bad key.
Manifest parse_manifest(std::string_view json);

/// As layer.json. `fill_m` records the height of what lies outside the data.
std::string write_manifest(const Manifest& manifest, double fill_m);

/// The levels, from `first_level` down, that a mesh's metadata extension lists.
std::vector<TileRegion> parse_tile_metadata(std::string_view json, const Tiling& tiling,
                                            int first_level);

}  // namespace cesium_terrain
