#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/render/box_tree.hpp"
#include "core/render/colour.hpp"
#include "core/render/rasterizer.hpp"

namespace cesium_terrain {

using TriangleIndices = std::array<std::uint32_t, 3>;

struct Mesh {
    std::vector<Vec3> vertices;
    std::vector<TriangleIndices> triangles;

    std::array<Vec3, 3> corners(std::size_t triangle) const {
        const auto& [a, b, c] = triangles[triangle];
        return {vertices[a], vertices[b], vertices[c]};
    }
};

/// One building.
struct Solid {
    std::uint32_t id = 0;
    Colour colour{1};

    /// `front` if it is closed and every triangle's right-hand normal points outwards.
    Sides sides = Sides::both;

    std::uint32_t first_triangle = 0;
    std::uint32_t end_triangle = 0;
    std::uint32_t end_of_roof = 0;  ///< Those from here on cannot be seen from above.
};

/// Consecutive triangles of one solid: all of a usual building's, or some of a huge one's.
struct SolidPiece {
    const Solid& solid;
    const Box& box;
    std::uint32_t first_triangle;
    std::uint32_t end_triangle;
};

/// Every building of a scene, in its coordinates, as one mesh.
class Solids {
public:
    /// For so many more.
    void make_room(std::size_t solids, std::size_t vertices, std::size_t triangles);

    /// Fills in the solid's triangles, of which only the first `roof_triangles` may show from
    /// above.
    void add(const Mesh& mesh, Solid solid, std::size_t roof_triangles = SIZE_MAX);

    /// Follows the last add().
    void finish(const Workers& workers);

    std::size_t size() const { return solids_.size(); }
    const Mesh& mesh() const { return mesh_; }
    const std::vector<Solid>& all() const { return solids_; }

    std::size_t index_of(const Solid& solid) const { return &solid - solids_.data(); }
    const Box& box_of(const Solid& solid) const { return boxes_[index_of(solid)]; }

    /// Only after with_vertices().
    const glm::vec3& normal(std::uint32_t triangle) const { return normals_[triangle]; }

    /// The same solids in a space of metres. If that is a mirror image, triangles are turned over.
    Solids with_vertices(std::vector<Vec3> vertices, bool is_mirrored,
                         const Workers& workers) const;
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
    std::vector<std::uint32_t> owners_;
    std::vector<glm::vec3> normals_;
    std::vector<Solid> solids_;
    std::vector<Box> boxes_;

    std::vector<std::uint32_t> piece_starts_;  ///< And the end of the last.
    BoxTree tree_;
};

}  // namespace cesium_terrain
