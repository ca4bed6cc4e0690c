#include "gdal_driver/inputs/buildings/building_formats.hpp"

#include <initializer_list>

#include "core/stores/url.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"

namespace cesium_terrain {
namespace {

using enum BuildingFormat;

bool has_extension(const std::string& path, std::initializer_list<const char*> extensions) {
    const std::string name = lower_case(path);
    return std::ranges::any_of(extensions, [&name](const char* extension) {
        return name.ends_with(extension) || name.ends_with(concat(extension, ".gz"));
    });
}

/// The file's first bytes. Without their zeros, the markup of UTF-16 reads as ASCII does.
std::string head_of(const std::string& path) {
    constexpr int head_bytes = 65536;
    const ErrorTrap reading_it_will_tell;
    GDALOpenInfo info(path.c_str(), GDAL_OF_VECTOR);
    info.TryToIngest(head_bytes);
    std::string head(info.pabyHeader, info.pabyHeader + info.nHeaderBytes);
    std::erase(head, '\0');
    return head;
}

BuildingFormat format_of(const std::string& path) {
    if (is_url(path)) {
        return other;
    }
    if (has_extension(path, {".gltf", ".glb"})) {
        return gltf;
    }
    if (has_extension(path, {".obj", ".dxf"})) {
        return has_extension(path, {".obj"}) ? obj : dxf;
    }
    const std::string head = head_of(path);
    const auto has = [&head](std::string_view part) {
        return head.find(part) != std::string::npos;
    };
    if (has("\"CityObjects\"") ||
        ((has("\"CityJSON\"") || has("\"vertices\"")) && !has("\"Feature")) ||
        has_extension(path, {".city.json"})) {
        return cityjson;
    }
    if (has("CityModel") && has("www.opengis.net/citygml") && has("<")) {
        return citygml;
    }
    if (has("OSMHeader") || has("<osm ")) {
        return osm;
    }
    // Microsoft publishes its footprints so. No table has a brace before its first column's name.
    if (has_extension(path, {".csv"}) && head.find('{') < head.find_first_of("\",") &&
        has("\"Feature\"")) {
        return geojson_lines;
    }
    return has_extension(path, {".gml", ".xml"}) ? gml : other;
}

std::string unpacked(const std::string& path) {
    const bool is_packed = lower_case(path).ends_with(".gz") && !path.starts_with(gzip_prefix);
    return is_packed && !is_url(path) && exists(path) ? concat(gzip_prefix, path) : path;
}

/// The models in a zip file. One with none, or with a Shapefile, is left to OGR.
BuildingSource source_in_zip(const std::string& path) {
    const std::string root = "/vsizip/{" + path + '}';
    const ErrorTrap opening_it_will_tell;
    std::vector<std::string> names = to_vector(CPLStringList(VSIReadDirRecursive(root.c_str())));
    std::ranges::sort(names);
    std::map<BuildingFormat, std::vector<std::string>> members;
    for (const std::string& name : names) {
        if (has_extension(name, {".shp"})) {
            return {other, {path}};
        }
        if (!name.starts_with("__MACOSX/") &&
            has_extension(name, {".gml", ".xml", ".citygml", ".json", ".jsonl", ".cityjson",
                                 ".gltf", ".glb", ".obj", ".dxf"})) {
            const std::string member = unpacked(join_path(root, name));
            members[format_of(member)].push_back(member);
        }
    }
    if (members.empty() || members.begin()->first > dxf) {
        return {other, {path}};
    }
    const auto& [format, paths] = *members.begin();
    // Such models are mostly versions of one thing, and would be drawn through each other.
    if (format > citygml && paths.size() > 1) {
        throw Error(path, ": holds ", paths.size(), " models; name one of them, such as ",
                    paths.front());
    }
    return {format, paths};
}

}  // namespace

std::string without_gzip_prefix(const std::string& path) {
    return path.substr(path.starts_with(gzip_prefix) ? gzip_prefix.size() : 0);
}

BuildingSource BuildingSource::of(const std::string& path) {
    if (lower_case(path).ends_with(".zip") && !is_url(path) && !path.starts_with("/vsizip/")) {
        return source_in_zip(path);
    }
    const std::string inside = unpacked(path);
    return {format_of(inside), {inside}};
}

std::string read_model_file(const std::string& path) {
    constexpr std::size_t limit_bytes = std::size_t{2} << 30;
    const std::optional<Bytes> bytes = read_file(path, limit_bytes);
    if (!bytes) {
        throw Error(path, ": No such file or directory");
    }
    return {bytes->begin(), bytes->end()};
}

void warn_of_left_out(const Context& context, const std::string& path,
                      const std::map<std::string, std::size_t>& counts) {
    for (const auto& [things, count] : counts) {
        if (count > 0) {
            context.warn(without_secrets(path), ": ", things, " are left out: ", count);
        }
    }
}

}  // namespace cesium_terrain
