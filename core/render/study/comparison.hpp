// A scene as it stands and as it is proposed. What the two share is traced only once.
#pragma once

#include "core/light/facades.hpp"
#include "core/render/scene.hpp"

namespace cesium_terrain {

class Comparison {
public:
    /// `proposed` is the scene with its proposal, from which the `removed` buildings are gone.
    Comparison(Scene proposed, Solids removed, const Context& context);
    Comparison(const Comparison&) = delete;
    Comparison& operator=(const Comparison&) = delete;

    /// The terrain, the trees, and the buildings that stay.
    const Scene& shared() const { return *shared_; }
    Town town() const { return {*shared_->geometry, *shared_->terrain, shared_->solids}; }

    const Solids& removed() const { return removed_; }
    const Solids& proposed() const { return proposed_; }

    // What stands in the light's way besides the shared casters.
    const Casters& before() const { return before_; }
    const Casters& after() const { return after_; }

    /// The first state is the one before.
    Surroundings surroundings() const {
        return {*shared_->geometry, shared_->casters, {&before_, &after_}};
    }

private:
    Solids removed_;
    Solids proposed_;
    std::unique_ptr<const Scene> shared_;
    Casters before_;
    Casters after_;
};

}  // namespace cesium_terrain
