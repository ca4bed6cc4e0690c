#include "core/terrain/surface.hpp"

#include "core/base/error.hpp"
#include "core/formats/pixel_tile.hpp"
#include "core/stores/coverage.hpp"

namespace cesium_terrain {
namespace {

/// A fraction of a tile in its cells. Rounding noise is removed, so that a post gives its own
/// value.
double to_cells(double fraction, int cells, int level) {
    const double place = std::clamp(fraction, 0.0, 1.0) * cells;
    const double post = int(place + 0.5);  // NOLINT(bugprone-incorrect-roundings): never negative
    const double tolerance = position_tolerance * tiles_per_root(level) * cells;
    return std::abs(place - post) <= tolerance ? post : place;
}

}  // namespace

Surface::Surface(Tiling tiling, Availability availability, std::unique_ptr<const TileSource> source,
                 const Options& options)
    : tiling_(tiling),
      availability_(std::move(availability)),
      source_(std::move(source)),
      options_(options),
      cache_(options.cache_bytes, options.cache_bound),
      workers_(options.threads,
               options.waits_on_network ? Workers::Load::waiting : Workers::Load::computing),
      scatter_(options.waits_on_network) {
    if (options.format.codec->is_mesh) {
        options_.mercator_rows = MercatorRows::even_in_latitude;
    } else if (options.format.codec->is_rgb) {
        options_.mercator_rows = MercatorRows::as_drawn;
    }
}

std::shared_ptr<const Tile> Surface::load(const TileKey& key) const {
    const auto file = source_->read(key, options_.format.limit_bytes());
    if (!file) {
        return nullptr;
    }
    std::shared_ptr<const Tile> decoded;
    try {
        decoded = options_.format.decode(*file);
    } catch (const Error& error) {
        throw Error(source_->name(key), ": ", error.what());
    }
    if (const auto* pixels = dynamic_cast<const PixelTile*>(decoded.get())) {
        return std::make_shared<PixelTile>(pixels->pixels_m(), [this, key](int east, int south) {
            const std::int64_t columns = tiling_.columns(key.level);
            const TileKey other{key.level, (key.x + east + columns) % columns, key.y + south};
            return tiling_.contains(other) ? tile(other) : nullptr;
        });
    }
    std::optional<Coverage> coverage = options_.shows_fill ? std::nullopt : source_->coverage(key);
    if (!coverage) {
        return decoded;
    }
    CoveragePlaces columns;
    CoveragePlaces rows;
    for (int post = 0; post < coverage_side; ++post) {
        const double fraction = double(post) / (coverage_side - 1);
        columns[post] = fraction * cells_across();
        rows[post] = row_in(key, (double(key.y) + fraction) / tiles_per_root(key.level));
    }
    return with_coverage(std::move(decoded), std::move(*coverage), columns, rows);
}

std::shared_ptr<const Tile> Surface::tile(const TileKey& key) const {
    // Cesium asks for the roots whether or not they are listed.
    if (key.level > 0 && !availability_.contains(key)) {
        return nullptr;
    }
    return cache_.get(key, [&] { return load(key); });
}

PlacedTile Surface::deepest_touched(TouchedTiles column, TouchedTiles row, int level) const {
    for (; level >= 0; --level) {
        for (const TileKey& key :
             {TileKey{level, column.own, row.own}, TileKey{level, column.other, row.own},
              TileKey{level, column.own, row.other}, TileKey{level, column.other, row.other}}) {
            if (auto found = tile(key)) {
                return {key, std::move(found)};
            }
            if (!column.on_border() && !row.on_border()) {
                break;
            }
        }
        column = {column.own / 2, column.other / 2};
        row = {row.own / 2, row.other / 2};
    }
    return {};
}

void Surface::note_small_read(const TileKey& key, int tiles) const {
    if (workers_.threads() == 1 || !must_load(key)) {
        return;
    }
    const std::lock_guard lock(scatter_mutex_);
    if (const auto area = scatter_.note(key, tiles)) {
        const TileRange range = area->within(availability_.levels()[key.level].bounds());
        const std::size_t room = options_.cache_bytes / options_.format.typical_bytes() * 15 / 16;
        scatter_job_.reset();
        scatter_job_.emplace(workers_, std::min<std::size_t>(range.tile_count(), room),
                             [this, range, level = key.level](std::int64_t i) {
                                 const std::int64_t rows = range.y_end - range.y_begin;
                                 tile({level, range.x_begin + i / rows, range.y_begin + i % rows});
                             });
    }
}

PlacedTile Surface::tile_at(Position position, int level) const {
    if (!is_on_map(position)) {
        return {};
    }
    const TouchedTiles column = TouchedTiles::at(position.east, level, tiling_.columns(level));
    const TouchedTiles row = TouchedTiles::at(position.south, level, Tiling::rows(level));
    const TileKey key{level, column.own, row.own};
    if (auto ready = cache_.get_if_ready(key)) {
        return {key, std::move(ready)};
    }
    note_small_read(key, 1);
    return deepest_touched(column, row, level);
}

double Surface::column_in(const TileKey& key, double east) const {
    return to_cells(east * tiles_per_root(key.level) - double(key.x), cells_across(), key.level);
}

double Surface::row_in(const TileKey& key, double south) const {
    const double tiles = tiles_per_root(key.level);
    double fraction = south * tiles - double(key.y);
    if (options_.mercator_rows == MercatorRows::even_in_latitude && !tiling_.is_geographic()) {
        const double north_deg = tiling_.lat_deg(double(key.y) / tiles);
        const double south_deg = tiling_.lat_deg(double(key.y + 1) / tiles);
        fraction = (north_deg - tiling_.lat_deg(south)) / (north_deg - south_deg);
    }
    return to_cells(fraction, cells_down(), key.level);
}

double Surface::height_m(Position position, int level) const {
    double found_m = 0;
    heights_m(tile_at(position, level), {&position, 1}, &found_m);
    return found_m;
}

void Surface::heights_m(const PlacedTile& placed, std::span<const Position> positions,
                        double* found_m) const {
    if (!placed.tile) {
        std::fill_n(found_m, positions.size(), std::numeric_limits<double>::quiet_NaN());
        return;
    }
    // The processor overlaps the work on several points better in two short loops than in one.
    constexpr std::size_t run = 64;
    std::array<double, run> columns;
    std::array<double, run> rows;
    for (std::size_t first = 0; first < positions.size(); first += run) {
        const std::size_t count = std::min(run, positions.size() - first);
        for (std::size_t i = 0; i < count; ++i) {
            columns[i] = column_in(placed.key, positions[first + i].east);
            rows[i] = row_in(placed.key, positions[first + i].south);
        }
        for (std::size_t i = 0; i < count; ++i) {
            found_m[first + i] = placed.tile->height_m(columns[i], rows[i]);
        }
    }
}

}  // namespace cesium_terrain
