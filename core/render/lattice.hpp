// What is costly and changes slowly is found only at the nodes of a lattice over a picture. Each
// node knows the face that it lies on, so that its value does not spread across an edge.
#pragma once

#include "core/city/solids.hpp"
#include "core/light/caster.hpp"
#include "core/render/shading.hpp"

namespace cesium_terrain {

inline constexpr int lattice_spacing_px = 2;

/// Tells apart the ground, the trees, and each building's roofs and its walls that face one way.
using FaceKey = std::uint32_t;
inline constexpr FaceKey ground_face = 0;
inline constexpr FaceKey tree_face = 1;
inline constexpr FaceKey no_face = 2;

inline FaceKey face_of(const Solids& solids, const Solid& solid, const glm::vec3& normal) {
    const int way = normal.z > 0.3F ? 0
                                    : 4 + 2 * int(normal.x > 0.3F * normal.y) +
                                          int(normal.y > -0.3F * normal.x);
    return solid.is_tree() ? tree_face : FaceKey(8 * (solids.index_of(solid) + 1) + way);
}

/// What a node on another face counts for. It stands in where a face is too thin to have nodes.
inline constexpr float stranger_weight = 0.002F;

/// The points that are seen at the nodes.
struct PictureLattice {
    std::array<Grid<float>, 3> places;   ///< As Receivers has them. z is NaN where there is none.
    std::array<Grid<float>, 3> normals;  ///< East, north and up.
    Grid<FaceKey> faces;

    /// Says what the places stand for. Its own x, y and z are not set.
    Receivers space;

    explicit PictureLattice(glm::ivec2 size) : faces(size.x, size.y, no_face) {
        places.fill({size.x, size.y, no_value});
        normals.fill({size.x, size.y});
    }

    glm::ivec2 size() const { return {faces.width(), faces.height()}; }
};

/// Some places, which count in nodes, and the faces that are seen there.
struct LatticeBatch {
    int count;
    const FaceKey* faces;
    FloatBatch x;
    FloatBatch y;

    LatticeBatch(int place_count, const FaceKey* seen) : count(place_count), faces(seen) {}
};

/// Interpolates the values of the nodes at a batch of places, each from those on its own face.
class LatticeBlend {
public:
    LatticeBlend(const PictureLattice& lattice, const LatticeBatch& places);

    void apply(const Grid<float>& values, FloatBatch& blended) const;

private:
    int count_;
    std::array<int, batch_size> firsts_;  ///< The first of the four nodes around each place.
    std::array<FloatBatch, 4> weights_;
};

}  // namespace cesium_terrain
