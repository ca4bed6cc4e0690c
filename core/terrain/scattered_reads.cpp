#include "core/terrain/scattered_reads.hpp"

namespace cesium_terrain {

std::optional<TileRange> ScatteredReads::note(const TileKey& key, int tiles) {
    constexpr int few_waits = 16;
    constexpr int most_waits = 512;  // Then a far outlier is forgotten.
    if (key.level != level_) {
        *this = ScatteredReads(are_costly_);
        level_ = key.level;
    }
    if (loaded_.contains(key.x, key.y)) {
        return std::nullopt;
    }
    waits_ = waits_ % most_waits + 1;
    waited_for_ = waits_ == 1 ? range_of(key) : waited_for_.with(range_of(key));
    tiles_ = (waits_ == 1 ? 0 : tiles_) + tiles;

    // The box around a few points falls short of the area that they are drawn from.
    const auto& [x_begin, y_begin, x_end, y_end] = waited_for_;
    const std::int64_t across = 1 + 2 * (x_end - x_begin) / waits_;
    const std::int64_t down = 1 + 2 * (y_end - y_begin) / waits_;
    const TileRange area{x_begin - across, y_begin - down, x_end + across, y_end + down};
    // The longer a job has run, the more it may guess, so that short ones ask for little more than
    // they need.
    constexpr std::int64_t most_guesses = 100;
    const std::int64_t guesses_per_tile =
        are_costly_ ? std::min(most_guesses, tiles_ / 4) : most_guesses;
    if (waits_ < few_waits || area.tile_count() > tiles_ * guesses_per_tile) {
        return std::nullopt;
    }
    waits_ = 0;
    return loaded_ = area;
}

}  // namespace cesium_terrain
