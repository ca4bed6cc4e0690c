// The ground's colours, chosen for the heights that a picture shows.
#pragma once

#include "core/render/scene.hpp"

namespace cesium_terrain {

/// Stretches the look's tint over `heights_m`. Unless `has_own_colours`, it also chooses them: pale
/// for a plain, greens and browns for hills, and rock and snow only on high mountains.
void fit_tint(std::vector<float> heights_m, bool has_own_colours, Look& look);

}  // namespace cesium_terrain
