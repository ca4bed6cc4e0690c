// Every building and tree of a scene, in its coordinates, as one mesh.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/base/colour.hpp"
#include "core/base/large_vector.hpp"
#include "core/geo/box_tree.hpp"

namespace cesium_terrain {

using TriangleIndices = std::array<std::uint32_t, 3>;

/// Triangles in someone else's memory.
struct MeshView {
    std::span<const Vec3> vertices;
    std::span<const TriangleIndices> triangles;

    std::array<Vec3, 3> corners(std::size_t triangle) const {
        const auto& [a, b, c] = triangles[triangle];
        return {vertices[a], vertices[b], vertices[c]};
    }
};

struct Mesh {
    LargeVector<Vec3> vertices;
    LargeVector<TriangleIndices> triangles;

    operator MeshView() const { return {vertices, triangles}; }
    std::array<Vec3, 3> corners(std::size_t triangle) const {
        return MeshView(*this).corners(triangle);
    }
};

/// Walls go on this far below the lowest ground that was found, since it is only probed.
inline constexpr double foundation_m = 10;

enum class SolidKind : std::uint8_t { building, proposed, deciduous, evergreen };

struct Paint {
    Colour walls{1};
    Colour roof = walls;

    /// `up` is the upward part of a face's unit normal.
    const Colour& on(float up) const { return up > 0.2F ? roof : walls; }
};

/// One building, one tree, or a patch of a canopy.
struct Solid {
    std::uint32_t id = 0;
    Paint paint;

    /// `front` if it is closed and every triangle's right-hand normal points outwards.
    Sides sides = Sides::both;

    std::uint32_t first_triangle = 0;
    std::uint32_t end_triangle = 0;
    std::uint32_t end_of_roof = 0;  ///< Those from here on cannot be seen from above.

    SolidKind kind = SolidKind::building;
    bool has_default_height = false;

    bool is_tree() const { return kind >= SolidKind::deciduous; }
};

/// A solid with a mesh of its own, on its way into Solids.
struct LooseSolid {
    Solid solid;
    std::vector<Vec3> vertices = {};
    std::vector<TriangleIndices> triangles = {};
    std::size_t roof_triangles = SIZE_MAX;  ///< Only so many, from the first, may show from above.
};

/// Consecutive triangles of one solid: all of a usual building's, or some of a huge one's.
struct SolidPiece {
    const Solid& solid;
    const Box& box;
    std::uint32_t first_triangle;
    std::uint32_t end_triangle;
};

class Solids {
public:
    /// An amount of each thing, or a place among them.
    struct Counts {
        std::size_t solids = 0;
        std::size_t vertices = 0;
        std::size_t triangles = 0;
    };

    /// Makes room for groups of solids, and returns where each group begins.
    std::vector<Counts> make_room(std::vector<Counts> groups);

    /// Sets the solid at `place`, and moves that on. Threads may each fill a group of their own.
    /// Only the first `roof_triangles` may show from above.
    void put(Counts& place, MeshView mesh, Solid solid, std::size_t roof_triangles = SIZE_MAX);

    /// Adds them all. Trees must come after every building.
    void add(std::span<const LooseSolid> loose, const Workers& workers);

    /// Copies those that pass the test, in their order. The copy is finished.
    Solids subset(const std::function<bool(const Solid&)>& test, const Workers& workers) const;

    /// Follows the last put() or add().
    void finish(const Workers& workers);

    std::size_t size() const { return solids_.size(); }
    const Mesh& mesh() const { return mesh_; }
    std::span<const Solid> all() const { return solids_; }
    std::span<const Solid> buildings() const { return all().first(size() - trees().size()); }
    std::span<const Solid> trees() const {
        return {std::ranges::partition_point(solids_, std::not_fn(&Solid::is_tree)), solids_.end()};
    }
    MeshView mesh_of(const Solid& solid) const {
        return {mesh_.vertices,
                std::span(mesh_.triangles)
                    .subspan(solid.first_triangle, solid.end_triangle - solid.first_triangle)};
    }
    Box bounds() const { return tree_.bounds(); }

    std::size_t index_of(const Solid& solid) const { return &solid - solids_.data(); }
    const Box& box_of(const Solid& solid) const { return boxes_[index_of(solid)]; }

    /// Only after move_to_metres().
    const glm::vec3& normal(std::uint32_t triangle) const { return normals_[triangle]; }

    /// Stretches and moves everything in plan: each x and y is multiplied, and then added to.
    void rescale(Vec2 factor, Vec2 shift, const Workers& workers);

    /// `move` takes the vertices there. If that is a mirror image, triangles are turned over.
    void move_to_metres(const std::function<void(std::span<Vec3>)>& move, bool is_mirrored,
                        const Workers& workers);
    const Solid& owner(std::uint32_t triangle) const { return solids_[owners_[triangle]]; }

    /// Calls `visit(piece)` for each whose box passes `test`. See BoxTree.
    template <class Test, class Visit>
    void search(Test&& test, Visit&& visit) const {
        tree_.search(test, [&](std::uint32_t index, const Box& box) {
            const std::uint32_t first = piece_starts_[index];
            visit(SolidPiece{owner(first), box, first, piece_starts_[index + 1]});
        });
    }

private:
    Mesh mesh_;
    LargeVector<std::uint32_t> owners_;
    LargeVector<glm::vec3> normals_;
    LargeVector<Solid> solids_;
    LargeVector<Box> boxes_;

    LargeVector<std::uint32_t> piece_starts_;  ///< And the end of the last.
    BoxTree tree_;
};

}  // namespace cesium_terrain
