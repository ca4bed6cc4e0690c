// What can be learnt from one tile by itself.
#pragma once

#include "core/formats/culling.hpp"
#include "core/stores/store.hpp"
#include "core/tiler/post_grid.hpp"

namespace cesium_terrain {

struct Inspection {
    bool is_present = false;
    bool is_gzipped = false;
    std::string damage;
    std::string other_format;  ///< What the file is, if it is sound but not of the layer's format.
    CullingFaults culling;
    std::string true_grid;  ///< Members of layer.json under which a wrong sphere would be right.
    std::optional<std::uint8_t> child_mask;
    std::array<std::vector<float>, 4> edges;  ///< The heights along each Border::Side.
    float range_m = 0;
    std::optional<float> fill_m;  ///< The height of flat ground that looks like nodata.
};

Inspection inspect(const TileLayer& layer, const TileKey& key);

}  // namespace cesium_terrain
