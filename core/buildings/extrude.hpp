#pragma once

#include "core/render/solids.hpp"

namespace cesium_terrain {

/// Makes prisms one after another in the same memory.
class Extruder {
public:
    /// A prism over a footprint whose triangles face up, with every triangle facing out and the
    /// roof's first. One that stands in the ground needs no floor. It lasts until the next call.
    const Mesh& extrude(const Mesh& footprint, double bottom_m, double top_m, bool has_floor);

private:
    void add_walls(const Mesh& footprint);

    Mesh prism_;
    std::vector<std::uint64_t> edges_;
};

}  // namespace cesium_terrain
