#include "core/tiler/sea_level.hpp"

namespace cesium_terrain {
namespace {

/// No geoid lies higher above the ellipsoid.
constexpr float highest_geoid_m = 90;

}  // namespace

SeaLevel::SeaLevel(const TileSettings& settings, const TileDraft& draft) {
    const PostGrid& ground_m = draft.posts.heights_m;
    const float highest_m = settings.datum_heights_m ? highest_geoid_m : 0;
    const bool is_low =
        Interval().add(ground_m.data(), ground_m.size()).low <= highest_m + error_m ||
        std::ranges::any_of(
            draft.pixels, [&](const SourcePixel& pixel) { return pixel.z <= highest_m + error_m; });
    if (settings.max_error_m || !is_low) {
        return;
    }
    heights_m_ = settings.datum_heights_m ? settings.datum_heights_m(draft.key, tile_posts)
                                          : Grid<double>(tile_posts, tile_posts);
    std::ranges::transform(
        heights_m_, draft.posts.kinds, heights_m_.begin(),
        [](double sea_m, PostKind kind) { return kind == PostKind::outside ? no_value : sea_m; });
}

}  // namespace cesium_terrain
