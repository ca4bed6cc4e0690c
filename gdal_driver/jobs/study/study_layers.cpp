#include "gdal_driver/jobs/study/study_layers.hpp"

#include <gdal_alg.h>

#include "core/city/plan.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/ogr_shapes.hpp"
#include "gdal_driver/host/write_features.hpp"
#include "gdal_driver/inputs/buildings/memory_layers.hpp"

namespace cesium_terrain {
namespace {

using Fields = std::vector<ResultLayer::Field>;
using Values = std::vector<ResultLayer::Value>;

/// The pixels as polygons.
std::unique_ptr<OGRGeometry> outline_of(const PixelSet& pixels) {
    auto all = std::make_unique<OGRMultiPolygon>();
    const Box box = pixels.box();
    if (box.empty()) {
        return all;
    }
    const glm::ivec2 first = box.low;
    Grid<std::uint8_t> mask(int(box.size().x), int(box.size().y));
    for (const auto& [y, begin_x, end_x] : pixels.runs) {
        std::fill_n(&mask.at(begin_x - first.x, y - first.y), end_x - begin_x, 1);
    }
    const ErrorTrap trap;
    const GDALDatasetUniquePtr raster = memory_raster({&mask, 1});
    GeoTransform transform = {box.low.x, 1, 0, box.low.y, 0, 1};
    GDALSetGeoTransform(raster.get(), transform.data());
    const GDALDatasetUniquePtr features = memory_dataset();
    OGRLayer* layer = features->CreateLayer("outline");
    trap.check(GDALPolygonize(raster->GetRasterBand(1), raster->GetRasterBand(1), layer, -1,
                              nullptr, nullptr, nullptr) == CE_None);
    for (const OGRFeatureUniquePtr& feature : *layer) {
        all->addGeometryDirectly(feature->StealGeometry());
    }
    return all;
}

void write_new_shadows(const Study& study, GDALDataset& output, const Context& context) {
    ResultLayer layer(
        output, "new_shadow", study.grid, wkbMultiPolygon,
        {{"date", OFTString}, {"time", OFTString}, {"area_m2"}, {"azimuth_deg"}, {"altitude_deg"}});
    for (std::size_t day = 0; day < study.days.size(); ++day) {
        const std::vector<PixelSet>& shadows = study.ground[day].new_shadows;
        std::vector<std::unique_ptr<OGRGeometry>> outlines(shadows.size());
        context.workers().for_each_in_turn(
            shadows.size(), [&](std::size_t i) { outlines[i] = outline_of(shadows[i]); });
        for (std::size_t i = 0; i < shadows.size(); ++i) {
            const StudyDay::Moment& moment = study.days[day].moments[i];
            layer.add(std::move(outlines[i]),
                      {study.days[day].date, clock_text(moment.hour * 3600),
                       shadows[i].count() * study.pixel_m2(), moment.angles.azimuth_deg,
                       moment.angles.altitude_deg});
        }
        context.progress.report(double(day + 1) / double(study.days.size()));
    }
}

void write_site(const Study& study, GDALDataset& output) {
    ResultLayer layer(output, "site", study.grid, wkbMultiPolygon,
                      {{"change", OFTString}, {"building", OFTInteger64}, {"top_m"}});
    for (const Solids* solids : {&study.comparison.removed(), &study.comparison.proposed()}) {
        for (const Solid& solid : solids->all()) {
            layer.add(to_multipolygon(footprint_of(solids->mesh_of(solid))),
                      {solid.kind == SolidKind::proposed ? "proposed" : "removed", double(solid.id),
                       solids->box_of(solid).high.z});
        }
    }
}

/// What every layer of sun has after its `own` fields. Each has a feature for every date.
Fields with_sun(Fields own, bool is_surface = true) {
    own.insert(
        own.end(),
        {{"date", OFTString}, {"flagged", OFTInteger}, {"before_h"}, {"after_h"}, {"lost_h"}});
    if (is_surface) {
        own.insert(own.end(), {{"most_lost_h"}, {"share_before"}, {"share_after"}, {"area_m2"}});
    }
    return own;
}

Values with_sun(Values own, const StudyDay& day, bool is_flagged, const SunChange* sun,
                bool is_surface = true) {
    own.emplace_back(day.date);
    if (sun != nullptr) {
        own.insert(own.end(), {is_flagged ? 1.0 : 0.0, sun->before_h, sun->after_h, sun->lost_h()});
    }
    if (sun != nullptr && is_surface) {
        own.insert(own.end(),
                   {sun->most_lost_h, sun->share_before, sun->share_after, sun->area_m2});
    }
    return own;
}

void write_neighbours(const Study& study, GDALDataset& output) {
    ResultLayer buildings(
        output, "neighbours", study.grid, wkbMultiPolygon,
        with_sun(Fields{{"building", OFTInteger64}, {"height_guessed", OFTInteger}}));
    ResultLayer walls(output, "walls", study.grid, wkbLineString,
                      with_sun(Fields{{"building", OFTInteger64}, {"facing_deg"}}));
    for (std::size_t day = 0; day < study.days.size(); ++day) {
        for (const Neighbour& neighbour : study.neighbours) {
            const double id = neighbour.building->id;
            buildings.add(
                to_multipolygon(neighbour.footprint),
                with_sun({id, neighbour.building->has_default_height ? 1.0 : 0.0}, study.days[day],
                         study.is_flagged(neighbour, day), &neighbour.days[day]));
            for (const Neighbour::Wall& wall : neighbour.walls) {
                auto line = std::make_unique<OGRLineString>();
                std::ranges::for_each(wall.ends, [&](Vec2 end) { line->addPoint(end.x, end.y); });
                walls.add(std::move(line),
                          with_sun({id, wall.facing_deg}, study.days[day],
                                   study.request.thresholds.flags_window(wall.days[day]),
                                   &wall.days[day]));
            }
        }
    }
}

void write_areas(const Study& study, const FeatureFile& file, GDALDataset& output) {
    ResultLayer layer(output, "areas", study.grid, wkbMultiPolygon,
                      with_sun(Fields{{"feature", OFTInteger64}, {"note", OFTString}}),
                      file.layer->GetLayerDefn());
    for (std::size_t day = 0; day < study.days.size(); ++day) {
        for (const Study::Area& area : study.areas) {
            layer.add(to_multipolygon(area.feature->faces),
                      with_sun({double(area.feature->row->GetFID()), area.note}, study.days[day],
                               study.is_flagged(area, day),
                               area.days.empty() ? nullptr : &area.days[day]),
                      area.feature->row.get());
        }
    }
}

void write_windows(const Study& study, const FeatureFile& file, GDALDataset& output) {
    ResultLayer layer(output, "windows", study.grid, wkbPoint25D,
                      with_sun(Fields{{"feature", OFTInteger64},
                                      {"note", OFTString},
                                      {"above_m"},
                                      {"facing_deg"},
                                      {"sky_before"},
                                      {"sky_after"}},
                               false),
                      file.layer->GetLayerDefn());
    for (std::size_t day = 0; day < study.days.size(); ++day) {
        for (const Study::Window& window : study.windows) {
            const PointSensor& point = window.point;
            layer.add(point.geometry(),
                      with_sun({double(point.feature->row->GetFID()), point.note, point.height_m,
                                point.sensor ? facing_deg(*point.sensor) : no_value,
                                window.sky_before, window.sky_after},
                               study.days[day], study.is_flagged(window, day),
                               window.days.empty() ? nullptr : &window.days[day], false),
                      point.feature->row.get());
        }
    }
}

GDALDatasetUniquePtr create_hours_lost(const std::string& path, const MapGrid& grid,
                                       const StudyDay& day, const ErrorTrap& trap) {
    CPLStringList options =
        to_string_list({"TILED=YES", "COMPRESS=DEFLATE", "ZLEVEL=1", "BIGTIFF=IF_SAFER"});
    GDALDatasetUniquePtr raster(GetGDALDriverManager()->GetDriverByName("GTiff")->Create(
        path.c_str(), grid.width, grid.height, 1, GDT_Float32, options.List()));
    trap.check(raster != nullptr);
    GeoTransform transform = grid.transform;
    GDALSetGeoTransform(raster.get(), transform.data());
    raster->SetSpatialRef(&grid.crs);
    raster->SetMetadataItem("SUN_TIME", day.date.c_str());
    raster->GetRasterBand(1)->SetNoDataValue(GroundLoss::nodata);
    raster->GetRasterBand(1)->SetUnitType("h");
    return raster;
}

}  // namespace

void write_study_layers(const Study& study, const std::optional<FeatureFile>& areas,
                        const std::optional<FeatureFile>& windows, GDALDataset& output,
                        const Context& context) {
    write_new_shadows(study, output, context);
    write_site(study, output);
    write_neighbours(study, output);
    if (areas) {
        write_areas(study, *areas, output);
    }
    if (windows) {
        write_windows(study, *windows, output);
    }
}

std::vector<GroundLoss> write_hours_lost(const Study& study, const std::vector<std::string>& paths,
                                         const Context& context) {
    const ErrorTrap trap(ErrorTrap::Warnings::pass_on);
    std::vector<GDALDatasetUniquePtr> rasters;
    rasters.reserve(study.days.size());
    for (const StudyDay& day : study.days) {
        rasters.push_back(create_hours_lost(paths[rasters.size()], study.grid, day, trap));
    }
    // A tile of the map is a block of the file, so it need not wait in GDAL's cache.
    const auto save = [&](std::size_t day, glm::ivec2 first, GridView<float> hours) {
        trap.check(rasters[day]->GetRasterBand(1)->WriteBlock(
                       first.x / map_tile_side, first.y / map_tile_side, hours.data) == CE_None);
    };
    std::vector<GroundLoss> totals = find_ground_loss(
        study.comparison, {study.grid.width, study.grid.height}, study.days, save, context);
    rasters.clear();
    trap.check();
    return totals;
}

}  // namespace cesium_terrain
