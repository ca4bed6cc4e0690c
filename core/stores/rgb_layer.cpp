#include "core/stores/rgb_layer.hpp"

#include "core/formats/pixel_tile.hpp"

namespace cesium_terrain {
namespace {

constexpr float lowest_ground_m = -11'500;
constexpr float highest_ground_m = 9'000;

/// A server without metadata is searched from its root, whole while its levels are small, and then
/// down one path for its depth.
std::vector<TileRegion> search_server(const TileLayer& layer) {
    constexpr std::size_t most_followed = 4;
    const Workers workers(4 * most_followed, Workers::Load::waiting);
    std::vector<TileRegion> levels;
    std::vector<TileRange> unasked;
    std::vector<TileKey> asked = {{0, 0, 0}};
    for (int level = 0; level <= max_level; ++level) {
        std::vector<std::uint8_t> is_there(asked.size());
        workers.for_each(asked.size(), [&](std::size_t i) {
            is_there[i] =
                int(layer.store->read(asked[i], layer.manifest.format.limit_bytes()).has_value());
        });
        std::vector<TileRange> possible = unasked;
        std::vector<TileKey> children;
        for (std::size_t i = 0; i < asked.size(); ++i) {
            if (is_there[i] != 0) {
                possible.push_back(range_of(asked[i]));
                if (const TileKey& key = asked[i];
                    children.size() < (unasked.empty() ? 4 * most_followed : 4)) {
                    children.insert(children.end(),
                                    {key.child(0), key.child(1), key.child(2), key.child(3)});
                } else {
                    unasked.push_back(range_of(key));
                }
            }
        }
        if (children.empty()) {
            break;
        }
        levels.emplace_back(possible);
        for (TileRange& r : unasked) {
            r = {2 * r.x_begin, 2 * r.y_begin, 2 * r.x_end, 2 * r.y_end};
        }
        asked = std::move(children);
    }
    return levels;
}

struct SampleTile {
    std::string name;
    Bytes file;
};

/// One tile of each of the two deepest levels where one is found.
std::vector<SampleTile> sample_tiles(const TileLayer& layer) {
    const std::vector<TileRegion>& levels = layer.manifest.available;
    std::vector<SampleTile> samples;
    for (int level = std::max(0, int(levels.size()) - 1); level >= 0 && samples.size() < 2;
         --level) {
        for (const TileKey& key :
             levels.empty() ? std::vector<TileKey>(1) : probes_of(levels[level], level)) {
            if (auto file = layer.store->read(key, layer.manifest.format.limit_bytes())) {
                samples.push_back({layer.store->name(key), std::move(*file)});
                break;
            }
        }
    }
    return samples;
}

/// What some tiles give under one encoding.
struct Reading {
    Interval range_m;
    bool is_earthly = true;

    Reading(const std::vector<SampleTile>& samples, const TileFormat& format) {
        for (const SampleTile& sample : samples) {
            const auto tile = about(sample.name, [&] { return format.decode(sample.file); });
            const Grid<float>& heights_m = *dynamic_cast<const PixelTile&>(*tile).pixels_m();
            range_m.add(heights_m.data(), heights_m.size());
            // Real tiles have a few wild pixels.
            const std::size_t wild = std::ranges::count_if(heights_m, [](float height_m) {
                return height_m < lowest_ground_m || height_m > highest_ground_m;
            });
            is_earthly = is_earthly && wild <= heights_m.size() / 50;
        }
    }
};

std::string ranges_by_encoding(const std::vector<SampleTile>& samples, TileFormat format) {
    std::vector<std::string> ranges;
    for (const Codec* codec : codecs()) {
        if (format.codec = codec; codec->is_rgb) {
            const Interval range_m = Reading(samples, format).range_m;
            std::string keyword = codec->name;
            std::ranges::transform(keyword, keyword.begin(),
                                   [](char c) { return char(c - 'a' + 'A'); });
            ranges.push_back(concat(
                "`ENCODING=", keyword, "` gives ",
                range_m.low > range_m.high
                    ? "only nodata"
                    : concat(std::lround(range_m.low), " to ", std::lround(range_m.high), " m")));
        }
    }
    return join(ranges, ", ");
}

}  // namespace

std::vector<TileRegion> tiles_in_bounds(const Manifest& manifest) {
    const Tiling& tiling = manifest.tiling;
    const auto [begin, end] =
        manifest.bounds ? tiling.extent_across(*manifest.bounds) : tiling.world();
    std::vector<TileRegion> levels(manifest.max_zoom + 1);
    for (int level = manifest.min_zoom; level <= manifest.max_zoom; ++level) {
        const double tiles = tiles_per_root(level);
        const TileRange all{0, 0, tiling.columns(level), Tiling::rows(level)};
        constexpr double slack = 1e-4;  // Bounds on a tile's border are stored with few digits.
        const TileRange own{std::int64_t(begin.east * tiles + slack),
                            std::int64_t(begin.south * tiles + slack),
                            std::int64_t(std::ceil(end.east * tiles - slack)),
                            std::int64_t(std::ceil(end.south * tiles - slack))};
        const TileRange past_180{0, own.y_begin, own.x_end - all.x_end, own.y_end};
        levels[level] = TileRegion(std::array{own.within(all), past_180.within(all)});
    }
    return levels;
}

void settle_rgb_layer(TileLayer& layer, const StoreOptions& options) {
    Manifest& manifest = layer.manifest;
    TileFormat& format = manifest.format;
    if (manifest.available.empty() && layer.kind != &single_tile_store) {
        manifest.available = layer.store->can_list() ? regions_of(layer.store->all_tiles())
                             : manifest.has_max_zoom ? tiles_in_bounds(manifest)
                                                     : search_server(layer);
    }
    const std::vector<SampleTile> samples = sample_tiles(layer);
    if (samples.empty()) {
        throw Error(layer.name, ": has none of the tiles that were looked for",
                    layer.has_manifest || layer.store->can_list()
                        ? ""
                        : "; without a TileJSON, it needs the tile 0/0/0");
    }
    const SampleTile& first = samples.front();
    try {
        format.rgb.side = decode_lossless(first.file, longest_rgb_side).width();
    } catch (const Error& error) {
        throw NotTerrain(first.name, ": ", error.what());
    }
    format.rgb.picture = picture_type_of(first.file).value_or(PictureType::png);
    if (format.rgb.side % tile_cells != 0) {
        throw Error(first.name, ": is ", format.rgb.side,
                    " pixels wide, but a tile of RGB terrain has 256 or 512");
    }
    format.codec = options.encoding.value_or(format.codec);
    if (format.codec == &unknown_rgb_codec) {
        throw NotTerrain(
            layer.name,
            ": nothing says how its colours stand for heights. If it is terrain, choose: ",
            ranges_by_encoding(samples, format));
    }
    if (!Reading(samples, format).is_earthly) {
        throw NotTerrain(layer.name, ": is not terrain in the ", format.name(),
                         " encoding, since the Earth has no such heights: ",
                         ranges_by_encoding(samples, format));
    }
}

}  // namespace cesium_terrain
