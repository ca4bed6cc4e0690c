// What a user asks of the tile job: the creation options of the CesiumTerrain driver.
#pragma once

#include "core/tiler/tileset_writer.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// What a source's numbers mean, where it does not say so itself.
struct HeightOptions {
    std::optional<double> unit_m;
    std::optional<std::string> vertical_crs;  ///< Empty for the ellipsoid.

    void declare(OptionSet& options);
};

/// What is not given depends on the source and on the destination. declare() describes each field.
struct TileRequest : HeightOptions {
    std::optional<const Codec*> codec;
    std::optional<int> deepest_level;
    std::optional<Projection> projection;
    std::optional<bool> gzip;
    std::optional<PictureType> picture;
    std::optional<int> tile_size;
    std::optional<double> step_m;
    std::optional<double> fill_m;
    std::optional<double> max_error_m;
    std::optional<bool> normals;
    std::optional<std::string> water;
    std::optional<std::string> name;
    std::optional<std::string> attribution;
    bool resume = false;
    Shard shard;

    void declare(OptionSet& options);

    bool asks_for_rgb() const { return codec && (*codec)->is_rgb; }

    /// Takes the destination's usual format, unless one was asked for.
    void suit(const Destination& destination) {
        if (!codec && destination.usual_codec() != nullptr) {
            codec = destination.usual_codec();
        }
    }

    /// What was asked for, over the source's defaults in `settings`, but for the deepest level.
    TileSettings applied_to(TileSettings settings, const Context& context) const;
};

/// The tile job's request: those options, and the ones for many sources.
struct MosaicRequest : TileRequest {
    std::vector<std::string> sources;  ///< Files, folders, lists, recipes and tilesets.
    std::string destination;
    std::optional<int> feather_posts;
    std::optional<const Codec*> encoding;
    bool update = false;
    bool overwrite = false;
    bool dry_run = false;

    void declare(OptionSet& options);
};

void declare_gzip(OptionSet& options, std::optional<bool>& gzip);

}  // namespace cesium_terrain
