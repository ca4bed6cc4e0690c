#include "core/city/placement.hpp"

#include <iomanip>
#include <iterator>

#include "core/base/error.hpp"
#include "core/city/extrude.hpp"
#include "core/city/grounding.hpp"
#include "core/city/level_ground.hpp"
#include "core/city/parts.hpp"
#include "core/city/plan.hpp"
#include "core/city/roofs.hpp"

namespace cesium_terrain {
namespace {

/// A low building on a steep slope keeps this much above its highest ground.
constexpr double least_exposed_m = 2.5;

/// A solid that is this far from the ground is not just on a rough terrain model.
constexpr double misplaced_m = 8;

/// The thickness of a roof without walls.
constexpr double canopy_m = 0.5;

bool has_floor(const Building& building) {
    return !building.is_solid && (building.is_lifted() || building.is_canopy);
}

/// Makes the lowest ground under a model its level of 0. A model that is all above that level, as
/// when it is drawn at the site's heights, comes down.
void set_model_on_ground(const std::vector<GroundedBuilding*>& solids) {
    double ground_m = infinity;
    double bottom_m = infinity;
    for (const GroundedBuilding* solid : solids) {
        ground_m = std::min(ground_m, solid->lowest_ground_m);
        bottom_m = std::min(bottom_m, solid->box.low.z);
    }
    for (GroundedBuilding* solid : solids) {
        solid->lift_m = ground_m - std::max(bottom_m, 0.0);
    }
}

/// Throws if most of the solids float or are buried. Returns a warning if most are deep in
/// the ground.
std::string check_solids_meet_ground(const std::vector<GroundedBuilding*>& solids,
                                     double z_offset_m) {
    std::vector<double> gaps_m;
    std::size_t floating = 0;
    std::size_t buried = 0;
    for (const GroundedBuilding* grounded : solids) {
        const double bottom_m = grounded->box.low.z + grounded->lift_m;
        const double top_m = grounded->box.high.z + grounded->lift_m;
        gaps_m.push_back(bottom_m - grounded->lowest_ground_m);
        const bool is_buried = top_m < grounded->lowest_ground_m ||
                               -gaps_m.back() > std::max(misplaced_m, (top_m - bottom_m) / 2);
        floating += bottom_m > grounded->highest_ground_m + misplaced_m ? 1 : 0;
        buried += is_buried ? 1 : 0;
    }
    if (solids.empty()) {
        return "";
    }
    const auto median = gaps_m.begin() + std::ssize(gaps_m) / 2;
    std::nth_element(gaps_m.begin(), median, gaps_m.end());
    const std::string advice = concat(
        std::fixed, std::setprecision(1), "stand about ", std::abs(*median), " m ",
        *median > 0 ? "above" : "below", " the terrain",
        solids.front()->building->is_over_ground
            ? ". Give `MODEL_POSITION` a height, `GROUND=clamp` to set each on the ground"
            : concat(std::fixed, std::setprecision(1),
                     ", as happens between geoid and ellipsoid heights. Give `GROUND=clamp` to set "
                     "each on the ground, `Z_OFFSET=",
                     z_offset_m - *median, "` to move them all"),
        ", or `GROUND=keep`");
    if (2 * (floating + buried) > solids.size()) {
        throw Error(floating + buried, " of ", solids.size(), " solids would ",
                    floating > buried ? "float" : "be buried", ": they ", advice);
    }
    return *median < -misplaced_m ? "unless that is their basement, its solids " + advice : "";
}

/// Sets the lift of one layer's solids. Returns a warning about their heights, or nothing.
std::string lift_solids(const std::vector<GroundedBuilding*>& solids, Grounding grounding,
                        double z_offset_m, const Workers& workers) {
    if (grounding == Grounding::clamp) {
        for (GroundedBuilding* solid : solids) {
            solid->lift_m = solid->lowest_ground_m - solid->box.low.z;
        }
    } else if (!solids.empty() && solids.front()->building->is_over_ground) {
        set_model_on_ground(solids);
    } else if (grounding == Grounding::stand) {
        stand_on_level_ground(solids, workers);
    }
    for (GroundedBuilding* solid : solids) {
        solid->lift_m += z_offset_m;
    }
    return grounding == Grounding::check ? check_solids_meet_ground(solids, z_offset_m) : "";
}

Solid solid_for(const GroundedBuilding& grounded, double height_m, const BuildingColours& colours) {
    const Building& building = *grounded.building;
    const bool is_guessed = !building.is_solid && !grounded.height_m;
    return {.id = building.id,
            .paint = colours.paint_for(building, height_m, is_guessed),
            .sides = building.is_solid ? Sides::both : Sides::front,
            .kind = building.is_proposed ? SolidKind::proposed : SolidKind::building,
            .has_default_height = is_guessed};
}

/// Over its lowest ground.
double prism_height_m(const GroundedBuilding& grounded, const PlacementOptions& options) {
    return grounded.height_m.value_or(
        std::max(options.default_height_m, grounded.building->min_height_m + least_exposed_m));
}

/// Gives a footprint the roof that it is tagged with.
void pitch_roof(GroundedBuilding& grounded, const PlacementOptions& options) {
    const Building& building = *grounded.building;
    const Appearance* tags = building.appearance.get();
    if (tags == nullptr || tags->roof_shape == nullptr || building.is_solid || building.is_canopy) {
        return;
    }
    const double room_m = prism_height_m(grounded, options) - building.min_height_m;
    // A lifted part may be all roof, as a dome is. Anything else keeps walls of some height.
    const double most_m = tags->is_roof_extra || tags->roof_height_m || building.is_lifted()
                              ? room_m - 0.05
                              : room_m / 2;
    if (auto roof = shape_roof(grounded.mesh, *tags, most_m, options.metres_per_pixel)) {
        grounded.remainder = std::make_unique<Mesh>(std::move(roof->mesh));
        grounded.mesh = *grounded.remainder;
        grounded.walls = Extruder().count_walls(grounded.mesh);
        grounded.roof_m = roof->height_m;
        if (tags->is_roof_extra && grounded.height_m) {
            *grounded.height_m += roof->height_m;
        }
    }
}

/// Gives heights to the footprints that lack them, and returns how many got one.
std::size_t measure_heights(GroundedBatch& batch, const HeightRaster& raster,
                            const HeightField& terrain) {
    constexpr int probes = 64;
    std::vector<GroundedBuilding*> lacking = select_buildings(
        {&batch, 1},
        [](const Building& building) { return !building.is_solid && !building.height_m; });
    LargeVector<Vec2> places;
    for (const GroundedBuilding* grounded : lacking) {
        std::vector<Vec2> own = spread_over(grounded->mesh, probes);
        own.resize(probes, grounded->box.centre());
        places.insert(places.end(), own.begin(), own.end());
    }
    const Workers alone(1);
    const LargeVector<float> values = raster.values->heights_at(places, alone);
    const LargeVector<float> ground_m = terrain.heights_at(std::move(places), alone);
    std::size_t measured = 0;
    for (std::size_t first = 0; GroundedBuilding * grounded : lacking) {
        std::vector<float> roofs_m;
        for (std::size_t i = first; i < first + probes; ++i) {
            if (const float height_m = raster.over_ground_m(values[i], ground_m[i]);
                height_m >= RaisedCells::least_height_m && !std::isnan(ground_m[i])) {
                roofs_m.push_back(ground_m[i] + height_m);
            }
        }
        if (roofs_m.size() >= probes / 4) {
            std::ranges::sort(roofs_m);
            grounded->height_m = roofs_m[roofs_m.size() / 2] - grounded->lowest_ground_m;
            ++measured;
        }
        first += probes;
    }
    return measured;
}

Solids::Counts room_for(const GroundedBatch& batch) {
    Solids::Counts room{.solids = batch.buildings.size()};
    for (const GroundedBuilding& grounded : batch.buildings) {
        const bool is_prism = !grounded.building->is_solid;
        room.vertices += grounded.mesh.vertices.size() * (is_prism ? 2 : 1);
        room.triangles += grounded.mesh.triangles.size() * (has_floor(*grounded.building) ? 2 : 1) +
                          std::size_t{2} * grounded.walls;
    }
    return room;
}

/// Writes the solids of one batch into the room that was made for them.
class SolidBuilder {
public:
    SolidBuilder(const PlacementOptions& options, Solids& solids, Solids::Counts place)
        : options_(options), solids_(solids), place_(place) {}

