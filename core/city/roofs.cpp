#include "core/city/roofs.hpp"

#include <map>

#include "core/base/text.hpp"
#include "core/geo/clip.hpp"

namespace cesium_terrain {

struct RoofShape {
    enum class Eaves { one_side, long_sides, four_sides, all_around };

    std::string_view names;
    Eaves eaves;
    double usual_pitch;  ///< Its height over the distance from its eaves to its ridge.

    /// The corners of its profile between the eaves at (0, 0) and the ridge at (1, 1).
    std::vector<Vec2> bends = {};
};

namespace {

/// A line of eaves. The roof is at full height `run_m` inside it.
struct Eave {
    Vec2 inwards;
    double offset_m;
    double run_m;
};

/// The convex hull, counter-clockwise (Andrew's monotone chain, 1979).
std::vector<Vec2> hull_of(std::vector<Vec2> points) {
    std::ranges::sort(points, std::less(), [](Vec2 p) { return std::pair(p.x, p.y); });
    std::vector<Vec2> hull;
    for (int half = 0; half < 2; ++half) {
        const std::size_t least = hull.size() + 2;
        for (const Vec2& point : points) {
            while (hull.size() >= least && twice_area(hull.end()[-2], hull.back(), point) <= 1e-6) {
                hull.pop_back();
            }
            hull.push_back(point);
        }
        hull.pop_back();
        std::ranges::reverse(points);
    }
    return hull;
}

Vec2 left_of(Vec2 direction) {
    return {-direction.y, direction.x};
}

/// The eave that touches the hull, and whose run is the hull's whole width.
Eave eave_facing(Vec2 inwards, const std::vector<Vec2>& hull) {
    const auto [near, far] =
        std::ranges::minmax(hull, {}, [=](Vec2 p) { return glm::dot(p, inwards); });
    return {inwards, glm::dot(near, inwards), glm::dot(far - near, inwards)};
}

/// The direction across the ridge: as it is tagged, or across the least rectangle around the hull.
Vec2 across_ridge(const std::vector<Vec2>& hull, const Appearance& tags) {
    Vec2 across(0, 1);
    double least_m2 = infinity;
    for (std::size_t i = 0; i < hull.size(); ++i) {
        const Vec2 along = glm::normalize(hull[(i + 1) % hull.size()] - hull[i]);
        const Vec2 sides_m(eave_facing(along, hull).run_m, eave_facing(left_of(along), hull).run_m);
        if (sides_m.x * sides_m.y < least_m2) {
            least_m2 = sides_m.x * sides_m.y;
            across = (sides_m.x >= sides_m.y) != tags.has_ridge_across ? left_of(along) : along;
        }
    }
    if (!tags.roof_direction_deg) {
        return across;
    }
    // A direction is often only a point of the compass, so one that is near a wall's is the wall's.
    const double angle = glm::radians(*tags.roof_direction_deg);
    const Vec2 uphill(-std::sin(angle), -std::cos(angle));
    const Vec2 nearest = std::ranges::max({across, -across, left_of(across), -left_of(across)}, {},
                                          [=](Vec2 way) { return glm::dot(way, uphill); });
    return glm::dot(nearest, uphill) > std::cos(glm::radians(23.0)) ? nearest : uphill;
}

std::vector<Eave> eaves_of(const std::vector<Vec2>& hull, const Appearance& tags) {
    using enum RoofShape::Eaves;
    const RoofShape::Eaves kind = tags.roof_shape->eaves;
    const Vec2 across = across_ridge(hull, tags);
    std::vector<Eave> eaves = {eave_facing(across, hull), eave_facing(-across, hull),
                               eave_facing(left_of(across), hull),
                               eave_facing(-left_of(across), hull)};
    if (kind == all_around) {
        const Vec2 apex = eaves[0].inwards * (eaves[0].offset_m + eaves[0].run_m / 2) +
                          eaves[2].inwards * (eaves[2].offset_m + eaves[2].run_m / 2);
        eaves.clear();
        for (std::size_t i = 0; i < hull.size(); ++i) {
            const Vec2 inwards = left_of(glm::normalize(hull[(i + 1) % hull.size()] - hull[i]));
            if (eaves.empty() || glm::dot(inwards, eaves.back().inwards) < 0.97) {
                eaves.push_back({inwards, glm::dot(hull[i], inwards),
                                 std::max(0.1, glm::dot(apex - hull[i], inwards))});
            }
        }
        return eaves;
    }
    eaves.resize(kind == one_side ? 1 : kind == long_sides ? 2 : 4);
    const double run_m =
        std::ranges::min(eaves, {}, &Eave::run_m).run_m / (kind == one_side ? 1 : 2);
    for (Eave& eave : eaves) {
        eave.run_m = run_m;
    }
    return eaves;
}

/// Each gives the share of the roof's height at (x, y, 1), as a dot product.
std::vector<Vec3> planes_of(const std::vector<Eave>& eaves, std::vector<Vec2> profile) {
    profile.emplace_back(1, 1);
    std::vector<Vec3> planes;
    for (const Eave& eave : eaves) {
        for (Vec2 from(0); const Vec2& to : profile) {
            const double slope = (to.y - from.y) / (to.x - from.x);
            planes.push_back(Vec3(eave.inwards, -eave.offset_m) * (slope / eave.run_m) +
                             Vec3(0, 0, from.y - slope * from.x));
            from = to;
        }
    }
    return planes;
}

/// Collects convex polygons as a mesh in which they share their corners.
class Welder {
public:
    void add(const std::vector<Vec3>& polygon) {
        std::vector<std::uint32_t> corners;
        for (const Vec3& point : polygon) {
            const auto [found, is_new] =
                known_.emplace(std::array{std::llround(point.x * 1e5), std::llround(point.y * 1e5)},
                               std::uint32_t(mesh.vertices.size()));
            if (is_new) {
                mesh.vertices.push_back(point);
            }
            if (std::ranges::find(corners, found->second) == corners.end()) {
                corners.push_back(found->second);
            }
        }
        for (std::size_t i = 2; i < corners.size(); ++i) {
            mesh.triangles.push_back({corners[0], corners[i - 1], corners[i]});
        }
    }

