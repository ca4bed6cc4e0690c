#include "gdal_driver/jobs/tile/tileset_sheets.hpp"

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

std::vector<NamedSource> sheets_of(NamedSource source, const Tileset& tileset) {
    const Tiling& tiling = tileset.surface->tiling();
    std::vector<TileRegion> levels = tileset.surface->availability().levels();
    levels.resize(tileset.known_level + 1);
    levels.emplace_back();
    // Only our own writer's bounds can be trusted, and only it leaves a checksum.
    LonLatBox bounds = tileset.manifest.bounds.value_or(LonLatBox());
    if (tileset.manifest.checksum.empty() || bounds.west_deg >= bounds.east_deg) {
        bounds = {-180, -90, 180, 90};
    }
    std::vector<NamedSource> sheets;
    // Cesium wants both roots, so producers add an empty one.
    for (int level = 1; level <= tileset.known_level; ++level) {
        std::vector<TileRange> parents;
        for (const TileRange& r : levels[level + 1].ranges()) {
            parents.push_back({r.x_begin / 2, r.y_begin / 2, (r.x_end + 1) / 2, (r.y_end + 1) / 2});
        }
        std::vector<TileRange> boxes;
        add_boxes_over(TileRegion(levels[level].ranges(), parents), boxes);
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
    if (sheets.size() <= 1) {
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
