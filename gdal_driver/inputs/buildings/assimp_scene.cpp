#include "gdal_driver/inputs/buildings/assimp_scene.hpp"

#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <cpl_conv.h>

#include <mutex>

#include "core/city/city_model.hpp"
#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {
namespace {

template <class Function>
Function* assimp_function(const char* name) {
    const ErrorTrap trap;
    void* const address = CPLGetSymbol(ASSIMP_LIBRARY, name);
    if (address == nullptr) {
        throw Error("OBJ and glTF are read with Assimp, so install the package that has ",
                    ASSIMP_LIBRARY, " (", trap.cause(), ')');
    }
    return reinterpret_cast<Function*>(address);
}

/// Points and lines are passed over.
void add_faces(const aiMesh& mesh, CornerBudget& budget, std::vector<Face>& faces) {
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
        budget.spend(face.mNumIndices);
        if (face.mNumIndices < 3) {
            continue;
        }
        Ring& ring = faces.emplace_back(1).front();
        ring.reserve(face.mNumIndices + 1);
        for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
            if (index >= mesh.mNumVertices || mesh.mVertices == nullptr) {
                throw Error("a face names a vertex that its mesh lacks");
            }
            const aiVector3D& vertex = mesh.mVertices[index];
            ring.emplace_back(vertex.x, vertex.y, vertex.z);
        }
        ring.push_back(ring.front());
    }
}

void add_nodes(const aiScene& scene, const aiNode& node, CornerBudget& budget,
               std::vector<SceneNode>& nodes) {
    nodes.push_back({.name = node.mName.C_Str()});
    for (const unsigned mesh : std::span(node.mMeshes, node.mNumMeshes)) {
        if (mesh >= scene.mNumMeshes) {
            throw Error("a node names a mesh that the file lacks");
        }
        add_faces(*scene.mMeshes[mesh], budget, nodes.back().faces);
    }
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
        add_nodes(scene, *child, budget, nodes);
    }
}

}  // namespace

std::vector<SceneNode> read_scene(const std::string& bytes, const char* extension) {
    // Assimp keeps one last error for the whole process.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    auto* const read = assimp_function<decltype(aiImportFileFromMemory)>("aiImportFileFromMemory");
    auto* const release = assimp_function<decltype(aiReleaseImport)>("aiReleaseImport");
    const std::unique_ptr<const aiScene, decltype(&aiReleaseImport)> scene(
        read(bytes.data(), unsigned(bytes.size()), 0, extension), release);
    if (!scene) {
        throw Error("cannot be read: ",
                    assimp_function<decltype(aiGetErrorString)>("aiGetErrorString")());
    }
    std::vector<SceneNode> nodes;
    if (CornerBudget budget(bytes.size()); scene->mRootNode != nullptr) {
        add_nodes(*scene, *scene->mRootNode, budget, nodes);
    }
    return nodes;
}

}  // namespace cesium_terrain
