#include "core/terrain/data_extent.hpp"

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

Extent extent_of(const TileRange& range, int level) {
    const double size = 1 / tiles_per_root(level);
    return {{double(range.x_begin) * size, double(range.y_begin) * size},
            {double(range.x_end) * size, double(range.y_end) * size}};
}

/// The tiles of `level` that overlap the extent.
TileRange tiles_under(const Extent& extent, int level) {
    const double tiles = tiles_per_root(level);
    const auto down = [&](double place) {
        return std::int64_t(std::floor((place + position_tolerance) * tiles));
    };
    const auto up = [&](double place) {
        return std::int64_t(std::ceil((place - position_tolerance) * tiles));
    };
    const auto& [begin, end] = extent;
    return {down(begin.east), down(begin.south), up(end.east), up(end.south)};
}

TileKey middle_of(const TileRange& r, int level) {
    return {level, (r.x_begin + r.x_end) / 2, (r.y_begin + r.y_end) / 2};
}

TileRange children_of(const TileRange& r) {
    return {2 * r.x_begin, 2 * r.y_begin, 2 * r.x_end, 2 * r.y_end};
}

TileRange with_siblings(const TileRange& r) {
    return children_of({r.x_begin / 2, r.y_begin / 2, (r.x_end + 1) / 2, (r.y_end + 1) / 2});
}

/// The tiles of a region that lie outside a range, which may run past the map's east edge.
TileRegion outside(const TileRegion& region, const TileRange& r, std::int64_t columns) {
    return TileRegion(region.ranges(), std::array{r, TileRange{r.x_begin - columns, r.y_begin,
                                                               r.x_end - columns, r.y_end}});
}

Extent overlap(const Extent& a, const Extent& b) {
    return {{std::max(a.north_west.east, b.north_west.east),
             std::max(a.north_west.south, b.north_west.south)},
            {std::min(a.south_east.east, b.south_east.east),
             std::min(a.south_east.south, b.south_east.south)}};
}

bool is_empty(const Extent& extent) {
    return extent.north_west.east >= extent.south_east.east ||
           extent.north_west.south >= extent.south_east.south;
}

/// The parts of the boxes within `bounds`, which may run past the map's east edge.
std::vector<Extent> clipped(const std::vector<Extent>& boxes, const Extent& bounds,
                            const Tiling& tiling) {
    Extent turned = bounds;
    turned.north_west.east -= tiling.east_edge();
    turned.south_east.east -= tiling.east_edge();
    std::vector<Extent> parts;
    for (const Extent& box : boxes) {
        parts.insert(parts.end(), {overlap(box, bounds), overlap(box, turned)});
    }
    std::erase_if(parts, is_empty);
    return parts;
}

Extent around(const std::vector<Extent>& boxes) {
    auto [begin, end] = boxes.front();
    for (const auto& [north_west, south_east] : boxes) {
        begin = {std::min(begin.east, north_west.east), std::min(begin.south, north_west.south)};
        end = {std::max(end.east, south_east.east), std::max(end.south, south_east.south)};
    }
    return {begin, end};
}

/// Around the boxes, by way of 180 degrees if that is less than half as wide.
Extent narrowly_around(std::vector<Extent> boxes, const Tiling& tiling) {
    const Extent plain = around(boxes);
    const double width = plain.south_east.east - plain.north_west.east;
    if (!tiling.circles_globe() || width <= tiling.east_edge() / 2) {
        return plain;
    }
    std::ranges::sort(boxes, [](const Extent& a, const Extent& b) {
        return a.north_west.east < b.north_west.east;
    });
    double reach = plain.north_west.east;
    for (const auto& [north_west, south_east] : boxes) {
        if (reach + tiling.east_edge() - north_west.east < width / 2) {
            return {{north_west.east, plain.north_west.south},
                    {reach + tiling.east_edge(), plain.south_east.south}};
        }
        reach = std::max(reach, south_east.east);
    }
    return plain;
}

void add_boxes(const TileRegion& region, int level, std::vector<Extent>& boxes) {
    for (const TileRange& range : region.ranges()) {
        boxes.push_back(extent_of(range, level));
    }
}

/// Moves each side of `extent` in to that of `bounds`, if that is less than a tile of `level` away.
Extent trimmed(Extent extent, const Extent& bounds, int level) {
    const double least_wrong = 1 / tiles_per_root(level) - 4 * position_tolerance;
    const auto trims = [&](double amount) { return amount > 0 && amount < least_wrong; };
    for (double Position::*axis : {&Position::east, &Position::south}) {
        double& begin = extent.north_west.*axis;
        double& end = extent.south_east.*axis;
        if (bounds.north_west.*axis < bounds.south_east.*axis) {
            begin = trims(bounds.north_west.*axis - begin) ? bounds.north_west.*axis : begin;
            end = trims(end - bounds.south_east.*axis) ? bounds.south_east.*axis : end;
        }
    }
    return extent;
}

