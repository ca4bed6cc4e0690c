// The store of an ArcGIS elevation service: an ImageServer with LERC tiles. Its description
// becomes a manifest: the grid, the area and the unit of height.

#include <algorithm>
#include <cmath>

#include "core/base/cache.hpp"
#include "core/base/json.hpp"
#include "core/formats/lerc_format.hpp"
#include "core/stores/resource.hpp"
#include "core/stores/store.hpp"

namespace cesium_terrain {
namespace {

/// A service's own name for each level that it has.
using ArcgisLevels = std::map<int, std::string>;

struct ArcgisService {
    Manifest manifest;  ///< It lists every tile that touches the service's extent.
    ArcgisLevels levels;
    bool has_tilemap = false;  ///< Then the service can say which of those exist.
};

double number_in(const Json& object, const char* key) {
    if (!member(object, key).is_number()) {
        throw Error("the reply has no number \"", key, '"');
    }
    return member(object, key).get<double>();
}

Projection projection_of(const Json& service) {
    const Json& reference = member(service, "spatialReference");
    const double wkid =
        number_in(reference, reference.contains("latestWkid") ? "latestWkid" : "wkid");
    if (wkid != 4326 && wkid != 3857 && wkid != 102100) {
        throw Error("the service is in wkid ", wkid, ", but Cesium knows 4326 and 3857");
    }
    return wkid == 4326 ? Projection::geographic : Projection::web_mercator;
}

Tiling tiling_over_extent(const Json& service, Projection projection) {
    const double limit =
        projection == Projection::geographic ? 360 : std::numbers::pi * earth_radius_m;
    const auto side = [&](const char* key) {
        return std::clamp(number_in(member(service, "extent"), key), -limit, limit);
    };
    const std::array sides = {side("xmin"), side("ymin"), side("xmax"), side("ymax")};
    if (sides[0] >= sides[2] || sides[1] >= sides[3]) {
        throw Error("the service's extent is empty");
    }
    return {projection, sides};
}

/// The service's name for each of the tiling's levels; none if its tiles do not lie on that tiling.
ArcgisLevels levels_on(const Tiling& tiling, const Json& tile_info) {
    const Json& origin = member(tile_info, "origin");
    const Vec2 off(number_in(origin, "x") - tiling.x_of(0),
                   number_in(origin, "y") - tiling.y_of(0));
    const Vec2 pixels(number_in(tile_info, "cols"), number_in(tile_info, "rows"));
    ArcgisLevels levels;
    for (const Json& lod : member(tile_info, "lods")) {
        const Vec2 halvings = glm::log2(Vec2(tiling.root_width(), tiling.root_height()) /
                                        (pixels * number_in(lod, "resolution")));
        const double level = std::round(halvings.x);
        if (!(glm::length(off) < 1e-8 * tiling.root_width() &&
              glm::length(halvings - level) < 1e-7)) {
            return {};
        }
        if (level >= 0 && level <= max_level) {
            levels[int(level)] = optional_text_of(lod, "level");
        }
    }
    return levels;
}

std::pair<Tiling, ArcgisLevels> grid_of(const Json& service, ArcgisGrid grid) {
    const Projection projection = projection_of(service);
    const Json& tile_info = member(service, "tileInfo");
    if (grid == ArcgisGrid::extent || !tile_info.contains("origin")) {
        ArcgisLevels levels;
        for (int level = 0; level < std::ssize(member(tile_info, "lods")) && level <= max_level;
             ++level) {
            levels[level] = std::to_string(level);
        }
        return {tiling_over_extent(service, projection), levels};
    }
    for (const bool is_world : {true, false}) {
        const Tiling tiling =
            is_world ? Tiling(projection) : tiling_over_extent(service, projection);
        if (ArcgisLevels levels = levels_on(tiling, tile_info); !levels.empty()) {
            return {tiling, std::move(levels)};
        }
    }
    throw Error(
        "the service's origin and resolutions fit neither the world's tiles nor its own extent; "
        "ARCGIS_GRID=EXTENT stretches them over that, as CesiumJS does");
}

/// A service lists all the levels of its tiling scheme, and says apart which of them it has built.
void drop_unbuilt_levels(const Json& service, ArcgisLevels& levels) {
    const auto limit = [&](const char* key) {
        return parse_number(optional_text_of(service, key));
    };
    ArcgisLevels built = levels;
    std::erase_if(built, [&](const auto& level) {
        const double name = parse_number(level.second).value_or(level.first);
        return name < limit("minLOD").value_or(name) || name > limit("maxLOD").value_or(name);
    });
    if (!built.empty()) {
        levels = std::move(built);
    }
}

/// The part of the map that the service's extent covers, if it is given in the tiles' CRS.
std::optional<Extent> covered_part(const Json& service, const Tiling& tiling) {
    const Json& extent = member(service, "extent");
    const auto is_given = [&](const char* key) { return member(extent, key).is_number(); };
    const std::array keys = {"xmin", "ymin", "xmax", "ymax"};
    if (!std::ranges::all_of(keys, is_given)) {
        return std::nullopt;
    }
    try {
        if (extent.contains("spatialReference") &&
            projection_of(extent) != projection_of(service)) {
            return std::nullopt;
        }
    } catch (const Error&) {
        return std::nullopt;
    }
    const auto east = [&](const char* key) {
        return (number_in(extent, key) - tiling.x_of(0)) / tiling.root_width();
    };
    const auto south = [&](const char* key) {
        return std::clamp((tiling.y_of(0) - number_in(extent, key)) / tiling.root_height(), 0.0,
                          1.0);
    };
    Extent part{{east("xmin"), south("ymax")}, {east("xmax"), south("ymin")}};
    if (const double width = tiling.world().south_east.east;
        part.north_west.east < 0 || part.south_east.east > width) {
        // It goes on across 180°, so its tiles may lie on both sides of the map.
        part.north_west.east = 0;
        part.south_east.east = width;
    }
    const bool is_empty = part.north_west.east >= part.south_east.east ||
                          part.north_west.south >= part.south_east.south;
    return is_empty ? std::nullopt : std::optional(part);
}

void list_tiles(const Json& service, const ArcgisLevels& levels, Manifest& manifest) {
    const Tiling& tiling = manifest.tiling;
    const auto part = covered_part(service, tiling);
    const auto [begin, end] = part.value_or(tiling.world());
    if (part) {
        manifest.bounds = {tiling.lon_deg(begin.east), tiling.lat_deg(end.south),
                           tiling.lon_deg(end.east), tiling.lat_deg(begin.south)};
    }
    for (const auto& [level, name] : levels) {
        const double tiles = tiles_per_root(level);
        manifest.available.resize(level);
        manifest.available.emplace_back(std::array{
            TileRange{std::int64_t(begin.east * tiles), std::int64_t(begin.south * tiles),
                      std::int64_t(std::ceil(end.east * tiles)),
                      std::int64_t(std::ceil(end.south * tiles))}});
    }
}

/// Esri's names for units of height, with the lengths that EPSG gives them.
double metres_in(const std::string& unit) {
    constexpr double us_foot = 1200.0 / 3937;
    static const std::map<std::string, double> units = {{"meter", 1},
                                                        {"meters", 1},
                                                        {"foot", 0.3048},
                                                        {"feet", 0.3048},
                                                        {"us-foot", us_foot},
                                                        {"us-feet", us_foot},
                                                        {"millimeter", 0.001},
                                                        {"centimeter", 0.01},
                                                        {"decimeter", 0.1},
                                                        {"kilometer", 1000},
                                                        {"50-kilometers", 50'000},
                                                        {"150-kilometers", 150'000},
                                                        {"us-inch", us_foot / 12},
                                                        {"us-yard", 3 * us_foot},
                                                        {"us-mile", 5280 * us_foot},
                                                        {"clarke-foot", 0.3047972654},
                                                        {"clarke-yard", 0.9143917962},
                                                        {"clarke-link", 0.201166195164},
                                                        {"sears-foot", 0.304799471538676},
                                                        {"sears-yard", 0.914398414616029},
                                                        {"sears-chain", 20.1167651215526},
                                                        {"sears-1922-truncated-chain", 20.116756},
                                                        {"benoit-1895-b-chain", 20.1167824943759},
                                                        {"gold-coast-foot", 0.304799710181509},
                                                        {"indian-yard", 0.914398530744441},
                                                        {"indian-1937-yard", 0.91439523}};
    const auto found = units.find(unit);
    if (found == units.end()) {
        throw Error("the service's heightUnit is \"", unit,
                    "\", which is none of Esri's units, such as meter, foot and us-foot");
    }
    return found->second;
}

/// The unit of the service's vertical CRS, if the host knows that. Esri's own have six digits.
std::optional<double> vertical_unit_of(const Json& service, const StoreHost& host) {
    for (const Json* owner : {&service, &member(service, "extent"), &member(service, "tileInfo")}) {
        for (const char* key : {"latestVcsWkid", "vcsWkid"}) {
            const auto code =
                parse_integer(optional_text_of(member(*owner, "spatialReference"), key));
            const char* authority = code < 100'000 ? "EPSG:" : "ESRI:";
            if (const auto unit_m =
                    code ? host.vertical_unit_m(concat(authority, *code)) : std::nullopt) {
                return unit_m;
            }
        }
    }
    return std::nullopt;
}

/// Negative where the service holds depths.
double metres_per_unit(const Json& service, const StoreHost& host) {
    const double crs_unit_m = vertical_unit_of(service, host).value_or(1);
    const std::string unit = optional_text_of(member(service, "heightModelInfo"), "heightUnit");
    return unit.empty() ? crs_unit_m : std::copysign(metres_in(unit), crs_unit_m);
}

TileFormat parse_lerc_format(const Json& service, double unit_m) {
    const auto posts = [&](const char* key) {
        return int(std::clamp(number_in(member(service, "tileInfo"), key), 1.0, 2048.0)) + 1;
    };
    TileFormat format;
    format.codec = &lerc_codec;
    format.heightmap = {.width = posts("cols"), .height = posts("rows"), .scale = {unit_m, 0}};
    const Json& for_each_band = member(service, "noDataValues");
    const Json& nodata = for_each_band.is_array() && !for_each_band.empty()
                             ? for_each_band.front()
                             : member(service, "noDataValue");
    if (nodata.is_number()) {
        format.lerc_nodata = nodata.get<float>();
    }
    return format;
}

/// From the service's JSON description. Throws an Error that says what does not fit.
ArcgisService parse_arcgis_service(const Json& service, ArcgisGrid grid, const StoreHost& host) {
    const Json& tiles = member(service, "tileInfo");
    if (!optional_text_of(tiles, "format").starts_with("LERC") || member(tiles, "lods").empty()) {
        throw Error("is not an elevation service: its \"tileInfo\" has no LERC tiles");
    }
    ArcgisService parsed;
    Manifest& manifest = parsed.manifest;
    manifest.format = parse_lerc_format(service, metres_per_unit(service, host));
    std::tie(manifest.tiling, parsed.levels) = grid_of(service, grid);
    drop_unbuilt_levels(service, parsed.levels);
    list_tiles(service, parsed.levels, manifest);
    manifest.row_order = RowOrder::from_north;
    manifest.name = optional_text_of(service, "name");
    manifest.attribution = optional_text_of(service, "copyrightText");
    parsed.has_tilemap =
        optional_text_of(service, "capabilities").find("Tilemap") != std::string::npos;
    return parsed;
}

constexpr std::int64_t tilemap_side = 128;

/// ArcGIS sends its errors as JSON with the status 200. This is empty for any other reply.
std::string error_code_of(const Json& reply) {
    return optional_text_of(member(reply, "error"), "code");
}

/// The error's text is left out, as it may echo the token.
void throw_if_error(const Json& reply) {
    if (!member(reply, "error").is_null()) {
        const std::string code = error_code_of(reply);
        throw Error("the service answered with error ", code,
                    code == "498" || code == "499" ? "; it needs a valid TOKEN" : "");
    }
}

class ArcgisTiles final : public TileStore {
public:
    ArcgisTiles(Resource folder, ArcgisService service, const Context& context);

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override;
    std::string name(const TileKey& key) const override { return resource_of(key).name(); }

private:
    /// The tiles that one reply of the tilemap names.
    struct Tilemap {
        TileRegion tiles;
        std::size_t memory_bytes() const { return tiles.ranges().size() * sizeof(TileRange); }
    };

    Resource resource_of(const TileKey& key) const;
    std::shared_ptr<const Tilemap> read_tilemap(const TileKey& first) const;

    Resource folder_;
    ArcgisService service_;
    mutable Cache<TileKey, Tilemap, TileKeyHash> tilemaps_;
};

ArcgisTiles::ArcgisTiles(Resource folder, ArcgisService service, const Context& context)
    : folder_(std::move(folder)),
      service_(std::move(service)),
      tilemaps_(context.memory_share(1.0 / 64)) {
    const std::size_t limit_bytes = service_.manifest.format.limit_bytes();
    const int first_level = service_.levels.begin()->first;
    std::vector<Fetch> likely;
    for (const TileKey& key : probes_of(service_.manifest.available[first_level], first_level)) {
        likely.push_back(resource_of(key).fetch(limit_bytes));
    }
    folder_.access->prepare(folder_.at("tile/99/0/0").fetch(limit_bytes), std::move(likely));
}

Resource ArcgisTiles::resource_of(const TileKey& key) const {
    const auto level = service_.levels.find(key.level);
    return folder_.at(concat("tile/",
                             level != service_.levels.end() ? url_escape(level->second) : "none",
                             '/', key.y, '/', key.x));
}

std::optional<Bytes> ArcgisTiles::read(const TileKey& key, std::size_t limit_bytes) const {
    if (!service_.levels.contains(key.level)) {
        return std::nullopt;
    }
    if (service_.has_tilemap && key.level > 0) {
        const TileKey first{key.level, key.x - key.x % tilemap_side, key.y - key.y % tilemap_side};
        const auto tilemap = tilemaps_.get(first, [&] { return read_tilemap(first); });
        if (tilemap && !tilemap->tiles.contains(key.x, key.y)) {
            return std::nullopt;
        }
    }
    auto file = resource_of(key).read_tile(key.level, limit_bytes);
    if (file && !file->empty() && file->front() == '{') {
        const std::string text(file->begin(), file->end());
        const Json reply = Json::parse(text, nullptr, /*allow_exceptions=*/false);
        if (error_code_of(reply) == "404") {
            return std::nullopt;
        }
        about(name(key), [&] { throw_if_error(reply); });
    }
    const TileFormat& format = service_.manifest.format;
    if (file &&
        is_blank_lerc(*file, format.heightmap.width, format.heightmap.height, format.lerc_nodata)) {
        return std::nullopt;
    }
    return file;
}

/// Null where the reply does not tell, as with error 422 for an empty area. Then the tiles
/// themselves are asked for.
std::shared_ptr<const ArcgisTiles::Tilemap> ArcgisTiles::read_tilemap(const TileKey& first) const {
    const std::int64_t width =
        std::min(tilemap_side, service_.manifest.tiling.columns(first.level));
    const std::int64_t height = std::min(tilemap_side, Tiling::rows(first.level));
    const Resource request =
        folder_.at(concat("tilemap/", url_escape(service_.levels.at(first.level)), '/', first.y,
                          '/', first.x, '/', width, '/', height));
    std::optional<std::string> text;
    try {
        text = request.read_json_text();
    } catch (const RefusedReply&) {
        return nullptr;  // The tiles will be refused too, unless it is only absent.
    }
    if (!text) {
        return nullptr;
    }
    const Json reply = about(request.name(), [&] { return parse_json(as_utf8(*text)); });
    // The reply is cut to the part that the service has tiles for, and then says which that is.
    const auto located = [&](const char* key, std::int64_t asked) {
        const auto given = parse_integer(optional_text_of(member(reply, "location"), key));
        return std::clamp<std::int64_t>(given.value_or(asked), 0,
                                        std::int64_t{1} << (max_level + 1));
    };
    const TileKey corner{first.level, located("left", first.x), located("top", first.y)};
    const std::int64_t columns = located("width", width);
    const Json& data = member(reply, "data");
    if (!data.is_array() || std::ssize(data) != columns * located("height", height)) {
        return nullptr;
    }
    std::vector<TileRange> tiles;
    for (std::int64_t i = 0; i < std::ssize(data); ++i) {
        if (data[i] == 1) {
            tiles.push_back(
                range_of({first.level, corner.x + i % columns, corner.y + i / columns}));
        }
    }
    return std::make_shared<Tilemap>(Tilemap{TileRegion(tiles)});
}

std::vector<TileLayer> open_arcgis(const StoreName& name, const StoreOptions& options,
                                   const Context& context) {
    // ArcGIS takes its token in the query, and not as a header.
    std::string url = options.query ? derive_url(name.path, '?' + *options.query) : name.path;
    const auto client = std::make_shared<HttpClient>(name.host, url, options.headers);
    url = options.token ? derive_url(url, "?token=" + url_escape(*options.token)) : url;
    const Resource folder{name.host, as_folder_url(url), client};
    const auto text = folder.at("?f=pjson").read_json_text();
    const ArcgisService service = about(folder.name(), [&] {
        if (!text) {
            throw Error("there is no such service");
        }
        const Json root = parse_json(as_utf8(*text));
        throw_if_error(root);
        return parse_arcgis_service(root, options.arcgis_grid, name.host);
    });
    return {{&arcgis_store, without_secrets(url), service.manifest,
             std::make_shared<ArcgisTiles>(folder, service, context)}};
}

bool is_arcgis(const StoreName& name) {
    return is_url(name.path) &&
           (has_extension(name.path, "/imageserver") || has_extension(name.path, "/imageserver/"));
}

}  // namespace

const StoreKind arcgis_store = {
    .recognises = is_arcgis, .open = open_arcgis, .manifest_place = "the server's layer.json"};

}  // namespace cesium_terrain
