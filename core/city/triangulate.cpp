#include "core/city/triangulate.hpp"

#include <map>
#include <numeric>

#include "core/city/geos.hpp"

namespace cesium_terrain {
namespace {

/// Both ways of triangulating take the square of the corners' number in time.
constexpr int most_corners = 128;

/// Removes the closing corner and other repeats, and returns how many are left.
std::size_t keep_distinct_corners(std::span<Vec3> ring, int axis) {
    const auto same = [axis](const Vec3& a, const Vec3& b) {
        return flatten(a, axis) == flatten(b, axis);
    };
    const std::size_t count = std::unique(ring.begin(), ring.end(), same) - ring.begin();
    return count > 1 && same(ring[0], ring[count - 1]) ? count - 1 : count;
}

bool touches_itself(std::span<const Vec2> ring) {
    const std::size_t n = ring.size();
    for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t j = i + 2; j < (i == 0 ? n - 1 : n); ++j) {
            const Vec2 a = ring[i], b = ring[i + 1], c = ring[j], d = ring[j + 1 < n ? j + 1 : 0];
            const bool boxes_meet =
                glm::all(glm::lessThanEqual(glm::max(glm::min(a, b), glm::min(c, d)),
                                            glm::min(glm::max(a, b), glm::max(c, d))));
            if (boxes_meet && twice_area(a, b, c) * twice_area(a, b, d) <= 0 &&
                twice_area(c, d, a) * twice_area(c, d, b) <= 0) {
                return true;
            }
        }
    }
    return false;
}

/// Cuts ears off a small, simple ring (Meisters, 1975): the usual footprint, many times faster
/// than GEOS. Returns false, with `mesh` as it was, for any other ring.
bool add_by_ear_clipping(const Ring& given, int axis, Mesh& mesh) {
    if (given.size() > most_corners) {
        return false;
    }
    std::array<Vec3, most_corners> corners;
    std::ranges::copy(given, corners.begin());
    const std::span ring(corners.data(),
                         keep_distinct_corners({corners.data(), given.size()}, axis));
    if (area_vector(ring)[axis] < 0) {
        std::ranges::reverse(ring);
    }
    std::array<Vec2, most_corners> flat;
    std::ranges::transform(ring, flat.begin(), [axis](const Vec3& p) { return flatten(p, axis); });
    if (ring.size() < 3 || touches_itself({flat.data(), ring.size()})) {
        return false;
    }

    const auto first = std::uint32_t(mesh.vertices.size());
    const std::size_t triangles_before = mesh.triangles.size();
    std::array<std::uint32_t, most_corners> indices;
    std::span left(indices.data(), ring.size());
    std::iota(left.begin(), left.end(), 0);
    for (std::size_t at = 0, misses = 0; left.size() >= 3; at = at < left.size() ? at : 0) {
        const std::uint32_t a = at > 0 ? left[at - 1] : left.back();
        const std::uint32_t b = left[at];
        const std::uint32_t c = at + 1 < left.size() ? left[at + 1] : left.front();
        const auto is_inside = [&](std::uint32_t p) {
            return p != a && p != b && p != c && twice_area(flat[a], flat[b], flat[p]) >= 0 &&
                   twice_area(flat[b], flat[c], flat[p]) >= 0 &&
                   twice_area(flat[c], flat[a], flat[p]) >= 0;
        };
        if (twice_area(flat[a], flat[b], flat[c]) > 0 && std::ranges::none_of(left, is_inside)) {
            mesh.triangles.push_back({first + a, first + b, first + c});
            std::shift_left(left.begin() + std::ptrdiff_t(at), left.end(), 1);
            left = left.first(left.size() - 1);
            misses = 0;
        } else if (++at; ++misses > left.size()) {
            mesh.triangles.resize(triangles_before);
            return false;
        }
    }
    mesh.vertices.insert(mesh.vertices.end(), ring.begin(), ring.end());
    return true;
}

/// Repairs and triangulates one face with GEOS.
class GeosFace {
public:
    GeosFace(const Face& rings, int axis, Mesh& mesh) : rings_(rings), axis_(axis), mesh_(mesh) {
        for_each_corner(std::span(&rings, 1),
                        [&](const Vec3& corner) { index_of(flatten(corner, axis), &corner); });
    }

