// Turns the names that a user gives into single sources: it opens folders, lists and recipes.
#pragma once

#include "gdal_driver/jobs/tile/tile_request.hpp"

namespace cesium_terrain {

/// A DEM or a tileset, and what a recipe says of it.
struct NamedSource : HeightOptions {
    std::string name;
    bool is_tileset = false;
    std::optional<std::string> crs;
    std::optional<double> nodata;
    double offset_m = 0;
    std::optional<int> deepest_level;
    std::optional<const Codec*> encoding;

    struct Part {
        int level = 0;
        LonLatBox box;
    };
    std::optional<Part> part;  ///< Of a tileset, all that is to be read.

    void declare(OptionSet& options);
};

/// Opens the source as it is, without what a recipe overrides.
std::shared_ptr<GDALDataset> open_named(const NamedSource& source);

/// Whether a source that is a tileset is RGB terrain.
bool holds_rgb(const NamedSource& tileset, const Context& context);

/// In the order given, and by name within a folder. Throws for a name that leads to no source.
/// `encoding` is for pictures whose recipe gives none.
std::vector<NamedSource> list_sources(const std::vector<std::string>& names,
                                      std::optional<const Codec*> encoding);

/// A file in a folder, or up to `depth` folders below it, that would be taken for a DEM.
std::optional<std::string> first_dem_in(const std::string& folder, int depth);

}  // namespace cesium_terrain
