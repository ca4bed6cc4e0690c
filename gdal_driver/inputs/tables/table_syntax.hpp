// Finds the faults in a CSV file that OGR's driver passes over in silence.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace cesium_terrain {

/// Where a file's table begins.
struct TableStart {
    std::uint64_t offset = 0;
    std::int64_t line = 1;
    std::optional<char> separator;  ///< Nothing if GDAL is to choose it.
};

/// Throws, naming the line, for a CSV file from which GDAL would silently lose or shift cells: one
/// with a NUL, a stray quote, or a row that is longer than its first line.
void check_table_syntax(const std::string& path, const TableStart& start = {});

}  // namespace cesium_terrain
