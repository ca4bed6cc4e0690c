// The ground that a project clears, and which of the buildings there must go.
#pragma once

#include "core/city/solids.hpp"
#include "core/terrain/height_field.hpp"

namespace cesium_terrain {

/// What a user has marked for demolition.
struct Demolition {
    std::vector<LooseSolid> outlines;
    std::vector<Vec2> points;
};

class Site {
public:
    /// A proposed building that stands above the ground, as an added storey does, clears nothing.
    Site(const Solids& solids, const HeightField& terrain, const Demolition& demolition,
         const Workers& workers);

    bool covers(Vec2 place) const;

    /// Whether a proposed building shares a quarter of the smaller of their two footprints with it.
    bool replaces(const Solids& solids, const Solid& building) const;

    /// Whether it holds one of the demolition's points, or half of it lies within the outlines.
    bool demolishes(const Solids& solids, const Solid& building) const;

private:
    Solids proposed_;
    Solids outlines_;
    std::vector<Vec2> points_;
};

}  // namespace cesium_terrain
