#include "core/buildings/placement.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "core/buildings/extrude.hpp"
#include "core/buildings/triangulate.hpp"
#include "core/error.hpp"

namespace cesium_terrain {
namespace {

/// A low building on a steep slope keeps this much above its highest ground.
constexpr double least_exposed_m = 2.5;

/// Walls go on below the lowest ground that was found, since it is only probed.
constexpr double foundation_m = 10;

/// A solid that is this far from the ground is not just on a rough terrain model.
constexpr double misplaced_m = 8;

/// A building on its way to becoming a Solid.
struct Site {
    const Building* building = nullptr;
    Mesh mesh;
    Box box;
    std::optional<double> height_m;
    double lowest_ground_m = infinity;
    double highest_ground_m = -infinity;
    bool is_replaced = false;

    bool has_ground() const { return lowest_ground_m <= highest_ground_m; }
};

Site survey(const Building& building) {
    Site site{.building = &building, .height_m = building.height_m};
    for (const Face& face : building.faces) {
        const auto is_lost = [](const Ring& ring) {
            return std::any_of(ring.begin(), ring.end(),
                               [](const Vec3& p) { return !std::isfinite(p.x + p.y + p.z); });
        };
        if (std::none_of(face.begin(), face.end(), is_lost)) {
            add_triangles(face, building.is_solid ? main_axis(face) : 2, site.mesh);
        }
    }
    for (const Vec3& vertex : site.mesh.vertices) {
        site.box.add(vertex);
    }
    return site;
}

/// The corners, and points along a footprint's longer walls.
void add_probes(const Site& site, double post_spacing, std::vector<Vec2>& probes) {
    if (site.building->is_solid) {
        probes.insert(probes.end(), site.mesh.vertices.begin(), site.mesh.vertices.end());
        return;
    }
    const double spacing = std::max(8 * post_spacing, glm::length(Vec2(site.box.size())) / 64);
    for (const Face& face : site.building->faces) {
        const Ring& ring = face.front();
        for (std::size_t i = 0; i < ring.size(); ++i) {
            const Vec2 from = ring[i];
            const Vec2 to = ring[(i + 1) % ring.size()];
            const int pieces =
                from == to ? 0 : int(std::min(999.0, glm::distance(from, to) / spacing)) + 1;
            for (int piece = 0; piece < pieces && pieces < 1000; ++piece) {
                probes.push_back(glm::mix(from, to, double(piece) / pieces));
            }
        }
    }
}

void find_ground(std::vector<Site>& sites, const RasterSource& terrain, const Workers& workers) {
    std::vector<Vec2> probes;
    std::vector<std::size_t> ends(sites.size() + 1);
    const double post_spacing = terrain.post_spacing();
    for (std::size_t i = 0; i < sites.size(); ++i) {
        add_probes(sites[i], post_spacing, probes);
        ends[i + 1] = probes.size();
    }
    const std::vector<float> heights_m = terrain.heights_at(probes, workers);
    workers.for_each(sites.size(), [&](std::size_t i) {
        for (std::size_t probe = ends[i]; probe < ends[i + 1]; ++probe) {
            // In this order, NaN changes neither.
            sites[i].lowest_ground_m = std::min<double>(sites[i].lowest_ground_m, heights_m[probe]);
            sites[i].highest_ground_m =
                std::max<double>(sites[i].highest_ground_m, heights_m[probe]);
        }
    });
}

/// The middle of the largest triangle.
Vec2 inner_point(const Mesh& footprint) {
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

bool covers(const Mesh& footprint, Vec2 point) {
    for (std::size_t t = 0; t < footprint.triangles.size(); ++t) {
        const auto [a, b, c] = footprint.corners(t);
        if (twice_area(a, b, point) >= 0 && twice_area(b, c, point) >= 0 &&
            twice_area(c, a, point) >= 0) {
            return true;
        }
    }
    return false;
}

/// Parts take their outline's ground, so that they stack, and its height if they have none.
void replace_outlines_by_parts(std::vector<Site>& sites, const Workers& workers) {
    const auto is_part = [](const Site& site) {
        return site.building->is_part && !site.building->is_solid;
    };
    if (std::none_of(sites.begin(), sites.end(), is_part)) {
        return;
    }
    std::vector<Site*> outlines;
    std::vector<Box> boxes;
    for (Site& site : sites) {
        if (!site.building->is_part && !site.building->is_solid) {
            outlines.push_back(&site);
            boxes.push_back(site.box);
        }
    }
    const BoxTree tree(boxes, workers);
    for (Site& part : sites) {
        if (!is_part(part)) {
            continue;
        }
        const Vec3 point(inner_point(part.mesh), 0);
        Site* smallest = nullptr;
        tree.search(
            [&](const Box& box) {
                return box.overlaps_in_plan({point, point});
            },
            [&](std::uint32_t i, const Box&) {
                const auto size = [](const Site* site) {
                    return site->box.size().x * site->box.size().y;
                };
                if (covers(outlines[i]->mesh, point) &&
                    (smallest == nullptr || size(outlines[i]) < size(smallest))) {
                    smallest = outlines[i];
                }
            });
        if (smallest != nullptr) {
            smallest->is_replaced = true;
            part.lowest_ground_m = smallest->lowest_ground_m;
            part.height_m = part.height_m ? part.height_m : smallest->height_m;
        }
    }
}

void check_solids_meet_ground(const std::vector<Site>& sites, double z_offset_m) {
    std::vector<double> gaps_m;
    std::size_t floating = 0;
    std::size_t buried = 0;
    for (const Site& site : sites) {
        if (site.building->is_solid) {
            const double bottom_m = site.box.low.z + z_offset_m;
            const double top_m = site.box.high.z + z_offset_m;
            gaps_m.push_back(bottom_m - site.lowest_ground_m);
            floating += bottom_m > site.highest_ground_m + misplaced_m ? 1 : 0;
            buried += top_m < site.lowest_ground_m ||
                              -gaps_m.back() > std::max(misplaced_m, (top_m - bottom_m) / 2)
                          ? 1
                          : 0;
        }
    }
    if (2 * (floating + buried) <= gaps_m.size()) {
        return;
    }
    const auto median = gaps_m.begin() + std::ssize(gaps_m) / 2;
    std::nth_element(gaps_m.begin(), median, gaps_m.end());
    throw Error(
        std::fixed, std::setprecision(1), floating + buried, " of ", gaps_m.size(),
        " solids would ", floating > buried ? "float" : "be buried", ": they stand about ",
        std::abs(*median), " m ", *median > 0 ? "above" : "below",
        " the terrain, as happens between geoid and ellipsoid heights. Give --ground clamp to set "
        "each on the ground, --z-offset ",
        z_offset_m - *median, " to move them all, or --ground keep");
}

Colour colour_of(const Building& building, double height_m, const Ramp& ramp) {
    // The same scale for every town, from a shed to a tower.
    return building.colour.value_or(ramp.at(float(std::log(height_m / 4) / std::log(100.0 / 4))));
}

void add_solid(Site& site, const PlacementOptions& options, Solids& solids) {
    const bool clamps = options.grounding == Grounding::clamp;
    const double shift_m =
        options.z_offset_m + (clamps ? site.lowest_ground_m - site.box.low.z : 0);
    for (Vec3& vertex : site.mesh.vertices) {
        vertex.z += shift_m;
    }
    solids.add(site.mesh,
               {site.building->id, colour_of(*site.building, site.box.size().z, options.colours),
                Sides::both});
}

void add_prism(const Site& site, const PlacementOptions& options, Extruder& extruder,
               Solids& solids) {
    const double min_height_m = site.building->min_height_m;
    const double height_m =
        site.height_m.value_or(std::max(options.default_height_m, min_height_m + least_exposed_m));
    const bool is_lifted = min_height_m > 0;
    const double bottom_m = site.lowest_ground_m + (is_lifted ? min_height_m : -foundation_m);
    const double top_m = std::max(site.lowest_ground_m + height_m,
                                  site.highest_ground_m + std::min(height_m, least_exposed_m));
    solids.add(
        extruder.extrude(site.mesh, bottom_m, top_m, is_lifted),
        {site.building->id, colour_of(*site.building, height_m, options.colours), Sides::front},
        site.mesh.triangles.size());
}

void raise_solids(std::span<Site> sites, const PlacementOptions& options, Solids& solids) {
    // A prism has twice its footprint's corners, two triangles for each wall, and perhaps a floor.
    std::size_t vertices = 0;
    std::size_t triangles = 0;
    for (const Site& site : sites) {
        vertices += 2 * site.mesh.vertices.size();
        triangles += 2 * (site.mesh.triangles.size() + site.mesh.vertices.size());
    }
    solids.make_room(sites.size(), vertices, triangles);

    Extruder extruder;
    for (Site& site : sites) {
        if (site.building->is_solid) {
            add_solid(site, options, solids);
        } else {
            add_prism(site, options, extruder, solids);
        }
    }
}

}  // namespace

std::string Tally::summary() const {
    std::size_t total = 0;
    std::vector<std::string> reasons;
    for (const auto& [reason, count] : skipped) {
        total += count;
        reasons.push_back(concat(count, ' ', reason));
    }
    return concat(drawn, drawn == 1 ? " building" : " buildings", " drawn, ", default_height,
                  " with the default height; ", total, " skipped",
                  total > 0 ? " (" + join(reasons, ", ") + ')' : "");
}

void place_buildings(const std::vector<Building>& buildings, const RasterSource& terrain,
                     const PlacementOptions& options, const Workers& workers, Solids& solids,
                     Tally& tally) {
    std::vector<Site> sites(buildings.size());
    workers.for_each(sites.size(), [&](std::size_t i) { sites[i] = survey(buildings[i]); });
    const auto skip = [&](const char* reason, auto&& applies) {
        if (const std::size_t count = std::erase_if(sites, applies)) {
            tally.skipped[reason] += count;
        }
    };
    skip("without an area", [](const Site& site) { return site.mesh.triangles.empty(); });
    find_ground(sites, terrain, workers);
    skip("off the terrain", [](const Site& site) { return !site.has_ground(); });
    replace_outlines_by_parts(sites, workers);
    skip("replaced by their parts", [](const Site& site) { return site.is_replaced; });
    if (options.grounding == Grounding::check) {
        check_solids_meet_ground(sites, options.z_offset_m);
    }
    skip("no higher than their min_height", [](const Site& site) {
        return !site.building->is_solid &&
               site.height_m.value_or(infinity) <= site.building->min_height_m;
    });
    tally.drawn += sites.size();
    tally.default_height += std::count_if(sites.begin(), sites.end(), [](const Site& site) {
        return !site.building->is_solid && !site.height_m;
    });
    raise_solids(sites, options, solids);
}

}  // namespace cesium_terrain
