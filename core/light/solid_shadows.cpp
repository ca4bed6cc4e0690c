#include "core/light/solid_shadows.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/base/vectorize.hpp"

namespace cesium_terrain {
namespace {

/// Not negative on the inner side of an edge. Two triangles get exact opposites for the edge that
/// they share, so no light leaks between them.
struct Edge {
    float per_across;
    float per_up;
    float offset;

    Edge(const Vec3& from, const Vec3& to)
        : per_across(float(from.y - to.y)),
          per_up(float(to.x - from.x)),
          offset(float(from.x * to.y - to.x * from.y)) {}

    float at(float across, float up) const { return per_across * across + per_up * up + offset; }
};

VECTORIZED Box bounds_of(const Receivers& points) {
    Box box;
    int axis = 0;
    for (const GridView<const float>& grid : {points.x, points.y, points.z}) {
        float least = infinity;
        float most = -infinity;
        for (int y = 0; y < grid.height; ++y) {
            const float* values = grid.row(y);
#pragma omp simd reduction(min : least) reduction(max : most)
            for (int x = 0; x < grid.width; ++x) {
                least = values[x] < least ? values[x] : least;
                most = values[x] > most ? values[x] : most;
            }
        }
        box.low[axis] = least;
        box.high[axis++] = most;
    }
    return box;
}

}  // namespace

SunSpace SunSpace::facing(const Vec3& to_sun, const glm::dmat3& metres_per_unit,
                          const Vec3& origin) {
    const Vec3 level(to_sun.y, -to_sun.x, 0);
    Vec3 across = glm::length(level) > 1e-9 ? glm::normalize(level) : Vec3(1, 0, 0);
    const Vec3 up = glm::cross(to_sun, across);
    across *= glm::determinant(metres_per_unit) < 0 ? -1.0 : 1.0;  // Fronts stay fronts.
    return {glm::transpose(glm::dmat3(across, up, to_sun)) * metres_per_unit, origin};
}

Box SunSpace::of(const Box& box) const {
    const Vec3 half = box.size() / 2.0;
    const Vec3 reach = glm::abs(from_scene[0]) * half.x + glm::abs(from_scene[1]) * half.y +
                       glm::abs(from_scene[2]) * half.z;
    const Vec3 centre = of(box.centre());
    return {centre - reach, centre + reach};
}

void SolidShadows::Bounds::resize(std::size_t count) {
    for (auto* values : {&least_across, &most_across, &least_up, &most_up, &least_depth}) {
        values->resize(count);
    }
    block.resize(count);
}

template <class Visit>
void SolidShadows::Bounds::for_each_under(const Box& caster, Visit&& visit) const {
    constexpr int batch = 64;
    const glm::vec3 low = caster.low;
    const glm::vec3 high = caster.high;
    for (int first = 0; first < std::ssize(block); first += batch) {
        const int count = std::min(batch, int(block.size()) - first);
        const float *left = &least_across[first], *right = &most_across[first];
        const float *bottom = &least_up[first], *top = &most_up[first], *back = &least_depth[first];
        std::array<float, batch> gaps;
        int hits = 0;
        for (int i = 0; i < count; ++i) {
            gaps[i] = std::max(std::max(std::max(left[i] - high.x, low.x - right[i]),
                                        std::max(bottom[i] - high.y, low.y - top[i])),
                               back[i] - high.z);
            hits += gaps[i] <= 0 ? 1 : 0;
        }
        std::array<int, batch> found;
        for (int i = 0, next = 0; next < hits; ++i) {
            found[next] = first + i;
            next += gaps[i] <= 0 ? 1 : 0;
        }
        std::for_each_n(found.begin(), hits, visit);
    }
}

VECTORIZED void SolidShadows::load(const SunSpace& space, const Receivers& receivers,
                                   GridView<const float> sunlit) {
    const int columns = sunlit.width / side;
    const std::size_t count = std::size_t(columns) * (sunlit.height / side);
    blocks_.resize(count);
    all_.resize(count);
    const glm::mat3 m(space.from_scene[0] * receivers.unit.x,
                      space.from_scene[1] * receivers.unit.y,
                      space.from_scene[2] * receivers.unit.z);
    for (int index = 0; index < int(count); ++index) {
        Block& block = blocks_[index];
        const int left = index % columns * side;
        const int top = index / columns * side;
        for (int row = 0; row < side; ++row) {
            const float* x = receivers.x.row(top + row) + left;
            const float* y = receivers.y.row(top + row) + left;
            const float* z = receivers.z.row(top + row) + left;
            const float* lit = sunlit.row(top + row) + left;
#pragma omp simd
            for (int i = 0; i < side; ++i) {
                const int at = row * side + i;
                block.across[at] = m[0].x * x[i] + m[1].x * y[i] + m[2].x * z[i];
                block.up[at] = m[0].y * x[i] + m[1].y * y[i] + m[2].y * z[i];
                block.depth[at] = m[0].z * x[i] + m[1].z * y[i] + m[2].z * z[i];
                block.sunlit[at] = lit[i];
            }
        }
        // Bounds of the points that are still lit. A block with none is never reached.
        float least_across = infinity, most_across = -infinity;
        float least_up = infinity, most_up = -infinity, least_depth = infinity;
#pragma omp simd reduction(min                                    \
                           : least_across, least_up, least_depth) \
    reduction(max                                                 \
              : most_across, most_up)
        for (int i = 0; i < side * side; ++i) {
            const float keep = block.sunlit[i] > 0 ? 0 : no_value;
            const float across = block.across[i] + keep;
            const float up = block.up[i] + keep;
            const float depth = block.depth[i] + keep;
            least_across = across < least_across ? across : least_across;
            most_across = across > most_across ? across : most_across;
            least_up = up < least_up ? up : least_up;
            most_up = up > most_up ? up : most_up;
            least_depth = depth < least_depth ? depth : least_depth;
        }
        all_.least_across[index] = least_across;
        all_.most_across[index] = most_across;
        all_.least_up[index] = least_up;
        all_.most_up[index] = most_up;
        all_.least_depth[index] = least_depth;
        all_.block[index] = index;
    }
}

