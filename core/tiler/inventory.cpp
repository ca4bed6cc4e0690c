#include "core/tiler/inventory.hpp"

namespace cesium_terrain {

void Inventory::add(const std::vector<StoredFile>& files) {
    std::array<std::vector<TileKey>, 3> keys;
    for (const StoredFile& file : files) {
        keys[int(file.kind)].push_back(file.key);
        if (file.kind == StoredKind::tile) {
            version += file.checksum * std::uint32_t(TileKeyHash()(file.key) >> 32 | 1);
            ++result.tiles;
            result.tiles_written += int(!file.is_kept);
            result.bytes_written += std::int64_t(file.is_kept ? 0 : file.size);
        }
    }
    for (std::size_t kind = 0; kind < keys.size(); ++kind) {
        const std::vector<TileRegion> regions = regions_of(keys[kind]);
        ranges_[kind].resize(std::max(ranges_[kind].size(), regions.size()));
        for (std::size_t level = 0; level < regions.size(); ++level) {
            std::ranges::copy(regions[level].ranges(), std::back_inserter(ranges_[kind][level]));
        }
    }
}

Manifest Inventory::describe(const TileMaker& maker, Manifest manifest) const {
    const TileSettings& settings = maker.settings();
    // A browser fetches the tiles anew when the version changes.
    manifest.version = concat("1.0.", version);
    manifest.format = settings.format();
    manifest.tiling = settings.tiling;
    manifest.url_templates = {concat(tile_template(manifest.format), "?v=",
                                     settings.codec->is_rgb ? manifest.version : "{version}")};
    manifest.available = levels_of(StoredKind::tile);
    manifest.min_zoom = int(std::ranges::find_if_not(manifest.available, &TileRegion::empty) -
                            manifest.available.begin());
    manifest.coverage = levels_of(StoredKind::coverage);
    const double limit_deg = settings.tiling.lat_deg(0);
    manifest.bounds = maker.bounds();
    manifest.bounds->south_deg = std::max(manifest.bounds->south_deg, -limit_deg);
    manifest.bounds->north_deg = std::min(manifest.bounds->north_deg, limit_deg);
    const auto declare = [&](const char* extension, bool is_there) {
        if (is_there && std::ranges::count(manifest.extensions, extension) == 0) {
            manifest.extensions.emplace_back(extension);
        }
    };
    declare("octvertexnormals", settings.normals);
    declare("watermask", settings.codec->is_mesh && has_water);
    return manifest;
}

}  // namespace cesium_terrain
