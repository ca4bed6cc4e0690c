// What the tile and copy jobs have done, or would do, as text or as JSON.
#pragma once

#include "core/tiler/tileset_writer.hpp"

namespace cesium_terrain {

/// Which sources an update has found to differ from the last run's.
struct SourceChanges {
    std::vector<std::string> added;
    std::vector<std::string> changed;
    std::size_t removed = 0;  ///< A tileset does not keep its sources' names.
};

struct TileReport {
    struct Source {
        std::string name;  ///< Of its first sheet.
        std::size_t sheets = 1;
        double pixel_m = 0;  ///< 0 for a tileset.
        int deepest_level = 0;
    };

    std::string destination;
    TileResult result;
    std::vector<Source> sources;  ///< From the bottom up.
    std::optional<SourceChanges> changes;
    bool is_estimate = false;

    std::string text() const;
    std::string json() const;
};

}  // namespace cesium_terrain
