// Tells what format a file of buildings is in, looking inside zip and gzip files.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/context.hpp"

namespace cesium_terrain {

inline constexpr std::string_view gzip_prefix = "/vsigzip/";

std::string without_gzip_prefix(const std::string& path);

/// Of the formats in one zip file, the earliest here is read.
enum class BuildingFormat { cityjson, citygml, gltf, obj, dxf, geojson_lines, gml, osm, other };

struct BuildingSource {
    BuildingFormat format = BuildingFormat::other;
    /// Where the unpacked bytes are. Only the city models of a zip file come to more than one.
    std::vector<std::string> paths;

    static BuildingSource of(const std::string& path);
};

/// The whole of a model's file, which must exist and be within the limit of 2 GiB.
std::string read_model_file(const std::string& path);

/// Warns of the things that are not drawn, with how many there are of each.
void warn_of_left_out(const Context& context, const std::string& path,
                      const std::map<std::string, std::size_t>& counts);

}  // namespace cesium_terrain
