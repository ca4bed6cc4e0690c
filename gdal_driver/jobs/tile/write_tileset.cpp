#include "gdal_driver/jobs/tile/write_tileset.hpp"

#include "core/stores/url.hpp"
#include "gdal_driver/inputs/rasters/datum_tag.hpp"

namespace cesium_terrain {
namespace {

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

Manifest credit_of(GDALDataset& dem) {
    const char* credit = dem.GetMetadataItem("ATTRIBUTION");
    return {.attribution = credit != nullptr ? credit : ""};
}

TileResult write_dem(GDALDataset& dem, const LockedDestination& destination,
                     const TileRequest& request, const Context& context) {
    TileSettings settings = request.applied_to({.gzip = (*destination).expects_gzip()}, context);
    const bool needs_datum = !settings.codec->is_rgb;
    NamedSource source;
    static_cast<HeightOptions&>(source) = request;
    const auto lend = [&dem] { return std::shared_ptr<GDALDataset>(&dem, [](GDALDataset*) {}); };
    const DemSources sources({DemSurvey(settings, {}).of(source, lend)}, settings,
                             request.deepest_level, context.workers());
    const std::string sea_level = fit_to(sources, settings);
    const auto maker = tile_mosaic(sources.sources(), {}, std::move(settings), context);
    const Dem& only = sources.dems().front();
    const TileResult result = destination.write(
        *maker, run_for(*maker, request, only.reading, sea_level, credit_of(dem)), context);
    if (result.was_published && needs_datum && !only.heights.is_datum_known) {
        context.warn(unknown_datum_warning("The source", maker->bounds()));
    }
    return result;
}

}  // namespace

std::string fit_to(const DemSources& sources, TileSettings& settings) {
    settings.deepest_level =
        std::max(settings.deepest_level, sources.sources().back()->level - settings.extra_levels());
    if (settings.codec->is_rgb) {
        return "";
    }
    const SourceHeights* first = nullptr;
    bool all_have_datums = true;
    for (std::size_t i = 0; i < sources.sources().size(); ++i) {
        const SourceHeights& heights = sources.dems_of(i).front()->heights;
        first = first == nullptr && heights.datum ? &heights : first;
        all_have_datums = all_have_datums && heights.datum;
    }
    if (first == nullptr) {
        return "";
    }
    first->set_sea_level(settings);
    if (!all_have_datums) {
        settings.sea_level_epsg.reset();
    }
    return first->vertical_crs;
}

std::string describe(const TileSettings& settings, const std::string& sea_level) {
    // Unfinished writes and records store this text. Raise the version when tiles come out
    // otherwise.
    constexpr int writer_version = 4;
    return concat(
        "version ", writer_version, '\n', settings.tiling.epsg_code(), ' ', settings.codec->name,
        ' ', settings.gzip, ' ', settings.normals, ' ', settings.max_error_m.value_or(-1), ' ',
        settings.fill_m ? concat(*settings.fill_m) : "-", ' ', settings.feather_posts, ' ',
        settings.codec->is_rgb ? concat(tile_template(settings.format()), ' ', settings.rgb.side,
                                        ' ', settings.rgb.step_m)
                               : sea_level);
}

WriteRun run_for(const TileMaker& maker, const TileRequest& request, const std::string& sources,
                 const std::string& sea_level, Manifest manifest) {
    manifest.name = request.name.value_or(manifest.name.empty() ? "terrain" : manifest.name);
    manifest.attribution = request.attribution.value_or(manifest.attribution);
    if (!sea_level.empty()) {
        manifest.sea_level_epsg = maker.settings().sea_level_epsg;
    }
    if (request.water && maker.settings().codec->is_mesh &&
        std::ranges::count(manifest.extensions, "watermask") == 0) {
        manifest.extensions.emplace_back("watermask");
    }
    std::string signature =
        concat(describe(maker.settings(), sea_level), '\n', maker.settings().deepest_level, ' ',
               maker.parts().size(), ' ', checksum_of(sources), ' ', request.water.has_value(),
               '\n', manifest.name, '\n', manifest.attribution, '\n', maker.fingerprint());
    return {request.shard, request.resume, std::move(signature), std::move(manifest)};
}

TilesetRewrite::TilesetRewrite(GDALDataset& dem, const TilesetDataset& terrain,
                               const TileRequest& request, bool gzip, const Context& context) {
    const Surface& surface = terrain.placed_surface();
    const Codec& codec = *surface.options().format.codec;
    TileSettings settings = request.applied_to(
        {.tiling = codec.manifest_format != nullptr ? surface.tiling() : Tiling(),
         .codec = codec.manifest_format != nullptr ? &codec : &heightmap_codec,
         .gzip = gzip,
         .normals = terrain.declares("octvertexnormals") || terrain.declares("vertexnormals")},
        context);
    settings.deepest_level = request.deepest_level.value_or(
        terrain.level() + Retiling::level_shift(surface, settings.tiling));

    SourceTileset source{surface, terrain.level(), extent_within(dem, surface.tiling(), 0.5)};
    source.may_have_water = codec.has_masks || terrain.declares("watermask");
    if (terrain.has_given_extent() || dem.GetRasterXSize() != terrain.frame().x.size ||
        dem.GetRasterYSize() != terrain.frame().y.size) {
        source.window = extent_within(dem, surface.tiling(), 0);
    }

    // The surface is above the ellipsoid whatever it was opened as, unless the user says that the
    // dataset's heights are above something else.
    SourceHeights heights;
    if (const OGRSpatialReference& crs = *dem.GetSpatialRef();
        request.vertical_crs || crs.IsVertical() != 0) {
        Datums datums;
        heights.vertical_crs = request.vertical_crs ? *request.vertical_crs : definition_of(crs);
        heights.datum = datums(heights.vertical_crs);
        heights.set_sea_level(settings);
        const char* tag = dem.GetMetadataItem(datum_tag);
        if (auto opened = datums(tag != nullptr ? tag : ""); opened || heights.datum) {
            source.to_ellipsoid = [opened, own = heights.datum, tiling = settings.tiling](
                                      int level, Vec2 first, GridView<float> heights_m) {
                const SampleWindow window{first, Vec2(1), heights_m.width, heights_m.height};
                shift_posts(opened.get(), tiling, level, window, heights_m, -1);
                shift_posts(own.get(), tiling, level, window, heights_m);
            };
        }
    }
    is_datum_known = !codec.is_above_sea_level || request.vertical_crs;
    maker = copy_tileset(source, std::move(settings));
    const LonLatBox& box = maker->bounds();
    Manifest passed_on = credit_of(dem);
    passed_on.sea_level_epsg = terrain.sea_level_epsg();
    run = run_for(*maker, request,
                  concat(box.west_deg, ' ', box.south_deg, ' ', box.east_deg, ' ', box.north_deg),
                  heights.vertical_crs, std::move(passed_on));
}

TileResult write_tileset(GDALDataset& dem, const std::string& path, TileRequest request,
                         const Context& context) {
    const std::string name = without_secrets(dem.GetDescription());
    if (has_file_of(files_of(dem), path)) {
        throw Error(path, ": is the source too; choose another place for the new tileset");
    }
    const LockedDestination destination(path, request.shard);
    request.suit(*destination);
    return about(concat("writing ", name.empty() ? "the source" : name, " to ", path), [&] {
        if (dem.GetRasterCount() == 0) {
            throw Error("has 0 bands; name one of its subdatasets");
        }
        // GDAL has told the source to expect one read of everything. This takes that back.
        dem.AdviseRead(0, 0, 1, 1, 1, 1, GDT_Float32, 1, nullptr, nullptr);
        const VrtSources sources(dem);
        auto* terrain = dynamic_cast<TilesetDataset*>(&sources.innermost());
        if (terrain == nullptr || !sources.is_plain_window() || dem.GetRasterCount() != 1 ||
            terrain->GetRasterBand(1)->GetRasterDataType() == GDT_Byte || request.unit_m ||
            request.asks_for_rgb() || terrain->placed_surface().options().format.codec->is_rgb) {
            return write_dem(dem, destination, request, context);
        }
        const TilesetRewrite rewrite(dem, *terrain, request, (*destination).expects_gzip(),
                                     context);
        const TileResult result = destination.write(*rewrite.maker, rewrite.run, context);
        if (result.was_published && !rewrite.is_datum_known) {
            context.warn(unknown_datum_warning("The source", rewrite.maker->bounds()));
        }
        return result;
    });
}

}  // namespace cesium_terrain
