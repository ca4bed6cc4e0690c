#include "core/city/loose_faces.hpp"

#include <map>
#include <numeric>
#include <tuple>

namespace cesium_terrain {
namespace {

/// Anything lower is flat.
constexpr double least_height_m = 0.1;

/// A piece whose underside is this far above another's does not stand on the same ground.
constexpr double least_lift_m = 1;

/// Disjoint sets of faces. Each set goes by its first face.
class Sets {
public:
    explicit Sets(std::size_t count) : parents_(count) {
        std::iota(parents_.begin(), parents_.end(), 0);
    }

    std::size_t first_of(std::size_t face) {
        while (parents_[face] != face) {
            face = parents_[face] = parents_[parents_[face]];
        }
        return face;
    }

    void unite(std::size_t one, std::size_t other) {
        const std::size_t a = first_of(one);
        const std::size_t b = first_of(other);
        parents_[std::max(a, b)] = std::min(a, b);
    }

private:
    std::vector<std::size_t> parents_;
};

struct LooseFace {
    Face rings;
    std::size_t feature = 0;
    std::size_t body = 0;  ///< Counts the shapes that are whole bodies, and is 0 for all others.
};

bool is_whole_body(const std::vector<Face>& faces) {
    return std::ranges::any_of(faces, is_wall) && !std::ranges::all_of(faces, is_wall);
}

void unite_at_corners(const std::vector<LooseFace>& faces, Sets& sets) {
    using Corner = std::tuple<std::size_t, double, double, double>;
    std::vector<std::pair<Corner, std::size_t>> corners;
    for (std::size_t i = 0; i < faces.size(); ++i) {
        for_each_corner(std::span(&faces[i].rings, 1), [&](const Vec3& corner) {
            corners.emplace_back(Corner(faces[i].body, corner.x, corner.y, corner.z), i);
        });
    }
    std::ranges::sort(corners);
    for (std::size_t i = 1; i < corners.size(); ++i) {
        if (corners[i].first == corners[i - 1].first) {
            sets.unite(corners[i].second, corners[i - 1].second);
        }
    }
}

/// Faces that hang together by their corners.
struct Piece {
    std::size_t first_face = 0;
    Box box;
    bool has_cover = false;  ///< A face that is no wall.

    double span() const { return glm::length(Vec2(box.size())); }
    bool is_flat() const { return box.size().z <= least_height_m; }

    /// Its box with room for what is fixed to its walls, such as balconies.
    Box reach() const {
        const Vec3 margin(Vec2(span() / 20), 0);
        return {box.low - margin, box.high + margin};
    }

    bool holds_middle_of(const Piece& other) const {
        return reach().overlaps_in_plan({other.box.centre(), other.box.centre()});
    }

    /// A chimney or a roof belongs to what is under it, and a floor or a wall to what is around
    /// it. The plate that a whole site is modelled on belongs to nothing.
    bool belongs_to(const Piece& other) const {
        if (!other.is_flat() && box.low.z > other.box.low.z + least_lift_m) {
            return holds_middle_of(other) || other.holds_middle_of(*this);
        }
        const bool is_fragment = is_flat() || !has_cover;
        return is_fragment && !other.is_flat() && span() <= 1.5 * other.span() &&
               other.holds_middle_of(*this);
    }
};

void unite_pieces(const std::vector<LooseFace>& faces, Sets& sets) {
    std::vector<Piece> pieces;
    std::vector<std::size_t> piece_of(faces.size());
    for (std::size_t i = 0; i < faces.size(); ++i) {
        if (sets.first_of(i) == i) {
            piece_of[i] = pieces.size();
            pieces.push_back({.first_face = i});
        }
        Piece& piece = pieces[piece_of[sets.first_of(i)]];
        for (const Vec3& corner : faces[i].rings.front()) {
            piece.box.add(corner);
        }
        piece.has_cover = piece.has_cover || !is_wall(faces[i].rings);
    }
    // In a sweep from the west, each piece meets only those that begin before it ends.
    std::ranges::sort(
        pieces, [](const Piece& a, const Piece& b) { return a.reach().low.x < b.reach().low.x; });
    std::vector<Box> reaches(pieces.size());
    std::ranges::transform(pieces, reaches.begin(), std::mem_fn(&Piece::reach));
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        for (std::size_t j = i + 1; j < pieces.size() && reaches[j].low.x <= reaches[i].high.x;
             ++j) {
            if (reaches[i].overlaps_in_plan(reaches[j]) &&
                (pieces[i].belongs_to(pieces[j]) || pieces[j].belongs_to(pieces[i]))) {
                sets.unite(pieces[i].first_face, pieces[j].first_face);
            }
        }
    }
}

bool is_sound(const Face& face) {
    return !face.empty() && std::ranges::all_of(face, [](const Ring& ring) {
        return !ring.empty() && std::ranges::all_of(ring, [](const Vec3& corner) {
            return std::isfinite(glm::dot(corner, corner));
        });
    });
}

}  // namespace

bool is_wall(const Face& face) {
    if (face.empty()) {
        return false;
    }
    const Ring& ring = face.front();
    bool has_upright_edge = false;
    double span = 0;
    for (std::size_t i = 1; i < ring.size(); ++i) {
        has_upright_edge |=
            Vec2(ring[i]) == Vec2(ring[i - 1]) && std::abs(ring[i].z - ring[i - 1].z) > 0;
        span = std::max(span, glm::distance(Vec2(ring[i]), Vec2(ring[0])));
    }
    return has_upright_edge && std::abs(area_vector(ring).z) <= 0.01 * span * span;
}

Assembly assemble_solids(std::vector<Shape> shapes, Walls walls) {
    std::vector<LooseFace> faces;
    std::size_t bodies = 0;
    for (Shape& shape : shapes) {
        const std::size_t body = is_whole_body(shape.faces) ? ++bodies : 0;
        for (Face& face : shape.faces) {
            if (is_sound(face)) {
                faces.push_back({std::move(face), shape.feature, body});
            }
        }
    }
    Sets sets(faces.size());
    unite_at_corners(faces, sets);
    unite_pieces(faces, sets);

    std::map<std::size_t, std::vector<std::size_t>> members;
    for (std::size_t i = 0; i < faces.size(); ++i) {
        members[sets.first_of(i)].push_back(i);
    }
    Assembly assembly;
    std::map<std::size_t, std::vector<Face>> rest;
    for (const auto& [first, own] : members) {
        Shape whole{.feature = faces[first].feature};
        for (const std::size_t i : own) {
            whole.faces.push_back(std::move(faces[i].rings));
        }
        if (forms_solid(whole.faces, false) &&
            (walls == Walls::optional || std::ranges::any_of(whole.faces, is_wall))) {
            assembly.solids.push_back(std::move(whole));
            continue;
        }
        for (std::size_t i = 0; i < own.size(); ++i) {
            rest[faces[own[i]].feature].push_back(std::move(whole.faces[i]));
        }
    }
    for (auto& [feature, own] : rest) {
        assembly.rest.push_back({std::move(own), feature});
    }
    return assembly;
}

}  // namespace cesium_terrain
