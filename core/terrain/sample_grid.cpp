#include "core/terrain/sample_grid.hpp"

namespace cesium_terrain {
namespace {

/// Consecutive columns or rows of a lattice.
struct IndexRange {
    int begin = 0;
    int end = 0;

    int size() const { return end - begin; }
};

/// A run that lies in one column or row of tiles.
struct RangeInTile : IndexRange {
    TouchedTiles touch;
    bool on_map = true;
};

/// One axis of a lattice on one level.
struct Axis {
    std::span<const double> places;
    int level;
    std::int64_t tile_count;

    /// Cuts `whole` wherever the touched tiles change, or with `!at_borders`, only the own tile.
    /// Places ascend within a run, so it is also cut where they pass 180 degrees.
    std::vector<RangeInTile> cut(IndexRange whole, bool at_borders) const {
        const double size = double(tile_count) / tiles_per_root(level);
        std::vector<RangeInTile> runs;
        for (int i = whole.begin; i < whole.end; ++i) {
            const bool on_map = is_within(places[i], size);
            TouchedTiles touch =
                on_map ? TouchedTiles::at(places[i], level, tile_count) : TouchedTiles{-1, -1};
            touch.other = at_borders ? touch.other : touch.own;
            if (runs.empty() || runs.back().touch != touch || places[i] < places[i - 1]) {
                runs.push_back({{i, i}, touch, on_map});
            }
            runs.back().end = i + 1;
        }
        return runs;
    }
};

/// Cuts a lattice into patches that one tile answers for, and hands each to a painter.
class PatchWalk {
public:
    using Paint = std::function<void(const PlacedTile&, IndexRange columns, IndexRange rows)>;

    PatchWalk(const Surface& surface, const Lattice& lattice, Detail detail, Paint paint)
        : surface_(surface), lattice_(lattice), detail_(detail), paint_(std::move(paint)) {}

    void run() const {
        walk({0, int(lattice_.easts.size())}, {0, int(lattice_.souths.size())}, detail_.level);
    }

private:
    Axis east_axis(int level) const {
        return {lattice_.easts, level, surface_.tiling().columns(level)};
    }
    Axis south_axis(int level) const { return {lattice_.souths, level, Tiling::rows(level)}; }

    void walk(IndexRange all_columns, IndexRange all_rows, int level) const {
        const std::vector<RangeInTile> columns = east_axis(level).cut(all_columns, false);
        const std::vector<RangeInTile> rows = south_axis(level).cut(all_rows, false);
        const std::size_t count = columns.size() * rows.size();
        const auto key_of = [&](std::size_t i) {
            return TileKey{level, columns[i % columns.size()].touch.own,
                           rows[i / columns.size()].touch.own};
        };
        const auto visit_one = [&](std::size_t i) {
            visit(columns[i % columns.size()], rows[i / columns.size()], level);
        };
        constexpr std::size_t few_tiles = 64;
        constexpr double few_pixels = 100'000;
        if (count < few_tiles && level == detail_.level) {
            std::vector<TileKey> missing;
            for (std::size_t i = 0; i < count; ++i) {
                if (surface_.must_load(key_of(i))) {
                    missing.push_back(key_of(i));
                }
            }
            if (!missing.empty()) {
                surface_.note_small_read(missing[missing.size() / 2], int(missing.size()));
            } else if (!surface_.options().format.codec->is_mesh &&
                       double(all_columns.size()) * all_rows.size() < few_pixels) {
                return Workers(1).for_each(count, visit_one);  // Waking threads takes longer.
            }
        }
        surface_.workers().for_each(count, visit_one);
    }

    void visit(const RangeInTile& columns, const RangeInTile& rows, int level) const {
        if (!columns.on_map || !rows.on_map) {
            paint_({}, columns, rows);
            return;
        }
        const TileKey key{level, columns.touch.own, rows.touch.own};
        if (auto tile = surface_.tile(key)) {
            paint_({key, std::move(tile)}, columns, rows);
        } else if (level < detail_.fallback_level && surface_.availability().has_descendants(key)) {
            walk(columns, rows, level + 1);
        } else {
            // An ancestor shows here, except on borders that a deeper neighbour touches.
            const std::vector<RangeInTile> column_parts = east_axis(level).cut(columns, true);
            for (const RangeInTile& row : south_axis(level).cut(rows, true)) {
                for (const RangeInTile& column : column_parts) {
                    paint_(surface_.deepest_touched(column.touch, row.touch, level), column, row);
                }
            }
        }
    }

