#include "core/formats/manifest.hpp"

#include "core/base/json.hpp"

namespace cesium_terrain {
namespace {

const Codec* parse_codec(const Json& root) {
    const std::string format = text_of(root, "format");
    if (format.empty()) {
        throw Error(R"("format" is missing; a heightmap tileset has "format": "heightmap-1.0")");
    }
    std::vector<std::string> known;
    for (const Codec* codec : codecs()) {
        if (codec->manifest_format != nullptr) {
            const std::string& own = known.emplace_back(codec->manifest_format);
            if (format == own ||
                (own.ends_with('x') && format.starts_with(own.substr(0, own.size() - 1)))) {
                return codec;
            }
        }
    }
    throw Error(R"("format" is ")", format, "\", but Cesium knows ", join(known, " and "));
}

Tiling parse_tiling(const Json& root) {
    const std::string projection = text_of(root, "projection");
    if (projection.empty() || projection == "EPSG:4326") {
        return Tiling(Projection::geographic);
    }
    if (projection == "EPSG:3857") {
        return Tiling(Projection::web_mercator);
    }
    throw Error(R"("projection" is ")", projection, "\", but Cesium knows EPSG:4326 and EPSG:3857");
}

RowOrder parse_row_order(const Json& root) {
    const std::string scheme = text_of(root, "scheme");
    if (scheme.empty() || scheme == "tms") {
        return RowOrder::from_south;
    }
    if (scheme == "slippyMap") {
        return RowOrder::from_north;
    }
    throw Error(R"("scheme" is ")", scheme, "\", but Cesium knows tms and slippyMap");
}

std::vector<std::string> parse_templates(const Json& root) {
    const Json& tiles = member(root, "tiles");
    if (!tiles.is_array() || tiles.empty() ||
        !std::ranges::all_of(tiles, [](const Json& t) { return t.is_string(); })) {
        throw Error(R"("tiles" must list URL templates, such as ["{z}/{x}/{y}.terrain"])");
    }
    return tiles.get<std::vector<std::string>>();
}

/// Cesium ignores `bounds`, so a malformed one is no reason to refuse the tileset.
std::optional<LonLatBox> parse_bounds(const Json& root) {
    const Json& b = member(root, "bounds");
    if (!b.is_array() || b.size() != 4 ||
        !std::ranges::all_of(b, [](const Json& side) { return side.is_number(); })) {
        return std::nullopt;
    }
    return LonLatBox{b[0].get<double>(), b[1].get<double>(), b[2].get<double>(),
                     b[3].get<double>()};
}

TileRange parse_range(const Json& range, const Tiling& tiling, int level) {
    const auto side = [&](const char* key, double past, std::int64_t limit) {
        const Json& value = member(range, key);
        if (!value.is_number()) {
            throw Error("\"available\" has a range without a numeric \"", key, "\" on level ",
                        level);
        }
        return std::int64_t(std::clamp(std::floor(value.get<double>()) + past, 0.0, double(limit)));
    };
    // These rows count from the south under either scheme.
    const std::int64_t rows = Tiling::rows(level);
    return {side("startX", 0, tiling.columns(level)), rows - side("endY", 1, rows),
            side("endX", 1, tiling.columns(level)), rows - side("startY", 0, rows)};
}

std::vector<TileRegion> parse_available(const Json& root, const Tiling& tiling, int first_level) {
    const Json& available = member(root, "available");
    if (available.is_null()) {
        return {};
    }
    if (!available.is_array() || first_level + std::ssize(available) > max_level + 1) {
        throw Error("\"available\" must be a list of at most ", max_level + 1, " levels");
    }
    std::vector<TileRegion> levels;
    for (const Json& listed : available) {
        const int level = first_level + int(levels.size());
        if (!listed.is_array()) {
            throw Error("\"available\" must have a list of ranges for level ", level);
        }
        std::vector<TileRange> ranges;
        for (const Json& range : listed) {
            ranges.push_back(parse_range(range, tiling, level));
        }
        levels.emplace_back(ranges);
    }
    if (std::ranges::all_of(levels, [](const TileRegion& l) { return l.empty(); })) {
        return {};
    }
    return levels;
}