    void add_solid(const GroundedBuilding& grounded) {
        const Vec3 shift(0, 0, grounded.lift_m);
        shifted_.resize(grounded.mesh.vertices.size());
        std::ranges::transform(grounded.mesh.vertices, shifted_.begin(),
                               [&shift](const Vec3& vertex) { return vertex + shift; });
        solids_.put(place_, {shifted_, grounded.mesh.triangles},
                    solid_for(grounded, grounded.box.size().z, options_.colours));
    }

    void add_prism(const GroundedBuilding& grounded) {
        const Building& building = *grounded.building;
        const double height_m = prism_height_m(grounded, options_);
        const double top_m =
            std::max(grounded.lowest_ground_m + height_m,
                     grounded.highest_ground_m + std::min(height_m, least_exposed_m));
        const double bottom_m = building.is_lifted()
                                    ? grounded.lowest_ground_m + building.min_height_m
                                : building.is_canopy ? top_m - canopy_m
                                                     : grounded.lowest_ground_m - foundation_m;
        solids_.put(place_,
                    extruder_.extrude(grounded.mesh, bottom_m, top_m, has_floor(building),
                                      grounded.roof_m > 0),
                    solid_for(grounded, height_m, options_.colours),
                    grounded.mesh.triangles.size());
    }

private:
    const PlacementOptions& options_;
    Solids& solids_;
    Solids::Counts place_;
    Extruder extruder_;
    std::vector<Vec3> shifted_;
};

}  // namespace

std::string BuildingCounts::summary() const {
    std::size_t total = 0;
    std::vector<std::string> reasons;
    for (const auto& [reason, count] : skipped) {
        total += count;
        reasons.push_back(concat(count, ' ', reason));
    }
    return concat(drawn, drawn == 1 ? " building" : " buildings", " drawn, ",
                  measured > 0 ? concat(measured, " with measured heights, ") : "", default_height,
                  " with the default height; ", total, " skipped",
                  total > 0 ? " (" + join(reasons, ", ") + ')' : "",
                  out_of_reach > 0 ? concat("; ", out_of_reach, " out of the map's reach") : "");
}

void BuildingCounts::add(const BuildingCounts& other) {
    drawn += other.drawn;
    default_height += other.default_height;
    measured += other.measured;
    out_of_reach += other.out_of_reach;
    for (const auto& [reason, count] : other.skipped) {
        skipped[reason] += count;
    }
    doubts.insert(other.doubts.begin(), other.doubts.end());
}

void place_buildings(std::vector<BuildingGroup> groups, const HeightField& terrain,
                     const PlacementOptions& options, const Workers& workers, Solids& solids,
                     BuildingCounts& counts) {
    std::vector<BuildingBatch> buildings;
    for (BuildingGroup& group : groups) {
        std::ranges::move(group.batches, std::back_inserter(buildings));
    }
    std::vector<GroundedBatch> batches = find_ground(buildings, terrain, workers);
    std::vector<BuildingCounts> batch_counts(batches.size());
    const auto skip = [&](std::size_t batch, const char* reason, auto&& applies) {
        if (const std::size_t count = std::erase_if(batches[batch].buildings, applies)) {
            batch_counts[batch].skipped[reason] += count;
        }
    };
    workers.for_each(batches.size(), [&](std::size_t i) {
        skip(i, "without an area",
             [](const GroundedBuilding& grounded) { return grounded.mesh.triangles.empty(); });
        skip(i, "underground", [](const GroundedBuilding& grounded) {
            return grounded.building->absence == Absence::underground;
        });
        skip(i, "tagged building=no", [](const GroundedBuilding& grounded) {
            return grounded.building->absence == Absence::no_building;
        });
        skip(i, "off the terrain",
             [](const GroundedBuilding& grounded) { return !grounded.has_ground(); });
        if (options.heights != nullptr) {
            batch_counts[i].measured = measure_heights(batches[i], *options.heights, terrain);
        }
    });
    // Beside solids with absolute heights, the offset corrects their datum. It must then not move
    // a model that was set on the ground.
    const bool has_datum = !select_buildings(batches, [](const Building& building) {
                                return building.is_solid && !building.is_over_ground;
                            }).empty();
    std::vector<FileBuildings> files;
    for (std::size_t first = 0; const BuildingGroup& group : groups) {
        const auto own = std::span(batches).subspan(first, group.batches.size());
        const std::vector<GroundedBuilding*> bodies =
            select_buildings(own, [](const Building& building) { return building.is_solid; });
        const bool stays = has_datum && !bodies.empty() && bodies.front()->building->is_over_ground;
        const std::string doubt = about(group.name, [&] {
            return lift_solids(bodies, options.grounding, stays ? 0 : options.z_offset_m, workers);
        });
        if (!doubt.empty()) {
            counts.doubts.emplace(group.name, doubt);
        }
        files.push_back({group.name, own});
        first += own.size();
    }
    cut_parts_out_of_outlines(files, options.default_height_m, workers);

    std::vector<Solids::Counts> room(batches.size());
    workers.for_each(batches.size(), [&](std::size_t i) {
        skip(i, "replaced by their parts",
             [](const GroundedBuilding& grounded) { return grounded.is_replaced; });
        skip(i, "no higher than their min_height", [](const GroundedBuilding& grounded) {
            return !grounded.building->is_solid &&
                   grounded.height_m.value_or(infinity) <= grounded.building->min_height_m;
        });
        for (GroundedBuilding& grounded : batches[i].buildings) {
            pitch_roof(grounded, options);
        }
        room[i] = room_for(batches[i]);
    });
    const std::vector<Solids::Counts> places = solids.make_room(std::move(room));
    workers.for_each(batches.size(), [&](std::size_t i) {
        const GroundedBatch batch = std::move(batches[i]);
        SolidBuilder builder(options, solids, places[i]);
        for (const GroundedBuilding& grounded : batch.buildings) {
            grounded.building->is_solid ? builder.add_solid(grounded) : builder.add_prism(grounded);
            batch_counts[i].default_height +=
                !grounded.building->is_solid && !grounded.height_m ? 1 : 0;
        }
        batch_counts[i].drawn = batch.buildings.size();
    });
    std::ranges::for_each(batch_counts, [&counts](const BuildingCounts& own) { counts.add(own); });
}

}  // namespace cesium_terrain
