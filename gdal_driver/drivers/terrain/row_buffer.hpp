// Rows of pixels that were sampled together for a caller who reads them a few at a time.
#pragma once

#include <gdal.h>

#include <cstddef>
#include <vector>

namespace cesium_terrain {

struct RowBuffer {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;
    GDALDataType type = GDT_Unknown;
    std::vector<std::byte> bytes;
    bool has_failed = false;  ///< Then rows are read as they are asked for.

    std::size_t row_bytes() const { return std::size_t(width) * GDALGetDataTypeSizeBytes(type); }

    bool has_columns(int first, int count, GDALDataType wanted) const {
        return first == x && count == width && wanted == type;
    }
    bool has_rows(int first, int count) const { return first >= y && first + count <= y + height; }
};

}  // namespace cesium_terrain
