#include "gdal_driver/jobs/tile/writer_options.hpp"

#include "core/base/text.hpp"

namespace cesium_terrain {

const OptionTable& writer_option_table() {
    using enum OptionType;
    static const OptionTable table = {
        {"FORMAT",
         choice,
         "The kind of tiles. Default: a source tileset's, or else HEIGHTMAP",
         {"HEIGHTMAP", "MESH"}},
        {"MAXZOOM", integer,
         "The deepest level. Default: the first as fine as the source's pixels"},
        {"PROJECTION",
         choice,
         "The tiling. Default: a source tileset's, or else EPSG:4326",
         {"EPSG:4326", "EPSG:3857"}},
        {"COMPRESS", choice, "Default: NONE for a folder, GZIP for MBTiles", {"NONE", "GZIP"}},
        {"FILL", number,
         "Metres above the source's datum for all nodata. Default: voids are bridged, and the "
         "outside is at 0"},
        {"UNIT", text,
         "The unit of the source's heights, such as m, ft or us-ft, if it does not say"},
        {"VERTICAL_CRS", text,
         "What the source's heights are above, such as EGM96, if it does not say; or NONE"},
        {"MAX_ERROR", number, "Meshes: the most metres between a post and the triangles"},
        {"NORMALS", flag,
         "Meshes: add normals, for lighting. Default: if a source tileset has them"},
        {"WATER_MASK", text, "A raster that is 0 on land and 1 or 255 on water"},
        {"NAME", text, "The tileset's name"},
        {"ATTRIBUTION", text, "The credit that Cesium shows. Default: the source tileset's"},
        {"RESUME", flag, "Finish an interrupted run instead of starting again"},
        {"SHARD", text, "i/n writes the i-th of n parts, counted from 1; FINISH then joins them"},
    };
    return table;
}

Share Share::parse(const Options& options) {
    const bool resumes = options.flag("RESUME").value_or(false);
    const auto shard = options.text("SHARD");
    if (!shard) {
        return {.keeps_earlier_work = resumes};
    }
    if (lower_case(*shard) == "finish") {
        return {.kind = Kind::finish, .keeps_earlier_work = true};
    }
    const auto words = split(*shard, "/");
    const std::int64_t index = words.size() == 2 ? parse_integer(words[0]).value_or(0) : 0;
    const std::int64_t count = words.size() == 2 ? parse_integer(words[1]).value_or(0) : 0;
    if (index < 1 || index > count || count > 1'000'000) {
        options.reject("SHARD", "i/n with i from 1 to n, or FINISH");
    }
    return {Kind::shard, std::size_t(index - 1), std::size_t(count), true};
}

}  // namespace cesium_terrain
