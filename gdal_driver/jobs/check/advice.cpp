#include "gdal_driver/jobs/check/advice.hpp"

#include <algorithm>

#include "gdal_driver/host/files.hpp"
#include "gdal_driver/host/url.hpp"
#include "gdal_driver/inputs/tilesets/mbtiles_store.hpp"

namespace cesium_terrain {
namespace {

using Store = Circumstances::Store;

constexpr const char* gzip_header = "\"Content-Encoding: gzip\"";

/// As one word for a POSIX shell.
std::string shell_word(const std::string& text) {
    std::string quoted = text.starts_with('-') ? "'./" : "'";
    for (const char letter : text) {
        quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    }
    return quoted + '\'';
}

/// The command that writes a sound copy, in the same format and kind of store.
std::string rewrite(const Circumstances& at_hand) {
    const Manifest& manifest = at_hand.layer.manifest;
    const Codec& codec = *manifest.format.codec;
    const char* projection = manifest.tiling.is_geographic() ? "" : " -co PROJECTION=EPSG:3857";
    std::string command =
        concat("gdal_translate -of CesiumTerrain -co FORMAT=",
               (codec.encode != nullptr ? codec : heightmap_codec).keyword, projection);
    if (at_hand.options.projection) {
        command += concat(" -oo PROJECTION=EPSG:", manifest.tiling.epsg_code());
    }
    if (at_hand.options.row_order) {
        command += concat(" -oo SCHEME=",
                          at_hand.options.row_order == RowOrder::from_south ? "tms" : "slippyMap");
    }
    const char* extension = at_hand.store == Store::mbtiles ? ".mbtiles" : "";
    std::string copy = concat("mended", extension);
    for (int number = 2; exists(copy); ++number) {
        copy = concat("mended-", number, extension);
    }
    const std::string source = without_secrets(at_hand.path);
    const bool has_secrets =
        source != at_hand.path || at_hand.options.token || !at_hand.options.headers.empty();
    return concat("the tileset again", has_secrets ? ", adding your credentials" : "", ": ",
                  command, ' ', shell_word("CesiumTerrain:" + source), ' ', copy);
}

std::string manifest_place(const Circumstances& at_hand) {
    switch (at_hand.store) {
        case Store::mbtiles:
            return "the JSON in the metadata table";
        case Store::zip:
            return "the zip file's layer.json";
        case Store::server:
            return "the server's layer.json";
        default:
            return "layer.json";
    }
}

/// How to unzip the tiles, without changing a height.
std::string unzip(const Circumstances& at_hand) {
    if (at_hand.store != Store::folder) {
        return at_hand.store == Store::zip ? "gunzip the tiles once the zip file is unpacked"
                                           : "store them unzipped";
    }
    const TileLayer& layer = at_hand.layer;
    const std::string& pattern = layer.manifest.url_templates.front();
    const std::string file = pattern.substr(0, pattern.find('?'));
    // gunzip would refuse their names, and -f lets a raw tile through.
    return concat("unzip them in place: find -H ",
                  shell_word(layer.has_manifest ? folder_of(layer.name) : layer.name),
                  " -type f -name ", shell_word("*[0-9]" + file.substr(file.rfind('}') + 1)),
                  R"( -exec sh -c 'for f; do gzip -dcf <"$f" >"$f.raw" && mv "$f.raw" "$f"; done')",
                  " sh {} +");
}

Advice on_gzip(const Circumstances& at_hand) {
    if (at_hand.gzipped_tiles < at_hand.sound_tiles) {
        return {"Only some tiles are gzipped, so no one setting of a server suits them all",
                concat("Send ", gzip_header, " with these alone, or ", unzip(at_hand))};
    }
    return {"The tiles are gzipped",
            concat("Have the server send ", gzip_header, " with them, or ", unzip(at_hand))};
}

Advice on_wrong_format(const Circumstances& at_hand) {
    const std::string& found = at_hand.other_format;
    const std::string effect = concat("Tiles are ", found, ", but Cesium reads them as ",
                                      at_hand.layer.manifest.format.name());
    const bool is_mesh = found.starts_with("quantized-mesh");
    if (!is_mesh && !found.starts_with("heightmap")) {
        return {effect,
                "Decode them to a DEM, and write that with gdal_translate -of CesiumTerrain"};
    }
    if (at_hand.sound_tiles > 0) {
        return {effect, "Cesium takes one format for all, so write these again from their source"};
    }
    const bool needs_list = is_mesh && at_hand.layer.manifest.available.empty();
    return {effect, concat("Set \"format\": \"", found, "\" in ", manifest_place(at_hand),
                           needs_list ? ", and list the tiles in \"available\"" : "")};
}

/// For tiles that the tileset does not list rightly.
std::string list_them(const Circumstances& at_hand) {
    const Manifest& manifest = at_hand.layer.manifest;
    if (manifest.metadata_interval > 0) {
        return "The lists are in the tiles' own metadata, so write " + rewrite(at_hand);
    }
    if (!at_hand.layer.has_manifest) {
        return concat("Add a layer.json with \"format\": \"", manifest.format.name(),
                      "\", \"tiles\" and \"available\", or write ", rewrite(at_hand));
    }
    return concat("Make \"available\" in ", manifest_place(at_hand),
                  " list the tiles that are there, or write ", rewrite(at_hand));
}

std::string mend_headers(const Circumstances& at_hand) {
    return at_hand.true_grid.empty() ? "Write " + rewrite(at_hand)
                                     : concat("They were made for another place; set ",
                                              at_hand.true_grid, " in ", manifest_place(at_hand));
}

}  // namespace

Circumstances::Circumstances(std::string path, const TileLayer& layer, const TileOptions& options)
    : path(std::move(path)), layer(layer), options(options) {
    if (!layer.store->can_list()) {
        store = Store::server;
    } else if (is_mbtiles(layer.name)) {
        store = Store::mbtiles;
    } else if (is_virtual(layer.name) || !exists(layer.name) ||
               (!layer.has_manifest && !is_folder(layer.name))) {
        store =
            lower_case(layer.name).find("zip") != std::string::npos ? Store::zip : Store::bucket;
    }
}

Advice advice_on(Problem problem, const Circumstances& at_hand) {
    switch (problem) {
        case Problem::missing_root:
            return {"A root tile is missing, so Cesium cannot draw that part of the globe",
                    "Add a flat tile there, or write " + rewrite(at_hand)};
        case Problem::missing_parent:
            return {"Tiles have no parent, so Cesium never reaches them",
                    "Add the coarser levels, or write " + rewrite(at_hand)};
        case Problem::listed_but_absent:
            return {"Tiles are listed as available but absent, so their requests fail",
                    "Add them if they were lost. " + list_them(at_hand)};
        case Problem::present_but_unlisted:
            return {"Tiles are not listed as available, so Cesium never asks for them",
                    list_them(at_hand)};
        case Problem::past_max_zoom:
            return {"Tiles are deeper than \"maxzoom\", so Cesium never asks for them",
                    concat("Set \"maxzoom\": ", at_hand.deepest_level, " in ",
                           manifest_place(at_hand))};
        case Problem::outside_grid:
            return {"Tiles lie outside the grid of EPSG:3857, so Cesium never asks for them",
                    concat("Set \"projection\": \"EPSG:4326\" in ", manifest_place(at_hand),
                           ", if that is what they were made for")};
        case Problem::no_availability:
            return {"Nothing tells Cesium that these are meshes and which of them exist",
                    list_them(at_hand)};
        case Problem::wrong_child_mask:
            return {"Child masks disagree with the files, so Cesium misses tiles or asks in vain",
                    "A list overrides the masks. " + list_them(at_hand)};
        case Problem::wrong_format:
            return on_wrong_format(at_hand);
        case Problem::damaged:
            return {"Tiles cannot be read", "Write or copy them again"};
        case Problem::undeclared_gzip:
            return {
                "The server sends gzipped tiles without saying so, and Cesium reads them as noise",
                concat("Have it send ", gzip_header,
                       " with these, and not compress them again; or store them unzipped")};
        case Problem::wrong_sphere:
            return {
                "Bounding spheres miss their tiles, so Cesium leaves holes where those are in view",
                mend_headers(at_hand)};
        case Problem::wrong_horizon_point:
            return {
                "Horizon points are wrong, so Cesium takes tiles in view to be behind the globe",
                mend_headers(at_hand)};
        case Problem::crack:
            return {"Neighbours disagree on their shared edge",
                    "Write them in one run from one mosaic"};
        case Problem::unused_child_mask:
            return {"Child masks disagree with the files; Cesium goes by \"available\" instead",
                    "Nothing, unless other clients read them"};
        case Problem::small_crack:
            return {"Neighbours disagree on their edge by less than Cesium's error for the level",
                    "Nothing: Cesium hides these with skirts"};
        case Problem::suspected_fill:
            return {"Flat ground at 0 or -1000 m ends in a cliff, as nodata would",
                    "Extend the source, or fill its gaps first"};
        case Problem::gzip_needs_header:
            break;
    }
    return on_gzip(at_hand);
}

}  // namespace cesium_terrain
