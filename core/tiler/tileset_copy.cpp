// A tileset as the only source. The new one is as deep as the old at each place.

#include "core/tiler/mosaic_layer.hpp"
#include "core/tiler/tile_maker.hpp"

namespace cesium_terrain {
namespace {

class TilesetCopy final : public TileMaker {
public:
    TilesetCopy(const SourceTileset& source, TileSettings settings)
        : TileMaker(std::move(settings)), source_(source, settings_) {
        bounds_ = source_.bounds();
        check_block_count(retiling_.block_count());
        parts_ = retiling_.blocks();
    }

    std::uint32_t fingerprint() const override { return source_checksum(parts_.front()); }

    Summary make_part(const TileKey& block, const EmitTile& emit) const override {
        std::uint32_t checksum = 0;
        for (int depth = block.level == 0 ? 0 : coverage_depth; depth <= coverage_depth; ++depth) {
            make_level(block, depth, [&](EncodedTile tile) {
                checksum = checksum * 31 + crc32(tile.file);
                emit(std::move(tile));
            });
        }
        return {.source_checksum = checksum};
    }

    std::uint32_t source_checksum(const TileKey& block) const override {
        return make_part(block, [](const EncodedTile&) {}).source_checksum;
    }

    void make_top(const TopWork& work) const override {
        std::ranges::for_each(parts_, work.top_of);
    }

private:
    void make_level(const TileKey& block, int depth, const EmitTile& emit) const {
        const TileKey first{block.level + depth, block.x << depth, block.y << depth};
        // One post more on each side tells which of the border's are held, and how it slopes.
        std::optional<Posts> wider;
        Interval range_m;
        for (int i = 0; i < 1 << 2 * depth; ++i) {
            const glm::ivec2 place(i >> depth, i % (1 << depth));
            const TileKey key{first.level, first.x + place.x, first.y + place.y};
            if (auto tile = source_.kept(key, retiling_.child_mask(key))) {
                emit(std::move(*tile));
            } else if (!settings_.codec->is_rgb && source_.has(key)) {
                if (!wider) {
                    wider = source_.posts(
                        first.level, Vec2(first.x, first.y) * double(tile_cells) - 1.0,
                        (tile_cells << depth) + 3, first.level == settings_.deepest_level);
                    range_m.add(wider->heights_m.data(), wider->heights_m.size());
                }
                TileDraft draft = draft_of(key, *wider, place * tile_cells);
                draft.set_relief(range_m.high - range_m.low, block);
                emit(encode_tile(settings_, draft));
            }
        }
    }

    TileDraft draft_of(const TileKey& key, const Posts& wider, glm::ivec2 at) const {
        TileDraft draft{key, wider.tile_at(at + 1), retiling_.child_mask(key)};
        if (settings_.normals) {
            draft.slopes = slopes_inside(
                wider.heights_m.view().part(at.x, at.y, tile_posts + 2, tile_posts + 2));
        }
        // A post ends on this level if any tile that it is on has no children.
        draft.posts.depths.view().fill(std::int8_t(settings_.deepest_level));
        const std::int64_t columns = settings_.tiling.columns(key.level);
        for (int i = 0; i < 9; ++i) {
            const glm::ivec2 step(i % 3 - 1, i / 3 - 1);
            if (const TileKey other{key.level, (key.x + step.x + columns) % columns,
                                    key.y + step.y};
                retiling_.contains(other) && retiling_.child_mask(other) == 0) {
                const glm::ivec2 first = glm::max(step, 0) * tile_cells;
                const glm::ivec2 size = tile_posts - glm::abs(step) * tile_cells;
                draft.posts.depths.view()
                    .part(first.x, first.y, size.x, size.y)
                    .fill(std::int8_t(key.level));
            }
        }
        return draft;
    }

    SourceTiles source_;
    const Retiling& retiling_ = source_.retiling();
};

}  // namespace

std::unique_ptr<TileMaker> copy_tileset(const SourceTileset& source, TileSettings settings) {
    return std::make_unique<TilesetCopy>(source, std::move(settings));
}

}  // namespace cesium_terrain
