#include "gdal_driver/jobs/view/view_job.hpp"

#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/jobs/scene/load_scene.hpp"
#include "gdal_driver/jobs/scene/scene_checks.hpp"
#include "gdal_driver/jobs/view/line_reader.hpp"
#include "gdal_driver/jobs/view/world_mapping.hpp"

namespace cesium_terrain {
namespace {

std::optional<Vec3> point_of(const std::optional<Place>& place, double usual_height_m) {
    return place ? std::optional(Vec3(place->lon_lat_deg, place->height_m.value_or(usual_height_m)))
                 : std::nullopt;
}

/// In degrees. The middle of a ring around a pole is that pole.
Vec2 middle_of(const MapGrid& grid, const GridMapping& to_degrees) {
    Vec2 middle = grid.centre_pixel();
    to_degrees.apply({&middle, 1});
    return grid.circles_globe() && std::abs(middle.y) > 60 ? Vec2(0, std::copysign(90, middle.y))
                                                           : middle;
}

/// Points spread over the map's ground, in the world.
std::vector<Vec3> ground_of(const LoadedScene& loaded, const GridMapping& to_degrees,
                            const World& world) {
    constexpr int side = 21;
    const SampleWindow window = loaded.spread(side);
    const Grid<float> ground_m = loaded.ground_m(window);
    std::vector<Vec3> points;
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            Vec2 place = window.at(x, y);
            to_degrees.apply({&place, 1});
            if (const float height_m = ground_m.at(x, y); std::isfinite(place.x)) {
                points.push_back(world.point({place, std::isnan(height_m) ? 0 : height_m}));
            }
        }
    }
    return points;
}

/// The mean height of the map's ground, or 0 if it has none.
double mean_ground_m(const LoadedScene& loaded) {
    double sum_m = 0;
    int count = 0;
    for (const float height_m : loaded.ground_m(loaded.spread(21))) {
        sum_m += std::isnan(height_m) ? 0 : height_m;
        count += std::isnan(height_m) ? 0 : 1;
    }
    return sum_m / std::max(1, count);
}

bool is_town(const Solids& buildings) {
    return buildings.buildings().size() > 100;
}

/// The corners of what shows of each building; in a town, only two opposite ones.
std::vector<Vec3> corners_of(const Solids& buildings) {
    const int step = is_town(buildings) ? 7 : 1;
    std::vector<Vec3> points;
    points.reserve(2 * buildings.size());
    for (const Solid& solid : buildings.buildings()) {
        const Box& box = buildings.box_of(solid);
        for (int i = 0; i < 8 && !box.empty(); i += step) {
            points.emplace_back((i & 1) == 0 ? box.low.x : box.high.x,
                                (i & 2) == 0 ? box.high.y : box.low.y,
                                (i & 4) == 0 ? box.centre().z : box.high.z);
        }
    }
    return points;
}

}  // namespace

ViewJob::ViewJob(ViewRequest request, Context context)
    : request_(std::move(request)), context_(std::move(context)) {
    constexpr double eye_level_m = 1.7;
    const auto target = point_of(request_.target, 0);
    const auto eye = point_of(request_.eye, eye_level_m);

    LoadedScene loaded = load_scene(request_, context_);
    if (loaded.grid.crs.IsEmpty() || loaded.grid.crs.IsLocal() != 0) {
        throw Error("a view needs to know where on Earth the scene is, but its CRS does not say");
    }
    const GridMapping to_degrees(loaded.grid, coordinates_of(crs_from_epsg(4326)));
    SceneChecks{request_, context_}.drape(loaded, SceneChecks::Sight::whole_terrain);
    const Vec3 aim_point = target.value_or(Vec3(middle_of(loaded.grid, to_degrees), 0));
    world_.emplace(Vec2(eye.value_or(aim_point)), request_.exaggeration);

    Scene& scene = loaded.scene;
    move_buildings_to_world(loaded, *world_, context_.workers());
    const std::vector<Vec3> subject = !scene.solids.buildings().empty()
                                          ? corners_of(scene.solids)
                                          : ground_of(loaded, to_degrees, *world_);
    // A middle that lies on a void, or past the terrain's edge, is level with the ground around it.
    const bool is_on_void =
        !target &&
        std::isnan(
            scene.terrain->heights_at({loaded.grid.centre_pixel()}, context_.workers()).front());
    const double void_m = is_on_void ? mean_ground_m(loaded) : 0;
    lay_whole_ground(graticule_grid(*world_), request_, context_, loaded);
    Segments lines = read_lines(request_, *scene.terrain, *world_, context_.workers());
    view_ = std::make_unique<View>(std::move(scene), *world_, std::move(lines), request_.style,
                                   context_);
    files_ = request_.line_files;
    files_.insert(files_.end(), loaded.files.begin(), loaded.files.end());
    building_summary_ = contents_summary([&](const char* name) { return loaded.metadata[name]; });

    if (eye) {
        eye_ = world_->point(*eye + Vec3(0, 0, ground_m(*eye, 0)));
    }
    aim(subject, aim_point, void_m);
}

