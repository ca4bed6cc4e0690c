#include "core/tiler/check/advice.hpp"

#include "core/stores/url.hpp"

namespace cesium_terrain {
namespace {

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
std::string rewrite(const LayerFacts& facts) {
    const Manifest& manifest = facts.layer.manifest;
    const StoreOptions& options = facts.tileset.options;
    const StoreKind& kind = *facts.layer.kind;
    const Codec& codec = *manifest.format.codec;
    const char* projection = manifest.tiling.is_geographic() ? "" : " -co PROJECTION=EPSG:3857";
    std::string command =
        concat("gdal_translate -of CesiumTerrain -co FORMAT=",
               (codec.encode != nullptr ? codec : heightmap_codec).keyword, projection);
    if (options.projection) {
        command += concat(" -oo PROJECTION=EPSG:", manifest.tiling.epsg_code());
    }
    if (options.row_order) {
        command +=
            concat(" -oo SCHEME=", options.row_order == RowOrder::from_south ? "tms" : "slippyMap");
    }
    const char* extension = kind.expects_gzip ? kind.extension : "";
    std::string copy = concat("mended", extension);
    for (int number = 2; facts.tileset.files->has(copy); ++number) {
        copy = concat("mended-", number, extension);
    }
    const std::string source = without_secrets(facts.tileset.path);
    const bool has_secrets =
        source != facts.tileset.path || options.token || !options.headers.empty();
    return concat("the tileset again", has_secrets ? ", adding your credentials" : "", ": ",
                  command, ' ', shell_word("CesiumTerrain:" + source), ' ', copy);
}

/// How to unzip the tiles, without changing a height.
std::string unzip(const LayerFacts& facts) {
    const TileLayer& layer = facts.layer;
    if (layer.kind != &folder_store || is_virtual(layer.name)) {
        return layer.kind->how_to_gunzip;
    }
    const std::string& pattern = layer.manifest.url_templates.front();
    const std::string file = pattern.substr(0, pattern.find('?'));
    // gunzip would refuse their names, and -f lets a raw tile through.
    return concat("unzip them in place: find -H ",
                  shell_word(layer.has_manifest ? folder_of(layer.name) : layer.name),
                  " -type f -name ", shell_word("*[0-9]" + file.substr(file.rfind('}') + 1)),
                  R"( -exec sh -c 'for f; do gzip -dcf <"$f" >"$f.raw" && mv "$f.raw" "$f"; done')",
                  " sh {} +");
}

Advice on_gzip(const LayerFacts& facts) {
    if (facts.gzipped_tiles < facts.sound_tiles) {
        return {"Only some tiles are gzipped, so no one setting of a server suits them all",
                concat("Send ", gzip_header, " with these alone, or ", unzip(facts))};
    }
    return {"The tiles are gzipped",
            concat("Have the server send ", gzip_header, " with them, or ", unzip(facts))};
}

Advice on_wrong_format(const LayerFacts& facts) {
    const std::string& found = facts.other_format;
    const std::string effect = concat("Tiles are ", found, ", but Cesium reads them as ",
                                      facts.layer.manifest.format.name());
    const auto own = std::ranges::find(codecs(), found, &Codec::name);
    if (own == codecs().end() || (*own)->manifest_format == nullptr) {
        return {effect,
                "Decode them to a DEM, and write that with gdal_translate -of CesiumTerrain"};
    }
    if (facts.sound_tiles > 0) {
        return {effect, "Cesium takes one format for all, so write these again from their source"};
    }
    const bool needs_list = (*own)->is_mesh && facts.layer.manifest.available.empty();
    return {effect, concat("Set \"format\": \"", found, "\" in ", facts.layer.kind->manifest_place,
                           needs_list ? ", and list the tiles in \"available\"" : "")};
}

/// For tiles that the tileset does not list rightly.
std::string list_them(const LayerFacts& facts) {
    const Manifest& manifest = facts.layer.manifest;
    if (manifest.metadata_interval > 0) {
        return "The lists are in the tiles' own metadata, so write " + rewrite(facts);
    }
    if (!facts.layer.has_manifest) {
        return concat("Add a layer.json with \"format\": \"", manifest.format.name(),
                      "\", \"tiles\" and \"available\", or write ", rewrite(facts));
    }
    return concat("Make \"available\" in ", facts.layer.kind->manifest_place,
                  " list the tiles that are there, or write ", rewrite(facts));
}

std::string mend_headers(const LayerFacts& facts) {
    return facts.true_grid.empty()
               ? "Write " + rewrite(facts)
               : concat("They were made for another place; set ", facts.true_grid, " in ",
                        facts.layer.kind->manifest_place);
}

}  // namespace

Advice advice_on(Problem problem, const LayerFacts& facts) {
    switch (problem) {
        case Problem::missing_root:
            return {"A root tile is missing, so Cesium cannot draw that part of the globe",
                    "Add a flat tile there, or write " + rewrite(facts)};
        case Problem::missing_parent:
            return {"Tiles have no parent, so Cesium never reaches them",
                    "Add the coarser levels, or write " + rewrite(facts)};
        case Problem::listed_but_absent:
            return {"Tiles are listed as available but absent, so their requests fail",
                    "Add them if they were lost. " + list_them(facts)};
        case Problem::present_but_unlisted:
            return {"Tiles are not listed as available, so Cesium never asks for them",
                    list_them(facts)};
        case Problem::past_max_zoom:
            return {"Tiles are deeper than \"maxzoom\", so Cesium never asks for them",
                    concat("Set \"maxzoom\": ", facts.deepest_level, " in ",
                           facts.layer.kind->manifest_place)};
        case Problem::outside_grid:
            return {
                "Tiles lie outside the grid of EPSG:3857, so Cesium never asks for them",
                concat("Set \"projection\": \"EPSG:4326\" in ", facts.layer.kind->manifest_place,
                       ", if that is what they were made for")};
        case Problem::no_availability:
            return {"Nothing tells Cesium that these are meshes and which of them exist",
                    list_them(facts)};
        case Problem::wrong_child_mask:
            return {"Child masks disagree with the files, so Cesium misses tiles or asks in vain",
                    "A list overrides the masks. " + list_them(facts)};
        case Problem::wrong_format:
            return on_wrong_format(facts);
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
                mend_headers(facts)};
        case Problem::wrong_horizon_point:
            return {
                "Horizon points are wrong, so Cesium takes tiles in view to be behind the globe",
                mend_headers(facts)};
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
    return on_gzip(facts);
}

}  // namespace cesium_terrain
