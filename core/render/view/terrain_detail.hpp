// Level of detail: chooses the patches that a camera sees, each as coarse as the screen allows.
#pragma once

#include "core/base/cache.hpp"
#include "core/render/view/terrain_patch.hpp"

namespace cesium_terrain {

class TerrainDetail {
public:
    TerrainDetail(const Scene& scene, const World& world, const Context& context);

    /// Their order does not depend on the threads.
    std::vector<std::shared_ptr<const PatchShape>> choose(const Camera& camera,
                                                          const Workers& workers) const;

private:
    const Scene& scene_;
    const World& world_;
    PatchVoids voids_;
    int deepest_level_;
    mutable Cache<TileKey, PatchShape, TileKeyHash> shapes_;
};

}  // namespace cesium_terrain
