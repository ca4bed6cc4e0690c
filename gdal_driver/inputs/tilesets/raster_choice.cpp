#include "gdal_driver/inputs/tilesets/raster_choice.hpp"

#include <iomanip>

#include "core/terrain/data_extent.hpp"
#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/crs.hpp"

namespace cesium_terrain {
namespace {

bool are_same(const Extent& a, const Extent& b) {
    return a.north_west.east == b.north_west.east && a.north_west.south == b.north_west.south &&
           a.south_east.east == b.south_east.east && a.south_east.south == b.south_east.south;
}

}  // namespace

int checked_level(const Surface& surface, int level) {
    const int deepest = surface.availability().deepest_level();
    if (level < 0 || level > deepest) {
        throw Error("there is no level ", level, "; the levels run from 0 to ", deepest);
    }
    return level;
}

RasterChoice choose_raster(const Tileset& tileset, const TileOptions& options) {
    const Surface& surface = *tileset.surface;
    const Manifest& manifest = tileset.manifest;
    int level = checked_level(surface, options.level.value_or(tileset.known_level));

    std::optional<DataExtent> data;
    if (!options.extent && options.grid_version != 1) {
        data.emplace(surface, manifest, tileset.known_level);
    }
    const auto extent = [&] {
        if (options.extent) {
            return surface.tiling().extent_across(*options.extent);
        }
        return data ? data->on_level(level) : leaf_extent(surface, manifest, level);
    };
    while (!options.level && level > 0 && !RasterFrame::posts_fit(surface, extent(), level)) {
        --level;
    }

    // The versions differ in a mesh's overviews, and in what they find out by asking a server.
    const bool may_differ = manifest.format.codec != &heightmap_codec ||
                            (surface.options().waits_on_network && manifest.available.empty()) ||
                            (data && !are_same(extent(), leaf_extent(surface, manifest, level)));
    return {level, extent(), !options.grid_version && may_differ};
}

OGRSpatialReference crs_of(const RasterFrame& frame) {
    const Tiling& tiling = frame.tiling;
    OGRSpatialReference crs = crs_from_epsg(tiling.epsg_code());
    if (!frame.crosses_180) {
        return crs;
    }
    const double west_deg = tiling.lon_deg(frame.x.place(0));
    const double east_deg = tiling.lon_deg(frame.x.place(frame.x.size));
    const double middle_deg = west_deg >= 0 && east_deg <= 360 ? 180 : (west_deg + east_deg) / 2;
    if (!tiling.is_geographic()) {
        return crs_from_user(concat(std::setprecision(17),
                                    "+proj=webmerc +datum=WGS84 +lon_0=", middle_deg,
                                    " +x_0=", middle_deg * radians_per_degree * earth_radius_m));
    }
    // GDAL takes this extension only from WKT 1.
    char* text = nullptr;
    crs.exportToWkt(&text);
    std::string wkt = take_text(text);
    wkt.insert(wkt.size() - 1, concat(R"(,EXTENSION["CENTER_LONG",")", middle_deg, "\"]"));
    return crs_from_user(wkt);
}

}  // namespace cesium_terrain
