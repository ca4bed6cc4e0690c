#include "gdal_driver/inputs/tilesets/tile_options.hpp"

namespace cesium_terrain {
namespace {

std::optional<LonLatBox> parse_extent(const std::string& text) {
    const auto sides = parse_numbers(text, 4);
    if (!sides) {
        return std::nullopt;
    }
    const LonLatBox box{(*sides)[0], (*sides)[1], (*sides)[2], (*sides)[3]};
    // More than half the world with west > east is likelier to be a slip than to be meant.
    const bool wraps = box.east_deg < box.west_deg;
    const double width_deg = box.east_deg - box.west_deg + (wraps ? 360 : 0);
    const bool is_valid = std::abs(box.west_deg) <= 180 && box.east_deg >= -180 && width_deg > 0 &&
                          width_deg <= (wraps ? 180 : 360) && box.south_deg >= -90 &&
                          box.south_deg < box.north_deg && box.north_deg <= 90;
    return is_valid ? std::optional(box) : std::nullopt;
}

std::optional<std::int64_t> parse_oversample(const std::string& text) {
    if (lower_case(text) == "max") {
        return TileOptions::oversample_max;
    }
    const auto factor = parse_integer(text);
    return factor >= 1 ? factor : std::nullopt;
}

std::optional<TileNumbers> parse_tile(const std::string& text) {
    const auto names = split(text, "/");
    return names.size() == 3 ? PathTemplate("{z}/{x}/{y}").match_end(names) : std::nullopt;
}

void declare_custom_heightmaps(OptionSet& options, HeightmapFormat& format) {
    constexpr NumberRange posts{2, 2049};
    constexpr NumberRange any{-1e12, 1e12};
    using enum ElementType;
    std::optional<int> height;
    std::optional<int> stride;
    std::optional<ElementType> type;
    options.integer("TILE_WIDTH", format.width, posts, "Custom heightmaps: posts across a tile");
    options.integer("TILE_HEIGHT", height, posts,
                    "Custom heightmaps: posts down a tile. Default: TILE_WIDTH");
    options.number("HEIGHT_SCALE", format.scale.metres_per_unit, any,
                   "Custom heightmaps: metres per stored unit");
    options.number("HEIGHT_OFFSET", format.scale.offset_m, any,
                   "Custom heightmaps: metres added after scaling");
    options.choice(
        "ELEMENT_TYPE", type,
        {{"Byte", uint8},
         {"Int8", int8},
         {"UInt16", uint16},
         {"Int16", int16},
         {"UInt32", uint32},
         {"Int32", int32},
         {"Float32", float32},
         {"Float64", float64}},
        "Custom heightmaps: type of an element. Default: UInt16, or Byte if a height has several");
    options.integer("ELEMENTS_PER_HEIGHT", format.elements_per_height, {1, 8},
                    "Custom heightmaps: elements in a height");
    options.number("ELEMENT_MULTIPLIER", format.element_multiplier, any,
                   "Custom heightmaps: weight of an element over the next lower one");
    options.integer(
        "STRIDE", stride, {double(format.elements_per_height), 16},
        "Custom heightmaps: elements from one height to the next. Default: ELEMENTS_PER_HEIGHT");
    options.flag(
        "BIG_ENDIAN", format.big_endian,
        "Custom heightmaps: the highest element, or a lone element's highest byte, comes first");
    format.height = height.value_or(format.width);
    format.stride = stride.value_or(format.elements_per_height);
    format.element_type = type.value_or(format.elements_per_height > 1 ? uint8 : uint16);
}

}  // namespace

void declare_extent(OptionSet& options, std::optional<LonLatBox>& extent) {
    options.parsed("EXTENT", extent, parse_extent,
                   "west,south,east,north in degrees, from -180,-90 to 180,90, with west < east "
                   "and south < north; across 180, write 170 to -170 or 170 to 190",
                   "west,south,east,north in degrees. Default: where the tileset has its own data");
}

void declare_encoding(OptionSet& options, std::optional<const Codec*>& encoding) {
    options.choice(
        "ENCODING", encoding,
        {{"MAPBOX", &mapbox_codec}, {"TERRARIUM", &terrarium_codec}, {"GSI", &gsi_codec}},
        "How the colours of PNG or WebP tiles that are read stand for heights. Default: from their "
        "metadata");
}

void AccessOptions::declare(OptionSet& options) {
    options.choice("PROJECTION", projection,
                   {{"EPSG:4326", Projection::geographic}, {"EPSG:3857", Projection::web_mercator}},
                   "The tiling. Default: from layer.json, else EPSG:4326");
    options.choice(
        "SCHEME", row_order, {{"tms", RowOrder::from_south}, {"slippyMap", RowOrder::from_north}},
        "File rows count from the south (tms) or north. Default: from layer.json, else tms");
    declare_encoding(options, encoding);
    options.text("TOKEN", token,
                 "An access token for Cesium ion, ArcGIS, or a server that takes a bearer token");
    options.settings("HEADER", headers,
                     "An HTTP header for the tileset's own server, as Name: value");
    options.integer("CONNECTIONS", connections, {1, 128},
                    "The most requests to make at once, if the server keeps up");
}

void TileOptions::declare(OptionSet& options) {
    options.integer("LEVEL", level, {0, max_level},
                    "The deepest level to read. Default: the deepest that exists");
    declare_extent(options, extent);
    options.integer("GRID_VERSION", grid_version, {1, 2},
                    "1 gives the first release's default extent and list of overviews. Default: 2");
    options.parsed("OVERSAMPLE", oversample, parse_oversample, "a whole number from 1 up, or MAX",
                   "Make the grid this many times finer than the posts, or MAX");
    options.parsed("TILE", tile, parse_tile, "z/x/y, such as 12/4280/3100",
                   "z/x/y of a single tile, numbered as its file would be");
    options.choice(
        "MERCATOR_ROWS", mercator_rows,
        {{"DRAWN", MercatorRows::as_drawn}, {"SAMPLE_TERRAIN", MercatorRows::even_in_latitude}},
        "Place Web Mercator rows as Cesium draws them or as its sampleTerrain does");
    options.text("VERTICAL_CRS", vertical_crs,
                 "Give heights above this vertical CRS, such as EGM96, instead of the ellipsoid");
    options.flag("SHOW_FILL", shows_fill,
                 "Give Cesium's own heights, instead of nodata, where the writer had no data");
    AccessOptions::declare(options);
    options.choice("ARCGIS_GRID", arcgis_grid,
                   {{"ORIGIN", ArcgisGrid::origin}, {"EXTENT", ArcgisGrid::extent}},
                   "Place ArcGIS tiles by the service's origin, or by its extent as CesiumJS does");
    options.integer(
        "CACHE_MB", cache_mb, {1, 1 << 20},
        "Memory for this dataset's decoded tiles, in MiB. Default: all datasets share "
        "an eighth of the memory budget, or a quarter of GDAL_CACHEMAX if that is more");
    declare_custom_heightmaps(options, heightmap);
}

}  // namespace cesium_terrain