    Mesh mesh;

private:
    std::map<std::array<long long, 2>, std::uint32_t> known_;
};

}  // namespace

const RoofShape* roof_shape_named(std::string_view name) {
    using enum RoofShape::Eaves;
    static const std::vector<Vec2> arc = {{0.076, 0.383}, {0.293, 0.707}, {0.617, 0.924}};
    static const std::vector<RoofShape> shapes = {
        {"gabled pitched saltbox", long_sides, 0.6},
        {"hipped half-hipped half_hipped", four_sides, 0.6},
        {"pyramidal cone conical", all_around, 0.8},
        {"skillion lean_to", one_side, 0.2},
        {"gambrel", long_sides, 0.8, {{0.3, 0.7}}},
        {"mansard", four_sides, 0.6, {{0.2, 0.75}}},
        {"round", long_sides, 0.7, arc},
        {"dome onion", all_around, 1, arc}};
    const std::string word = lower_case(name);
    const auto found = std::ranges::find_if(shapes, [&](const RoofShape& shape) {
        return std::ranges::count(split(shape.names, " "), word) > 0;
    });
    return found != shapes.end() ? &*found : nullptr;
}

std::optional<Roof> shape_roof(MeshView footprint, const Appearance& tags, double most_m,
                               const glm::dmat2& metres_per_pixel) {
    constexpr std::size_t most_triangles = 300;
    if (footprint.triangles.size() > most_triangles || most_m <= 0) {
        return std::nullopt;
    }
    const Vec2 origin = footprint.corners(0)[0];
    std::vector<Vec2> corners_m;
    corners_m.reserve(3 * footprint.triangles.size());
    for (std::size_t i = 0; i < 3 * footprint.triangles.size(); ++i) {
        corners_m.push_back(metres_per_pixel * (Vec2(footprint.corners(i / 3)[i % 3]) - origin));
    }
    const std::vector<Vec2> hull = hull_of(corners_m);
    if (hull.size() < 3) {
        return std::nullopt;
    }
    const std::vector<Eave> eaves = eaves_of(hull, tags);
    const std::vector<Vec3> planes = planes_of(eaves, tags.roof_shape->bends);
    Welder pieces;
    for (std::size_t i = 0; i < corners_m.size(); i += 3) {
        for (const Vec3& own : planes) {
            std::vector<Vec3> piece = {
                {corners_m[i], 1}, {corners_m[i + 1], 1}, {corners_m[i + 2], 1}};
            for (auto other = planes.begin(); other != planes.end() && !piece.empty(); ++other) {
                piece = clip(piece, [&](const Vec3& p) { return glm::dot(*other - own, p); });
            }
            for (Vec3& corner : piece) {
                corner.z = std::max(0.0, glm::dot(own, corner));
            }
            pieces.add(piece);
        }
    }
    Roof roof{std::move(pieces.mesh)};
    const double ridge =
        roof.mesh.triangles.empty()
            ? 0
            : std::ranges::max(roof.mesh.vertices, {}, [](Vec3 p) { return p.z; }).z;
    if (ridge < 1e-6) {
        return std::nullopt;
    }
    // Only a dome or a spire goes on rising with the building's width.
    const double usual_m =
        std::min(tags.roof_shape->usual_pitch * std::ranges::min(eaves, {}, &Eave::run_m).run_m,
                 tags.roof_shape->eaves == RoofShape::Eaves::all_around ? 30.0 : 6.0);
    roof.height_m = std::min(tags.roof_height_m >= 0.0 ? *tags.roof_height_m : usual_m, most_m);
    for (Vec3& corner : roof.mesh.vertices) {
        corner = {origin + glm::inverse(metres_per_pixel) * Vec2(corner),
                  (corner.z / ridge - 1) * roof.height_m};
    }
    return roof;
}

}  // namespace cesium_terrain
