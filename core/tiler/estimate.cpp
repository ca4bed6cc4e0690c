#include "core/tiler/estimate.hpp"

#include <mutex>
#include <numbers>
#include <set>

namespace cesium_terrain {

TileResult estimate_tiles(const TileMaker& maker, const Context& context) {
    constexpr std::size_t most_tries = 24;
    std::map<int, std::vector<TileKey>> by_level;
    std::set<TileKey> above;
    for (TileKey key : maker.parts()) {
        by_level[key.level].push_back(key);
        while (key.level > 0 && above.insert(key.parent()).second) {
            key = key.parent();
        }
    }
    std::ranges::for_each(maker.parts(), [&](const TileKey& part) { above.erase(part); });
    Vec2 total(0);  // Tiles and bytes.
    std::mutex mutex;
    for (const auto& level : by_level) {
        const std::vector<TileKey>& parts = level.second;
        const std::size_t tries = std::min(parts.size(), most_tries);
        context.progress.for_each(context.workers(), tries, [&](std::size_t i) {
            // Steps of the golden ratio fall into no pattern with the rows of parts.
            const double place = std::fmod((double(i) + 0.5) * std::numbers::phi, 1);
            const TileKey& part =
                parts[tries == parts.size() ? i : std::size_t(place * double(parts.size()))];
            maker.make_part(part, [&](const EncodedTile& tile) {
                const std::lock_guard lock(mutex);
                total += Vec2(1, tile.file.size()) * (double(parts.size()) / double(tries));
            });
        });
    }
    total *= 1 + double(above.size()) / std::max(1.0, total.x);
    return {.deepest_level = maker.settings().deepest_level,
            .tiles = std::llround(total.x),
            .tiles_written = std::llround(total.x),
            .bytes_written = std::llround(total.y)};
}

}  // namespace cesium_terrain
