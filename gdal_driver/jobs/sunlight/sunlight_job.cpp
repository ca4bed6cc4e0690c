#include "gdal_driver/jobs/sunlight/sunlight_job.hpp"

#include "core/base/error.hpp"
#include "core/light/sky.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/staged_output.hpp"
#include "gdal_driver/host/write_features.hpp"
#include "gdal_driver/inputs/features/point_sensors.hpp"
#include "gdal_driver/jobs/scene/grid_choice.hpp"
#include "gdal_driver/jobs/scene/load_scene.hpp"
#include "gdal_driver/jobs/scene/scene_beams.hpp"

namespace cesium_terrain {
namespace {

using Values = std::vector<ResultLayer::Value>;

/// Measures the light at sensors, and gives it as the fields of a layer.
class Meter {
public:
    Meter(const SunlightRequest& request, LoadedScene& loaded, const Context& context)
        : clock_(request.sun.clock()), lon_deg_(loaded.lon_lat_deg().x) {
        // A grid is read as a whole, so each of its sensors may be coarser than a lone one.
        const int sky_count = request.surfaces ? 512 : 4096;
        sky_ = overcast_sky(request.sun.in_leaf(loaded.lon_lat_deg()), sky_count);
        if (request.sun.time) {
            const Period period = request.sun.period(loaded.lon_lat_deg());
            is_one_day_ = period.end_unix_s - period.begin_unix_s < 1.1 * seconds_per_day;
            path_ = sun_path(period, loaded.centre().axes);
            energy_ = energy_beams_for(request, loaded, sky_count / 4, context);
            if (const auto offset_s = request.sun.time->begin.offset_s;
                offset_s && !request.sun.zone) {
                clock_ = Clock::named(offset_text(*offset_s));
            }
        }
        scene_ = finish_scene(std::move(loaded.scene), context);
    }

    Town town() const { return {*scene_->geometry, *scene_->terrain, scene_->solids}; }

    /// What follows a layer's `own` fields.
    std::vector<ResultLayer::Field> fields(std::vector<ResultLayer::Field> own) const {
        own.insert(own.end(), {{"facing_deg"}, {"tilt_deg"}, {"sky_pct"}});
        if (!path_.empty()) {
            own.insert(own.end(), {{"sun_h"}, {"kwh_m2"}});
        }
        if (is_one_day_) {
            own.insert(own.end(), {{"first_sun", OFTString}, {"last_sun", OFTString}});
        }
        return own;
    }

    std::vector<Values> measure(std::span<const Sensor> sensors, const Context& context) const {
        const Surroundings around{*scene_->geometry, scene_->casters};
        const auto sky =
            receive(sensors, sky_, Incidence::cosine, around, context.part(0, 0.6)).front();
        const auto sun =
            receive(sensors, path_, Incidence::any, around, context.part(0.6, 0.7)).front();
        const auto energy =
            receive(sensors, energy_, Incidence::cosine, around, context.part(0.7, 1)).front();
        const auto time_of = [&](double unix_s) {
            return std::isfinite(unix_s) ? clock_text(clock_.local_s(unix_s, lon_deg_)) : "";
        };
        std::vector<Values> rows;
        for (std::size_t i = 0; i < sensors.size(); ++i) {
            Values& row = rows.emplace_back(
                Values{facing_deg(sensors[i]), 90 - SkyAngles::of(sensors[i].normal).altitude_deg,
                       std::min(100.0, sky[i].sum)});
            if (!path_.empty()) {
                row.insert(row.end(), {sun[i].sum, energy[i].sum});
            }
            if (is_one_day_) {
                row.insert(row.end(), {time_of(sun[i].first_unix_s), time_of(sun[i].last_unix_s)});
            }
        }
        return rows;
    }

