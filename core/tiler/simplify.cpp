#include "core/tiler/simplify.hpp"

#include <bit>
#include <cstring>
#include <numeric>

#include "core/base/vectorize.hpp"
#include "core/tiler/delaunay.hpp"

namespace cesium_terrain {
namespace {

using Triangle = std::array<MeshVertex, 3>;

struct Triangles {
    std::vector<MeshVertex> vertices;
    std::vector<std::array<int, 3>> indices;

    Triangle corners(const std::array<int, 3>& own) const {
        return {vertices[own[0]], vertices[own[1]], vertices[own[2]]};
    }
};

constexpr int lanes = 8;
using Ints = std::int32_t __attribute__((vector_size(4 * lanes)));
using Words = std::uint32_t __attribute__((vector_size(4 * lanes)));
using Floats = float __attribute__((vector_size(4 * lanes)));

/// A candidate's rank has the leading bits of its error, and then its index in these.
constexpr std::int32_t index_mask = 0x7FFF;
static_assert(most_candidates + lanes <= index_mask);

/// Returns each item's place, once they are in the order of their keys. `starts` has a zero for
/// each key and one more, and gets the place where each key begins.
template <class KeyOf>
std::vector<std::uint16_t> counting_sort(std::size_t count, std::span<std::uint16_t> starts,
                                         KeyOf&& key_of) {
    std::vector<std::uint16_t> keys(count);
    std::vector<std::uint16_t> places(count);
    for (std::size_t i = 0; i < count; ++i) {
        keys[i] = std::uint16_t(key_of(i));
        places[i] = starts[keys[i] + 1]++;
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (std::size_t i = 0; i < count; ++i) {
        places[i] += starts[keys[i]];
    }
    return places;
}

/// The candidates, sorted into the cells of a grid, so that each row of cells under a triangle is
/// one run of memory.
class Candidates {
public:
    Candidates(std::span<const MeshVertex> points, std::span<const float> weights)
        : places_(counting_sort(points.size(), starts_,
                                [&](std::size_t i) {
                                    return (points[i].v >> row_bits) * columns +
                                           (points[i].u >> column_bits);
                                })),
          u_(points.size() + lanes),
          v_(u_.size()),
          heights_m_(u_.size(), no_value),
          weights_(weights.empty() ? 0 : u_.size()) {
        for (std::size_t i = 0; i < points.size(); ++i) {
            u_[places_[i]] = points[i].u;
            v_[places_[i]] = points[i].v;
            heights_m_[places_[i]] = points[i].height_m;
        }
        for (std::size_t i = 0; i < weights.size(); ++i) {
            weights_[places_[i]] = weights[i];
        }
    }

    /// The rank of the worst candidate in a triangle, or 0 if none is past `max_error_m`.
    std::int32_t worst_in(const Triangle& corners, float max_error_m) const {
        Ints worst{};
        scan(corners, {}, [&](const Ints& index, const Ints& inside, const Floats& off_m, int) {
            Floats error_m = off_m;
            if (!weights_.empty()) {
                Floats weights;
                std::memcpy(&weights, &weights_[index[0]], sizeof(weights));
                error_m *= weights;
            }
            const Ints rank =
                ((Ints(error_m) & ~index_mask) | index) & inside & (error_m > max_error_m);
            worst = rank > worst ? rank : worst;
        });
        std::int32_t most = 0;
        for (int lane = 0; lane < lanes; ++lane) {
            most = std::max(most, worst[lane]);
        }
        return most;
    }

    /// The errors of the first `count` candidates that were given.
    ErrorSums errors(const Triangles& mesh, std::size_t count) const {
        std::vector<std::int32_t> counts(u_.size());
        for (const int place : std::span(places_).first(count)) {
            counts[place] = std::isnan(heights_m_[place]) ? 0 : -1;
        }
        Floats worst_m{};
        Floats squares_m2{};
        for (int triangle = 0; count > 0 && triangle < std::ssize(mesh.indices); ++triangle) {
            // A point on an edge counts for only one of the two triangles.
            const Triangle corners = mesh.corners(mesh.indices[triangle]);
            const auto leaves = [&](int from, int to) {
                return int(corners[from].v * 0x8000 + corners[from].u <
                           corners[to].v * 0x8000 + corners[to].u);
            };
            scan(corners, {leaves(1, 2), leaves(2, 0), leaves(0, 1)},
                 [&](const Ints& index, const Ints& inside, const Floats& error_m, int end) {
                     Ints wanted;
                     std::memcpy(&wanted, &counts[index[0]], sizeof(wanted));
                     const auto own_m = Floats(Ints(error_m) & inside & wanted & (index < end));
                     worst_m = own_m > worst_m ? own_m : worst_m;
                     squares_m2 += own_m * own_m;
                 });
        }
        ErrorSums sums{.count = std::int64_t(count)};
        for (int lane = 0; lane < lanes; ++lane) {
            sums.add({worst_m[lane], squares_m2[lane], 0});
        }
        return sums;
    }

    /// Takes a candidate out, so that it is never the worst again.
    MeshVertex take(std::int32_t rank) {
        const int i = rank & index_mask;
        return {u_[i], v_[i], std::exchange(heights_m_[i], no_value)};
    }

    /// Gives the candidate at a vertex's place this height. NaN takes it out again.
    void set_height(const MeshVertex& vertex, float height_m) {
        const int cell = (vertex.v >> row_bits) * columns + (vertex.u >> column_bits);
        for (int i = starts_[cell]; i < starts_[cell + 1]; ++i) {
            heights_m_[i] = u_[i] == vertex.u && v_[i] == vertex.v ? height_m : heights_m_[i];
        }
    }

private:
    /// Calls `visit(index, inside, error_m, end)` for vectors of the candidates around a triangle.
    /// Those from `end` on may come again. An inset of 1 leaves out the edge opposite that corner.
    template <class Visit>
    void scan(const Triangle& corners, const std::array<int, 3>& insets, Visit&& visit) const {
        const auto& [a, b, c] = corners;
        const int bu = b.u - a.u, bv = b.v - a.v, cu = c.u - a.u, cv = c.v - a.v;
        const int area = bu * cv - bv * cu;
        const float per_area = 1 / float(area);
        const float per_b = (b.height_m - a.height_m) * per_area;
        const float per_c = (c.height_m - a.height_m) * per_area;
        const std::uint16_t* const west = &starts_[std::min({a.u, b.u, c.u}) >> column_bits];
        const std::uint16_t* const east = &starts_[(std::max({a.u, b.u, c.u}) >> column_bits) + 1];
        const int last = (std::max({a.v, b.v, c.v}) >> row_bits) * columns;
        for (int row = (std::min({a.v, b.v, c.v}) >> row_bits) * columns; row <= last;
             row += columns) {
            int i = west[row];
            do {
                Ints u, v;
                Floats height_m;
                std::memcpy(&u, &u_[i], sizeof(u));
                std::memcpy(&v, &v_[i], sizeof(v));
                std::memcpy(&height_m, &heights_m_[i], sizeof(height_m));
                u -= a.u;
                v -= a.v;
                const Ints to_b = u * cv - v * cu;
                const Ints to_c = v * bu - u * bv;
                const auto to_a = Ints(area - insets[0] - Words(to_b) - Words(to_c));
                const Floats above_m = height_m - a.height_m -
                                       __builtin_convertvector(to_b, Floats) * per_b -
                                       __builtin_convertvector(to_c, Floats) * per_c;
                visit(Ints{0, 1, 2, 3, 4, 5, 6, 7} + i,
                      (to_a | (to_b - insets[1]) | (to_c - insets[2])) >= 0,
                      Floats(Ints(above_m) & 0x7FFF'FFFF), east[row]);
                i += lanes;
            } while (i < east[row]);
        }
    }

    static constexpr int column_bits = 9;
    static constexpr int row_bits = 11;
    static constexpr int columns = (mesh_scale >> column_bits) + 1;

    std::array<std::uint16_t, columns*((mesh_scale >> row_bits) + 1) + 1> starts_{};
    std::vector<std::uint16_t> places_;
    std::vector<std::int32_t> u_;
    std::vector<std::int32_t> v_;
    std::vector<float> heights_m_;
    std::vector<float> weights_;
};

/// A strict order would measure each triangle at once, though most are soon replaced. So points go
/// in by rounds: all whose errors are of about the largest size, and whose triangles still stand.
VECTORIZED void refine(Delaunay& mesh, Candidates& candidates, float max_error_m,
                       std::size_t most_triangles) {
    constexpr int size_shift = 22;
    std::vector<std::int32_t> ranks(most_triangles);
    // Each size of error has a linked list, which ends at 0, of the triangles that have had it.
    struct Waiting {
        int triangle;
        int next;
    };
    std::vector<Waiting> waiting(1);
    waiting.reserve(most_triangles);
    std::array<int, (1U << (31 - size_shift))> lists{};
    int largest = 0;
    while (true) {
        mesh.take_changes([&](int triangle) {
            ranks[triangle] = candidates.worst_in(mesh.corners(triangle), max_error_m);
            waiting.push_back({triangle, std::exchange(lists[ranks[triangle] >> size_shift],
                                                       int(waiting.size()))});
            largest = std::max(largest, ranks[triangle] >> size_shift);
        });
        while (largest > 0 && lists[largest] == 0) {
            --largest;
        }
        if (largest == 0) {
            return;
        }
        for (int i = std::exchange(lists[largest], 0); i != 0; i = waiting[i].next) {
            const int triangle = waiting[i].triangle;
            if (!mesh.is_changed(triangle) && ranks[triangle] >> size_shift == largest) {
                mesh.insert(candidates.take(ranks[triangle]), triangle);
            }
        }
    }
}

/// Rounding would tilt a sliver by too much.
bool is_stout(const Triangle& corners) {
    constexpr double least_width = 64;
    const Vec2 a(corners[0].u, corners[0].v), b(corners[1].u, corners[1].v),
        c(corners[2].u, corners[2].v);
    return twice_area(a, b, c) > least_width * (glm::distance(a, b) + glm::distance(b, c));
}

/// Later vertices make many of the earlier ones needless. Each from `first` on is merged into a
/// neighbour if the candidates allow that (Hoppe's half-edge collapse, SIGGRAPH 1996).
VECTORIZED void prune(Triangles& mesh, Candidates& candidates, int first, float max_error_m) {
    constexpr int gone = -1;
    std::vector<std::vector<int>> around(mesh.vertices.size());
    for (int triangle = 0; triangle < std::ssize(mesh.indices); ++triangle) {
        for (const int vertex : mesh.indices[triangle]) {
            around[vertex].push_back(triangle);
        }
    }
    for (int vertex = first; vertex < std::ssize(mesh.vertices); ++vertex) {
        std::vector<int>& fan = around[vertex];
        std::erase_if(fan, [&](int triangle) { return mesh.indices[triangle][0] == gone; });
        const auto merged = [&](int triangle, int neighbour) {
            std::array<int, 3> own = mesh.indices[triangle];
            const bool vanishes = std::ranges::count(own, neighbour) > 0;
            std::ranges::replace(own, vertex, neighbour);
            return vanishes ? std::array{gone, gone, gone} : own;
        };
        const auto neighbour_in = [&](int triangle) {
            const std::array<int, 3>& own = mesh.indices[triangle];
            return own[(std::ranges::find(own, vertex) - own.begin() + 1) % 3];
        };
        candidates.set_height(mesh.vertices[vertex], mesh.vertices[vertex].height_m);
        const auto chosen = std::ranges::find_if(fan, [&](int towards) {
            return std::ranges::all_of(fan, [&](int triangle) {
                const std::array<int, 3> own = merged(triangle, neighbour_in(towards));
                return own[0] == gone || (is_stout(mesh.corners(own)) &&
                                          candidates.worst_in(mesh.corners(own), max_error_m) == 0);
            });
        });
        if (chosen == fan.end()) {
            candidates.set_height(mesh.vertices[vertex], no_value);
            continue;
        }
        const int neighbour = neighbour_in(*chosen);
        for (const int triangle : fan) {
            around[neighbour].push_back(triangle);
            mesh.indices[triangle] = merged(triangle, neighbour);
        }
    }
    std::erase(mesh.indices, std::array{gone, gone, gone});
}

VECTORIZED ErrorSums measure(const Triangles& mesh, const Candidates& candidates,
                             std::size_t count) {
    return candidates.errors(mesh, count);
}

/// Triangles go row by row, so that the steps between vertices are short and compress well.
TileMesh in_order(Triangles given) {
    constexpr int bits = 10;
    constexpr int side = (mesh_scale >> bits) + 1;
    std::array<std::uint16_t, side * side + 1> starts{};
    const auto places = counting_sort(given.indices.size(), starts, [&](std::size_t t) {
        const MeshVertex& corner = given.vertices[given.indices[t][0]];
        return (corner.v >> bits) * side + (corner.u >> bits);
    });
    TileMesh mesh{std::move(given.vertices), std::vector<std::uint32_t>(3 * places.size())};
    for (int t = 0; t < std::ssize(places); ++t) {
        std::ranges::copy(given.indices[t], &mesh.indices[3 * places[t]]);
    }
    return mesh;
}

}  // namespace

Simplified simplify(std::span<const MeshVertex> kept, std::span<const MeshVertex> candidates,
                    const SimplifyOptions& options) {
    const float max_error_m = options.max_error_m;
    const std::size_t most_vertices = kept.size() + candidates.size();
    assert(kept.size() >= 4 && most_vertices <= most_candidates && max_error_m > 0);
    Delaunay mesh({kept[0], kept[1], kept[2], kept[3]}, most_vertices);
    for (const MeshVertex& point : kept.subspan(4)) {
        mesh.insert(point, mesh.triangle_count() - 1);
    }
    const int first_chosen = int(mesh.vertices().size());
    Candidates rest(candidates, options.weights);
    refine(mesh, rest, max_error_m, 2 * most_vertices);
    Triangles found{mesh.vertices(), std::vector<std::array<int, 3>>(mesh.triangle_count())};
    for (int t = 0; t < mesh.triangle_count(); ++t) {
        found.indices[t] = {mesh.vertex_of(t, 0), mesh.vertex_of(t, 1), mesh.vertex_of(t, 2)};
    }
    if (options.prunes) {
        prune(found, rest, first_chosen, max_error_m);
    }
    const ErrorSums errors = measure(found, rest, options.measured);
    return {in_order(std::move(found)), errors};
}

}  // namespace cesium_terrain
