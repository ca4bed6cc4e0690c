// Makes prisms one after another in the same memory.
#pragma once

#include "core/city/solids.hpp"

namespace cesium_terrain {

class Extruder {
public:
    /// A prism over a footprint whose triangles face up, with every triangle facing out and the
    /// roof's first. One that stands in the ground needs no floor. It lasts until the next call.
    /// If it is pitched, the footprint's own Z is added to the top.
    const Mesh& extrude(MeshView footprint, double bottom_m, double top_m, bool has_floor,
                        bool is_pitched = false);

    /// Each is two triangles of the prism.
    std::uint32_t count_walls(MeshView footprint);

private:
    template <class Visit>
    void for_each_wall(MeshView footprint, Visit&& visit);

    Mesh prism_;
    std::vector<std::uint64_t> edges_;
};

}  // namespace cesium_terrain
