#include "gdal_driver/inputs/tilesets/tile_options.hpp"

#include <gdal.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

constexpr int largest_tile_side = 2049;
constexpr int largest_stride = 16;

std::optional<LonLatBox> parse_extent(const Options& options) {
    constexpr const char* form =
        "west,south,east,north in degrees, from -180,-90 to 180,90, with west < east and "
        "south < north; across 180, write 170 to -170 or 170 to 190";
    const auto sides = options.numbers("EXTENT", 4, form);
    if (!sides) {
        return std::nullopt;
    }
    const LonLatBox box{(*sides)[0], (*sides)[1], (*sides)[2], (*sides)[3]};
    // More than half the world with west > east is likelier to be a slip than to be meant.
    const bool wraps = box.east_deg < box.west_deg;
    const double width_deg = box.east_deg - box.west_deg + (wraps ? 360 : 0);
    if (std::abs(box.west_deg) > 180 || box.east_deg < -180 || width_deg <= 0 ||
        width_deg > (wraps ? 180 : 360) || box.south_deg < -90 || box.south_deg >= box.north_deg ||
        box.north_deg > 90) {
        options.reject("EXTENT", form);
    }
    return box;
}

std::int64_t parse_oversample(const Options& options) {
    const std::string given = options.text("OVERSAMPLE").value_or("1");
    if (lower_case(given) == "max") {
        return TileOptions::oversample_max;
    }
    const auto factor = parse_integer(given);
    if (!factor || *factor < 1) {
        options.reject("OVERSAMPLE", "a whole number from 1 up, or MAX");
    }
    return *factor;
}

std::optional<TileNumbers> parse_tile(const Options& options) {
    const auto given = options.text("TILE");
    if (!given) {
        return std::nullopt;
    }
    const auto names = split(*given, "/");
    const auto numbers = PathTemplate("{z}/{x}/{y}").match_end(names);
    if (!numbers || names.size() != 3) {
        options.reject("TILE", "z/x/y, such as 12/4280/3100");
    }
    return numbers;
}

HeightmapFormat parse_format(const Options& options) {
    constexpr double huge = 1e12;
    HeightmapFormat f;
    f.width = options.integer("TILE_WIDTH", 2, largest_tile_side).value_or(f.width);
    f.height = options.integer("TILE_HEIGHT", 2, largest_tile_side).value_or(f.width);
    f.scale = {options.number("HEIGHT_SCALE", -huge, huge).value_or(f.scale.metres_per_unit),
               options.number("HEIGHT_OFFSET", -huge, huge).value_or(f.scale.offset_m)};
    f.elements_per_height = options.integer("ELEMENTS_PER_HEIGHT", 1, 8).value_or(1);
    f.element_type = options.choice<ElementType>("ELEMENT_TYPE")
                         .value_or(f.elements_per_height > 1 ? ElementType::uint8 : f.element_type);
    f.element_multiplier =
        options.number("ELEMENT_MULTIPLIER", -huge, huge).value_or(f.element_multiplier);
    f.stride = options.integer("STRIDE", f.elements_per_height, largest_stride)
                   .value_or(f.elements_per_height);
    f.big_endian = options.flag("BIG_ENDIAN").value_or(false);
    return f;
}

}  // namespace

