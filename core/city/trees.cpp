#include "core/city/trees.hpp"

#include <numbers>

#include "core/city/extrude.hpp"
#include "core/city/geos.hpp"
#include "core/city/plan.hpp"

namespace cesium_terrain {
namespace {

Solid solid_of(SolidKind kind) {
    return {.paint = {rgb(kind == SolidKind::evergreen ? 0x6C9069 : 0x8BAA72)},
            .sides = Sides::front,
            .kind = kind};
}

/// Turns a profile of radii and heights, from the top down, about an upright through `foot`.
void add_turned(std::span<const Vec2> profile_m, int sides, const Vec3& foot,
                const glm::dmat2& pixels_per_metre, LooseSolid& tree) {
    const double turn = std::copysign(2 * std::numbers::pi, glm::determinant(pixels_per_metre));
    const auto first = std::uint32_t(tree.vertices.size());
    for (const Vec2& point : profile_m) {
        for (int i = 0; i < sides; ++i) {
            const Vec2 outwards(std::cos(turn * i / sides), std::sin(turn * i / sides));
            tree.vertices.push_back(foot + Vec3(pixels_per_metre * outwards * point.x, point.y));
        }
    }
    for (std::uint32_t ring = 0; ring + 1 < profile_m.size(); ++ring) {
        for (int i = 0; i < sides; ++i) {
            const std::uint32_t from = first + ring * sides + i;
            const std::uint32_t to = first + ring * sides + (i + 1) % sides;
            if (profile_m[ring + 1].x > 0) {
                tree.triangles.push_back({from + sides, to + sides, to});
            }
            if (profile_m[ring].x > 0) {
                tree.triangles.push_back({from + sides, to, from});
            }
        }
    }
}

LooseSolid one_tree(const Tree& tree, double ground_m, const glm::dmat2& pixels_per_metre) {
    constexpr int bands = 6;
    constexpr double fullness =
        1.03;  // Flat faces between points on an ellipsoid fall short of it.
    std::array<Vec2, bands + 1> crown{};
    for (int i = 0; i <= bands; ++i) {
        const double angle = std::numbers::pi * i / bands;
        crown[i] = {i % bands == 0 ? 0 : std::sin(angle) * tree.crown_diameter_m / 2 * fullness,
                    std::lerp(tree.trunk_m, tree.height_m, (1 + std::cos(angle)) / 2)};
    }
    LooseSolid own{solid_of(tree.kind)};
    add_turned(crown, 10, {tree.place, ground_m}, pixels_per_metre, own);
    const double radius_m = tree.height_m / 60;
    add_turned(std::array{Vec2(radius_m, crown[bands - 1].y), Vec2(radius_m, -1)}, 4,
               {tree.place, ground_m}, pixels_per_metre, own);
    return own;
}

/// Cuts what lies within `box` into pieces of at most `side`.
void add_pieces(const GEOSGeometry* shape, const Box& box, double side, std::vector<Face>& pieces) {
    const GeosShape within(
        GEOSClipByRect_r(geos(), shape, box.low.x, box.low.y, box.high.x, box.high.y));
    if (!within || GEOSisEmpty_r(geos(), within.get()) != 0) {
        return;
    }
    const int axis = box.size().x > box.size().y ? 0 : 1;
    if (box.size()[axis] <= side) {
        return for_each_polygon(
            within.get(), [&](const GEOSGeometry* polygon) { pieces.push_back(face_of(polygon)); });
    }
    Box first = box;
    Box second = box;
    first.high[axis] = second.low[axis] = box.centre()[axis];
    add_pieces(within.get(), first, side, pieces);
    add_pieces(within.get(), second, side, pieces);
}

/// A stand is cut into pieces that are small enough to follow the ground.
std::vector<Face> pieces_of(const Tree& stand, const Box& reach, double side) {
    std::vector<Face> pieces;
    for (const Face& face : stand.outline) {
        const Box own = box_of(std::vector<Face>{face}).widened(1e-3);
        if (own.overlaps_in_plan(reach) &&
            std::ranges::all_of(face, [](const Ring& ring) { return ring.size() >= 3; })) {
            const GeosShape valid(GEOSMakeValid_r(geos(), polygon_of(face, 2).get()));
            if (valid) {
                add_pieces(valid.get(),
                           {glm::max(own.low, reach.low), glm::min(own.high, reach.high)}, side,
                           pieces);
            }
        }
    }
    return pieces;
}

/// Empty if all of it is off the terrain.
LooseSolid slab_of(const Face& piece, const Tree& stand, const HeightField& terrain,
                   const Workers& workers) {
    const LooseSolid plan = flat_solid({piece});
    const LargeVector<float> ground_m =
        terrain.heights_at({plan.vertices.begin(), plan.vertices.end()}, workers);
    float known_m = no_value;  // With a double, GCC 12 for ARM crashes on this loop.
    for (const float height_m : ground_m) {
        known_m = std::fmin(known_m, height_m);
    }
    if (std::isnan(known_m)) {
        return {};
    }
    Extruder extruder;
    const Mesh& slab =
        extruder.extrude({plan.vertices, plan.triangles}, stand.trunk_m, stand.height_m, true);
    LooseSolid own{solid_of(stand.kind),
                   {slab.vertices.begin(), slab.vertices.end()},
                   {slab.triangles.begin(), slab.triangles.end()},
                   plan.triangles.size()};
    for (std::size_t i = 0; i < own.vertices.size(); ++i) {
        const float under_m = ground_m[i % ground_m.size()];
        own.vertices[i].z += std::isnan(under_m) ? known_m : under_m;
    }
    return own;
}

constexpr int patch_side = 8;

class CanopyPatch {
public:
    CanopyPatch(const RaisedCells& cells, double trunk_share, glm::ivec2 first)
        : cells_(cells), trunk_share_(trunk_share), first_(first) {}