bool names_terrain_format(std::string_view text) {
    return std::ranges::any_of(codecs(), [text](const Codec* codec) {
        return codec->manifest_stem != nullptr &&
               text.find(codec->manifest_stem) != std::string_view::npos;
    });
}

/// Whether it is a TileJSON of pictures, which may or may not be terrain.
bool describes_pictures(const Json& root) {
    const std::string format = optional_text_of(root, "format");
    if (names_terrain_format(format)) {
        return false;
    }
    const std::string clues = lower_case(concat(
        '.', format, member(root, "tiles").dump(-1, ' ', false, Json::error_handler_t::replace)));
    return rgb_codec_named(optional_text_of(root, "encoding")) != &unknown_rgb_codec ||
           std::ranges::any_of(std::array{".png", ".webp", ".jpg", ".jpeg"}, [&](const char* end) {
               return clues.find(end) != std::string::npos;
           });
}

bool declares_rgb_terrain(std::string_view text) {
    try {
        return text.find("\"encoding\"") != std::string_view::npos &&
               rgb_codec_named(optional_text_of(parse_json(as_utf8(text)), "encoding")) !=
                   &unknown_rgb_codec;
    } catch (const Error&) {
        return false;
    }
}

using Ordered = nlohmann::ordered_json;

Ordered ranges_of(const std::vector<TileRegion>& levels) {
    Ordered available = Ordered::array();
    for (const TileRegion& region : levels) {
        const std::int64_t rows = Tiling::rows(int(available.size()));
        Ordered& ranges = available.emplace_back(Ordered::array());
        for (const TileRange& r : region.ranges()) {
            ranges.push_back({{"startX", r.x_begin},
                              {"startY", rows - r.y_end},
                              {"endX", r.x_end - 1},
                              {"endY", rows - 1 - r.y_begin}});
        }
    }
    return available;
}

}  // namespace

bool is_terrain_manifest(std::string_view text) {
    if (declares_rgb_terrain(text)) {
        return true;
    }
    if (!names_terrain_format(text)) {
        return false;
    }
    // Parsing stops at "format", which as a rule comes before the long "available".
    struct Claimed {};
    bool is_format = false;
    const auto look = [&is_format](int depth, Json::parse_event_t event, const Json& parsed) {
        if (depth > deepest_json_nesting ||
            (is_format && parsed.is_string() &&
             names_terrain_format(parsed.get_ref<const std::string&>()))) {
            throw Claimed();
        }
        is_format = depth == 1 && event == Json::parse_event_t::key && parsed == "format";
        return depth <= 1;
    };
    try {
        return Json::parse(text, look, /*allow_exceptions=*/false).is_discarded();
    } catch (const Claimed&) {
        return true;
    }
}

bool is_picture_manifest(std::string_view text) {
    try {
        return describes_pictures(parse_json(as_utf8(text)));
    } catch (const Error&) {
        return false;
    }
}

Manifest picture_layout(const std::string& url_template) {
    return {.format = {.codec = &unknown_rgb_codec},
            .tiling = Tiling(Projection::web_mercator),
            .row_order = RowOrder::from_north,
            .url_templates = {url_template}};
}

std::string tile_template(const TileFormat& format) {
    return concat("{z}/{x}/{y}.",
                  format.codec->is_rgb ? extension_of(format.rgb.picture) : "terrain");
}