/// The tiles of `level` that are under the bounds, and their siblings. Some producers also write
/// the tiles of their deepest level that merely touch the bounds.
TileRange tiles_near(const Extent& bounds, int level, int deepest_level) {
    const double margin = 0.5 / tiles_per_root(deepest_level);
    const auto& [begin, end] = bounds;
    return with_siblings(tiles_under(
        {{begin.east - margin, begin.south - margin}, {end.east + margin, end.south + margin}},
        level));
}

/// Whether the coarse leaves outside the bounds are there only to give their parents all four
/// children, as CesiumLab writes them. On one level alone they may be data: a country around a
/// finer city, with the city's bounds.
bool are_padded(const Availability& tiles, const std::vector<TileRegion>& leaves,
                const Extent& bounds, const Tiling& tiling) {
    const int deepest = tiles.deepest_level();
    const auto stays_near = [&](int level) {
        return outside(leaves[level], tiles_near(bounds, level, deepest), tiling.columns(level))
            .empty();
    };
    int padded_levels = 0;
    for (int level = 1; level < deepest; ++level) {
        std::vector<TileRange> quads =
            outside(leaves[level], tiles_under(bounds, level), tiling.columns(level)).ranges();
        std::ranges::transform(quads, quads.begin(), with_siblings);
        if (quads.empty()) {
            continue;
        }
        if (!stays_near(level) || !TileRegion(quads, tiles.levels()[level].ranges()).empty()) {
            return false;
        }
        ++padded_levels;
    }
    return padded_levels > 1 && stays_near(deepest);
}

/// A few tiles that may lie beyond `near`: one at each of its sides, and some further off.
std::vector<TileKey> probes_beyond(const Surface& surface, const TileRange& near, int level) {
    constexpr std::size_t most_far = 8;
    const std::int64_t columns = surface.tiling().columns(level);
    const TileRegion beyond = outside(surface.availability().levels()[level], near, columns);
    const TileKey middle = middle_of(near, level);
    std::vector<TileKey> keys = {{level, (near.x_begin - 1 + columns) % columns, middle.y},
                                 {level, near.x_end % columns, middle.y},
                                 {level, middle.x % columns, near.y_begin - 1},
                                 {level, middle.x % columns, near.y_end}};
    std::erase_if(keys, [&](const TileKey& key) { return !beyond.contains(key.x, key.y); });
    const std::vector<TileRange>& ranges = beyond.ranges();
    for (std::size_t i = 0; i < ranges.size(); i += ranges.size() / most_far + 1) {
        keys.push_back(middle_of(ranges[i], level));
    }
    return keys;
}

/// Whether the deepest level has a tile within the bounds, and no tile is found beyond them on the
/// levels below those that merely fill the world.
bool probes_confirm(const Surface& surface, const Extent& bounds, int known_level) {
    const auto exists = [&](TileKey key) {
        key.x %= surface.tiling().columns(key.level);
        return surface.tile(key) != nullptr;
    };
    const auto any_exists = [&](const std::vector<TileKey>& keys) {
        return std::ranges::any_of(keys, exists);
    };
    try {
        const TileRange own = tiles_under(bounds, known_level);
        if (!any_exists({middle_of(own, known_level),
                         {known_level, own.x_begin, own.y_begin},
                         {known_level, own.x_end - 1, own.y_end - 1}})) {
            return false;
        }
        for (int level = known_level; level > 0; --level) {
            const TileRange near = tiles_near(bounds, level, known_level);
            if (any_exists(probes_beyond(surface, near, level))) {
                TileKey opposite = middle_of(tiles_under(bounds, level), level);
                opposite.x += surface.tiling().columns(level) / 2;
                return level < known_level && exists(opposite);
            }
        }
    } catch (const Error&) {
        return false;  // It is an error for whoever needs that tile.
    }
    return true;
}

/// The tiles that version 1 took a server without a list to have. It read each level while that
/// had at most four tiles, and took everything under the next level's to exist.
Availability version1_availability(const Surface& surface, int metadata_interval) {
    const std::vector<TileRegion>& listed = surface.availability().levels();
    std::vector levels = {TileRegion(std::array{TileRange{0, 0, surface.tiling().columns(0), 1}})};
    for (int level = 0; !levels[level].empty(); ++level) {
        if (level % std::max(1, metadata_interval) == 0 && levels[level].tile_count() > 4) {
            levels.emplace_back(std::array{children_of(levels[level].bounds())});
            break;
        }
        if (metadata_interval > 0) {
            levels.push_back(level + 1 < std::ssize(listed) ? listed[level + 1] : TileRegion());
            continue;
        }
        std::vector<TileRange> found;
        std::vector<TileRange> named;
        for (const TileKey& key : levels[level].keys(level, 4)) {
            const auto tile = surface.tile(key);
            for (int child = 0; tile && child < 4; ++child) {
                found.push_back(range_of(key));
                if ((tile->child_mask().value_or(all_children) >> child & 1) != 0) {
                    named.push_back(range_of(key.child(child)));
                }
            }
        }
        levels[level] = TileRegion(found);
        levels.emplace_back(named);
    }
    return Availability(std::move(levels));
}

