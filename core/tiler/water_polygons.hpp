// Polygons of water, as the masks of tiles.
#pragma once

#include "core/formats/tile.hpp"
#include "core/geo/box_tree.hpp"
#include "core/geo/tiling.hpp"

namespace cesium_terrain {

/// Safe to use from several threads.
class WaterPolygons {
public:
    /// A closed ring, in the units of Position.
    struct Ring {
        std::vector<Vec2> corners;
        bool is_hole = false;
    };

    /// Polygons may overlap, and rings may run either way.
    WaterPolygons(const std::vector<Ring>& rings, const Workers& workers);

    Bytes mask_of(const TileKey& key) const;

private:
    /// Going east across it adds `winding` to the number of polygons that one is in.
    struct Edge {
        Vec2 north;
        Vec2 south;
        int winding;
    };

    std::vector<Edge> edges_;
    BoxTree tree_;  ///< An edge's box reaches east to the end of its ring.
};

}  // namespace cesium_terrain
