// The store of an ArcGIS elevation service: an ImageServer with LERC tiles.

#include <algorithm>

#include "core/base/cache.hpp"
#include "core/formats/lerc_format.hpp"
#include "core/stores/arcgis_service.hpp"
#include "core/stores/resource.hpp"
#include "core/stores/store.hpp"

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
        const Json reply = Json::parse(*file, nullptr, /*allow_exceptions=*/false);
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

const StoreKind arcgis_store = {.description = "an ArcGIS service",
                                .recognises = is_arcgis,
                                .open = open_arcgis,
                                .manifest_place = "the server's layer.json"};

}  // namespace cesium_terrain