void SolidShadows::cast(std::array<Vec3, 3> corners, Sides sides) {
    auto& [a, b, c] = corners;
    // A ray into a closed solid enters through a face that is turned from the sun, so those do.
    const double area = twice_area(a, b, c);
    if (std::abs(area) < 1e-9 || (area > 0 && sides == Sides::front)) {
        return;
    }
    if (area < 0) {
        std::swap(b, c);
    }
    const std::array edges{Edge(a, b), Edge(b, c), Edge(c, a)};
    const Vec3 exact_normal = glm::normalize(glm::cross(b - a, c - a));
    const glm::vec3 normal = exact_normal;
    const float behind = float(glm::dot(exact_normal, a)) - tolerance_m_;
    near_.for_each_under(
        {glm::min(a, glm::min(b, c)), glm::max(a, glm::max(b, c))}, [&](int index) {
            const auto best = [&](const Edge& edge) {
                return std::max(edge.per_across * near_.least_across[index],
                                edge.per_across * near_.most_across[index]) +
                       std::max(edge.per_up * near_.least_up[index],
                                edge.per_up * near_.most_up[index]) +
                       edge.offset;
            };
            if (std::min({best(edges[0]), best(edges[1]), best(edges[2])}) < 0) {
                return;
            }
            Block& block = blocks_[near_.block[index]];
#pragma omp simd
            for (int i = 0; i < side * side; ++i) {
                const float across = block.across[i];
                const float up = block.up[i];
                const float inside =
                    std::min(std::min(edges[0].at(across, up), edges[1].at(across, up)),
                             edges[2].at(across, up));
                const float under =
                    behind - (normal.x * across + normal.y * up + normal.z * block.depth[i]);
                block.sunlit[i] = std::min(inside, under) >= 0 ? 0 : block.sunlit[i];
            }
        });
}

VECTORIZED void SolidShadows::cast(const Mesh& mesh, const SolidPiece& piece,
                                   const SunSpace& space) {
    near_.resize(0);
    all_.for_each_under(space.of(piece.box), [this](int i) {
        near_.least_across.push_back(all_.least_across[i]);
        near_.most_across.push_back(all_.most_across[i]);
        near_.least_up.push_back(all_.least_up[i]);
        near_.most_up.push_back(all_.most_up[i]);
        near_.least_depth.push_back(all_.least_depth[i]);
        near_.block.push_back(i);
    });
    for (std::uint32_t t = piece.first_triangle; t < piece.end_triangle && !near_.block.empty();
         ++t) {
        const auto [a, b, c] = mesh.corners(t);
        cast({space.of(a), space.of(b), space.of(c)}, piece.solid.sides);
    }
}

bool SolidShadows::cast(const Solids& solids, const SunSpace& space, const Receivers& receivers,
                        GridView<float> sunlit) {
    if (solids.size() == 0) {
        return false;
    }
    const Box around = bounds_of(receivers);
    if (!(around.low.z <= around.high.z)) {
        return false;
    }
    const Box lit = space.of(Box{around.low * receivers.unit + space.origin,
                                 around.high * receivers.unit + space.origin});
    // Just enough that rounding cannot put a face in its own shadow.
    tolerance_m_ = float(0.002 + 5e-7 * glm::length(glm::max(-lit.low, lit.high)));

    bool loaded = false;
    const auto may_hide = [&](const Box& box) {
        const Box caster = space.of(box);
        return caster.overlaps_in_plan(lit) && caster.high.z >= lit.low.z;
    };
    solids.search(may_hide, [&](const SolidPiece& piece) {
        if (!std::exchange(loaded, true)) {
            load(space, receivers, sunlit.read_only());
        }
        cast(solids.mesh(), piece, space);
    });
    for (int index = 0; loaded && index < std::ssize(blocks_); ++index) {
        const int columns = sunlit.width / side;
        for (int row = 0; row < side; ++row) {
            std::memcpy(&sunlit.at(index % columns * side, index / columns * side + row),
                        &blocks_[index].sunlit[row * side], side * sizeof(float));
        }
    }
    return loaded;
}

}  // namespace cesium_terrain
