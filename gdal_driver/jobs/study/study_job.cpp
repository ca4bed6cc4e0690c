#include "gdal_driver/jobs/study/study_job.hpp"

#include "core/base/json.hpp"
#include "core/city/plan.hpp"
#include "core/light/sky.hpp"
#include "core/render/map/shadow_frame.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/host/staged_output.hpp"
#include "gdal_driver/host/write_features.hpp"
#include "gdal_driver/jobs/scene/grid_choice.hpp"
#include "gdal_driver/jobs/scene/load_scene.hpp"
#include "gdal_driver/jobs/scene/scene_checks.hpp"
#include "gdal_driver/jobs/study/study_layers.hpp"
#include "gdal_driver/jobs/study/study_report.hpp"

namespace cesium_terrain {
namespace {

/// Areas and windows that are farther than this from every new shadow are not measured.
constexpr double farthest_receiver_m = 500;
constexpr const char* too_far = "too far from the proposal";
constexpr double most_pixels = 2e9;

/// What the proposal alone tells of a study.
struct Plan {
    GroundFrame frame;
    std::vector<StudyDay> days;
    std::vector<std::string> cut_short;
    std::optional<FeatureFile> areas;
    std::optional<FeatureFile> windows;
    GridRequest grid;
};

/// Whether the shadow of the proposal's top ever passes the terrain's edge, or 5 km, in the air.
bool is_cut_short(const Scene& scene, const GroundFrame& frame, const StudyDay& day,
                  const Workers& workers) {
    constexpr int steps = 250;
    constexpr double step_m = 20;
    const Box box = scene.solids.bounds();
    return std::ranges::any_of(day.beams, [&](const Beam& beam) {
        const Vec3 to_sun = beam.sun.seen_from(frame.axes);
        const Vec3 step =
            -Vec3(glm::inverse(frame.metres_per_pixel) * Vec2(to_sun), to_sun.z) * step_m;
        LargeVector<Vec2> places;
        for (int i = 1; i <= steps; ++i) {
            places.emplace_back(box.centre() + step * double(i));
        }
        double ray_m = box.high.z;
        for (const float ground_m : scene.terrain->heights_at(std::move(places), workers)) {
            ray_m += step.z;
            if (!(ground_m < ray_m)) {
                return std::isnan(ground_m);
            }
        }
        return true;
    });
}

/// Reads areas or windows, and adds those that lie near the `shadows` to the `extent`.
FeatureFile read_receivers(const std::string& name, const char* kind, const LoadedScene& site,
                           const Box& shadows, Box& extent) {
    FeatureFile file = FeatureFile::read(
        name, kind, site.terrain.dataset ? MapGrid::of(*site.terrain.dataset).crs : site.grid.crs);
    file.move_to(site.grid);
    const double metre = 1 / site.centre().pixel_size_m();
    bool is_any_near = false;
    for (const Feature& feature : file.features) {
        if (feature.box().overlaps_in_plan(shadows.widened(farthest_receiver_m * metre))) {
            extent.add(feature.box().widened(2 * metre));
            is_any_near = true;
        }
    }
    if (!is_any_near) {
        throw Error(file.name,
                    file.features.empty()
                        ? ": is empty"
                        : concat(": has no point or polygon within ", farthest_receiver_m,
                                 " m of the proposal's shadows. Its x and y may be swapped, or its "
                                 "CRS wrong"));
    }
    return file;
}

Plan plan_study(const StudyRequest& request, const Context& context) {
    // Whatever there is to warn of comes up again when the whole scene is loaded.
    Context quiet = context;
    quiet.on_warning = {};
    LoadedScene site = load_scene(request, quiet, Contents::only_proposal);
    if (site.grid.crs.IsEmpty() || site.grid.crs.IsLocal() != 0) {
        throw Error("a study needs to know where on Earth the site is, but its CRS does not say");
    }
    Plan plan;
    plan.frame = site.centre();
    for (const WrittenTime& date : request.dates) {
        const StudyDay& day =
            plan.days.emplace_back(date, request.hours, request.sun, plan.frame.axes);
        std::ranges::copy(day.beams, std::back_inserter(site.scene.beams));
        for (const StudyDay::Moment& moment : day.moments) {
            site.scene.beams.push_back({moment.sun});
        }
        if (is_cut_short(site.scene, plan.frame, day, context.workers())) {
            plan.cut_short.push_back(day.date);
        }
    }
    if (site.scene.beams.empty()) {
        throw Error("the sun is never ", request.hours.least_altitude_deg,
                    " degrees high at the site in the dates and hours given; "
                    "check `DATE`, `HOURS` and `ZONE`, or lower `MIN_ALTITUDE`");
    }
    SceneChecks{request, context}.zone(site, request.dates.front().midnight_s);

    const Box shadows = frame_with_shadows(site.scene, site.pixels(), infinity);
    Box extent = shadows;
    if (request.areas) {
        plan.areas = read_receivers(*request.areas, "area", site, shadows, extent);
    }
    if (request.windows) {
        plan.windows = read_receivers(*request.windows, "window", site, shadows, extent);
    }
    if (const Box terrain = site.scene.terrain->bounds(); !terrain.empty()) {
        extent = {glm::max(extent.low, terrain.low), glm::min(extent.high, terrain.high)};
    }
    plan.grid = measuring_grid(site.grid, extent, request.resolution_m);
    if (const MapGrid grid = grid_of(plan.grid); double(grid.width) * grid.height > most_pixels) {
        throw Error("the study would have ", grid.width, " by ", grid.height,
                    " pixels, and the limit is 2,000 million; give a coarser `RESOLUTION`");
    }
    return plan;
}

bool is_on_map(const Feature& feature, const Study& study) {
    return feature.box().overlaps_in_plan({Vec3(0), Vec3(study.grid.width, study.grid.height, 0)});
}

void compare_areas(const FeatureFile& file, Study& study, const Context& context) {
    constexpr std::size_t areas_at_once = 500;
    for (std::size_t first = 0; first < file.features.size(); first += areas_at_once) {
        const auto features =
            std::span(file.features)
                .subspan(first, std::min(areas_at_once, file.features.size() - first));
        std::vector<SensorGroup> groups(features.size());
        context.workers().for_each(features.size(), [&](std::size_t i) {
            groups[i] = is_on_map(features[i], study) && !features[i].faces.empty()
                            ? sensors_over(study.comparison, features[i].faces)
                            : SensorGroup();
        });
        const auto total = double(file.features.size());
        const auto changes = compare_sun(
            study.comparison, groups, study.days, study.request.thresholds.area_h,
            context.part(double(first) / total, double(first + features.size()) / total));
        for (std::size_t i = 0; i < features.size(); ++i) {
            study.areas.push_back(!groups[i].sensors.empty()
                                      ? Study::Area{&features[i], changes[i], ""}
                                      : Study::Area{&features[i],
                                                    {},
                                                    features[i].faces.empty() ? "not a polygon"
                                                    : is_on_map(features[i], study)
                                                        ? "without ground"
                                                        : too_far});
        }
    }
    if (study.tally(study.areas, 0).measured == 0) {
        throw Error(file.name,
                    ": none of its features can be measured; areas are polygons on the terrain");
    }
}

void compare_windows(const FeatureFile& file, Study& study, const Context& context) {
    std::vector<PointSensor> points =
        sensors_at(file, PointKind::window, study.comparison.town(), context);
    std::vector<SensorGroup> groups;
    for (PointSensor& point : points) {
        if (point.sensor && !is_on_map(*point.feature, study)) {
            point = {point.feature, {}, too_far};
        }
        if (point.sensor) {
            groups.push_back({{*point.sensor}});
        }
    }
    const auto changes = compare_sun(study.comparison, groups, study.days,
                                     study.request.thresholds.window_h, context.part(0, 0.2));
    const std::vector<Beam> beams = overcast_sky(study.days.front().in_leaf, 4096);
    const std::vector<Sensor> sensors = placed_among(points);
    const auto sky = receive(sensors, beams, Incidence::cosine, study.comparison.surroundings(),
                             context.part(0.2, 1));
    for (std::size_t i = 0; const PointSensor& point : points) {
        if (!point.sensor) {
            study.windows.push_back({point});
            continue;
        }
        study.windows.push_back(
            {point, changes[i], sky[0][i].sum,
             is_inside(study.comparison.proposed(), sensors[i].place) ? 0 : sky[1][i].sum});
        ++i;
    }
}

StudySummary summary_of(const Study& study, const std::vector<std::string>& paths) {
    std::string text = contents_summary([&](const char* name) {
        return study.contents.contains(name) ? study.contents.at(name) : "";
    });
    Json dates = Json::array();
    for (std::size_t day = 0; day < study.days.size(); ++day) {
        const GroundLoss& loss = study.ground[day];
        const auto m2 = [&](double pixels) { return std::lround(pixels * study.pixel_m2()); };
        Json& own =
            dates.emplace_back(Json{{"date", study.days[day].date},
                                    {"raster", as_utf8(paths[2 + day])},
                                    {"losing_m2", m2(loss.pixels_losing)},
                                    {"losing_an_hour_m2", m2(loss.pixels_losing_an_hour)},
                                    {"gaining_m2", m2(loss.pixels_gaining)},
                                    {"most_lost_h", std::round(loss.most_lost_h * 100.0) / 100}});
        text += concat('\n', study.days[day].date, ": ", m2(loss.pixels_losing),
                       " m2 lose sun, and ", m2(loss.pixels_losing_an_hour), " an hour or more");
        const auto add = [&](const char* name, Study::Tally tally) {
            own[name] = {{"losing", tally.losing}, {"flagged", tally.flagged}};
            text += tally.measured > 0 ? concat("; ", name, ": ", tally.losing, " lose sun, ",
                                                tally.flagged, " flagged")
                                       : "";
        };
        add("neighbours", study.tally(study.neighbours, day));
        add("areas", study.tally(study.areas, day));
        add("windows", study.tally(study.windows, day));
    }
    text += "\nThe report is " + paths[1];
    return {text, Json{{"layers", as_utf8(paths[0])},
                       {"report", as_utf8(paths[1])},
                       {"dates", dates},
                       {"summary", as_utf8(text)}}
                      .dump()};
}

/// The layers, the report, and then each day's raster.
std::vector<std::string> paths_in(const std::string& folder, const StudyRequest& request) {
    std::vector<std::string> paths = {join_path(folder, "study.gpkg"),
                                      join_path(folder, "report.html")};
    for (const WrittenTime& date : request.dates) {
        paths.push_back(join_path(folder, "hours-lost-" + date_text(date.midnight_s) + ".tif"));
    }
    return paths;
}

}  // namespace

StudySummary make_study(StudyRequest request, const Context& context) {
    if (request.buildings.proposal.empty()) {
        throw Error("a study needs a `PROPOSAL`: a file with the new buildings");
    }
    if (exists(request.folder) && !is_folder(request.folder)) {
        throw Error(request.folder, ": is a file; name a folder for the study");
    }
    const std::vector<std::string> paths = paths_in(request.folder, request);
    std::ranges::for_each(
        paths, [&](const std::string& path) { refuse_to_replace(path, request.overwrite, {}); });
    request.product = &SceneRequest::no_product;
    request.buildings.stops_at_unknown_fields =
        request.buildings.stops_at_unknown_fields.value_or(true);

    Plan plan = plan_study(request, context);
    request.grid = plan.grid;
    LoadedScene loaded = load_scene(request, context);
    for (std::optional<FeatureFile>* file : {&plan.areas, &plan.windows}) {
        if (*file) {
            (*file)->move_to(loaded.grid);
            loaded.add_files(files_of(*(*file)->dataset));
        }
    }
    if (!plan.cut_short.empty()) {
        context.warn(
            "Some new shadow falls beyond the terrain, or over 5 km away, and is not counted: on ",
            join(plan.cut_short, ", "));
    }
    const Comparison comparison(std::move(loaded.scene), std::move(loaded.removed), context);
    Study study{request,
                comparison,
                loaded.grid,
                comparison.shared().geometry->frame_at(comparison.proposed().bounds().centre()),
                loaded.metadata,
                std::move(plan.days)};
    study.cut_short = plan.cut_short;
    if (plan.areas) {
        compare_areas(*plan.areas, study, context.part(0.05, 0.15));
    }
    if (plan.windows) {
        compare_windows(*plan.windows, study, context.part(0.15, 0.25));
    }
    study.neighbours = find_neighbours(comparison, study.days, request.spacing_m,
                                       request.thresholds.window_h, context.part(0.25, 0.5));

    make_folders(request.folder);
    GDALDriver& driver = output_driver(paths[0], "GPKG", GDAL_DCAP_VECTOR);
    StagedOutput staged(paths[0], driver, request.overwrite, loaded.files);
    const auto write = [&](const std::string& /*layers_path*/) {
        const std::vector<std::string> drafts = paths_in(staged.working_folder(), request);
        study.ground =
            write_hours_lost(study, {drafts.begin() + 2, drafts.end()}, context.part(0.5, 0.75));
        write_features(driver, drafts[0], paths[0], [&](GDALDataset& output) {
            write_study_layers(study, plan.areas, plan.windows, output, context.part(0.75, 0.85));
        });
        const std::string page = study_report(study, context.part(0.85, 0.99));
        write_file(drafts[1], Bytes(page.begin(), page.end()));
    };
    staged.write(write, context.progress);
    return summary_of(study, paths);
}

}  // namespace cesium_terrain
