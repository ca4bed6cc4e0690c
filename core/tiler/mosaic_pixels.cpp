// Which of the sources' own pixels a tile of a mosaic may take as vertices.

#include "core/tiler/mosaic.hpp"

namespace cesium_terrain {
namespace {

/// Adds a pixel of a source that ends on `depth`, unless it is near a seam or another source.
void add_if_clear(const SourcePixel& pixel, int depth, TileDraft& draft) {
    const int cell = 1 << (draft.key.level - depth);
    const int seams_apart = draft.child_mask % all_children != 0 ? tile_cells / 2 : tile_cells;
    const auto is_clear = [&](float place) {
        return place > 0 && place < tile_cells &&
               std::abs(std::remainder(place, float(seams_apart))) >= 0.5F * float(cell);
    };
    if (!is_clear(pixel.x) || !is_clear(pixel.y)) {
        return;
    }
    // Pixels are up to two cells apart.
    const glm::ivec2 nearest = glm::vec2(pixel) + 0.5F;
    const glm::ivec2 first = glm::max(nearest - cell, 0);
    const glm::ivec2 size = glm::min(nearest + cell, tile_cells) + 1 - first;
    for (int y = first.y; y < first.y + size.y; ++y) {
        for (int x = first.x; x < first.x + size.x; ++x) {
            if (draft.posts.depths.at(x, y) != depth ||
                draft.posts.kinds.at(x, y) != PostKind::measured) {
                return;
            }
        }
    }
    if (draft.is_under_pixel.size() == 0) {
        draft.is_under_pixel = {tile_posts, tile_posts};
    }
    draft.is_under_pixel.view().part(first.x, first.y, size.x, size.y).fill(1);
    draft.pixels.push_back(pixel);
}

}  // namespace

std::vector<SourcePixel> Mosaic::pixels_on(const TileKey& key, const Posts& posts) const {
    const MosaicLayer* layer = layer_at(key.level);
    const auto root = layer != nullptr ? layer->root_over(key) : std::nullopt;
    std::vector<SourcePixel> all;
    if (!root) {
        return all;
    }
    const std::shared_ptr<const Block> own = block(*layer, *root);
    const Vec2 first = Vec2(key.x, key.y) * double(tile_cells);
    const glm::ivec2 in_block = first - Vec2(root->x, root->y) * double(layer->cells());
    for (const MosaicSource* source : layer->sources_near(first, first + double(tile_cells), 1)) {
        const auto number = std::ranges::find(own->near, source) - own->near.begin();
        std::vector<SourcePixel> pixels = source->pixels_on(key);
        std::erase_if(pixels, [&](const SourcePixel& pixel) {
            const glm::ivec2 post = glm::vec2(pixel) + 0.5F;
            return posts.depths.at(post.x, post.y) != key.level ||
                   (posts.kinds.at(post.x, post.y) == PostKind::measured &&
                    own->sources.at(in_block.x + post.x, in_block.y + post.y) != number);
        });
        all.empty() ? all.swap(pixels) : void(all.insert(all.end(), pixels.begin(), pixels.end()));
    }
    return all;
}

void Mosaic::add_coarser_pixels(TileDraft& draft) const {
    // Further down, little of a tile is clear of its seams.
    constexpr int most_levels = 2;
    for (int up = 1; up <= std::min(most_levels, draft.key.level); ++up) {
        const TileKey above{draft.key.level - up, draft.key.x >> up, draft.key.y >> up};
        const MosaicLayer* layer = layer_at(above.level);
        if (layer == nullptr || !layer->root_over(above)) {
            continue;
        }
        Posts posts_above = Posts::outside(tile_posts);
        fill(above, posts_above);
        const int cell = 1 << up;
        const glm::vec2 corner(draft.key.x % cell * tile_cells, draft.key.y % cell * tile_cells);
        for (const SourcePixel& pixel : pixels_on(above, posts_above)) {
            add_if_clear({glm::vec2(pixel) * float(cell) - corner, pixel.z}, above.level, draft);
        }
    }
}

}  // namespace cesium_terrain
