#include "core/tiler/simplify.hpp"

#include <bit>
#include <cstring>
#include <numeric>

#include "core/base/vectorize.hpp"
#include "core/tiler/delaunay.hpp"

namespace cesium_terrain {
namespace {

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
    explicit Candidates(std::span<const MeshVertex> points)
        : places_(counting_sort(points.size(), starts_,
                                [&](std::size_t i) {
                                    return (points[i].v >> row_bits) * columns +
                                           (points[i].u >> column_bits);
                                })),
          u_(points.size() + lanes),
          v_(u_.size()),
          heights_m_(u_.size(), no_value),
          errors_m_(u_.size()) {
        for (std::size_t i = 0; i < points.size(); ++i) {
            u_[places_[i]] = points[i].u;
            v_[places_[i]] = points[i].v;
            heights_m_[places_[i]] = points[i].height_m;
        }
    }

    /// The rank of the worst candidate in a triangle, or 0 if none is past `max_error_m`.
    std::int32_t worst_in(const MeshVertex& a, const MeshVertex& b, const MeshVertex& c,
                          float max_error_m) {
        const int bu = b.u - a.u, bv = b.v - a.v, cu = c.u - a.u, cv = c.v - a.v;
        const int area = bu * cv - bv * cu;
        const float per_b = (b.height_m - a.height_m) / float(area);
        const float per_c = (c.height_m - a.height_m) / float(area);
        const int west = std::min({a.u, b.u, c.u}) >> column_bits;
        const int east = std::max({a.u, b.u, c.u}) >> column_bits;
        const int north = std::max({a.v, b.v, c.v}) >> row_bits;
        Ints worst{};
        for (int row = std::min({a.v, b.v, c.v}) >> row_bits; row <= north; ++row) {
            const int end = starts_[row * columns + east + 1];
            int i = starts_[row * columns + west];
            do {  // Points past the run's end are tested too, which does no harm.
                Ints u, v;
                Floats height_m, error_m;
                std::memcpy(&u, &u_[i], sizeof(u));
                std::memcpy(&v, &v_[i], sizeof(v));
                std::memcpy(&height_m, &heights_m_[i], sizeof(height_m));
                u -= a.u;
                v -= a.v;
                const Ints to_b = u * cv - v * cu;
                const Ints to_c = v * bu - u * bv;
                const Ints inside = (to_b | to_c | Ints(area - Words(to_b) - Words(to_c))) >= 0;
                const Floats above_m = height_m - a.height_m -
                                       __builtin_convertvector(to_b, Floats) * per_b -
                                       __builtin_convertvector(to_c, Floats) * per_c;
                const Ints size = Ints(above_m) & 0x7FFF'FFFF;
                const Ints rank = ((size & ~index_mask) | (Ints{0, 1, 2, 3, 4, 5, 6, 7} + i)) &
                                  inside & (Floats(size) > max_error_m);
                worst = rank > worst ? rank : worst;
                std::memcpy(&error_m, &errors_m_[i], sizeof(error_m));
                error_m = inside ? Floats(size) : error_m;
                std::memcpy(&errors_m_[i], &error_m, sizeof(error_m));
                i += lanes;
            } while (i < end);
        }
        std::int32_t most = 0;
        for (int lane = 0; lane < lanes; ++lane) {
            most = std::max(most, worst[lane]);
        }
        return most;
    }

    /// Takes a candidate out, so that it is never the worst again.
    MeshVertex take(std::int32_t rank) {
        const int i = rank & index_mask;
        return {u_[i], v_[i], std::exchange(heights_m_[i], no_value)};
    }

    std::vector<float> errors_m() const {
        std::vector<float> in_order(places_.size());
        std::ranges::transform(places_, in_order.begin(), [this](int i) {
            return std::isnan(heights_m_[i]) ? 0 : errors_m_[i];
        });
        return in_order;
    }

private:
    static constexpr int column_bits = 9;
    static constexpr int row_bits = 9;
    static constexpr int columns = (mesh_scale >> column_bits) + 1;

