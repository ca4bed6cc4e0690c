#include "core/render/study/neighbours.hpp"

#include <map>

#include "core/city/plan.hpp"
#include "core/light/solid_shadows.hpp"
#include "core/render/study/ground_loss.hpp"

namespace cesium_terrain {
namespace {

SunChange change_at(double before_h, double after_h, double threshold_h, double area_m2) {
    const auto share = [&](double hours) {
        return hours > threshold_h - GroundLoss::least_h ? 1.0 : 0.0;
    };
    const double lost_h = std::max(0.0, before_h - after_h);
    return {area_m2,
            before_h,
            after_h,
            share(before_h),
            share(after_h),
            lost_h,
            lost_h > GroundLoss::least_h ? 1.0 : 0.0};
}

/// The buildings on which a shadow of the site may fall, by squares of the map.
std::vector<std::vector<const Solid*>> within_reach(const Comparison& comparison,
                                                    std::span<const StudyDay> days) {
    const GroundFrame frame =
        comparison.shared().geometry->frame_at(comparison.proposed().bounds().centre());
    std::vector<Vec3> suns;
    for (const StudyDay& day : days) {
        for (const Beam& beam : day.beams) {
            suns.push_back(beam.sun.seen_from(frame.axes));
        }
    }
    const auto may_change = [&](const Box& box) {
        return std::ranges::any_of(suns, [&](const Vec3& to_sun) {
            return may_shade(comparison.proposed().bounds(), box,
                             glm::dmat3(frame.metres_per_pixel), to_sun) ||
                   may_shade(comparison.removed().bounds(), box, glm::dmat3(frame.metres_per_pixel),
                             to_sun);
        });
    };
    const Solids& solids = comparison.shared().solids;
    std::map<std::pair<double, double>, std::vector<const Solid*>> squares;
    for (const Solid& building : solids.buildings()) {
        if (const Box& box = solids.box_of(building); may_change(box)) {
            const Vec2 square = glm::floor(Vec2(box.centre()) / 512.0);
            squares[{square.y, square.x}].push_back(&building);
        }
    }
    std::vector<std::vector<const Solid*>> groups;
    groups.reserve(squares.size());
    for (auto& [square, buildings] : squares) {
        groups.push_back(std::move(buildings));
    }
    return groups;
}

std::vector<Neighbour> changed_among(const std::vector<const Solid*>& buildings,
                                     const Comparison& comparison, std::span<const StudyDay> days,
                                     double spacing_m, double threshold_h, const Context& context) {
    std::vector<Neighbour> found;
    std::vector<SensorGroup> groups;
    for (const Solid* building : buildings) {
        Neighbour& neighbour = found.emplace_back(
            Neighbour{.building = building, .days = std::vector<SunChange>(days.size())});
        for (Facade& facade : comparison.town().facades_of(*building, {.spacing_m = spacing_m})) {
            neighbour.walls.push_back({facade.ends, SkyAngles::of(facade.normal).azimuth_deg});
            groups.push_back({std::move(facade.sensors), facade.cell_area_m2});
        }
    }
    std::vector<std::vector<SunChange>> changes =
        compare_sun(comparison, groups, days, threshold_h, context);
    auto change = changes.begin();
    for (Neighbour& neighbour : found) {
        for (Neighbour::Wall& wall : neighbour.walls) {
            wall.days = std::move(*change++);
            for (std::size_t day = 0; day < days.size(); ++day) {
                neighbour.days[day].add(wall.days[day]);
            }
        }
        std::erase_if(neighbour.walls, [](const Neighbour::Wall& wall) {
            return std::ranges::none_of(wall.days, &SunChange::is_changed);
        });
        if (!neighbour.walls.empty()) {
            neighbour.footprint =
                footprint_of(comparison.shared().solids.mesh_of(*neighbour.building));
        }
    }
    std::erase_if(found, [](const Neighbour& neighbour) { return neighbour.walls.empty(); });
    return found;
}

}  // namespace

void SunChange::add(const SunChange& other) {
    area_m2 += other.area_m2;
    for (const auto mean : {&SunChange::before_h, &SunChange::after_h, &SunChange::share_before,
                            &SunChange::share_after, &SunChange::share_losing}) {
        this->*mean += (other.*mean - this->*mean) * other.area_m2 / area_m2;
    }
    most_lost_h = std::max(most_lost_h, other.most_lost_h);
}

std::vector<std::vector<SunChange>> compare_sun(const Comparison& comparison,
                                                std::span<const SensorGroup> groups,
                                                std::span<const StudyDay> days, double threshold_h,
                                                const Context& context) {
    std::vector<Sensor> sensors;
    for (const SensorGroup& group : groups) {
        sensors.insert(sensors.end(), group.sensors.begin(), group.sensors.end());
    }
    std::vector<std::vector<SunChange>> changes(groups.size(), std::vector<SunChange>(days.size()));
    for (std::size_t day = 0; day < days.size(); ++day) {
        const auto hours = receive(
            sensors, days[day].beams, Incidence::any, comparison.surroundings(),
            context.part(double(day) / double(days.size()), double(day + 1) / double(days.size())));
        for (std::size_t group = 0, i = 0; group < groups.size(); ++group) {
            for (const Sensor& sensor : groups[group].sensors) {
                const double after_h =
                    is_inside(comparison.proposed(), sensor.place) ? 0 : hours[1][i].sum;
                changes[group][day].add(
                    change_at(hours[0][i++].sum, after_h, threshold_h, groups[group].cell_area_m2));
            }
        }
    }
    return changes;
}

SensorGroup sensors_over(const Comparison& comparison, const std::vector<Face>& area) {
    constexpr double above_m = 0.02;
    const LooseSolid plan = flat_solid(area);
    const MeshView mesh{plan.vertices, plan.triangles};
    const double pixel_m =
        comparison.shared().geometry->frame_at(box_of(area).centre()).pixel_size_m();
    const double area_m2 = area_in_plan(mesh) * pixel_m * pixel_m;
    const std::vector<Vec2> places = spread_over(mesh, int(std::clamp(2 * area_m2, 200.0, 2500.0)));
    const LargeVector<float> ground_m =
        comparison.shared().terrain->heights_at({places.begin(), places.end()}, Workers(1));
    std::vector<Sensor> on_ground;
    std::vector<Sensor> on_roofs;
    for (std::size_t i = 0; i < places.size(); ++i) {
        if (std::isnan(ground_m[i]) || roof_over(comparison.removed(), places[i])) {
            continue;
        }
        const Vec3 foot(places[i], ground_m[i] + above_m);
        if (is_inside(comparison.shared().solids, foot)) {
            on_roofs.push_back(
                {{places[i],
                  roof_over(comparison.shared().solids, places[i]).value_or(foot.z) + above_m}});
        } else {
            on_ground.push_back({foot});
        }
    }
    return {9 * on_ground.size() >= on_roofs.size() ? on_ground : on_roofs,
            area_m2 / double(std::max<std::size_t>(1, places.size()))};
}

std::vector<Neighbour> find_neighbours(const Comparison& comparison, std::span<const StudyDay> days,
                                       double spacing_m, double threshold_h,
                                       const Context& context) {
    const std::vector<std::vector<const Solid*>> squares = within_reach(comparison, days);
    std::vector<std::vector<Neighbour>> found(squares.size());
    context.progress.for_each(context.workers(), squares.size(), [&](std::size_t i) {
        found[i] =
            changed_among(squares[i], comparison, days, spacing_m, threshold_h, context.alone());
    });
    std::vector<Neighbour> all;
    for (std::vector<Neighbour>& some : found) {
        std::ranges::move(some, std::back_inserter(all));
    }
    std::ranges::sort(all, std::less(), &Neighbour::building);
    return all;
}

}  // namespace cesium_terrain
