#include "gdal_driver/jobs/tile/tile_request.hpp"

#include "gdal_driver/inputs/rasters/height_unit.hpp"
#include "gdal_driver/inputs/tilesets/tile_options.hpp"
#include "gdal_driver/jobs/tile/water_mask.hpp"

namespace cesium_terrain {
namespace {

std::optional<Shard> parse_shard(const std::string& text) {
    if (lower_case(text) == "finish") {
        return Shard{Shard::Kind::finish};
    }
    const auto words = split(text, "/");
    const std::int64_t index = words.size() == 2 ? parse_integer(words[0]).value_or(0) : 0;
    const std::int64_t count = words.size() == 2 ? parse_integer(words[1]).value_or(0) : 0;
    if (index < 1 || index > count || count > 1'000'000) {
        return std::nullopt;
    }
    return Shard{Shard::Kind::one_of_many, std::size_t(index - 1), std::size_t(count)};
}

/// GDAL offers this option to every driver. It is read from a copy, so that ours do not list it.
void refuse_to_append(OptionSet unlisted) {
    bool appends = false;
    unlisted.flag("APPEND_SUBDATASET", appends, "");
    if (appends) {
        throw Error(
            "a tileset has no subdatasets to append to; cesium-terrain tile takes many sources");
    }
}

}  // namespace

void declare_gzip(OptionSet& options, std::optional<bool>& gzip) {
    options.choice("COMPRESS", gzip, {{"NONE", false}, {"GZIP", true}},
                   "Default: GZIP for MBTiles, and otherwise NONE");
}

void HeightOptions::declare(OptionSet& options) {
    options.parsed("UNIT", unit_m, metres_in, "a unit of length, such as m, ft or us-ft",
                   "The unit of the source's heights, such as m, ft or us-ft, if it does not say");
    options.text("VERTICAL_CRS", vertical_crs,
                 "What the source's heights are above, such as EGM96, if it does not say; or NONE");
    if (vertical_crs && lower_case(*vertical_crs) == "none") {
        vertical_crs = "";
    }
}

void MosaicRequest::declare(OptionSet& options) {
    options.flag("UPDATE", update,
                 "Rewrite only the tiles whose sources were added, changed or removed");
    options.flag("OVERWRITE", overwrite, "Replace the tileset if it exists");
    options.flag("DRY_RUN", dry_run,
                 "Write nothing, but tell each source's levels and the size to expect");
    options.integer("FEATHER", feather_posts, {0, 128},
                    "Over how many of its own posts a source fades in from its edge. Default: 24");
    declare_encoding(options, encoding);
    TileRequest::declare(options);
    options.text("WATER", water, "The same as `WATER_MASK`");
    if (update && (shard.kind != Shard::Kind::whole || overwrite)) {
        throw Error(
            "`UPDATE` is one run on the tileset that is there, and takes neither `SHARD` nor "
            "`OVERWRITE`");
    }
}

void TileRequest::declare(OptionSet& options) {
    refuse_to_append(options);
    OptionSet::Choices<const Codec*> formats;
    for (const Codec* row : codecs()) {
        if (row->encode != nullptr) {
            formats.emplace_back(row->keyword, row);
        }
    }
    options.choice("FORMAT", codec, formats,
                   "The kind of tiles. Default: MAPBOX in PMTiles, or a Cesium source's, or else "
                   "MESH for the tile "
                   "command and HEIGHTMAP for GDAL");
    options.choice("TILE_FORMAT", picture, {{"PNG", PictureType::png}, {"WEBP", PictureType::webp}},
                   "RGB terrain: the kind of picture. WebP is smaller and slower. Default: PNG");
    options.choice("TILE_SIZE", tile_size, {{"256", 256}, {"512", 512}},
                   "RGB terrain: pixels along a tile's side. Default: 512");
    options.number("PRECISION", step_m, {0, 100},
                   "RGB terrain: the most metres between stored heights, which makes files "
                   "smaller. Default: the encoding's step");
    options.integer("MAXZOOM", deepest_level, {0, deepest_written_level},
                    "The deepest level. Default: the first as fine as the source's pixels");
    options.choice("PROJECTION", projection,
                   {{"EPSG:4326", Projection::geographic}, {"EPSG:3857", Projection::web_mercator}},
                   "The tiling. Default: a source tileset's, or else EPSG:4326");
    declare_gzip(options, gzip);
    options.number("FILL", fill_m, {-100'000, 100'000},
                   "Metres above the source's datum for all nodata. Default: voids are bridged, "
                   "and the outside is at 0");
    HeightOptions::declare(options);
    options.number(
        "MAX_ERROR", max_error_m, {0, 1e6},
        "Meshes: the most metres between the triangles and a post or a pixel of the source");
    options.flag("NORMALS", normals,
                 "Meshes: add normals, for lighting. Default: as a source tileset, or else only "
                 "for the tile command");
    options.text("WATER_MASK", water,
                 "Polygons of water, or a raster that is 0 on land and 1 or 255 on water");
    options.text("NAME", name, "The tileset's name");
    options.text("ATTRIBUTION", attribution,
                 "The credit that Cesium shows. Default: the source tileset's");
    options.flag("RESUME", resume, "Finish an interrupted run instead of starting again");
    options.parsed("SHARD", shard, parse_shard, "i/n with i from 1 to n, or FINISH",
                   "i/n writes the i-th of n parts, counted from 1; FINISH then joins them");
}

TileSettings TileRequest::applied_to(TileSettings settings, const Context& context) const {
    settings.tiling = projection ? Tiling(*projection) : settings.tiling;
    settings.codec = codec.value_or(settings.codec);
    const Codec& chosen = *settings.codec;
    if (fill_m && (*fill_m < chosen.lowest_m || *fill_m > chosen.highest_m)) {
        throw Error("FILL is \"", *fill_m, "\", but must be a number from ", chosen.lowest_m,
                    " to ", chosen.highest_m);
    }
    settings.fill_m = fill_m;
    settings.gzip = gzip.value_or(settings.gzip);
    settings.normals = normals.value_or(settings.normals && chosen.is_mesh);
    settings.max_error_m = max_error_m;
    if (!chosen.is_mesh && (settings.normals || max_error_m)) {
        throw Error("`NORMALS` and `MAX_ERROR` are for `FORMAT=MESH`");
    }
    settings.rgb = {picture.value_or(settings.rgb.picture), tile_size.value_or(settings.rgb.side),
                    step_m.value_or(0)};
    if (!chosen.is_rgb && (picture || tile_size || step_m)) {
        throw Error(
            "`TILE_FORMAT`, `TILE_SIZE` and `PRECISION` are for `FORMAT=MAPBOX` and "
            "`FORMAT=TERRARIUM`");
    }
    if (chosen.is_rgb) {
        if (projection == Projection::geographic || gzip == true || water) {
            throw Error("RGB terrain is in EPSG:3857, is not gzipped, and has no water mask");
        }
        settings.tiling = Tiling(Projection::web_mercator);
        settings.gzip = false;
    }
    if (water) {
        settings.water_mask = open_water_mask(*water, settings.tiling, context);
    }
    return settings;
}

}  // namespace cesium_terrain
