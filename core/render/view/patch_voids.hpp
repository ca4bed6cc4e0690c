// Closes the voids within a view's ground, which would otherwise be shafts through its base.
#pragma once

#include <mutex>

#include "core/terrain/height_field.hpp"

namespace cesium_terrain {

class PatchVoids {
public:
    explicit PatchVoids(const HeightField& terrain) : terrain_(terrain) {}

    /// Gives heights to those samples of `window` that lie in a void with ground all around it.
    /// For any thread.
    void close(const SampleWindow& window, Grid<float>& heights_m) const;

private:
    void survey() const;

    const HeightField& terrain_;
    mutable std::once_flag surveyed_;
    mutable SampleWindow window_;
    mutable Grid<float>
        enclosed_m_;  ///< The whole ground, coarsely. NaN outside it and on its rim.
};

}  // namespace cesium_terrain
