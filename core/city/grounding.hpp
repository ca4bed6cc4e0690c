// Finds the ground under buildings, which is the first step of placing them.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/city/building_batch.hpp"
#include "core/city/solids.hpp"
#include "core/terrain/height_field.hpp"

namespace cesium_terrain {

/// A building on its way to becoming a Solid.
struct GroundedBuilding {
    const Building* building = nullptr;
    MeshView mesh;  ///< A solid's whole surface, or else the footprint.
    Box box;
    std::uint32_t walls = 0;  ///< Around a footprint and its courtyards.
    std::optional<double> height_m;
    double lowest_ground_m = infinity;
    double highest_ground_m = -infinity;
    double lift_m = 0;  ///< What is added to a solid's own Z.
    double roof_m = 0;  ///< The height of a pitched roof. If there is one, `mesh` is that roof.
    bool is_replaced = false;
    std::unique_ptr<Mesh> remainder;  ///< The memory of `mesh`, once it is cut or roofed.

    bool has_ground() const { return lowest_ground_m <= highest_ground_m; }
};

/// The buildings of one batch of buildings, and the memory of their meshes.
struct GroundedBatch {
    std::vector<GroundedBuilding> buildings;
    Mesh meshes;
};

template <class Test>
std::vector<GroundedBuilding*> select_buildings(std::span<GroundedBatch> batches, Test&& test) {
    std::vector<GroundedBuilding*> found;
    for (GroundedBatch& batch : batches) {
        for (GroundedBuilding& grounded : batch.buildings) {
            if (test(*grounded.building)) {
                found.push_back(&grounded);
            }
        }
    }
    return found;
}

/// Finds buildings by their boxes.
BoxTree tree_of(const std::vector<GroundedBuilding*>& buildings, const Workers& workers);

/// Whether a triangle that faces up lies over the point.
bool covers(MeshView mesh, Vec2 point);

/// Triangulates each building, and finds the ground under it.
std::vector<GroundedBatch> find_ground(std::span<const BuildingBatch> batches,
                                       const HeightField& terrain, const Workers& workers);

}  // namespace cesium_terrain