    const Surface& surface_;
    const Lattice& lattice_;
    Detail detail_;
    Paint paint_;
};

/// Calls `fill(tile, columns, rows, part of out)` for each patch, with places in the tile's cells.
template <class Value, class Fill>
void paint_patches(const Surface& surface, const Lattice& lattice, Detail detail, Value nodata,
                   GridView<Value> out, Fill fill) {
    const auto paint = [&](const PlacedTile& placed, IndexRange columns, IndexRange rows) {
        const GridView<Value> part =
            out.part(columns.begin, rows.begin, columns.size(), rows.size());
        if (!placed.tile) {
            part.fill(nodata);
            return;
        }
        std::vector<double> cells(columns.size() + rows.size());
        for (int x = 0; x < columns.size(); ++x) {
            cells[x] = surface.column_in(placed.key, lattice.easts[columns.begin + x]);
        }
        for (int y = 0; y < rows.size(); ++y) {
            cells[columns.size() + y] = surface.row_in(placed.key, lattice.souths[rows.begin + y]);
        }
        fill(*placed.tile, std::span(cells).first(columns.size()),
             std::span(cells).last(rows.size()), part);
    };
    PatchWalk(surface, lattice, detail, paint).run();
}

}  // namespace

template <class Real>
void sample_heights(const Surface& surface, const Lattice& lattice, Detail detail, Real nodata,
                    GridView<Real> heights_m) {
    if (heights_m.width == 1 && heights_m.height == 1 && detail.level == detail.fallback_level) {
        const double height_m =
            surface.height_m({lattice.easts[0], lattice.souths[0]}, detail.level);
        *heights_m.data = std::isnan(height_m) ? nodata : Real(height_m);
        return;
    }
    paint_patches(surface, lattice, detail, nodata, heights_m,
                  [nodata](const Tile& tile, auto columns, auto rows, GridView<Real> part) {
                      tile.fill(columns, rows, nodata, part);
                  });
}

template void sample_heights(const Surface&, const Lattice&, Detail, float, GridView<float>);
template void sample_heights(const Surface&, const Lattice&, Detail, double, GridView<double>);

void sample_water(const Surface& surface, const Lattice& lattice, Detail detail,
                  GridView<std::uint8_t> water) {
    const auto pixel = [](double cell, int cells) {
        return std::min(int(cell * water_mask_side / cells), water_mask_side - 1);
    };
    const auto fill = [&](const Tile& tile, auto columns, auto rows, GridView<std::uint8_t> part) {
        std::vector<int> mask_x(part.width);
        std::ranges::transform(columns, mask_x.begin(), [&](double column) {
            return pixel(column, surface.cells_across());
        });
        for (int y = 0; y < part.height; ++y) {
            const int mask_y = pixel(rows[y], surface.cells_down());
            std::ranges::transform(mask_x, part.row(y),
                                   [&](int x) { return tile.water(x, mask_y); });
        }
    };
    paint_patches<std::uint8_t>(surface, lattice, detail, 0, water, fill);
}

std::unique_ptr<BackgroundJob> prefetch(const Surface& surface, const Lattice& lattice, int level) {
    const auto cut = [level](const std::vector<double>& places, std::int64_t tile_count) {
        auto runs = Axis{places, level, tile_count}.cut({0, int(places.size())}, false);
        std::erase_if(runs, [](const RangeInTile& run) { return !run.on_map; });
        return runs;
    };
    auto columns = cut(lattice.easts, surface.tiling().columns(level));
    auto rows = cut(lattice.souths, Tiling::rows(level));
    const std::size_t room =
        surface.options().cache_bytes / 2 / surface.options().format.typical_bytes();
    const std::size_t count = std::min(room, columns.size() * rows.size());
    // A scan does not come back, and memory that is used again is much faster than fresh pages.
    constexpr std::size_t small_cache_bytes = 4 << 20;
    surface.shrink_cache_to(small_cache_bytes + count * surface.options().format.typical_bytes());
    return std::make_unique<BackgroundJob>(
        surface.workers(), count,
        [&surface, level, columns = std::move(columns), rows = std::move(rows)](std::size_t i) {
            surface.deepest_touched(columns[i % columns.size()].touch,
                                    rows[i / columns.size()].touch, level);
        });
}

}  // namespace cesium_terrain
