// The one place that opens CSV files, as people save them, for OGR's CSV driver to read.
#pragma once

#include <gdal_priv.h>

#include <string>
#include <vector>

#include "gdal_driver/inputs/tables/table_head.hpp"

namespace cesium_terrain {

/// Whether OGR's CSV driver would take the name, by its extension or the prefix "CSV:".
bool is_table(const std::string& name);

/// Opens a table from its header on, or from its first row if it has none. Throws, naming the line,
/// where GDAL would lose or shift cells.
GDALDatasetUniquePtr open_table(const std::string& name, const CoordinateNames& names,
                                std::vector<std::string> open_options);

}  // namespace cesium_terrain
