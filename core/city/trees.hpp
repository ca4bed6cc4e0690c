// The solids of trees: crowns that stand clear of the ground, on their trunks.
#pragma once

#include "core/city/building.hpp"
#include "core/city/raised_cells.hpp"
#include "core/city/solids.hpp"
#include "core/geo/ground_frame.hpp"

namespace cesium_terrain {

/// One tree at a point, or a stand of them within an outline.
struct Tree {
    Vec2 place{0};
    std::vector<Face> outline = {};  ///< Empty for one tree.
    double height_m = 0;
    double crown_diameter_m = 0;
    double trunk_m = 0;  ///< The height at which the crown begins.
    SolidKind kind = SolidKind::deciduous;
};

/// A tree's crown is an ellipsoid, and a stand's is a slab that follows the ground. What is off the
/// terrain is left out, as is what a stand has beyond `reach`.
std::vector<LooseSolid> tree_solids(std::span<const Tree> trees, const HeightField& terrain,
                                    const GroundFrame& frame, const Box& reach,
                                    const Workers& workers);

/// The crowns of a canopy, in patches. They begin at `trunk_share` of their height. At each corner
/// of a cell, they have the mean height of the crowns that meet there.
std::vector<LooseSolid> canopy_solids(const RaisedCells& cells, double trunk_share,
                                      const Workers& workers);

}  // namespace cesium_terrain
