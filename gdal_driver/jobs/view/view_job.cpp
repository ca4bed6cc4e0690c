#include "gdal_driver/jobs/view/view_job.hpp"

#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/jobs/scene/load_scene.hpp"
#include "gdal_driver/jobs/scene/scene_checks.hpp"
#include "gdal_driver/jobs/scene/scene_look.hpp"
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

struct Base {
    double height_m;  ///< A little under the lowest ground.
    double across_m;
};

/// That of the whole terrain, unless it has no end.
std::optional<Base> base_of(LoadedScene& loaded, double exaggeration, const Context& context) {
    TerrainInput& terrain = loaded.terrain;
    if (!terrain.dataset) {
        return std::nullopt;
    }
    const MapGrid whole = MapGrid::of(*terrain.dataset);
    constexpr int side = 128;
    const Vec2 step = Vec2(whole.width, whole.height) / double(side);
    Grid<float> ground_m(side, side);
    loaded.scene.terrain.reset();
    terrain.height_field(whole, context)
        ->heights_on({step / 2.0, step, side, side}, ground_m.view());
    const double lowest_m = std::max(Interval().add(ground_m.data(), ground_m.size()).low,
                                     loaded.scene.sea.level_m.value_or(-infinity));
    const double across_m =
        side *
        CrsGeometry(whole, North::grid).frame_at(whole.centre_pixel()).scaled(step).pixel_size_m();
    return std::isfinite(lowest_m + across_m)
               ? std::optional(
                     Base{lowest_m - std::min(0.03 * across_m, 60'000.0) / exaggeration, across_m})
               : std::nullopt;
}

/// A window of a view's raster space around one of the map's.
SampleWindow on_graticule(const SampleWindow& window, const GridMapping& to_degrees,
                          const World& world) {
    Grid<Vec2> places =
        SampleWindow{window.origin, window.step * (window.width / 8.0), 9, 9}.places();
    to_degrees.apply({places.data(), places.size()});
    std::ranges::for_each(places, [&](Vec2& place) { place = degrees_to_raster(world, place); });
    const Box box = box_of({places.data(), places.size()});
    return {box.low, glm::max(Vec2(box.size()), 1e-9) / double(window.width), window.width,
            window.height};
}

}  // namespace

ViewJob::ViewJob(ViewRequest request, Context context)
    : request_(std::move(request)), context_(std::move(context)) {
    constexpr double eye_level_m = 1.7;
    const auto target = point_of(request_.target, 0);
    const auto eye = point_of(request_.eye, eye_level_m);

    const bool has_layer = !request_.layer->is_in_colour();
    SceneRequest shown = request_;
    if (has_layer) {
        shown.sun.time.reset();
        shown.shadows = false;
    }
    LoadedScene loaded = load_scene(shown, context_);
    if (loaded.grid.crs.IsEmpty() || loaded.grid.crs.IsLocal() != 0) {
        throw Error("a view needs to know where on Earth the scene is, but its CRS does not say");
    }
    const GridMapping to_degrees(loaded.grid, coordinates_of(crs_from_epsg(4326)));
    SceneChecks{request_, context_}.drape(loaded, SceneChecks::Sight::whole_terrain);
    const Vec2 middle_deg = middle_of(loaded.grid, to_degrees);
    world_.emplace(Vec2(eye.value_or(target.value_or(Vec3(middle_deg, 0)))), request_.exaggeration);
    if (has_layer) {
        layer_.emplace(request_, *world_, context_);
    }

    Scene& scene = loaded.scene;
    const bool frames_buildings = !scene.solids.buildings().empty() && !request_.grid.extent;
    const bool frames_all = !frames_buildings && !request_.grid.extent;
    const SampleWindow surroundings = look_window(loaded, frames_all ? 1 : 2);
    choose_look(shown, surroundings, loaded);
    caption_ = layer_ ? layer_->caption() : caption_of(shown, loaded);
    if (request_.exaggeration != 1) {
        caption_.credit +=
            concat(caption_.credit.empty() ? "" : " · ", "Heights × ", request_.exaggeration);
    }
    ViewExtras extras{.footings = move_buildings_to_world(loaded, *world_, context_.workers())};
    // A middle that lies on a void, or past the terrain's edge, is level with the ground around it.
    const bool is_on_void =
        !target &&
        std::isnan(
            scene.terrain->heights_at({loaded.grid.centre_pixel()}, context_.workers()).front());
    const double void_m = is_on_void ? mean_ground_m(loaded) : 0;
    ViewSubject ground = ground_subject(loaded, to_degrees, *world_);
    const bool frames_proposal = request_.layer == &ViewRequest::hours_lost;
    ViewSubject subject = !frames_buildings ? ground
                          : frames_proposal ? proposal_subject(scene.solids, *world_)
                                            : building_subject(scene.solids, *world_);
    const std::optional<Base> base = base_of(loaded, request_.exaggeration, context_);

    lay_whole_ground(graticule_grid(*world_), shown, context_, loaded);
    fill_sea(on_graticule(surroundings, to_degrees, *world_), scene);
    scene.geometry.reset();
    if (base && request_.has_base && !scene.is_worldwide) {
        scene.look.base_m = base->height_m;
        // A terrain that is little larger than what stands on it is shown whole, like a model.
        if (frames_all || (frames_buildings && base->across_m < subject.reach_m() * 2)) {
            ground.add_base(base->height_m, *world_);
            subject.points.insert(subject.points.end(), ground.points.begin(), ground.points.end());
            subject.margin = ground.margin;
        }
    }
    extras.lines = read_lines(request_, *scene.terrain, *world_, context_.workers());
    view_ = std::make_unique<View>(std::move(scene), *world_, std::move(extras), request_.style,
                                   context_);
    files_ = request_.line_files;
    files_.insert(files_.end(), loaded.files.begin(), loaded.files.end());
    building_summary_ = contents_summary([&](const char* name) { return loaded.metadata[name]; });

    if (eye) {
        eye_ = world_->point(*eye + Vec3(0, 0, ground_m(*eye, 0)));
    }
    if (subject.middle_deg && !frames_proposal && !target && !eye) {
        context_.warn(
            "The buildings are too far apart to show in one view, so it frames the largest. For "
            "another, give `TARGET` or `EXTENT`");
    }
    aim(subject, target.value_or(Vec3(subject.middle_deg.value_or(middle_deg), 0)), void_m);
}

double ViewJob::ground_m(Vec2 lon_lat, double otherwise_m) const {
    const float height_m =
        view_->scene()
            .terrain->heights_at({degrees_to_raster(*world_, lon_lat)}, context_.workers())
            .front();
    return std::isnan(height_m) ? otherwise_m : height_m;
}

void ViewJob::aim(const ViewSubject& subject, const Vec3& middle, double void_m) {
    const double middle_m = ground_m(middle, void_m);
    target_ = world_->point(middle + Vec3(0, 0, middle_m));

    const double reach_m = subject.reach_m();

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

    // An orbit keeps all in sight from every side.
    const int sides = request_.frame_count > 1 && !request_.is_sweep() ? 12 : 1;
    const auto fitting_m = [&](const Vec3& aim_point) {
        double most_m = 0;
        for (int side = 0; side < sides; ++side) {
            const SkyAngles facing{facing_.azimuth_deg + 360.0 * side / sides,
                                   facing_.altitude_deg};
            most_m = std::max(
                most_m, Camera::distance_to_fit(subject.points, aim_point, facing, request_.lens));
        }
        return subject.margin * most_m;
    };
    // What is near looks larger, so the aim moves down until the subject is in the picture's
    // middle.
    const bool is_free = !eye_ && !request_.target && !request_.distance_m && !is_globe &&
                         std::abs(facing_.altitude_deg) < 80;
    for (int round = 0; round < 4 && is_free; ++round) {
        const double away_m = fitting_m(target_);
        const Camera camera(target_ - facing_.direction() * away_m, facing_, away_m, request_.lens);
        Box seen;
        for (const Vec3& point : subject.points) {
            seen.add(camera.to_screen(camera.to_view(point)));
        }
        const double too_low_m =
            (seen.centre().y - camera.size().y / 2.0) * camera.pixel_size_m(away_m);
        target_.z -= 0.8 * std::clamp(too_low_m, -reach_m / 4, reach_m / 4);
    }
    distance_m_ = request_.distance_m.value_or(eye_ ? std::max(1.0, glm::distance(*eye_, target_))
                                                    : fitting_m(target_));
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

Picture ViewJob::draw(int frame, const Progress& progress) {
    const int count = request_.frame_count;
    const bool is_sweep = request_.is_sweep();
    const double heading_deg = facing_.azimuth_deg + (is_sweep ? 0 : 360.0 * frame / count);
    const Vec2 place = lon_lat_of(world_->axes());
    Picture picture{.caption = caption_,
                    .shows_clock = !caption_.time.empty() && !request_.sums_time()};

    ViewFrame wanted{camera_for(heading_deg)};
    if (is_sweep) {
        const double unix_s = request_.sun.sweep(place, count)[frame];
        wanted.sun = request_.sun.position_at(unix_s, place);
        picture.caption.time = request_.sun.reading_at(unix_s, place.x);
    } else if (!request_.sums_time()) {
        // Unless told otherwise, the sun is over the viewer's left shoulder.
        wanted.sun = request_.sun.position(place, {facing_.azimuth_deg + 255, 32});
    }
    const bool is_globe = distance_m_ > earth_radius_m / 2;
    wanted.lighting =
        request_.lighting(SkyAngles::of(wanted.sun.seen_from(world_->axes())), is_globe);
    if (layer_) {
        const Context context{context_.threads, context_.memory_bytes, context_.on_warning,
                              progress};
        wanted.painter = [this, context, sun = wanted.sun](std::span<const SeenPoint> points) {
            return layer_->paint(points, sun, context);
        };
        wanted.lighting = ViewLayer::lighting();
        wanted.sun = Sun();
    }
    picture.raster = memory_raster(view_->draw(wanted, context_.workers()));

    // Seen from the side, the ground has no one scale, and its north is foreshortened.
    const double down = std::sin(-facing_.altitude_deg * radians_per_degree);
    const Vec2 north = SkyAngles{-heading_deg, 0}.direction();
    picture.caption.north_deg =
        SkyAngles::of({north.x, north.y * (down > 0.25 ? down : 1), 0}).azimuth_deg;
    if ((90 - std::abs(place.y)) * radians_per_degree * earth_radius_m <
        std::min(distance_m_ / 3, 1e6)) {
        picture.caption.north_deg.reset();
    }
    if (down > 0.25 && !is_globe) {
        picture.caption.pixel_m = wanted.camera.pixel_size_m(distance_m_);
        picture.caption.scale_note = "across the middle";
    }
    return picture;
}

}  // namespace cesium_terrain