    void add_triangles() {
        const GeosShape valid(GEOSMakeValid_r(geos(), polygon_of(rings_, axis_).get()));
        add_pieces(valid.get(), 0);
    }

private:
    /// GEOS gives up on some valid polygons with holes. Such polygons, and large ones, are cut in
    /// two and tried again.
    void add_pieces(const GEOSGeometry* pieces, int cuts) {
        constexpr int most_cuts = 32;

        for_each_polygon(pieces, [&](const GEOSGeometry* piece) {
            const bool is_large =
                GEOSGetNumCoordinates_r(geos(), piece) > most_corners && cuts < most_cuts / 2;
            if (!is_large && add_if_simple(piece)) {
                return;
            }
            const GeosShape triangles(
                is_large ? nullptr : GEOSConstrainedDelaunayTriangulation_r(geos(), piece));
            if (triangles && std::abs(area_of(triangles.get()) / area_of(piece) - 1) < 1e-6) {
                for_each_polygon(triangles.get(),
                                 [this](const GEOSGeometry* one) { add_triangle(one); });
                return;
            }
            // Strips meet corner to corner, and lie along a map's rows, where they are quickest
            // drawn.
            const Box box = box_of(piece);
            const int axis = !is_large && box.size().x > box.size().y ? 0 : 1;
            std::array<Box, 2> halves;
            halves.fill({box.low - box.size(), box.high + box.size()});
            halves[0].high[axis] = halves[1].low[axis] = box.low[axis] + 0.4871 * box.size()[axis];
            for (std::size_t i = 0; cuts < most_cuts && i < halves.size(); ++i) {
                const auto& [low, high] = halves[i];
                const GeosShape half =
                    polygon_of({{low, {high.x, low.y, 0}, high, {low.x, high.y, 0}}}, 2);
                add_pieces(GeosShape(GEOSIntersection_r(geos(), piece, half.get())).get(),
                           cuts + 1);
            }
        });
    }

    bool add_if_simple(const GEOSGeometry* piece) {
        Mesh flat;
        if (GEOSGetNumInteriorRings_r(geos(), piece) != 0 ||
            !add_by_ear_clipping(outline_of(piece), 2, flat)) {
            return false;
        }
        std::vector<std::uint32_t> index(flat.vertices.size());
        std::ranges::transform(flat.vertices, index.begin(),
                               [this](Vec2 corner) { return index_of(corner); });
        for (const auto& [a, b, c] : flat.triangles) {
            mesh_.triangles.push_back({index[a], index[b], index[c]});
        }
        return true;
    }

    static Ring outline_of(const GEOSGeometry* polygon) {
        return ring_of(GEOSGetExteriorRing_r(geos(), polygon));
    }

    static Box box_of(const GEOSGeometry* geometry) {
        Box box{Vec3(0), Vec3(0)};
        GEOSGeom_getXMin_r(geos(), geometry, &box.low.x);
        GEOSGeom_getYMin_r(geos(), geometry, &box.low.y);
        GEOSGeom_getXMax_r(geos(), geometry, &box.high.x);
        GEOSGeom_getYMax_r(geos(), geometry, &box.high.y);
        return box;
    }

    void add_triangle(const GEOSGeometry* triangle) {
        Ring flat = outline_of(triangle);
        if (twice_area(flat[0], flat[1], flat[2]) < 0) {
            std::swap(flat[1], flat[2]);
        }
        mesh_.triangles.push_back({index_of(flat[0]), index_of(flat[1]), index_of(flat[2])});
    }

    /// A corner that the repair has made is lifted onto the face's plane.
    std::uint32_t index_of(Vec2 flat, const Vec3* original = nullptr) {
        const auto [found, is_new] =
            indices_.try_emplace({flat.x, flat.y}, std::uint32_t(mesh_.vertices.size()));
        if (is_new && original != nullptr) {
            mesh_.vertices.push_back(*original);
        } else if (is_new) {
            Vec3 corner = rings_.front().front();
            const double off_plane =
                glm::dot(flatten(normal_, axis_), flat - flatten(corner, axis_));
            corner[axis_] -= normal_[axis_] != 0 ? off_plane / normal_[axis_] : 0;
            corner[(axis_ + 1) % 3] = flat.x;
            corner[(axis_ + 2) % 3] = flat.y;
            mesh_.vertices.push_back(corner);
        }
        return found->second;
    }

    const Face& rings_;
    Vec3 normal_ = area_vector(rings_.front());
    int axis_;
    Mesh& mesh_;
    std::map<std::pair<double, double>, std::uint32_t> indices_;
};

}  // namespace

int main_axis(const Face& face) {
    const Vec3 size = glm::abs(face.empty() ? Vec3(0) : area_vector(face.front()));
    if (size.z >= size.x && size.z >= size.y) {
        return 2;
    }
    return size.x >= size.y ? 0 : 1;
}

void add_triangles(const Face& face, int axis, Mesh& mesh) {
    if (face.size() == 1 && add_by_ear_clipping(face.front(), axis, mesh)) {
        return;
    }
    Face rings;
    for (Ring ring : face) {
        ring.resize(keep_distinct_corners(ring, axis));
        if (ring.size() >= 3) {
            rings.push_back(std::move(ring));
        } else if (rings.empty()) {
            return;
        }
    }
    if (!rings.empty()) {
        GeosFace(rings, axis, mesh).add_triangles();
    }
}

}  // namespace cesium_terrain
