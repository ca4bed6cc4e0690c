#pragma once

#include <memory>
#include <vector>

#include "core/base/cache.hpp"
#include "core/base/workers.hpp"
#include "core/render/view/terrain_patch.hpp"

namespace cesium_terrain {

/// Chooses the patches that a camera sees, each as coarse as its size on the screen allows.
class TerrainDetail {
public:
    TerrainDetail(const Scene& scene, const World& world);

    /// In a fixed order.
    std::vector<std::shared_ptr<const PatchShape>> choose(const Camera& camera,
                                                          const Workers& workers) const;

private:
    const Scene& scene_;
    const World& world_;
    int deepest_level_;
    mutable Cache<TileKey, PatchShape, TileKeyHash> shapes_{std::size_t{128} << 20};
};

}  // namespace cesium_terrain
