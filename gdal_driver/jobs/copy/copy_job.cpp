#include "gdal_driver/jobs/copy/copy_job.hpp"

#include "core/stores/url.hpp"
#include "gdal_driver/jobs/tile/kept_tileset.hpp"
#include "gdal_driver/jobs/tile/write_tileset.hpp"

namespace cesium_terrain {
namespace {

bool has_tiles_in(const SourceTileset& source) {
    const Tiling& tiling = source.surface.tiling();
    const Retiling kept(source.surface, source.level, tiling, source.level, source.window);
    return kept.goes_down({0, 0, 0}, 1) || kept.goes_down({0, tiling.columns(0) - 1, 0}, 1);
}

}  // namespace

void CopyRequest::declare(OptionSet& options) {
    declare_extent(options, extent);
    options.integer("MAXZOOM", deepest_level, {0, max_level},
                    "The deepest level to copy. Default: all");
    declare_gzip(options, gzip);
    options.flag("RESUME", resume, "Finish an interrupted copy instead of starting again");
    options.flag("OVERWRITE", overwrite, "Replace the tileset if it exists");
    options.group("Source");
    access.declare(options);
}

TileReport copy_tiles(const CopyRequest& request, const Context& context) {
    const std::string from = tileset_path_in(request.source);
    const std::string to = tileset_path_in(request.destination);
    if (has_file_of({from}, to)) {
        throw Error(to, ": is the source too; choose another place for the copy");
    }
    const KeptTileset tileset(from, request.access, context);
    if (tileset.manifest().format.codec == &lerc_codec) {
        throw Error(without_secrets(from), ": has ", tileset.manifest().format.name(),
                    " tiles, which no layer.json can describe; the tile command converts them");
    }
    const LockedDestination destination(to, {});
    if (!request.overwrite && !request.resume) {
        destination.require_empty("`OVERWRITE` to replace it");
    }
    SourceTileset source =
        tileset.source(*destination, request.gzip, request.deepest_level, request.extent);
    Manifest manifest = tileset.passed_on();
    if (!request.extent && !request.deepest_level && !tileset.is_stacked() &&
        tileset.manifest().metadata_interval > 0) {
        // The lists in the tiles still hold.
        source.care = SourceTileset::Care::none;
        manifest.metadata_interval = tileset.manifest().metadata_interval;
        manifest.extensions.emplace_back("metadata");
    }
    return about(concat("copying ", without_secrets(from), " to ", to), [&] {
        const auto maker = copy_tileset(
            source, tileset.settings(*destination, request.gzip, request.deepest_level));
        if (request.extent && maker->settings().deepest_level > 0 && !has_tiles_in(source)) {
            throw Error("it has no tile in that `EXTENT`, but for its roots");
        }
        TileRequest how;
        how.resume = request.resume;
        const LonLatBox& box = maker->bounds();
        const std::string place =
            concat(box.west_deg, ' ', box.south_deg, ' ', box.east_deg, ' ', box.north_deg);
        return TileReport{
            to, destination.write(*maker, run_for(*maker, how, place, "", manifest), context)};
    });
}

}  // namespace cesium_terrain
