#include "core/tiler/tile_encoder.hpp"

#include <cassert>
#include <numeric>

#include "core/tiler/tile_mesher.hpp"

namespace cesium_terrain {
namespace {

/// No terrain is higher, so such a value is a fault of the source.
constexpr float ground_limit_m = 20'000;

PostGrid with_fill(const TileSettings& settings, const TileDraft& draft) {
    PostGrid heights_m = draft.posts.heights_m;
    if (!has_any(draft.posts.kinds.view(), PostKind::outside)) {
        return heights_m;
    }
    const Grid<double> datum_m = settings.datum_heights_m
                                     ? settings.datum_heights_m(draft.key, tile_posts)
                                     : Grid<double>(heights_m.width(), heights_m.height());
    const Codec& codec = *settings.codec;
    std::ranges::transform(heights_m, datum_m, heights_m.begin(), [&](float own_m, double zero_m) {
        const auto fill_m = float(zero_m + settings.fill_m.value_or(0));
        return std::isnan(own_m) ? std::clamp(fill_m, codec.lowest_m, codec.highest_m) : own_m;
    });
    return heights_m;
}

/// Names the post that is furthest from `middle_m`.
[[noreturn]] void refuse_height(const TileContent& tile, float middle_m, const std::string& cause) {
    const float* const first = tile.heights_m.data;
    const int side = tile.heights_m.width;
    const float* const worst = std::ranges::max_element(
        first, first + side * side, {}, [=](float h) { return std::abs(h - middle_m); });
    const glm::ivec2 post((worst - first) % side, (worst - first) / side);
    const Vec2 place = (Vec2(tile.key.x, tile.key.y) + Vec2(post) / double(side - side % 2)) /
                       tiles_per_root(tile.key.level);
    throw HeightOutOfRange("the height ", *worst, " m near longitude ",
                           tile.tiling.lon_deg(place.x), ", latitude ",
                           tile.tiling.lat_deg(place.y), ' ', cause);
}

ErrorSums errors_of(const Tile& tile, const std::vector<SourcePixel>& pixels) {
    ErrorSums errors;
    for (const SourcePixel& pixel : pixels) {
        if (std::min(pixel.x, pixel.y) >= 0 && std::max(pixel.x, pixel.y) < tile_cells) {
            errors.add(tile.height_m(pixel.x, pixel.y) - pixel.z);
        }
    }
    return errors;
}

}  // namespace

EncodedTile encode_tile(const TileSettings& settings, const TileDraft& draft) {
    const Codec& codec = *settings.codec;
    assert(codec.encode != nullptr &&
           draft.posts.heights_m.width() == (codec.is_rgb ? settings.rgb.side : tile_posts));
    const PostGrid heights_m = with_fill(settings, draft);
    TileContent content{
        settings.tiling,
        draft.key,
        heights_m.view(),
        {draft.child_mask, settings.water_mask ? settings.water_mask(draft.key) : Bytes()}};
    content.rgb = settings.rgb;
    EncodedTile tile{.key = draft.key, .has_water = content.masks.has_water()};
    if ((codec.is_mesh || codec.is_rgb) &&
        Interval().add(heights_m.data(), heights_m.size()).high > ground_limit_m) {
        refuse_height(content, 0, "is higher than any ground; if that value is nodata, declare it");
    }
    if (codec.is_mesh) {
        content.mesh = mesh_tile(settings, draft, heights_m, tile.errors);
    }
    std::optional<Bytes> file = codec.encode(content);
    if (!file) {
        refuse_height(content,
                      std::midpoint(codec.lowest_m, std::min(codec.highest_m, ground_limit_m)),
                      concat("is outside a ", lower_case(codec.keyword), "'s ", codec.lowest_m,
                             " to ", codec.highest_m,
                             " m; write `FORMAT=MESH`, or if that value is nodata, declare it"));
    }
    if (!codec.is_mesh && !draft.pixels.empty()) {
        tile.errors = errors_of(*TileFormat{&codec}.decode(*file), draft.pixels);
    }
    tile.file = settings.gzip ? gzip(*file) : std::move(*file);
    if (!codec.is_rgb &&
        std::ranges::any_of(
            std::array{PostKind::outside, PostKind::held, PostKind::bridged},
            [&](PostKind kind) { return has_any(draft.posts.kinds.view(), kind); })) {
        tile.coverage = draft.posts.kinds;
    }
    return tile;
}

}  // namespace cesium_terrain