    LooseSolid solid() {
        std::vector<TriangleIndices> sides;
        for (int i = 0; i < patch_side * patch_side; ++i) {
            const glm::ivec2 cell = first_ + glm::ivec2(i % patch_side, i / patch_side);
            if (!cells_.is_raised(cell)) {
                continue;
            }
            std::array<std::uint32_t, 4> top{};
            std::ranges::transform(cell_corners, top.begin(),
                                   [&](glm::ivec2 corner) { return top_at(cell + corner); });
            const auto [a, b, c, d] = top;
            own_.triangles.insert(own_.triangles.end(), {{a, b, c}, {a, c, d}});
            sides.insert(sides.end(), {{a + 1, c + 1, b + 1}, {a + 1, d + 1, c + 1}});
            for (int side = 0; side < 4; ++side) {
                if (const std::uint32_t from = top[side], to = top[(side + 1) % 4];
                    !cells_.is_raised(cell + cell_sides[side])) {
                    sides.insert(sides.end(), {{from + 1, to + 1, to}, {from + 1, to, from}});
                }
            }
        }
        own_.roof_triangles = own_.triangles.size();
        own_.triangles.insert(own_.triangles.end(), sides.begin(), sides.end());
        return std::move(own_);
    }

private:
    /// The vertex at the top of the crowns. The next one is under it, at their bottom.
    std::uint32_t top_at(glm::ivec2 corner) {
        std::optional<std::uint32_t>& index =
            tops_[(corner.y - first_.y) * (patch_side + 1) + corner.x - first_.x];
        if (!index) {
            Vec3 sum(0);
            for (const glm::ivec2& back : cell_corners) {
                if (const glm::ivec2 cell = corner - back; cells_.is_raised(cell)) {
                    sum += Vec3(cells_.ground_m.at(cell.x, cell.y),
                                cells_.height_m.at(cell.x, cell.y), 1);
                }
            }
            index = std::uint32_t(own_.vertices.size());
            for (const double share : {1.0, trunk_share_}) {
                own_.vertices.emplace_back(cells_.corner_of(corner),
                                           (sum.x + share * sum.y) / sum.z);
            }
        }
        return *index;
    }

    const RaisedCells& cells_;
    double trunk_share_;
    glm::ivec2 first_;
    std::array<std::optional<std::uint32_t>, std::size_t{patch_side + 1} * (patch_side + 1)> tops_;
    LooseSolid own_{solid_of(SolidKind::deciduous)};
};

std::vector<LooseSolid> without_empty(std::vector<LooseSolid> solids) {
    std::erase_if(solids, [](const LooseSolid& own) { return own.triangles.empty(); });
    return solids;
}

}  // namespace

std::vector<LooseSolid> tree_solids(std::span<const Tree> trees, const HeightField& terrain,
                                    const GroundFrame& frame, const Box& reach,
                                    const Workers& workers) {
    LargeVector<Vec2> places(trees.size());
    std::ranges::transform(trees, places.begin(), &Tree::place);
    const LargeVector<float> ground_m = terrain.heights_at(std::move(places), workers);
    const double piece_side = std::max(24 / frame.pixel_size_m(), 2.0);
    std::vector<std::vector<LooseSolid>> each(trees.size());
    workers.for_each(trees.size(), [&](std::size_t i) {
        for (const Face& piece : pieces_of(trees[i], reach, piece_side)) {
            each[i].push_back(slab_of(piece, trees[i], terrain, Workers(1)));
        }
        if (trees[i].outline.empty() && !std::isnan(ground_m[i])) {
            each[i].push_back(
                one_tree(trees[i], ground_m[i], glm::inverse(frame.metres_per_pixel)));
        }
    });
    std::vector<LooseSolid> solids;
    for (std::vector<LooseSolid>& own : each) {
        std::ranges::move(own, std::back_inserter(solids));
    }
    return without_empty(std::move(solids));
}

std::vector<LooseSolid> canopy_solids(const RaisedCells& cells, double trunk_share,
                                      const Workers& workers) {
    const glm::ivec2 count =
        (glm::ivec2(cells.centres.width, cells.centres.height) + patch_side - 1) / patch_side;
    std::vector<LooseSolid> patches(std::size_t(count.x) * count.y);
    workers.for_each(patches.size(), [&](std::size_t i) {
        patches[i] =
            CanopyPatch(cells, trunk_share, glm::ivec2(i % count.x, i / count.x) * patch_side)
                .solid();
    });
    return without_empty(std::move(patches));
}

}  // namespace cesium_terrain
