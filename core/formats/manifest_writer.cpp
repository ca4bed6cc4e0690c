#include "core/formats/manifest_writer.hpp"

#include "core/base/json.hpp"

namespace cesium_terrain {
namespace {

using Ordered = nlohmann::ordered_json;

Ordered ranges_of(const std::vector<TileRegion>& levels) {
    Ordered available = Ordered::array();
    for (const TileRegion& region : levels) {
        const std::int64_t rows = Tiling::rows(int(available.size()));
        Ordered& ranges = available.emplace_back(Ordered::array());
        for (const TileRange& r : region.ranges()) {
            ranges.push_back({{"startX", r.x_begin},
                              {"startY", rows - r.y_end},
                              {"endX", r.x_end - 1},
                              {"endY", rows - 1 - r.y_begin}});
        }
    }
    return available;
}

}  // namespace

std::string write_manifest(const Manifest& manifest, double fill_m) {
    const LonLatBox box = manifest.bounds.value_or(LonLatBox{-180, -90, 180, 90});
    const Ordered root = {
        {"tilejson", "2.1.0"},
        {"format", manifest.format.name()},
        {"version", manifest.version},
        {"name", manifest.name},
        {"attribution", manifest.attribution},
        {"scheme", "tms"},
        {"projection", concat("EPSG:", manifest.tiling.epsg_code())},
        {"tiles", manifest.url_templates},
        {"extensions", manifest.extensions},
        {"bounds", {box.west_deg, box.south_deg, box.east_deg, box.north_deg}},
        {"minzoom", 0},
        {"maxzoom", manifest.available.size() - 1},
        {"fill", fill_m},
        {"checksum", manifest.checksum},
        {"available", ranges_of(manifest.available)},
        {"coverage", {{"available", ranges_of(manifest.coverage)}}},
    };
    return root.dump(1, ' ', false, Ordered::error_handler_t::replace) + '\n';
}

}  // namespace cesium_terrain
