#include "core/tiler/mosaic_layer.hpp"

#include "core/tiler/voids.hpp"

namespace cesium_terrain {

void check_block_count(double blocks) {
    constexpr std::int64_t most = 1 << 22;
    if (blocks > most) {
        throw Error("would make about ", std::int64_t(blocks * 85 / 1e6),
                    " million tiles, past the limit of ", most * 85 / 1'000'000,
                    " million; lower `MAXZOOM` or narrow the source");
    }
}

MosaicLayer::MosaicLayer(const std::vector<const MosaicSource*>& sources, const Tiling& tiling,
                         bool fills_gaps, const Workers& workers)
    : depth_(sources.front()->level), posts_per_turn_(double(tiling.columns(depth_)) * tile_cells) {
    const double posts_per_root = tiles_per_root(depth_) * tile_cells;
    std::vector<Box> boxes;
    for (const MosaicSource* source : sources) {
        for (const MosaicSource::Sheet& sheet : source->sheets) {
            const auto [first, last] = tiling.extent_across(sheet.bounds);
            boxes.push_back({Vec3(first.east, first.south, 0) * posts_per_root,
                             Vec3(last.east, last.south, 0) * posts_per_root});
            sheets_.emplace_back(source, sheet.stamp);
        }
    }
    boxes_ = BoxTree(boxes, workers);
    roots_ = find_roots(tiling.columns(0), workers);
    if (fills_gaps) {
        std::ranges::copy(gaps_among(roots_, tiling.columns(root_level())),
                          std::back_inserter(roots_));
    }
    std::ranges::sort(roots_);
    for (TileKey key : roots_) {
        while (key.level > 0 && ancestors_.insert(key.parent()).second) {
            key = key.parent();
        }
    }
}

std::optional<TileKey> MosaicLayer::root_over(const TileKey& key) const {
    const int up = key.level - root_level();
    if (up < 0) {
        return std::nullopt;
    }
    const TileKey root{root_level(), key.x >> up, key.y >> up};
    return std::ranges::binary_search(roots_, root) ? std::optional(root) : std::nullopt;
}

std::vector<std::uint32_t> MosaicLayer::sheets_near(Vec2 first, Vec2 last, double margin) const {
    std::vector<std::uint32_t> found;
    for (const double turn : {-posts_per_turn_, 0.0, posts_per_turn_}) {
        const Box area{Vec3(first + Vec2(turn, 0) - margin, 0),
                       Vec3(last + Vec2(turn, 0) + margin, 0)};
        boxes_.search([&](const Box& box) { return box.overlaps_in_plan(area); },
                      [&](std::uint32_t sheet, const Box&) { found.push_back(sheet); });
    }
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
}

std::vector<const MosaicSource*> MosaicLayer::sources_near(Vec2 first, Vec2 last,
                                                           double margin) const {
    std::vector<const MosaicSource*> found;
    for (const std::uint32_t sheet : sheets_near(first, last, margin)) {
        if (found.empty() || found.back() != sheets_[sheet].first) {
            found.push_back(sheets_[sheet].first);
        }
    }
    return found;
}

std::vector<std::uint32_t> MosaicLayer::stamps_near(const TileKey& key, double margin) const {
    const Vec2 first = Vec2(key.x, key.y) * cells_of(key);
    std::vector<std::uint32_t> found = sheets_near(first, first + cells_of(key), margin);
    std::ranges::transform(found, found.begin(),
                           [this](std::uint32_t i) { return sheets_[i].second; });
    return found;
}

bool MosaicLayer::may_touch(const TileKey& key) const {
    // A tile that spans much of the globe may fold over in a source's projection.
    constexpr int first_small_level = 5;
    const double side = cells_of(key);
    const Vec2 first = Vec2(key.x, key.y) * side;
    // With a margin, since a block that has heights only on its border counts for its parent.
    return std::ranges::any_of(sources_near(first, first + side, 2),
                               [&](const MosaicSource* source) {
                                   return key.level < first_small_level ||
                                          source->may_have_data({first, Vec2(side / 8), 9, 9});
                               });
}

std::vector<TileKey> MosaicLayer::find_roots(std::int64_t columns, const Workers& workers) const {
    std::vector<TileKey> keys = {{0, 0, 0}, {0, 1, 0}};
    keys.resize(columns);
    for (int left = root_level() - 1; left >= 0; --left) {
        std::vector<TileKey> children(4 * keys.size());
        workers.for_each(children.size(), [&](std::size_t i) {
            const TileKey child = keys[i / 4].child(int(i % 4));
            children[i] = may_touch(child) ? child : TileKey();
        });
        std::erase(children, TileKey());
        keys = std::move(children);
        // Growth is fourfold once the tiles are smaller than the sheets.
        const bool grows = keys.size() > 4096 + 4 * sheets_.size();
        check_block_count(double(keys.size()) * (grows ? std::pow(3.9, left) : 1));
    }
    return keys;
}

}  // namespace cesium_terrain
