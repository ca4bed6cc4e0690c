// Finds the solids in a heap of faces, as drawings and meshes hold them.
#pragma once

#include <vector>

#include "core/city/building.hpp"

namespace cesium_terrain {

/// Faces with closed rings, and the number of the feature whose attributes they have.
struct Shape {
    std::vector<Face> faces;
    std::size_t feature = 0;
};

/// Whether the face stands upright, so that it cannot be a footprint. X and y may be degrees.
bool is_wall(const Face& face);

struct Assembly {
    std::vector<Shape> solids;  ///< Each has the feature of its first face.
    std::vector<Shape> rest;    ///< What is left of each feature: flat things and lone faces.
};

/// Sloping faces with no wall are a dome or a tent in a model, but in a map they may be
/// neighbouring footprints on a hillside.
enum class Walls { optional, required };

/// Faces that share a corner make one piece, and a piece joins those that it rests on or lies in.
/// Shapes that are whole bodies already stay apart where they only touch, as terraced houses do.
Assembly assemble_solids(std::vector<Shape> shapes, Walls walls);

}  // namespace cesium_terrain
