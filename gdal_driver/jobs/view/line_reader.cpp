#include "gdal_driver/jobs/view/line_reader.hpp"

#include <ogrsf_frmts.h>

#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"

namespace cesium_terrain {
namespace {

/// Collects the two ends of every segment, one after the other.
class EndCollector final : public OGRDefaultConstGeometryVisitor {
public:
    std::vector<Vec2> places;
    std::vector<double> heights_m;

    using OGRDefaultConstGeometryVisitor::visit;
    void visit(const OGRLineString* line) override {
        for (int i = 1; i < 2 * line->getNumPoints() - 1; ++i) {
            places.emplace_back(line->getX(i / 2), line->getY(i / 2));
            heights_m.push_back(line->getZ(i / 2));
        }
    }
};

/// Cuts each segment into pieces of about a post, and lays those on the terrain.
void drape(EndCollector& ends, const HeightField& terrain, const Workers& workers) {
    constexpr double most_pieces = 4096;
    const double spacing =
        std::min(terrain.post_spacing(), 1e-3);  // At most 300 m, for the Earth's curve.
    std::vector<Vec2> cut;
    for (std::size_t i = 0; i < ends.places.size(); i += 2) {
        const Vec2 from = ends.places[i];
        const Vec2 to = ends.places[i + 1];
        const double pieces = std::min(std::ceil(glm::distance(from, to) / spacing), most_pieces);
        for (int piece = 0; piece < pieces; ++piece) {
            cut.insert(cut.end(), {glm::mix(from, to, piece / pieces),
                                   glm::mix(from, to, (piece + 1) / pieces)});
        }
    }
    const LargeVector<float> heights_m = terrain.heights_at({cut.begin(), cut.end()}, workers);
    ends.places = std::move(cut);
    ends.heights_m.assign(heights_m.begin(), heights_m.end());
}

}  // namespace

Segments read_lines(const ViewRequest& request, const HeightField& terrain, const World& world,
                    const Workers& workers) {
    const bool keeps_z = request.lines_keep_z;
    Segments segments;
    for (const std::string& path : request.line_files) {
        const GDALDatasetUniquePtr file = open_dataset(path, GDAL_OF_VECTOR);
        std::map<OGRLayer*, EndCollector> layers;
        OGRLayer* owner = nullptr;
        // Through the dataset, since OpenStreetMap's layers cannot be read one after another.
        while (const OGRFeatureUniquePtr feature{
            file->GetNextFeature(&owner, nullptr, nullptr, nullptr)}) {
            if (const OGRGeometry* geometry = feature->GetGeometryRef()) {
                std::unique_ptr<OGRGeometry>(geometry->getLinearGeometry())->accept(&layers[owner]);
            }
        }
        const std::size_t before = segments.size();
        for (OGRLayer* layer : file->GetLayers()) {
            EndCollector& ends = layers[layer];
            if (ends.places.empty()) {
                continue;
            }
            if (layer->GetSpatialRef() == nullptr) {
                throw Error(path, ": has no CRS; assign it one with ogr2ogr -a_srs");
            }
            GridMapping(coordinates_of(*layer->GetSpatialRef()),
                        coordinates_of(crs_from_epsg(4326)))
                .apply(ends.places);
            for (Vec2& place : ends.places) {
                place = degrees_to_raster(world, place);
            }
            for (std::size_t i = 0; i < ends.places.size(); i += 2) {
                // The short way, except along a whole parallel.
                constexpr double turn = 2 * patch_texels;
                if (double& to = ends.places[i + 1].x; std::abs(to - ends.places[i].x) < turn) {
                    to = turned_towards(to, ends.places[i].x, turn);
                }
            }
            if (!keeps_z) {
                drape(ends, terrain, workers);
            }
            const double unit_m = keeps_z ? z_unit_of(*layer->GetSpatialRef()) : 1;
            const auto point = [&](std::size_t i) {
                return world.point(
                    {raster_to_degrees(world, ends.places[i]), ends.heights_m[i] * unit_m});
            };
            for (std::size_t i = 0; i < ends.places.size(); i += 2) {
                if (const std::array segment{point(i), point(i + 1)};
                    !std::isnan(segment[0].x + segment[1].x)) {
                    segments.push_back(segment);
                }
            }
        }
        if (segments.size() == before) {
            throw Error(path, ": has no line on the terrain");
        }
    }
    return segments;
}

}  // namespace cesium_terrain
