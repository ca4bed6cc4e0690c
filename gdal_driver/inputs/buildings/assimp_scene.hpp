// Reads meshes with Assimp, which is loaded when the first one is opened.
#pragma once

#include <string>
#include <vector>

#include "core/city/building.hpp"

namespace cesium_terrain {

/// A node of a scene. Its faces have closed rings, in the node's own coordinates.
struct SceneNode {
    std::string name;
    std::vector<Face> faces;
};

/// The nodes of the file that `bytes` hold, each before its children. `extension` tells the format.
std::vector<SceneNode> read_scene(const std::string& bytes, const char* extension);

}  // namespace cesium_terrain
