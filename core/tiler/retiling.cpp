#include "core/tiler/retiling.hpp"

#include "core/stores/coverage.hpp"
#include "core/tiler/post_grid.hpp"

namespace cesium_terrain {
namespace {

/// Rounding moves a place by less than this, in root tiles: about a millimetre.
constexpr double slack = 1e-10;

TileRange parents_of(const TileRange& r) {
    return {r.x_begin / 2, r.y_begin / 2, (r.x_end + 1) / 2, (r.y_end + 1) / 2};
}

/// Along one side of a lattice: the posts that lie in a window, and the cells after each post that
/// overlap it. The window may also lie a whole `turn` further on.
struct AxisInWindow {
    std::vector<std::uint8_t> has_post;
    std::vector<std::uint8_t> has_cell;

    AxisInWindow(const std::vector<double>& places, double begin, double end, double turn)
        : has_post(places.size()), has_cell(places.size()) {
        for (const double shift : {0.0, turn}) {
            for (std::size_t i = 0; i < places.size(); ++i) {
                const double place = places[i] + shift;
                has_post[i] |= int(place >= begin - slack && place <= end + slack);
                has_cell[i] |= int(i + 1 < places.size() && place < end - slack &&
                                   places[i + 1] + shift > begin + slack);
            }
        }
    }