    std::array<std::uint16_t, columns*((mesh_scale >> row_bits) + 1) + 1> starts_{};
    std::vector<std::uint16_t> places_;
    std::vector<std::int32_t> u_;
    std::vector<std::int32_t> v_;
    std::vector<float> heights_m_;
    std::vector<float> errors_m_;
};

/// A strict order would measure each triangle at once, though most are soon replaced. So points go
/// in by rounds: all whose errors are of about the largest size, and whose triangles still stand.
VECTORIZED void refine(Delaunay& mesh, Candidates& candidates, float max_error_m,
                       std::size_t most_triangles) {
    constexpr int size_shift = 23;
    std::vector<std::int32_t> ranks(most_triangles);
    std::array<std::vector<int>, (1U << (31 - size_shift))> waiting;
    int largest = 0;
    for (std::vector<int> round;; round.clear()) {
        mesh.take_changes([&](int triangle) {
            const auto corner = [&](int i) { return mesh.vertices()[mesh.vertex_of(triangle, i)]; };
            ranks[triangle] = candidates.worst_in(corner(0), corner(1), corner(2), max_error_m);
            waiting[ranks[triangle] >> size_shift].push_back(triangle);
            largest = std::max(largest, ranks[triangle] >> size_shift);
        });
        while (largest > 0 && waiting[largest].empty()) {
            --largest;
        }
        if (largest == 0) {
            return;
        }
        round.swap(waiting[largest]);
        for (const int triangle : round) {
            if (!mesh.is_changed(triangle) && ranks[triangle] >> size_shift == largest) {
                mesh.insert(candidates.take(ranks[triangle]), triangle);
            }
        }
    }
}

/// Triangles go row by row, so that the steps between vertices are short and compress well.
TileMesh in_order(const Delaunay& delaunay) {
    constexpr int bits = 10;
    constexpr int side = (mesh_scale >> bits) + 1;
    std::array<std::uint16_t, side * side + 1> starts{};
    const auto places = counting_sort(delaunay.triangle_count(), starts, [&](std::size_t t) {
        const MeshVertex& corner = delaunay.vertices()[delaunay.vertex_of(int(t), 0)];
        return (corner.v >> bits) * side + (corner.u >> bits);
    });
    TileMesh mesh{std::vector<MeshVertex>(delaunay.vertices().size() + 1),
                  std::vector<std::uint32_t>(3 * places.size())};
    for (int t = 0; t < std::ssize(places); ++t) {
        for (int i = 0; i < 3; ++i) {
            mesh.indices[3 * places[t] + i] = delaunay.vertex_of(t, i);
        }
    }
    std::vector<std::uint32_t> numbers(delaunay.vertices().size(), ~0U);
    std::uint32_t count = 0;
    for (std::uint32_t& index : mesh.indices) {
        mesh.vertices[count] = delaunay.vertices()[index];
        index = numbers[index] = std::min(numbers[index], count);
        count += int(index == count);
    }
    mesh.vertices.resize(count);
    return mesh;
}

}  // namespace

Simplified simplify(std::span<const MeshVertex> kept, std::span<const MeshVertex> candidates,
                    float max_error_m) {
    const std::size_t most_vertices = kept.size() + candidates.size();
    assert(kept.size() >= 4 && most_vertices <= most_candidates && max_error_m > 0);
    Delaunay mesh({kept[0], kept[1], kept[2], kept[3]}, most_vertices);
    for (const MeshVertex& point : kept.subspan(4)) {
        mesh.insert(point, mesh.triangle_count() - 1);
    }
    Candidates rest(candidates);
    refine(mesh, rest, max_error_m, 2 * most_vertices);
    return {in_order(mesh), rest.errors_m()};
}

}  // namespace cesium_terrain
