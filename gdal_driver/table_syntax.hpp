#pragma once

#include <string>

namespace cesium_terrain {

/// Throws, naming the line, for a CSV file from which GDAL would silently lose or shift cells: one
/// with a NUL, a stray quote, or a row that is longer than its first line.
void check_table_syntax(const std::string& path);

}  // namespace cesium_terrain
