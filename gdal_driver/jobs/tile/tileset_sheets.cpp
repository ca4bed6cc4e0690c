#include "gdal_driver/jobs/tile/tileset_sheets.hpp"

#include "core/stores/rgb_layer.hpp"
#include "gdal_driver/inputs/tilesets/tileset.hpp"

namespace cesium_terrain {
namespace {

/// Adds boxes that cover the region, and that it fills at least a quarter of.
void add_boxes_over(const TileRegion& region, std::vector<TileRange>& boxes) {
    if (region.empty()) {
        return;
    }
    const TileRange box = region.bounds();
    if (box.tile_count() / 4 <= region.tile_count() + 16) {
        boxes.push_back(box);
        return;
    }
    TileRange first = box;
    TileRange second = box;
    if (box.x_end - box.x_begin > box.y_end - box.y_begin) {
        first.x_end = second.x_begin = (box.x_begin + box.x_end) / 2;
    } else {
        first.y_end = second.y_begin = (box.y_begin + box.y_end) / 2;
    }
    add_boxes_over(TileRegion(region.ranges(), {&second, 1}), boxes);
    add_boxes_over(TileRegion(region.ranges(), {&first, 1}), boxes);
}

std::vector<TileRange> parents_of(const TileRegion& region) {
    std::vector<TileRange> parents;
    for (const TileRange& r : region.ranges()) {
        parents.push_back({r.x_begin / 2, r.y_begin / 2, (r.x_end + 1) / 2, (r.y_end + 1) / 2});
    }
    return parents;
}

std::vector<NamedSource> sheets_of(NamedSource source, const Tileset& tileset) {
    const Tiling& tiling = tileset.surface->tiling();
    std::vector<TileRegion> levels = tileset.surface->availability().levels();
    levels.resize(tileset.known_level + 1);
    levels.emplace_back();
    // Other producers' layer.json often has wrong bounds. Only our own writer leaves a checksum.
    Manifest outline = tileset.manifest;
    const bool has_true_bounds =
        outline.bounds && (!outline.checksum.empty() || outline.format.codec->is_rgb);
    const LonLatBox bounds = has_true_bounds && outline.bounds->west_deg < outline.bounds->east_deg
                                 ? *outline.bounds
                                 : LonLatBox{-180, -90, 180, 90};
    outline.min_zoom = 0;
    outline.max_zoom = std::min(tileset.known_level + 1, max_level);
    std::vector<TileRegion> in_bounds = tiles_in_bounds(outline);
    in_bounds.resize(levels.size());
    std::vector<NamedSource> sheets;
    // Cesium wants both roots, so producers add an empty one.
    for (int level = has_true_bounds ? 0 : 1; level <= tileset.known_level; ++level) {
        // Within true bounds, a tile shows wherever it lacks a child. Otherwise that may be fill.
        const std::vector<TileRange> hidden =
            has_true_bounds ? TileRegion(levels[level].ranges(),
                                         parents_of(TileRegion(in_bounds[level + 1].ranges(),
                                                               levels[level + 1].ranges())))
                                  .ranges()
                            : parents_of(levels[level + 1]);
        std::vector<TileRange> boxes;
        add_boxes_over(TileRegion(levels[level].ranges(), hidden), boxes);
        const auto place = [&](std::int64_t line) { return double(line) / tiles_per_root(level); };
        for (const TileRange& box : boxes) {
            const LonLatBox own{std::max(bounds.west_deg, tiling.lon_deg(place(box.x_begin))),
                                std::max(bounds.south_deg, tiling.lat_deg(place(box.y_end))),
                                std::min(bounds.east_deg, tiling.lon_deg(place(box.x_end))),
                                std::min(bounds.north_deg, tiling.lat_deg(place(box.y_begin)))};
            if (own.west_deg < own.east_deg && own.south_deg < own.north_deg) {
                source.part = {level, own};
                sheets.push_back(source);
            }
        }
    }
    if (sheets.size() <= (has_true_bounds ? 0 : 1)) {
        source.part.reset();  // The dataset's own extent is closer to the data.
        return {source};
    }
    return sheets;
}

}  // namespace

std::vector<NamedSource> with_tilesets_as_sheets(const std::vector<NamedSource>& sources,
                                                 bool splits_all, const Context& context) {
    std::vector<NamedSource> all;
    for (const NamedSource& source : sources) {
        if (source.is_tileset && (splits_all || holds_rgb(source, context))) {
            TileOptions options;
            options.encoding = source.encoding;
            std::ranges::move(sheets_of(source, open_tileset(source.name, options, context)),
                              std::back_inserter(all));
        } else {
            all.push_back(source);
        }
    }
    return all;
}

}  // namespace cesium_terrain