Manifest parse_manifest(std::string_view text) {
    const Json root = parse_json(as_utf8(text));
    Manifest manifest;
    if (describes_pictures(root)) {
        manifest = picture_layout("");
        manifest.format.codec = rgb_codec_named(optional_text_of(root, "encoding"));
        manifest.format.rgb.picture =
            optional_text_of(root, "format") == "webp" ? PictureType::webp : PictureType::png;
        // The metadata.json that is unpacked from an MBTiles file has no templates.
        manifest.url_templates = root.contains("tiles")
                                     ? parse_templates(root)
                                     : std::vector{tile_template(manifest.format)};
        manifest.row_order =
            text_of(root, "scheme") == "tms" ? RowOrder::from_south : RowOrder::from_north;
    } else {
        manifest.format.codec = parse_codec(root);
        manifest.url_templates = parse_templates(root);
        manifest.tiling = parse_tiling(root);
        manifest.row_order = parse_row_order(root);
    }
    manifest.version =
        root.contains("version") ? optional_text_of(root, "version") : manifest.version;
    manifest.name = optional_text_of(root, "name");
    manifest.description = optional_text_of(root, "description");
    manifest.attribution = optional_text_of(root, "attribution");
    manifest.bounds = parse_bounds(root);
    manifest.parent_url = text_of(root, "parentUrl");
    for (const Json& extension : member(root, "extensions")) {
        manifest.extensions.push_back(extension.is_string() ? extension.get<std::string>() : "");
    }
    const auto level = [&root](const char* key) {
        return int(std::clamp<double>(parse_number(optional_text_of(root, key)).value_or(0), 0,
                                      max_level));
    };
    manifest.min_zoom = level("minzoom");
    manifest.max_zoom = level("maxzoom");
    manifest.has_max_zoom = root.contains("maxzoom");
    manifest.metadata_interval = manifest.format.codec->is_mesh ? level("metadataAvailability") : 0;
    manifest.checksum = optional_text_of(root, "checksum");
    if (const Json& code = member(root, "sea_level_epsg"); code.is_number_unsigned()) {
        manifest.sea_level_epsg = code.get<int>();
    }
    manifest.coverage = about("\"coverage\"", [&] {
        return parse_available(member(root, "coverage"), manifest.tiling, 0);
    });
    if (manifest.metadata_interval == 0) {
        manifest.available = parse_available(root, manifest.tiling, 0);
    }
    return manifest;
}

std::vector<TileRegion> parse_tile_metadata(std::string_view json, const Tiling& tiling,
                                            int first_level) {
    return json.empty() ? std::vector<TileRegion>() : about("metadata", [&] {
        return parse_available(parse_json(as_utf8(json)), tiling, first_level);
    });
}

std::string write_manifest(const Manifest& manifest, double fill_m) {
    const LonLatBox box = manifest.bounds.value_or(LonLatBox{-180, -90, 180, 90});
    Ordered root = {
        {"tilejson", "2.1.0"},
        {"format", manifest.format.name()},
        {"version", manifest.version},
        {"name", manifest.name},
        {"attribution", manifest.attribution},
        {"scheme", "tms"},
        {"projection", concat("EPSG:", manifest.tiling.epsg_code())},
        {"tiles", manifest.url_templates},
        {"extensions", manifest.extensions},
        {"bounds", {box.west_deg, box.south_deg, box.east_deg, box.north_deg}},
        {"minzoom", manifest.min_zoom},
        {"maxzoom", manifest.available.size() - 1},
        {"fill", fill_m},
        {"checksum", manifest.checksum},
        {"available", ranges_of(manifest.available)},
        {"coverage", {{"available", ranges_of(manifest.coverage)}}},
    };
    if (manifest.sea_level_epsg) {
        root["sea_level_epsg"] = *manifest.sea_level_epsg;
    }
    if (manifest.format.codec->is_rgb) {
        root.update({{"tilejson", "3.0.0"},
                     {"format", extension_of(manifest.format.rgb.picture)},
                     {"scheme", "xyz"},
                     {"encoding", manifest.format.name()},
                     {"tileSize", manifest.format.rgb.side}});
        for (const char* unused : {"projection", "extensions", "coverage"}) {
            root.erase(unused);
        }
    }
    if (manifest.metadata_interval > 0) {
        root["metadataAvailability"] = manifest.metadata_interval;
    }
    if (!manifest.description.empty()) {
        root["description"] = manifest.description;
    }
    return root.dump(1, ' ', false, Ordered::error_handler_t::replace) + '\n';
}

}  // namespace cesium_terrain