double ViewJob::ground_m(Vec2 lon_lat, double otherwise_m) const {
    const float height_m =
        view_->scene()
            .terrain->heights_at({degrees_to_raster(*world_, lon_lat)}, context_.workers())
            .front();
    return std::isnan(height_m) ? otherwise_m : height_m;
}

void ViewJob::aim(const std::vector<Vec3>& subject, const Vec3& middle, double void_m) {
    const double middle_m = ground_m(middle, void_m);
    target_ = world_->point(middle + Vec3(0, 0, middle_m));

    Box box;
    std::ranges::for_each(subject, [&box](const Vec3& p) { box.add(p); });
    const double reach_m = glm::length(box.size()) / 2;

    // Seen from below, a slope shows all that stands on it.
    Vec2 uphill = Vec2(0.35, 1) * (0.002 * reach_m);
    const bool is_globe = reach_m > earth_radius_m / 4;
    for (int azimuth_deg = 0; azimuth_deg < 360 && !is_globe; azimuth_deg += 30) {
        const Vec3 outwards = SkyAngles{double(azimuth_deg), 0}.direction();
        uphill += Vec2(outwards) *
                  ground_m(world_->lon_lat_height(target_ + outwards * (0.6 * reach_m)), middle_m) /
                  12.0;
    }
    facing_ = is_globe ? SkyAngles{0, -90} : SkyAngles{SkyAngles::of({uphill, 0}).azimuth_deg, -30};
    if (eye_ && glm::distance(Vec2(*eye_), Vec2(target_)) > 1) {
        facing_ = SkyAngles::of(target_ - *eye_);
    }
    facing_.azimuth_deg = request_.heading_deg.value_or(facing_.azimuth_deg);
    const bool looks_ahead = eye_ && request_.heading_deg && !request_.target;
    facing_.altitude_deg = request_.pitch_deg.value_or(looks_ahead ? 0 : facing_.altitude_deg);

    // The outermost few buildings of a town may be cut, so that the rest are larger.
    const double fitting_m = Camera::distance_to_fit(subject, target_, facing_, request_.lens) *
                             (is_town(view_->scene().solids) ? 0.92 : 1.1);
    distance_m_ = request_.distance_m.value_or(eye_ ? std::max(1.0, glm::distance(*eye_, target_))
                                                    : fitting_m);
}

Camera ViewJob::camera_for(double heading_deg) const {
    const SkyAngles facing{heading_deg, facing_.altitude_deg};
    const Vec3 eye = eye_.value_or(target_ - facing.direction() * distance_m_);
    const Vec3 place = world_->lon_lat_height(eye);
    // Beyond the terrain, the ground is at sea level, or at the target's if that is lower.
    const double beyond_m = std::min(0.0, ground_m(world_->lon_lat_height(target_), 0));
    if (const double depth_m = ground_m(place, beyond_m) - place.z; depth_m > 1e-3) {
        throw Error("the camera is ", std::ceil(depth_m), " m under the ground at longitude ",
                    place.x, ", latitude ", place.y,
                    eye_ ? "; EYE's height counts from the ground"
                         : "; look down more steeply, with a negative PITCH such as -40");
    }
    return {eye, facing, distance_m_, request_.lens};
}

GDALDatasetUniquePtr ViewJob::draw(int frame) {
    const auto& last_time = request_.last_time;
    const int count = request_.frame_count.value_or(1);
    const Camera camera = camera_for(facing_.azimuth_deg + (last_time ? 0 : 360.0 * frame / count));

    // Unless told otherwise, the sun is over the viewer's left shoulder.
    const Vec2 place = lon_lat_of(world_->axes());
    Sun sun = request_.sun.position(place, {facing_.azimuth_deg + 240, 38});
    if (last_time) {
        const Clock clock = request_.sun.clock();
        sun = request_.sun.position_at(
            std::lerp(clock.unix_s(request_.sun.time->begin, place.x),
                      clock.unix_s(*last_time, place.x), double(frame) / std::max(1, count - 1)),
            place);
    }
    const SkyAngles angles = SkyAngles::of(sun.seen_from(world_->axes()));
    return memory_raster(
        view_->draw(camera, sun, request_.lights.lighting(true, angles), context_.workers()));
}

}  // namespace cesium_terrain
