#include "core/tiler/border_slopes.hpp"

#include <utility>

namespace cesium_terrain {

InnerLines inner_lines_of(const PostGrid& heights_m) {
    InnerLines lines;
    for (const Border::Side side : Border::sides) {
        for (int i = 0; i < tile_posts; ++i) {
            const glm::ivec2 post = Border::post(side, i, tile_cells) - Border::outward(side);
            lines[side][i] = heights_m.at(post.x, post.y);
        }
    }
    return lines;
}

BorderSlopes slopes_among(const Tiling& tiling, const TileDraft& draft,
                          const std::map<TileKey, InnerLines>& lines) {
    PostGrid wider(tile_posts + 2, tile_posts + 2, no_value);
    draft.posts.heights_m.view().copy_to(wider.view().part(1, 1, tile_posts, tile_posts));
    for (const Border::Side side : Border::sides) {
        const auto beyond =
            lines.find(Border::neighbour(draft.key, side, tiling.columns(draft.key.level)));
        for (int i = 0; i < tile_posts && beyond != lines.end(); ++i) {
            const glm::ivec2 post = Border::post(side, i, tile_cells) + Border::outward(side) + 1;
            wider.at(post.x, post.y) = beyond->second[Border::opposite(side)][i];
        }
    }
    return slopes_inside(std::as_const(wider).view());
}

void PartStrips::set_slopes(TileDraft& draft) {
    const int reach = 1 << (deepest_ - root_.level);
    const int cells = tile_cells * reach;
    const int step = 1 << (deepest_ - draft.key.level);
    const glm::ivec2 in_part = Vec2(draft.key.x, draft.key.y) * double(tile_cells * step) -
                               Vec2(root_.x, root_.y) * double(cells);
    for (const Border::Side side : Border::sides) {
        const int across = Border::is_vertical(side) ? 0 : 1;
        if ((in_part + Border::post(side, 0, tile_cells * step))[across] % cells != 0) {
            continue;
        }
        glm::ivec2 size(cells + 1);
        size[across] = 2 * reach + 1;
        if (strips_[side].size() == 0) {
            Vec2 first =
                Vec2(root_.x, root_.y) * double(cells) + Vec2(Border::post(side, 0, cells));
            first.x = std::fmod(first.x, double(tiling_.columns(deepest_)) * tile_cells);
            first[across] -= reach;
            strips_[side] = mosaic_.heights_m(deepest_, {first, Vec2(1), size.x, size.y});
        }
        glm::ivec2 first = in_part;
        first[across] = 0;
        size[1 - across] = tile_cells * step + 1;
        (*draft.slopes)[side] = slopes_across(
            side, std::as_const(strips_[side]).view().part(first.x, first.y, size.x, size.y), step);
    }
}

}  // namespace cesium_terrain
