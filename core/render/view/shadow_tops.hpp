// How high the terrain's shadow reaches on the buildings of a view.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "core/base/grid.hpp"
#include "core/base/workers.hpp"
#include "core/render/view/camera.hpp"

namespace cesium_terrain {

struct FrameState;

/// The top of the terrain's shadow, at the nodes of a grid over one building. Places count from the
/// eye, and tops along the stage's shadow_normal().
struct ShadowTops {
    glm::vec2 corner;
    glm::vec2 nodes_per_metre;
    Grid<float> tops;

    float at(glm::vec2 place) const {
        const glm::ivec2 last(tops.width() - 1, tops.height() - 1);
        // In this order, NaN becomes 0.
        const glm::vec2 node =
            glm::min(glm::max(glm::vec2(0), (place - corner) * nodes_per_metre), glm::vec2(last));
        const glm::ivec2 low(node);
        const glm::ivec2 high = glm::min(low + 1, last);
        const glm::vec2 share = node - glm::vec2(low);
        const auto along = [&](int y) {
            return glm::mix(tops.at(low.x, y), tops.at(high.x, y), share.x);
        };
        return glm::mix(along(low.y), along(high.y), share.y);
    }
};

/// From the stage's textures, for each building. Null for one that is all in the sun, or unseen.
std::vector<std::unique_ptr<const ShadowTops>> shadow_tops_of_buildings(const FrameState& stage,
                                                                        const World& world,
                                                                        const Camera& camera,
                                                                        const Workers& workers);

}  // namespace cesium_terrain