const OptionTable& tile_option_table() {
    using enum OptionType;
    static const OptionTable table = {
        {"LEVEL", integer, "The deepest level to read. Default: the deepest that exists"},
        {"EXTENT", text,
         "west,south,east,north in degrees. Default: where the tileset has its own data"},
        {"GRID_VERSION", integer,
         "1 gives the first release's default extent and list of overviews. Default: 2"},
        {"OVERSAMPLE", text, "Make the grid this many times finer than the posts, or MAX"},
        {"TILE", text, "z/x/y of a single tile, numbered as its file would be"},
        {"PROJECTION",
         choice,
         "The tiling. Default: from layer.json, else EPSG:4326",
         {"EPSG:4326", "EPSG:3857"}},
        {"SCHEME",
         choice,
         "File rows count from the south (tms) or north. Default: from layer.json, else tms",
         {"tms", "slippyMap"}},
        {"MERCATOR_ROWS",
         choice,
         "Place Web Mercator rows as Cesium draws them (default) or as its sampleTerrain does",
         {"DRAWN", "SAMPLE_TERRAIN"}},
        {"VERTICAL_CRS", text,
         "Give heights above this vertical CRS, such as EGM96, instead of the ellipsoid"},
        {"SHOW_FILL", flag,
         "Give Cesium's own heights, instead of nodata, where the writer had no data"},
        {"TOKEN", text,
         "An access token for Cesium ion, ArcGIS, or a server that takes a bearer token"},
        {"HEADER", settings, "An HTTP header for the tileset's own server, as Name: value"},
        {"CONNECTIONS", integer,
         "The most requests to make at once, if the server keeps up. Default: 100"},

        {"ARCGIS_GRID",
         choice,
         "Place ArcGIS tiles by the service's origin (default), or by its extent as CesiumJS does",
         {"ORIGIN", "EXTENT"}},
        {"CACHE_MB", integer,
         "Memory for this dataset's decoded tiles, in MiB. Default: all datasets share a quarter "
         "of GDAL_CACHEMAX, and at least 64"},
        {"TILE_WIDTH", integer, "Custom heightmaps: posts across a tile. Default: 65"},
        {"TILE_HEIGHT", integer, "Custom heightmaps: posts down a tile. Default: TILE_WIDTH"},
        {"HEIGHT_SCALE", number, "Custom heightmaps: metres per stored unit. Default: 0.2"},
        {"HEIGHT_OFFSET", number, "Custom heightmaps: metres added after scaling. Default: -1000"},
        {"ELEMENT_TYPE",
         choice,
         "Custom heightmaps: type of an element. Default: UInt16, or Byte if a height has several",
         {"Byte", "Int8", "UInt16", "Int16", "UInt32", "Int32", "Float32", "Float64"}},
        {"ELEMENTS_PER_HEIGHT", integer, "Custom heightmaps: elements in a height. Default: 1"},
        {"ELEMENT_MULTIPLIER", number,
         "Custom heightmaps: weight of an element over the next lower one. Default: 256"},
        {"STRIDE", integer,
         "Custom heightmaps: elements from one height to the next. Default: ELEMENTS_PER_HEIGHT"},
        {"BIG_ENDIAN", flag,
         "Custom heightmaps: the highest element, or a lone element's highest byte, comes first"},
    };
    return table;
}

TileOptions TileOptions::parse(CSLConstList given) {
    const Options options(tile_option_table(), given);
    TileOptions parsed;
    parsed.level = options.integer("LEVEL", 0, max_level);
    parsed.extent = parse_extent(options);
    parsed.grid_version = options.integer("GRID_VERSION", 1, 2);
    parsed.oversample = parse_oversample(options);
    parsed.tile = parse_tile(options);
    parsed.projection = options.choice<Projection>("PROJECTION");
    parsed.row_order = options.choice<RowOrder>("SCHEME");
    parsed.vertical_crs = options.text("VERTICAL_CRS");
    parsed.token = options.text("TOKEN");
    parsed.headers = options.list("HEADER");

    parsed.arcgis_grid = options.choice<ArcgisGrid>("ARCGIS_GRID").value_or(parsed.arcgis_grid);
    parsed.connections = options.integer("CONNECTIONS", 1, 128).value_or(parsed.connections);

    Surface::Options& surface = parsed.surface;
    surface.format.heightmap = parse_format(options);
    surface.shows_fill = options.flag("SHOW_FILL").value_or(false);
    surface.threads = configured_threads();
    surface.mercator_rows =
        options.choice<MercatorRows>("MERCATOR_ROWS").value_or(surface.mercator_rows);
    surface.cache_bytes = std::max<std::size_t>(surface.cache_bytes, GDALGetCacheMax64() / 4);
    if (const auto cache_mb = options.integer("CACHE_MB", 1, 1 << 20)) {
        surface.cache_bytes = std::size_t(*cache_mb) << 20;
        surface.cache_bound = CacheBound::own;
    }
    return parsed;
}

void TileOptions::apply_to(Manifest& manifest) const {
    manifest.tiling = projection ? Tiling(*projection) : manifest.tiling;
    manifest.row_order = row_order.value_or(manifest.row_order);
    manifest.format.heightmap = surface.format.heightmap;
}

}  // namespace cesium_terrain
