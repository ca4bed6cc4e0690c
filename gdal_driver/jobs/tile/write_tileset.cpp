#include "gdal_driver/jobs/tile/write_tileset.hpp"

#include "core/stores/layout.hpp"
#include "core/stores/store_table.hpp"
#include "core/stores/url.hpp"
#include "core/tiler/retiling.hpp"
#include "gdal_driver/host/stores/gdal_store_host.hpp"
#include "gdal_driver/inputs/rasters/datum_tag.hpp"
#include "gdal_driver/inputs/rasters/raster_field.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"
#include "gdal_driver/jobs/tile/dem_extent.hpp"
#include "gdal_driver/jobs/tile/source_heights.hpp"

namespace cesium_terrain {
namespace {

struct OpenedSource {
    SourceHeights heights;
    std::unique_ptr<TileMaker> maker;
};

/// Whether any of a dataset's files belongs to the tileset at `path`.
bool has_file_of(const std::vector<std::string>& files, const std::string& path) {
    const std::string target = without_manifest_name(path);
    return std::ranges::any_of(files, [&](const std::string& file) {
        std::error_code absent;
        return without_manifest_name(file) == target ||
               std::filesystem::equivalent(without_manifest_name(file), target, absent) ||
               (file.ends_with(".terrain") &&
                std::filesystem::equivalent(folder_of(file) + "/../..", target, absent));
    });
}

void check_is_dem(GDALDataset& dem) {
    const bool has_alpha = dem.GetRasterCount() == 2 &&
                           dem.GetRasterBand(2)->GetColorInterpretation() == GCI_AlphaBand;
    if (dem.GetRasterCount() != 1 && !has_alpha) {
        throw Error("has ", dem.GetRasterCount(), " bands, but terrain is one; choose it with -b");
    }
    if (GDALDataTypeIsComplex(dem.GetRasterBand(1)->GetRasterDataType()) != 0) {
        throw Error("has complex values, which are no heights");
    }
}

OpenedSource from_dem(GDALDataset& dem, const VrtSources& sources, const TileRequest& request,
                      bool gzip, const Context& context) {
    check_is_dem(dem);
    TileSettings settings = request.applied_to(
        {.gzip = gzip}, [&](const Tiling& tiling) { return lossless_level(dem, tiling); });
    const LonLatBox bounds = bounds_on_globe(dem);
    const SourceHeights heights = SourceHeights::of(dem, sources, request);
    heights.apply_to(settings);
    auto field = std::make_unique<RasterField>(
        std::shared_ptr<GDALDataset>(&dem, [](GDALDataset*) {}),
        level_grid(settings.tiling, settings.deepest_level, tile_cells),
        RasterReading{.unit = heights.unit_m, .shrinking = GRIORA_Average, .sources = &sources});
    return {heights, tile_field(std::move(field), bounds, std::move(settings), context)};
}

/// The rectangle that is `inset` pixels inside a raster's edge, on the map of a tiling in its CRS.
Extent extent_within(GDALDataset& dem, const Tiling& tiling, double inset) {
    const MapGrid grid = MapGrid::of(dem);
    const auto position = [&](Vec2 pixel) {
        const Vec2 place = grid.to_crs(pixel);
        return Position{(place.x - tiling.x_of(0)) / tiling.root_width(),
                        (tiling.y_of(0) - place.y) / tiling.root_height()};
    };
    return {position(Vec2(inset)), position(Vec2(grid.width, grid.height) - inset)};
}

/// `dem` is `terrain` itself, or a plain window of it.
OpenedSource from_tileset(GDALDataset& dem, TilesetDataset& terrain, const TileRequest& request,
                          bool gzip) {
    const Surface& surface = terrain.placed_surface();
    const Codec& codec = *surface.options().format.codec;
    TileSettings settings = request.applied_to(
        {.tiling = codec.manifest_format != nullptr ? surface.tiling() : Tiling(),
         .codec = codec.encode != nullptr ? &codec : &heightmap_codec,
         .gzip = gzip,
         .normals = terrain.declares("octvertexnormals") || terrain.declares("vertexnormals")},
        [&](const Tiling& tiling) {
            return terrain.level() + Retiling::level_shift(surface, tiling);
        });

    // The surface is above the ellipsoid whatever it was opened as, unless the user says that the
    // dataset's heights are above something else.
    SourceHeights heights;
    if (const OGRSpatialReference& crs = *dem.GetSpatialRef();
        request.vertical_crs || crs.IsVertical() != 0) {
        const char* opened = dem.GetMetadataItem(datum_tag);
        heights = SourceHeights::above(request.vertical_crs ? *request.vertical_crs : to_wkt(crs));
        heights.apply_to(settings, SourceHeights::above(opened != nullptr ? opened : "").datum);
    }
    heights.is_datum_known = !codec.is_above_sea_level || request.vertical_crs;

    SourceTileset source{surface, terrain.level(), extent_within(dem, surface.tiling(), 0.5)};
    source.may_have_water = codec.has_masks || terrain.declares("watermask");
    if (terrain.has_given_extent() || dem.GetRasterXSize() != terrain.GetRasterXSize() ||
        dem.GetRasterYSize() != terrain.GetRasterYSize()) {
        source.window = extent_within(dem, surface.tiling(), 0);
    }
    return {heights, copy_tileset(source, std::move(settings))};
}

/// Everything that the bytes depend on, as far as that is cheap to know. Unfinished writes store
/// this text, so any change to it makes them impossible to resume.
std::string signature_of(GDALDataset& dem, const OpenedSource& source, const TileRequest& request) {
    const TileSettings& settings = source.maker->settings();
    constexpr int writer_version = 2;
    const MapGrid grid = MapGrid::of(dem);
    std::string text = concat(
        "version ", writer_version, '\n', grid.width, ' ', grid.height, ' ',
        source.maker->parts().size(), ' ', settings.deepest_level, ' ', settings.tiling.epsg_code(),
        ' ', std::ranges::find(codecs(), settings.codec) - codecs().begin(), ' ', settings.gzip,
        ' ', settings.normals, ' ', settings.max_error_m.value_or(-1), ' ',
        settings.fill_m ? concat(*settings.fill_m) : "-", ' ', source.heights.unit_m, ' ',
        source.heights.vertical_crs);
    for (const double term : grid.transform) {
        text += concat(' ', std::hexfloat, term);
    }
    text += concat('\n', request.water_mask.has_value());
    text += concat('\n', request.name.value_or(""), '\n', request.attribution.value_or(""));
    return concat(text, '\n', source.maker->fingerprint());
}

}  // namespace

TileResult write_tileset(GDALDataset& dem, const std::string& path, const TileRequest& request,
                         const Context& context) {
    const std::string name = without_secrets(dem.GetDescription());
    if (has_file_of(files_of(dem), path)) {
        throw Error(path, ": is the source too; choose another place for the new tileset");
    }
    const StoreHost host = gdal_store_host();
    const std::unique_ptr<Destination> destination = destination_at(path, host);
    return about(concat("writing ", name.empty() ? "the source" : name, " to ", path), [&] {
        if (dem.GetRasterCount() == 0) {
            throw Error("has 0 bands; name one of its subdatasets");
        }
        const WorkLock lock(host.files, destination->work_folder(), request.shard.index,
                            request.shard.count);
        if (destination->has_unfinished_swap()) {
            lock.claim_all();
            destination->finish_swap();
        }
        // GDAL has told the source to expect one read of everything. This takes that back.
        dem.AdviseRead(0, 0, 1, 1, 1, 1, GDT_Float32, 1, nullptr, nullptr);
        const VrtSources sources(dem);
        auto* terrain = dynamic_cast<TilesetDataset*>(&sources.innermost());
        const bool is_tileset =
            terrain != nullptr && sources.is_plain_window() && dem.GetRasterCount() == 1 &&
            terrain->GetRasterBand(1)->GetRasterDataType() != GDT_Byte && !request.unit_m;
        const bool gzip = !destination->is_folder();
        const OpenedSource source = is_tileset ? from_tileset(dem, *terrain, request, gzip)
                                               : from_dem(dem, sources, request, gzip, context);

        const char* credit = dem.GetMetadataItem("ATTRIBUTION");
        const WriteRun run{
            .shard = request.shard,
            .resume = request.resume,
            .signature = signature_of(dem, source, request),
            .name = request.name.value_or("terrain"),
            .attribution = request.attribution.value_or(credit != nullptr ? credit : ""),
            .declares_water = request.water_mask.has_value()};
        const TileResult result =
            write_tiles(*source.maker, run, *destination, *host.files, context);
        if (result.was_published && !source.heights.is_datum_known) {
            context.warn(unknown_datum_warning(source.maker->bounds()));
        }
        return result;
    });
}

}  // namespace cesium_terrain