double area_of(const Extent& extent) {
    return (extent.south_east.east - extent.north_west.east) *
           (extent.south_east.south - extent.north_west.south);
}

}  // namespace

DataExtent::DataExtent(const Surface& surface, const Manifest& manifest, int known_level)
    : tiling_(surface.tiling()),
      bounds_(manifest.bounds),
      coarsest_level_(known_level),
      are_bounds_ours_(!manifest.checksum.empty()) {
    const Availability& tiles = surface.availability();
    const std::vector<TileRegion> leaves = tiles.leaves(tiling_);
    const int deepest = tiles.deepest_level();
    const Extent bounds = bounds_ ? tiling_.extent_across(*bounds_) : tiling_.world();

    std::vector<Extent> boxes;
    for (int level = deepest - 1; level >= 0; --level) {
        add_boxes(leaves[level], level, boxes);
        coarsest_level_ = std::min(coarsest_level_, leaves[level].empty() ? known_level : level);
    }
    if (!boxes.empty() && are_padded(tiles, leaves, bounds, tiling_)) {
        boxes = clipped(boxes, bounds, tiling_);
        coarsest_level_ = known_level;
    }
    add_boxes(leaves[deepest], deepest, boxes);
    tiles_ = narrowly_around(boxes, tiling_);

    // Where the availability is a guess, the bounds may say more than it does.
    if (manifest.available.empty() && deepest > known_level && !is_empty(bounds)) {
        boxes = clipped(boxes, extent_of(tiles_near(bounds, known_level, known_level), known_level),
                        tiling_);
        const Extent within = boxes.empty() ? tiles_ : narrowly_around(boxes, tiling_);
        if (area_of(within) < area_of(tiles_) && probes_confirm(surface, bounds, known_level)) {
            tiles_ = within;
            coarsest_level_ = known_level;
        }
    }
}

Extent DataExtent::on_level(int level) const {
    Extent extent = extent_of(tiles_under(tiles_, level), level);
    if (bounds_) {
        Extent bounds = tiling_.is_crossed_by(tiles_) ? tiling_.extent_across(*bounds_)
                                                      : tiling_.extent_of(*bounds_);
        if (tiling_.is_crossed_by(tiles_) != tiling_.is_crossed_by(bounds) ||
            bounds.north_west.east > bounds.south_east.east) {
            // Only one of the two crosses 180 degrees, so the bounds' longitudes say nothing.
            bounds.north_west.east = extent.north_west.east;
            bounds.south_east.east = extent.south_east.east;
        }
        if (is_empty(overlap(tiles_, bounds))) {
            bounds = extent;
        }
        // Bounds that would cut off a whole tile of data are wrong, however coarse `level` is.
        const Extent kept = trimmed(tiles_, bounds, coarsest_level_);
        for (double Position::*axis : {&Position::east, &Position::south}) {
            if (bounds.north_west.*axis > kept.north_west.*axis) {
                bounds.north_west.*axis = extent.north_west.*axis;
            }
            if (bounds.south_east.*axis < kept.south_east.*axis) {
                bounds.south_east.*axis = extent.south_east.*axis;
            }
        }
        extent =
            trimmed(extent, bounds, are_bounds_ours_ ? std::min(level, coarsest_level_) : level);
    }
    if (extent.south_east.east - extent.north_west.east >= tiling_.east_edge()) {
        extent.north_west.east = 0;
        extent.south_east.east = tiling_.east_edge();
    }
    return extent;
}

Extent leaf_extent(const Surface& surface, const Manifest& manifest, int level) {
    const Tiling& tiling = surface.tiling();
    if (manifest.format.codec == &lerc_codec) {
        return tiling.world();
    }
    const auto leaves =
        manifest.available.empty() && surface.options().waits_on_network
            ? version1_availability(surface, manifest.metadata_interval).leaves(tiling)
            : surface.availability().leaves(tiling);
    std::vector<Extent> boxes;
    for (int own = 0; own < std::ssize(leaves); ++own) {
        add_boxes(leaves[own], own, boxes);
    }
    const Extent extent = extent_of(tiles_under(around(boxes), level), level);
    return manifest.bounds ? trimmed(extent, tiling.extent_of(*manifest.bounds), level) : extent;
}

}  // namespace cesium_terrain
