// A Delaunay triangulation of a tile's square that grows by one point at a time, with Lawson's
// flips (Software for C1 surface interpolation, 1977). Coordinates are whole numbers, so its tests
// are exact.
#pragma once

#include <cassert>
#include <cstdint>
#include <vector>

#include "core/formats/codec.hpp"

namespace cesium_terrain {

/// Triangle t has the half-edges 3t to 3t + 2, counter-clockwise. Each starts at a vertex.
class Delaunay {
public:
    /// The corners are the south-west, south-east, north-east and north-west ones.
    Delaunay(const std::array<MeshVertex, 4>& corners, std::size_t most_vertices)
        : vertices_(corners.begin(), corners.end()),
          edges_(std::make_unique_for_overwrite<Edge[]>(6 * most_vertices)),
          is_changed_(2 * most_vertices),
          changed_{0, 1} {
        std::ranges::copy(
            std::array<Edge, 6>{{{0, none}, {1, none}, {2, 3}, {0, 2}, {2, none}, {3, none}}},
            edges_.get());
        vertices_.reserve(most_vertices);
        is_changed_[0] = is_changed_[1] = 1;
    }

    int triangle_count() const { return triangle_count_; }
    const std::vector<MeshVertex>& vertices() const { return vertices_; }
    int vertex_of(int triangle, int corner) const { return edges_[3 * triangle + corner].start; }

    std::array<MeshVertex, 3> corners(int triangle) const {
        return {vertices_[vertex_of(triangle, 0)], vertices_[vertex_of(triangle, 1)],
                vertices_[vertex_of(triangle, 2)]};
    }

    /// Whether the triangle is new, or has other corners, since the last take_changes().
    bool is_changed(int triangle) const { return is_changed_[triangle] != 0; }

    template <class Visit>
    void take_changes(Visit&& visit) {
        for (const int triangle : changed_) {
            is_changed_[triangle] = 0;
            visit(triangle);
        }
        changed_.clear();
    }

    /// Adds a point of the square, unless a vertex is there. The search for it begins at `near`.
    void insert(const MeshVertex& point, int near) {
        int edge = 3 * near;
        std::array<int, 3> sides{};
        for (int i = 0; i < 3;) {
            sides[i] = side_of(edge + i, point);
            if (sides[i] < 0) {
                edge = edges_[edge + i].twin / 3 * 3;
                i = 0;
            } else {
                ++i;
            }
        }
        const auto on_edges = std::ranges::count(sides, 0);
        if (on_edges == 2) {
            return;
        }
        vertices_.push_back(point);
        ring_size_ = 0;
        if (on_edges == 0) {
            open(edge, 3);
        } else {
            edge += int(std::ranges::find(sides, 0) - sides.begin());
            open(next(edge), 2);
            if (const int twin = edges_[edge].twin; twin != none) {
                open(next(twin), 2);
            }
        }
        fill_ring();
    }

private:
    static constexpr int none = -1;

    struct Edge {
        int start;
        int twin;
    };

    /// One side of the polygon around a new vertex.
    struct RingSide {
        Edge edge;
        int end;
        int triangle;  ///< The one that it will belong to.
    };

    static int next(int edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }

    /// Positive to the left of the half-edge.
    int side_of(int edge, const MeshVertex& p) const {
        return twice_area(vertices_[edges_[edge].start], vertices_[edges_[next(edge)].start], p);
    }

    static bool is_in_circle(const MeshVertex& a, const MeshVertex& b, const MeshVertex& c,
                             const MeshVertex& p) {
        const std::int64_t ax = a.u - p.u, ay = a.v - p.v, bx = b.u - p.u, by = b.v - p.v;
        const std::int64_t cx = c.u - p.u, cy = c.v - p.v;
        return (ax * ax + ay * ay) * (bx * cy - by * cx) +
                   (bx * bx + by * by) * (cx * ay - cy * ax) +
                   (cx * cx + cy * cy) * (ax * by - ay * bx) >
               0;
    }

    /// Takes `count` sides of a triangle into the ring. The first keeps that triangle's number.
    void open(int edge, int count) {
        for (int i = 0; i < count; ++i, edge = next(edge)) {
            ring_[ring_size_++] = {edges_[edge], edges_[next(edge)].start,
                                   i == 0 ? edge / 3 : triangle_count_++};
        }
    }

    /// A triangle at the new vertex has that vertex last, so its first half-edge faces outwards.
    void set_triangle(int triangle, Edge outer, int end, int twin_after, int twin_before) {
        const int first = 3 * triangle;
        edges_[first] = outer;
        edges_[first + 1] = {end, twin_after};
        edges_[first + 2] = {int(vertices_.size()) - 1, twin_before};
        if (outer.twin != none) {
            edges_[outer.twin].twin = first;
        }
        if (std::exchange(is_changed_[triangle], 1) == 0) {
            changed_.push_back(triangle);
        }
    }

    void fill_ring() {
        const bool is_closed = ring_size_ > 2;
        for (int i = 0; i < ring_size_; ++i) {
            const bool is_last = i + 1 == ring_size_;
            const int after = 3 * ring_[is_last ? 0 : i + 1].triangle + 2;
            const int before = 3 * ring_[(i == 0 ? ring_size_ : i) - 1].triangle + 1;
            set_triangle(ring_[i].triangle, ring_[i].edge, ring_[i].end,
                         is_closed || !is_last ? after : none, is_closed || i > 0 ? before : none);
            to_test_.push_back(ring_[i].triangle);
        }
        while (!to_test_.empty()) {
            const int triangle = to_test_.back();
            to_test_.pop_back();
            while (flip_if_needed(triangle)) {
            }
        }
    }

    bool flip_if_needed(int triangle) {
        const int first = 3 * triangle;
        const int twin = edges_[first].twin;
        if (twin == none) {
            return false;
        }
        const Edge right = edges_[next(twin)];
        const Edge left = edges_[next(next(twin))];
        const Edge after = edges_[first + 1];
        if (!is_in_circle(vertices_[right.start], vertices_[left.start], vertices_[after.start],
                          vertices_.back())) {
            return false;
        }
        const int other = twin / 3;
        set_triangle(triangle, right, left.start, 3 * other + 2, edges_[first + 2].twin);
        set_triangle(other, left, after.start, after.twin, first + 1);
        if (after.twin != none) {
            edges_[after.twin].twin = 3 * other + 1;
        }
        to_test_.push_back(other);
        return true;
    }

    std::vector<MeshVertex> vertices_;
    std::unique_ptr<Edge[]> edges_;
    int triangle_count_ = 2;
    std::vector<std::uint16_t> is_changed_;
    std::vector<int> changed_;
    std::array<RingSide, 4> ring_{};
    int ring_size_ = 0;
    std::vector<int> to_test_;
};

}  // namespace cesium_terrain