    void move_unused_off_map(std::vector<double>& places) const {
        for (std::size_t i = 0; i < places.size(); ++i) {
            const bool is_used = has_post[i] || has_cell[i] || (i > 0 && has_cell[i - 1]);
            places[i] = is_used ? places[i] : -1;
        }
    }
};

}  // namespace

int Retiling::level_shift(const Surface& surface, const Tiling& tiling) {
    const auto root_deg = [](const Tiling& own) { return own.lon_deg(1) - own.lon_deg(0); };
    // A mesh's cells are a convention, and Cesium takes its level to be as fine as a heightmap's.
    const bool is_mesh = surface.options().format.codec->is_mesh;
    const double cells =
        is_mesh ? tile_cells : std::max(surface.cells_across(), surface.cells_down());
    // Away from the equator, Mercator's rows are closer together than its columns.
    const double rows = tiling.is_geographic() && !surface.tiling().is_geographic() ? 2 : 1;
    const double ratio = cells / tile_cells * rows * root_deg(tiling) / root_deg(surface.tiling());
    return std::max(0, int(std::ceil(std::log2(ratio) - 1e-3)));
}

Retiling::Retiling(const Surface& source, int source_level, const Tiling& tiling, int deepest_level,
                   const std::optional<Extent>& window, bool keeps_size)
    : source_tiling_(source.tiling()),
      source_level_(source_level),
      tiling_(tiling),
      window_(window),
      detail_shift_(keeps_size ? 0 : level_shift(source, tiling)),
      shift_(std::max(detail_shift_, deepest_level - source_level)),
      levels_(std::min(source_level + shift_, max_level) + 1) {
    std::vector<TileRange> ranges;
    for (int level = int(levels_.size()) - 1; level > 0; --level) {
        const std::vector<TileRange> own = tiles_for(source.availability(), level);
        ranges.insert(ranges.end(), own.begin(), own.end());
        levels_[level] = TileRegion(ranges);
        ranges = levels_[level].ranges();
        std::ranges::transform(ranges, ranges.begin(), parents_of);
    }
    levels_.front() = TileRegion(std::array{TileRange{0, 0, tiling.columns(0), 1}});
    levels_.resize(deepest_level + 1);
}

TileRange Retiling::tiles_over(const Extent& extent, int level) const {
    const auto moved = [&](Position p) {
        return tiling_ == source_tiling_
                   ? p
                   : Position{
                         tiling_.east_of(source_tiling_.lon_deg(p.east)),
                         std::clamp(tiling_.south_of(source_tiling_.lat_deg(p.south)), 0.0, 1.0)};
    };
    const Position first = moved(extent.north_west);
    const Position last = moved(extent.south_east);
    const double tiles = tiles_per_root(level);
    return TileRange{std::int64_t(std::floor((first.east + slack) * tiles)),
                     std::int64_t(std::floor((first.south + slack) * tiles)),
                     std::int64_t(std::ceil((last.east - slack) * tiles)),
                     std::int64_t(std::ceil((last.south - slack) * tiles))}
        .within({0, 0, tiling_.columns(level), Tiling::rows(level)});
}

std::vector<TileRange> Retiling::tiles_for(const Availability& listed, int level) const {
    std::vector<TileRange> ranges;
    if (level < shift_) {
        return ranges;
    }
    const auto world = double(source_tiling_.columns(0));
    const auto [begin, end] = window_.value_or(source_tiling_.world());
    const double size = 1 / tiles_per_root(level - shift_);
    for (const double turn : {0.0, -world}) {
        const TileRange shown =
            tiles_over({{begin.east + turn, begin.south}, {end.east + turn, end.south}}, level);
        for (const TileRange& r : listed.levels()[level - shift_].ranges()) {
            const Extent old{{double(r.x_begin) * size, double(r.y_begin) * size},
                             {double(r.x_end) * size, double(r.y_end) * size}};
            ranges.push_back(tiles_over(old, level).within(shown));
        }
    }
    return ranges;
}

bool Retiling::contains(const TileKey& key) const {
    return key.level < std::ssize(levels_) && levels_[key.level].contains(key.x, key.y);
}

std::uint8_t Retiling::child_mask(const TileKey& key) const {
    std::uint8_t mask = 0;
    for (int bit = 0; bit < 4; ++bit) {
        mask |= contains(key.child(bit)) ? 1 << bit : 0;
    }
    return mask;
}

bool Retiling::goes_down(const TileKey& key, int levels) const {
    return contains(key) &&
           (levels == 0 || std::ranges::any_of(std::array{0, 1, 2, 3}, [&](int bit) {
                return goes_down(key.child(bit), levels - 1);
            }));
}

double Retiling::block_count() const {
    double tiles = 0;
    for (const TileRegion& region : levels_) {
        tiles += double(region.tile_count());
    }
    return tiles / (1 << 2 * coverage_depth);
}

std::vector<TileKey> Retiling::blocks() const {
    std::vector<TileKey> keys = levels_.front().keys(0, 2);
    for (int level = 1; level + coverage_depth < std::ssize(levels_); ++level) {
        std::vector<TileRange> ranges = levels_[level + coverage_depth].ranges();
        for (int up = 0; up < coverage_depth; ++up) {
            std::ranges::transform(ranges, ranges.begin(), parents_of);
        }
        const TileRegion region(ranges);
        const std::vector<TileKey> more = region.keys(level, region.tile_count());
        keys.insert(keys.end(), more.begin(), more.end());
    }
    return keys;
}

Detail Retiling::detail_for(int level) const {
    return {std::clamp(level - detail_shift_, 0, source_level_), source_level_};
}

Lattice Retiling::lattice(int level, glm::dvec2 first, int per_tile, int count) const {
    const double per_root = tiles_per_root(level) * per_tile;
    const auto world = double(tiling_.columns(0));
    const bool is_same = tiling_ == source_tiling_;
    Lattice places;
    for (int i = 0; i < count; ++i) {
        double east = (first.x + i) / per_root;
        east += east < 0 ? world : east > world ? -world : 0;
        const double south = (first.y + i) / per_root;
        places.easts.push_back(is_same ? east : source_tiling_.east_of(tiling_.lon_deg(east)));
        places.souths.push_back(is_same ? south : source_tiling_.south_of(tiling_.lat_deg(south)));
    }
    return places;
}

Grid<std::uint8_t> Retiling::crop(Lattice& lattice, int level, glm::i64vec2 first) const {
    const int side = int(lattice.easts.size());
    if (!window_) {
        return {side, side, 1};
    }
    const auto& [begin, end] = *window_;
    const AxisInWindow across(lattice.easts, begin.east, end.east,
                              double(source_tiling_.columns(0)));
    const AxisInWindow down(lattice.souths, begin.south, end.south, 0);
    Grid<std::uint8_t> kept(side, side);
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            kept.at(x, y) |= across.has_post[x] & down.has_post[y];
            if (!(across.has_cell[x] && down.has_cell[y]) ||
                (across.has_post[x] && across.has_post[x + 1] && down.has_post[y] &&
                 down.has_post[y + 1])) {
                continue;
            }
            // A cell on the window's edge is kept whole if no deeper tile will show instead.
            const glm::i64vec2 child = (first + glm::i64vec2(x, y)) / std::int64_t{tile_cells / 2};
            if (!contains({level + 1, child.x, child.y})) {
                kept.view().part(x, y, 2, 2).fill(1);
            }
        }
    }
    across.move_unused_off_map(lattice.easts);
    down.move_unused_off_map(lattice.souths);
    return kept;
}

LonLatBox Retiling::degrees_of(const Extent& extent) const {
    const auto& [begin, end] = extent;
    const double east_deg = source_tiling_.lon_deg(end.east);
    return {std::max(source_tiling_.lon_deg(begin.east), -180.0),
            std::max(source_tiling_.lat_deg(end.south), -90.0),
            east_deg > 180 + 1e-9 ? east_deg - 360 : std::min(east_deg, 180.0),
            std::min(source_tiling_.lat_deg(begin.south), 90.0)};
}

}  // namespace cesium_terrain
