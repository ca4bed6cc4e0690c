#include "gdal_driver/jobs/serve/served_terrain.hpp"

#include "gdal_driver/jobs/tile/kept_tileset.hpp"
#include "gdal_driver/jobs/tile/tileset_sheets.hpp"
#include "gdal_driver/jobs/tile/write_tileset.hpp"

namespace cesium_terrain {
namespace {

std::unique_ptr<ServedTiles> serve_dems(const std::vector<NamedSource>& named,
                                        const HeightOptions& usual, TileSettings settings,
                                        const Context& context, LonLatBox& finest) {
    const std::vector<Dem> dems = DemSurvey(settings, usual).of_all(named, context);
    const auto by_level = std::make_shared<std::map<std::optional<int>, DemSources>>();
    const auto sources_to = [dems, settings, by_level, &context](std::optional<int> level) {
        return by_level->try_emplace(level, dems, settings, level, context.workers())
            .first->second.sources();
    };
    finest = box_around({sources_to({}).back()});
    fit_to(by_level->at({}), settings);
    const auto unknown =
        std::ranges::find(dems, false, [](const Dem& dem) { return dem.heights.is_datum_known; });
    if (unknown != dems.end() && !settings.codec->is_rgb) {
        context.warn(
            unknown->name,
            " does not say what its heights are above, so Cesium gets them as above the ellipsoid, "
            "and MapLibre as above sea level; give `VERTICAL_CRS=EGM96` if they are above sea "
            "level");
    }
    return serve_mosaic(sources_to, std::move(settings), context);
}

}  // namespace

void ServeRequest::declare(OptionSet& options) {
    options.integer("PORT", port, {0, 65535}, "The port to listen on, or 0 for any that is free");
    options.text("HOST", host, "The address to listen on. 0.0.0.0 lets other machines in");
    options.list("ALLOW_HOST", allowed_hosts,
                 "A name that this machine may be asked by, besides localhost and addresses");
    options.list("ALLOW_ORIGIN", allowed_origins,
                 "A site whose pages may read the tiles, such as https://sandcastle.cesium.com. "
                 "Those on localhost may anyway");
    options.text("VIEWERS", viewers,
                 "A node_modules folder with cesium and maplibre-gl, to use instead of the CDN");
    options.group("Sources");
    HeightOptions::declare(options);
    declare_encoding(options, encoding);
}

ServedTerrain::ServedTerrain(const ServeRequest& request, const Context& context) {
    std::vector<NamedSource> named = list_sources(request.sources, request.encoding);
    Manifest credit{.name = "terrain"};
    if (const NamedSource& only = named.front(); named.size() == 1 && only.is_tileset) {
        const KeptTileset kept(only.name, {.encoding = only.encoding}, context);
        const Manifest& stored = kept.manifest();
        const Surface& surface = *kept.tileset().surface;
        Manifest manifest = credit = kept.passed_on();
        finest = stored.bounds.value_or(LonLatBox{-180, -90, 180, 90});
        if (stored.format.codec->is_rgb) {
            manifest.bounds = finest;
        }
        if (surface.options().waits_on_network && !stored.format.codec->is_rgb) {
            // A server is not asked for normals.
            std::erase_if(manifest.extensions,
                          [](const std::string& name) { return name != "watermask"; });
            lists_cesium_tiles = !stored.available.empty() || stored.format.codec == &lerc_codec;
            if (stored.metadata_interval > 0) {
                manifest.metadata_interval = stored.metadata_interval;
                manifest.extensions.emplace_back("metadata");
            }
        }
        if (stored.format.codec != &lerc_codec) {
            (stored.format.codec->is_rgb ? for_maplibre : for_cesium) =
                serve_stored(kept.tileset().surface, std::move(manifest));
        }
    }
    named = with_tilesets_as_sheets(named, true, context);
    // One viewer's tiles may need a geoid that is not installed, and the other's none.
    std::optional<Error> failure;
    const auto make = [&](std::unique_ptr<ServedTiles>& tiles, TileSettings settings) {
        try {
            if (!tiles) {
                tiles = serve_dems(named, request, std::move(settings), context, finest);
                tiles->manifest.name = credit.name;
                tiles->manifest.attribution = credit.attribution;
            }
        } catch (const Error& error) {
            if (failure) {
                throw Error(*failure);
            }
            failure = error;
        }
    };
    make(for_cesium, {.codec = &mesh_codec, .normals = true});
    make(
        for_maplibre,
        {.tiling = Tiling(Projection::web_mercator), .codec = &mapbox_codec, .rgb = {.side = 256}});
    if (failure) {
        context.warn("The terrain is served only for ", for_cesium ? "CesiumJS" : "MapLibre", ": ",
                     failure->what());
    }
    for (ServedTiles* tiles : {for_cesium.get(), for_maplibre.get()}) {
        if (tiles != nullptr && !tiles->manifest.bounds) {
            tiles->manifest.bounds = finest;
        }
    }
}

}  // namespace cesium_terrain
