#include "gdal_driver/jobs/tile/source_list.hpp"

#include <iomanip>

#include "core/base/json.hpp"
#include "core/stores/layout.hpp"
#include "core/stores/store_table.hpp"
#include "core/stores/url.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/host/stores/gdal_store_host.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"
#include "gdal_driver/inputs/tilesets/tileset.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"

namespace cesium_terrain {
namespace {

constexpr int deepest_nesting = 16;

bool ends_in(const std::string& name, std::string_view extensions) {
    return std::ranges::any_of(split(extensions, " "),
                               [lowered = lower_case(name)](std::string_view end) {
                                   return lowered.ends_with(concat('.', end));
                               });
}

/// In a folder, these are taken for DEMs, and other files for what comes along with them.
bool is_named_like_dem(const std::string& name) {
    return ends_in(
        name,
        "tif tiff hgt hgt.zip hgt.gz dt0 dt1 dt2 asc xyz img bil flt dem jp2 nc grd bt sdat bag");
}

std::string text_in(const std::string& path) {
    const std::optional<Bytes> file = read_file(path, std::size_t{1} << 28);
    if (!file) {
        throw Error(path, ": no such file or folder");
    }
    const std::string text(file->begin(), file->end());
    if (text.find('\0') != std::string::npos || CPLIsUTF8(text.c_str(), -1) == 0) {
        throw Error(path, ": is not UTF-8 text; save it as UTF-8");
    }
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// A name in a list or a recipe counts from that file's folder.
std::string named_in(const std::string& file, std::string name) {
    if (!exists(join_path(folder_of(file), name)) && !exists(name) &&
        name.find(':') == std::string::npos) {
        std::ranges::replace(name, '\\', '/');
    }
    const std::string beside = join_path(folder_of(file), name);
    const bool is_path =
        CPLIsFilenameRelative(name.c_str()) != 0 && name.find(':') == std::string::npos;
    return folder_of(file) != "." && (exists(beside) || (is_path && !exists(name))) &&
                   !name.starts_with('/')
               ? beside
               : name;
}

class SourceLister {
public:
    /// `source` has a name of any kind, and options for all that it leads to.
    void add(NamedSource source, int depth) {
        const std::string& name = source.name;
        if (depth > deepest_nesting) {
            throw Error(name, ": lists and folders lead in a circle, or more than ",
                        deepest_nesting, " deep");
        }
        source.is_tileset = is_tileset(name);
        if (source.is_tileset) {
            source.name = tileset_path_in(name);
            found.push_back(std::move(source));
        } else if (ends_in(name, "json")) {
            const std::string text = text_in(name);
            if (text.find('\\') != std::string::npos && !Json::accept(text)) {
                throw Error(name, R"(: is not JSON, in which each \ of a path is written \\ or /)");
            }
            about(name, [&] { add_recipe(source, parse_json(text), depth); });
        } else if (ends_in(name, "toml")) {
            throw Error(name, ": a recipe is written as JSON");
        } else if (ends_in(name, "txt lst list") && !is_raster(name)) {
            add_list(source, depth);
        } else if (!is_url(name) && is_folder(name) && !is_raster(name)) {
            const std::size_t count = found.size();
            add_folder(source, depth);
            if (found.size() == count) {
                throw Error(name, ": has no DEM in it; name files of unusual formats one by one");
            }
        } else {
            found.push_back(std::move(source));
        }
    }

    std::vector<NamedSource> found;

private:
    static bool is_raster(const std::string& name) {
        const ErrorTrap opening_gives_the_reason;
        return GDALIdentifyDriverEx(name.c_str(), GDAL_OF_RASTER, nullptr, nullptr) != nullptr;
    }

    bool is_tileset(const std::string& name) const {
        if (is_named_like_dem(name.substr(0, name.find('?')))) {
            return false;
        }
        if (without_prefix(name, TilesetDataset::driver_name) || ion_asset_of(name) ||
            is_url(name)) {
            return !ends_in(name, "vrt");
        }
        const PathType type = is_folder(name) ? PathType::folder
                              : exists(name)  ? PathType::file
                                              : PathType::absent;
        return identify_tileset({host_, name, type}) != IsTerrain::no || is_tile_template(name) ||
               has_extension(name, ".pmtiles") ||
               (type == PathType::folder && find_picture_layout({host_, name}));
    }

    void add_folder(const NamedSource& folder, int depth) {
        std::vector<std::string> entries = list_folder(folder.name);
        std::ranges::sort(entries);
        for (const std::string& entry : entries) {
            NamedSource source = folder;
            source.name = join_path(folder.name, entry);
            if (entry.starts_with('.') || entry == "__MACOSX") {
                continue;
            }
            // A tileset in there is likely to be the last run's, and is no source.
            if (is_named_like_dem(entry) ||
                (is_folder(source.name) && exists(join_path(source.name, "hdr.adf")))) {
                found.push_back(std::move(source));
            } else if (depth < deepest_nesting && is_folder(source.name) &&
                       !is_tileset(source.name)) {
                add_folder(source, depth + 1);
            }
        }
    }

    void add_list(const NamedSource& list, int depth) {
        const std::size_t count = found.size();
        const std::string text = text_in(list.name);
        for (std::string_view line : split(text, "\r\n")) {
            if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) {
                line = line.substr(1, line.size() - 2);
            }
            if (!line.starts_with('#')) {
                NamedSource source = list;
                source.name = named_in(list.name, std::string(line));
                add(std::move(source), depth + 1);
            }
        }
        if (found.size() == count) {
            throw Error(list.name, ": lists no source");
        }
    }

    void add_recipe(const NamedSource& recipe, const Json& root, int depth) {
        const Json& entries = root.is_array() ? root : member(root, "sources");
        if (!entries.is_array() || entries.empty() || (root.is_object() && root.size() > 1)) {
            throw Error(
                R"(a recipe is {"sources": [{"path": "dem.tif", "unit": "ft"}, ...]} and no more)");
        }
        for (const Json& entry : entries) {
            const std::string path =
                entry.is_string() ? entry.get<std::string>() : text_of(entry, "path");
            if (path.empty()) {
                throw Error("each source needs a \"path\"");
            }
            NamedSource source =
                about(path, [&] { return parse_request(options_in(entry).List(), recipe); });
            source.name = named_in(recipe.name, path);
            add(std::move(source), depth + 1);
        }
    }

    static CPLStringList options_in(const Json& entry) {
        std::vector<std::string> known = {"path"};
        for (const OptionSpec& spec : option_table<NamedSource>()) {
            known.push_back(lower_case(spec.name));
        }
        CPLStringList options;
        const Json none = Json::object();
        for (const auto& item : (entry.is_object() ? entry : none).items()) {
            std::string key = lower_case(item.key());
            std::ranges::replace(key, '-', '_');
            if (std::ranges::count(known, key) == 0) {
                throw Error("has \"", item.key(), "\", but a source has only ", join(known, ", "));
            }
            if (!item.value().is_null()) {
                options.SetNameValue(key.c_str(), text_of(entry, item.key().c_str()).c_str());
            }
        }
        return options;
    }

    StoreHost host_ = gdal_store_host();
};

}  // namespace

void NamedSource::declare(OptionSet& options) {
    declare_encoding(options, encoding);
    HeightOptions::declare(options);
    options.text("CRS", crs, "The source's CRS, in place of its own");
    options.number("NODATA", nodata, {-1e300, 1e300}, "The value for no data, in place of its own");
    options.number("OFFSET", offset_m, {-20'000, 20'000}, "Metres to add to its heights");
    options.integer("MAXZOOM", deepest_level, {0, deepest_written_level}, "Its deepest level");
}

std::optional<std::string> first_dem_in(const std::string& folder, int depth) {
    for (const std::string& entry :
         is_folder(folder) ? list_folder(folder) : std::vector<std::string>()) {
        std::string path = join_path(folder, entry);
        if (is_named_like_dem(entry)) {
            return path;
        }
        const bool is_level = entry.size() <= 2 && parse_integer(entry);
        if (depth > 0 && !is_level && !entry.starts_with('.')) {
            if (auto found = first_dem_in(path, depth - 1)) {
                return found;
            }
        }
    }
    return std::nullopt;
}

std::shared_ptr<GDALDataset> open_named(const NamedSource& source) {
    if (!source.is_tileset) {
        return open_raster(source.name);
    }
    std::vector<std::string> options;
    if (source.encoding) {
        options.push_back(concat("ENCODING=", (*source.encoding)->name));
    }
    if (source.part) {
        const auto [west, south, east, north] = source.part->box;
        options.push_back(concat("LEVEL=", source.part->level));
        options.push_back(
            concat("EXTENT=", std::setprecision(17), west, ',', south, ',', east, ',', north));
    }
    return open_raster(concat(TilesetDataset::driver_name, ':', source.name), options);
}

bool holds_rgb(const NamedSource& tileset, const Context& context) {
    return open_layers(tileset.name, {.encoding = tileset.encoding}, context)
        .front()
        .manifest.format.codec->is_rgb;
}

std::vector<NamedSource> list_sources(const std::vector<std::string>& names,
                                      std::optional<const Codec*> encoding) {
    SourceLister lister;
    for (const std::string& name : names) {
        lister.add({.name = name}, 0);
    }
    if (lister.found.empty()) {
        throw Error(
            "there is no source; name a DEM, a folder of them, a list, a recipe or a tileset");
    }
    for (NamedSource& source : lister.found) {
        source.encoding = source.encoding ? source.encoding : encoding;
        source.is_tileset =
            source.is_tileset || (source.encoding && ends_in(source.name, "mbtiles png webp"));
    }
    if (encoding && std::ranges::none_of(lister.found, &NamedSource::is_tileset)) {
        throw Error(
            "`ENCODING` is for sources that are PNG or WebP tiles; `FORMAT` chooses what is "
            "written");
    }
    return std::move(lister.found);
}

}  // namespace cesium_terrain
