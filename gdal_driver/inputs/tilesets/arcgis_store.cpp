#include "gdal_driver/inputs/tilesets/arcgis_store.hpp"

#include <algorithm>

#include "core/formats/lerc_format.hpp"
#include "gdal_driver/host/url.hpp"
#include "gdal_driver/inputs/tilesets/arcgis_service.hpp"

namespace cesium_terrain {
namespace {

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

}  // namespace

ArcgisStore::ArcgisStore(Resource service, ArcgisGrid grid) : service_(std::move(service)) {
    const auto text = service_.at("?f=pjson").read_json_text();
    ArcgisService parsed = about(service_.name(), [&] {
        if (!text) {
            throw Error("there is no such service");
        }
        const Json root = parse_json(as_utf8(*text));
        throw_if_error(root);
        return parse_arcgis_service(root, grid);
    });
    manifest_ = std::move(parsed.manifest);
    levels_ = std::move(parsed.levels);
    has_tilemap_ = parsed.has_tilemap;

    const std::size_t limit_bytes = manifest_.format.limit_bytes();
    const int first_level = levels_.begin()->first;
    std::vector<Fetch> likely;
    for (const TileKey& key : probes_of(manifest_.available[first_level], first_level)) {
        likely.push_back(resource_of(key).fetch(limit_bytes));
    }
    service_.witness->prepare(service_.at("tile/99/0/0").fetch(limit_bytes), std::move(likely));
}

Resource ArcgisStore::resource_of(const TileKey& key) const {
    const auto level = levels_.find(key.level);
    return service_.at(concat("tile/", level != levels_.end() ? url_escape(level->second) : "none",
                              '/', key.y, '/', key.x));
}

std::optional<Bytes> ArcgisStore::read(const TileKey& key, std::size_t limit_bytes) const {
    if (!levels_.contains(key.level)) {
        return std::nullopt;
    }
    if (has_tilemap_ && key.level > 0) {
        const TileKey first{key.level, key.x - key.x % tilemap_side, key.y - key.y % tilemap_side};
        const auto tilemap = tilemaps_.get(first, [&] { return read_tilemap(first); });
        if (tilemap && !tilemap->tiles.contains(key.x, key.y)) {
            return std::nullopt;
        }
    }
    auto file = resource_of(key).read_tile(key.level, limit_bytes);
    if (file && !file->empty() && file->front() == '{') {
        const Json reply = Json::parse(*file, nullptr, /*allow_exceptions=*/false);
        if (error_code_of(reply) == "404") {
            return std::nullopt;
        }
        about(name(key), [&] { throw_if_error(reply); });
    }
    const TileFormat& format = manifest_.format;
    if (file &&
        is_blank_lerc(*file, format.heightmap.width, format.heightmap.height, format.lerc_nodata)) {
        return std::nullopt;
    }
    return file;
}

/// Null where the reply does not tell, as with error 422 for an empty area. Then the tiles
/// themselves are asked for.
std::shared_ptr<const ArcgisStore::Tilemap> ArcgisStore::read_tilemap(const TileKey& first) const {
    const std::int64_t width = std::min(tilemap_side, manifest_.tiling.columns(first.level));
    const std::int64_t height = std::min(tilemap_side, Tiling::rows(first.level));
    const Resource site = service_.at(concat("tilemap/", url_escape(levels_.at(first.level)), '/',
                                             first.y, '/', first.x, '/', width, '/', height));
    std::optional<std::string> text;
    try {
        text = site.read_json_text();
    } catch (const RefusedReply&) {
        return nullptr;  // The tiles will be refused too, unless it is only absent.
    }
    if (!text) {
        return nullptr;
    }
    const Json reply = about(site.name(), [&] { return parse_json(as_utf8(*text)); });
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

}  // namespace cesium_terrain