    std::string clock_note() const {
        return is_one_day_ ? concat("; times are ",
                                    clock_.is_solar() ? "true solar time" : "in " + clock_.name())
                           : "";
    }

private:
    Clock clock_;
    double lon_deg_;
    bool is_one_day_ = false;
    std::vector<Beam> sky_, path_, energy_;
    std::unique_ptr<const Scene> scene_;
};

std::size_t write_points(const FeatureFile& file, PointKind kind, const Meter& meter,
                         GDALDataset& output, const Context& context) {
    const std::vector<PointSensor> points = sensors_at(file, kind, meter.town(), context);
    const std::vector<Values> rows = meter.measure(placed_among(points), context);
    ResultLayer layer(output, "sunlight", file.coordinates, wkbPoint25D,
                      meter.fields({{"note", OFTString}, {"above_m"}}), file.layer->GetLayerDefn());
    for (auto row = rows.begin(); const PointSensor& point : points) {
        Values values = {point.note, point.height_m};
        if (point.sensor) {
            std::ranges::copy(*row++, std::back_inserter(values));
        }
        layer.add(point.geometry(), values, point.feature->row.get());
    }
    return rows.size();
}

std::size_t write_surfaces(const FacadeGrid& grid, const MapGrid& map, const Meter& meter,
                           GDALDataset& output, const Context& context) {
    const Town town = meter.town();
    std::vector<const Solid*> buildings;
    town.solids.search(
        [&](const Box& box) {
            return box.overlaps_in_plan({Vec3(0), Vec3(map.width, map.height, 0)});
        },
        [&](const SolidPiece& piece) {
            if (!piece.solid.is_tree()) {
                buildings.push_back(&piece.solid);
            }
        });
    std::ranges::sort(buildings);
    buildings.erase(std::ranges::unique(buildings).begin(), buildings.end());
    std::ranges::stable_sort(buildings, {}, [&](const Solid* solid) {
        return std::floor(town.solids.box_of(*solid).centre().y / 256);
    });

    ResultLayer layer(
        output, "sunlight", map, wkbPoint25D,
        meter.fields({{"building", OFTInteger64}, {"surface", OFTString}, {"area_m2"}}));
    constexpr std::size_t sensors_at_once = 200'000;
    std::size_t count = 0;
    for (std::size_t next = 0; next < buildings.size();) {
        const double begun = double(next) / double(buildings.size());
        std::vector<Sensor> sensors;
        std::vector<Values> own;
        for (; next < buildings.size() && sensors.size() < sensors_at_once; ++next) {
            for (const Facade& facade : town.facades_of(*buildings[next], grid)) {
                sensors.insert(sensors.end(), facade.sensors.begin(), facade.sensors.end());
                own.resize(sensors.size(),
                           {double(buildings[next]->id), facade.is_wall() ? "wall" : "roof",
                            facade.cell_area_m2});
            }
        }
        const std::vector<Values> rows =
            meter.measure(sensors, context.part(begun, double(next) / double(buildings.size())));
        for (std::size_t i = 0; i < sensors.size(); ++i) {
            std::ranges::copy(rows[i], std::back_inserter(own[i]));
            layer.add(std::make_unique<OGRPoint>(sensors[i].place.x, sensors[i].place.y,
                                                 sensors[i].place.z),
                      own[i]);
        }
        count += sensors.size();
    }
    return count;
}

/// Reads the points, and has the request's grid hold them.
FeatureFile read_points(const std::string& name, SunlightRequest& request, const Context& context) {
    const TerrainInput terrain =
        TerrainInput::open(request.terrain, request.terrain_options, 1, context);
    FeatureFile file = FeatureFile::read(
        name, request.windows ? "window" : "point",
        terrain.dataset ? MapGrid::of(*terrain.dataset).crs : crs_from_epsg(4326));
    Box box;
    std::ranges::for_each(file.features, [&](const Feature& feature) { box.add(feature.box()); });
    if (box.empty()) {
        throw Error(file.name, ": has no point");
    }
    request.grid = about(file.name, [&] {
        return measuring_grid(file.coordinates,
                              box.widened(file.coordinates.crs.IsGeographic() != 0 ? 5e-4 : 50),
                              0.5);
    });
    if (terrain.dataset && !meet(grid_of(request.grid), MapGrid::of(*terrain.dataset))) {
        throw Error(file.name, ": misses the terrain, which spans ",
                    describe(MapGrid::of(*terrain.dataset)),
                    ". Its x and y may be swapped, or its CRS wrong");
    }
    return file;
}

/// A CSV cannot say so itself.
std::string crs_note(GDALDriver& driver, const OGRSpatialReference& crs) {
    return EQUAL(driver.GetDescription(), "CSV") && crs.GetName() != nullptr
               ? concat("; X and Y are in ", crs.GetName())
               : "";
}

}  // namespace

void SunlightRequest::declare(OptionSet& options) {
    options.group("Receivers");
    options.text("POINTS", points, "Points, with perhaps the fields height, facing and tilt");
    options.text("WINDOWS", windows,
                 "Points that stand upright on the nearest wall, with perhaps a height");
    std::optional<int> kinds;
    options.choice(
        "SURFACES", kinds, {{"walls", 1}, {"roofs", 2}, {"all", 3}},
        "A grid over these parts of every building. Default: all, if no points are given");
    double spacing_m = FacadeGrid().spacing_m;
    options.number("SPACING", spacing_m, {0.1, 100}, "Metres between the points of that grid");
    options.parsed("EXTENT", grid.extent, GridRequest::parse_extent, "xmin,ymin,xmax,ymax",
                   "xmin,ymin,xmax,ymax of that grid, in the terrain's CRS");
    options.text("ID_FIELD", buildings.id_field,
                 "The field that numbers the buildings. Default: count from 1 in reading order");
    if (int(points.has_value()) + int(windows.has_value()) + int(kinds.has_value()) > 1) {
        throw Error("give only one of `POINTS`, `WINDOWS` and `SURFACES`");
    }
    if (!points && !windows) {
        surfaces = FacadeGrid{spacing_m, kinds != 2, kinds != 1};
    }
    options.group("Light");
    declare_time(options, "A date, or BEGIN/END, for the hours of sun and the energy");
    declare_weather(options);
    if ((weather || turbidity) && !sun.time) {
        throw Error("the energy needs a `TIME`, such as 2027-01-01/2027-12-31");
    }
    options.group("Output");
    options.text("FORMAT", format, "The output's OGR driver. Default: by extension");
    options.flag("OVERWRITE", overwrite, "Replace the output if it exists");
    declare_contents(options);
}

std::string measure_sunlight(SunlightRequest request, const Context& context) {
    GDALDriver& driver = output_driver(request.output, request.format, GDAL_DCAP_VECTOR);
    refuse_to_replace(request.output, request.overwrite, {request.terrain});
    request.product = &SceneRequest::no_product;
    request.buildings.stops_at_unknown_fields =
        request.buildings.stops_at_unknown_fields.value_or(true);
    std::optional<FeatureFile> file;
    if (const auto& name = request.points ? request.points : request.windows) {
        file = read_points(*name, request, context);
    } else if (request.buildings.files.empty() && request.buildings.proposal.empty()) {
        throw Error("there is nothing to measure; give `POINTS`, `WINDOWS` or `BUILDINGS`");
    }
    LoadedScene loaded = load_scene(request, context);
    if (file) {
        file->move_to(loaded.grid);
        loaded.add_files(files_of(*file->dataset));
    }
    const Meter meter(request, loaded, context);
    std::size_t count = 0;
    const auto fill = [&](GDALDataset& output) {
        count = file ? write_points(*file, request.points ? PointKind::point : PointKind::window,
                                    meter, output, context)
                     : write_surfaces(*request.surfaces, loaded.grid, meter, output, context);
    };
    StagedOutput(request.output, driver, request.overwrite, loaded.files)
        .write([&](const std::string& path) { write_features(driver, path, request.output, fill); },
               context.progress);
    const std::string contents =
        contents_summary([&](const char* name) { return loaded.metadata[name]; });
    return concat(contents, contents.empty() ? "" : "\n", count, count == 1 ? " point" : " points",
                  " measured", meter.clock_note(), crs_note(driver, loaded.grid.crs));
}

}  // namespace cesium_terrain
