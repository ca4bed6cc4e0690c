#include "core/render/map/shadow_frame.hpp"

#include <map>

namespace cesium_terrain {
namespace {

constexpr double longest_m = 5000;

/// The way that shadows go, for each metre along the ground.
struct ShadowDirection {
    Vec2 pixels;
    double drop_m;
};

/// Of the sun's positions by day, the lowest in each degree of azimuth.
std::vector<ShadowDirection> shadow_directions(const Scene& scene, const GroundFrame& frame) {
    std::map<long, ShadowDirection> lowest;
    const auto add = [&](const Sun& sun) {
        const Vec3 to_sun = sun.seen_from(frame.axes);
        const double level = glm::length(Vec2(to_sun));
        if (to_sun.z > 0 && level > 1e-6) {
            const ShadowDirection direction{
                glm::inverse(frame.metres_per_pixel) * Vec2(to_sun) / -level, to_sun.z / level};
            ShadowDirection& kept =
                lowest.emplace(std::lround(SkyAngles::of(to_sun).azimuth_deg), direction)
                    .first->second;
            kept = direction.drop_m < kept.drop_m ? direction : kept;
        }
    };
    if (scene.beams.empty()) {
        add(scene.look.sun);
    }
    for (const Beam& beam : scene.beams) {
        if (beam.sun.is_true()) {
            add(beam.sun);
        }
    }
    std::vector<ShadowDirection> directions;
    directions.reserve(lowest.size());
    for (const auto& [azimuth_deg, direction] : lowest) {
        directions.push_back(direction);
    }
    return directions;
}

/// `box`, and all that it passes over on its way along `pixels`.
Box swept(Box box, Vec2 pixels) {
    box.add(Box{box.low + Vec3(pixels, 0), box.high + Vec3(pixels, 0)});
    return box;
}

bool holds(const Box& outer, const Box& inner) {
    return outer.low.x <= inner.low.x && outer.low.y <= inner.low.y &&
           outer.high.x >= inner.high.x && outer.high.y >= inner.high.y;
}

/// The ground in a box, coarsely.
class RoughGround {
public:
    RoughGround(const HeightField& terrain, const Box& box)
        : window_{box.low, Vec2(box.size()) / (side - 1.0), side, side}, heights_m_(side, side) {
        terrain.heights_on(window_, heights_m_.view());
        lowest_m_ = Interval().add(heights_m_.data(), heights_m_.size()).low;
    }

    float lowest_m() const { return lowest_m_; }

    float at(Vec2 pixel) const {
        const Vec2 place = (pixel - window_.origin) / window_.step;
        const Vec2 within = glm::clamp(place, 0.0, side - 1.001);
        return glm::distance(place, within) < 1 ? height_between(heights_m_, within) : no_value;
    }

    /// The farthest that a building's shadow lies on the ground, up to `reach_m`.
    double shadow_length_m(const Box& building, const ShadowDirection& direction,
                           double reach_m) const {
        constexpr int steps = 64;
        for (int step = steps; step > 0; --step) {
            const double run_m = reach_m * (step - 1) / steps;
            const double ray_m = building.high.z - run_m * direction.drop_m;
            for (const double x : {building.low.x, building.high.x}) {
                for (const double y : {building.low.y, building.high.y}) {
                    if (at(Vec2(x, y) + direction.pixels * run_m) < ray_m) {
                        return reach_m * step / steps;
                    }
                }
            }
        }
        return 0;
    }

private:
    static constexpr int side = 256;

    SampleWindow window_;
    Grid<float> heights_m_;
    float lowest_m_;
};

}  // namespace

Box frame_with_shadows(const Scene& scene, const Box& map, double longest_in_heights) {
    const Solids& buildings = scene.solids;
    const GroundFrame frame = scene.geometry->frame_at(map.centre());
    const std::vector<ShadowDirection> directions = shadow_directions(scene, frame);
    const auto reach_for = [&](double height_m) {
        return std::clamp(longest_in_heights * height_m, 0.0, longest_m);
    };

    Box within_reach = buildings.bounds();
    for (const ShadowDirection& direction : directions) {
        within_reach.add(
            swept(buildings.bounds(), direction.pixels * reach_for(buildings.bounds().size().z)));
    }
    if (holds(map, within_reach)) {
        return map;
    }

    if (const Box terrain = scene.terrain->bounds(); !terrain.empty()) {
        within_reach = {glm::max(within_reach.low, terrain.low),
                        glm::min(within_reach.high, terrain.high)};
    }
    const RoughGround ground(*scene.terrain, within_reach);
    Box shadows = map;
    for (const Solid& solid : buildings.buildings()) {
        const Box& box = buildings.box_of(solid);
        const double reach_m =
            reach_for(box.high.z - std::fmax(ground.at(box.centre()), buildings.bounds().low.z));
        for (const ShadowDirection& direction : directions) {
            const double own_m =
                std::min(reach_m, (box.high.z - ground.lowest_m()) / direction.drop_m);
            if (own_m > 0 && !holds(shadows, swept(box, direction.pixels * own_m))) {
                shadows.add(
                    swept(box, direction.pixels * ground.shadow_length_m(box, direction, own_m)));
            }
        }
    }
    // Each side that has grown gets a little room past the shadow's tip.
    const double margin = 0.03 * std::max(shadows.size().x, shadows.size().y);
    for (const int axis : {0, 1}) {
        shadows.low[axis] -= shadows.low[axis] < map.low[axis] ? margin : 0;
        shadows.high[axis] += shadows.high[axis] > map.high[axis] ? margin : 0;
    }
    return shadows;
}

}  // namespace cesium_terrain
