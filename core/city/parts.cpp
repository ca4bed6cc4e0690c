#include "core/city/parts.hpp"

#include <map>
#include <set>

#include "core/city/extrude.hpp"
#include "core/city/geos.hpp"
#include "core/city/triangulate.hpp"

namespace cesium_terrain {
namespace {

/// The middle of the largest triangle.
Vec2 inner_point(MeshView footprint) {
    Vec2 best{};
    double largest = -1;
    for (std::size_t t = 0; t < footprint.triangles.size(); ++t) {
        const auto [a, b, c] = footprint.corners(t);
        if (const double area = twice_area(a, b, c); area > largest) {
            largest = area;
            best = (a + b + c) / 3.0;
        }
    }
    return best;
}

bool share_a_corner(const GroundedBuilding& a, const GroundedBuilding& b) {
    return std::find_first_of(a.mesh.vertices.begin(), a.mesh.vertices.end(),
                              b.mesh.vertices.begin(), b.mesh.vertices.end(),
                              [](Vec2 one, Vec2 other) { return one == other; }) !=
           a.mesh.vertices.end();
}

/// The footprints that are no parts, in all files.
class Outlines {
public:
    Outlines(std::span<const FileBuildings> files, const Workers& workers) {
        for (const FileBuildings& file : files) {
            const std::vector<GroundedBuilding*> own = select_buildings(
                file.batches,
                [](const Building& building) { return !building.is_part && !building.is_solid; });
            outlines_.insert(outlines_.end(), own.begin(), own.end());
            file_of_.resize(outlines_.size(), file.name);
            if (!own.empty()) {
                files_.insert(file.name);
            }
        }
        tree_ = tree_of(outlines_, workers);
    }

    /// Null if the part, which is from `file`, has no outline.
    GroundedBuilding* owner_of(const GroundedBuilding& part, std::string_view file) const {
        const std::uint32_t family = part.building->family;
        const Vec2 point = inner_point(part.mesh);
        const auto holds_part = [&](std::uint32_t i) {
            if (family != 0) {
                return outlines_[i]->building->family == family;
            }
            return (file_of_[i] == file ||
                    (!files_.contains(file) && share_a_corner(part, *outlines_[i]))) &&
                   covers(outlines_[i]->mesh, point);
        };
        std::vector<std::uint32_t> found;
        tree_.search([&](const Box& box) { return box.overlaps_in_plan(part.box); },
                     [&](std::uint32_t i, const Box&) {
                         if (holds_part(i)) {
                             found.push_back(i);
                         }
                     });
        // Of outlines in two files, either may be the new building.
        const auto is_elsewhere = [&](std::uint32_t i) {
            return file_of_[i] != file_of_[found.front()];
        };
        if (found.empty() || std::ranges::any_of(found, is_elsewhere)) {
            return nullptr;
        }
        return outlines_[std::ranges::min(found, {}, [this](std::uint32_t i) {
            return std::pair(outlines_[i]->box.size().x * outlines_[i]->box.size().y, i);
        })];
    }

private:
    std::vector<GroundedBuilding*> outlines_;
    std::vector<std::string_view> file_of_;
    std::set<std::string_view> files_;  ///< Those that have outlines.
    BoxTree tree_;
};

/// The ground that the footprints cover together.
GeosShape ground_under(std::span<const GroundedBuilding* const> buildings) {
    std::vector<GEOSGeometry*> triangles;
    for (const GroundedBuilding* grounded : buildings) {
        for (std::size_t t = 0; t < grounded->mesh.triangles.size(); ++t) {
            const auto [a, b, c] = grounded->mesh.corners(t);
            triangles.push_back(polygon_of({{a, b, c}}, 2).release());
        }
    }
    const GeosShape all(GEOSGeom_createCollection_r(geos(), GEOS_GEOMETRYCOLLECTION,
                                                    triangles.data(), triangles.size()));
    return GeosShape(GEOSUnaryUnion_r(geos(), all.get()));
}

/// Without the strips that are narrower than `width`.
GeosShape without_slivers(const GEOSGeometry* shape, double width) {
    const auto grown = [](const GEOSGeometry* from, double distance) {
        constexpr double mitre_limit = 5;
        return GeosShape(from == nullptr
                             ? nullptr
                             : GEOSBufferWithStyle_r(geos(), from, distance, 1, GEOSBUF_CAP_FLAT,
                                                     GEOSBUF_JOIN_MITRE, mitre_limit));
    };
    // It grows back a little further than it shrank, so that its walls are the first ones again.
    const GeosShape broad = grown(grown(shape, -width / 2).get(), 0.501 * width);
    return GeosShape(broad ? GEOSIntersection_r(geos(), shape, broad.get()) : nullptr);
}

/// Where GEOS fails, the outline stays whole.
void cut_out(const std::vector<const GroundedBuilding*>& parts, GroundedBuilding& outline) {
    const GeosShape whole = ground_under(std::array<const GroundedBuilding*, 1>{&outline});
    const GeosShape covered = ground_under(parts);
    if (!whole || !covered) {
        return;
    }
    // Parts that were meant to fill an outline leave slivers, which would be walls as high as it.
    const GeosShape rest =
        without_slivers(GeosShape(GEOSDifference_r(geos(), whole.get(), covered.get())).get(),
                        std::sqrt(area_of(whole.get())) / 100);
    if (!rest) {
        return;
    }
    outline.remainder = std::make_unique<Mesh>();
    for_each_polygon(rest.get(), [&](const GEOSGeometry* piece) {
        add_triangles(face_of(piece), 2, *outline.remainder);
    });
    outline.mesh = *outline.remainder;
    outline.walls = Extruder().count_walls(outline.mesh);
    outline.is_replaced = outline.mesh.triangles.empty();
}

}  // namespace

void cut_parts_out_of_outlines(std::span<const FileBuildings> files, double default_height_m,
                               const Workers& workers) {
    std::optional<Outlines> outlines;
    std::map<GroundedBuilding*, std::vector<const GroundedBuilding*>> parts_of;
    for (const FileBuildings& file : files) {
        for (GroundedBuilding* part : select_buildings(file.batches, [](const Building& building) {
                 return building.is_part && !building.is_solid;
             })) {
            if (!outlines) {
                outlines.emplace(files, workers);
            }
            GroundedBuilding* const outline = outlines->owner_of(*part, file.name);
            if (outline == nullptr) {
                continue;
            }
            part->lowest_ground_m = outline->lowest_ground_m;
            part->height_m = part->height_m ? part->height_m : outline->height_m;
            // A part that stands on the roof needs the building below it, and one that will not be
            // drawn must leave no hole.
            if (part->building->min_height_m <
                std::min(outline->height_m.value_or(default_height_m),
                         part->height_m.value_or(infinity))) {
                parts_of[outline].push_back(part);
            }
        }
    }
    const std::vector<std::pair<GroundedBuilding*, std::vector<const GroundedBuilding*>>> cuts(
        parts_of.begin(), parts_of.end());
    workers.for_each(cuts.size(), [&](std::size_t i) { cut_out(cuts[i].second, *cuts[i].first); });
}

}  // namespace cesium_terrain
