#include "gdal_driver/scene/building_reader.hpp"

#include <algorithm>
#include <iterator>

#include "gdal_driver/datasets.hpp"
#include "gdal_driver/errors.hpp"
#include "gdal_driver/scene/building_colours.hpp"
#include "gdal_driver/scene/building_fields.hpp"
#include "gdal_driver/scene/building_files.hpp"
#include "gdal_driver/scene/layer_shares.hpp"

namespace cesium_terrain {
namespace {

void add_ring(const OGRSimpleCurve& line, double z_unit_m, BuildingBatch& batch) {
    for (int i = 0, count = line.getNumPoints(); i < count; ++i) {
        batch.add_corner({line.getX(i), line.getY(i), line.getZ(i) * z_unit_m});
    }
    batch.end_ring();
}

void add_faces(const OGRGeometry& geometry, double z_unit_m, BuildingBatch& batch) {
    const auto is = [type = wkbFlatten(geometry.getGeometryType())](OGRwkbGeometryType kind) {
        return type == kind || OGR_GT_IsSubClassOf(type, kind) != 0;
    };
    if (geometry.IsEmpty() != 0) {
        return;
    }
    if (is(wkbPolygon)) {
        for (const OGRLinearRing* ring : *geometry.toPolygon()) {
            add_ring(*ring, z_unit_m, batch);
        }
        batch.end_face();
    } else if (is(wkbPolyhedralSurface)) {
        for (const OGRPolygon* polygon : *geometry.toPolyhedralSurface()) {
            add_faces(*polygon, z_unit_m, batch);
        }
    } else if (is(wkbGeometryCollection)) {
        for (const OGRGeometry* member : *geometry.toGeometryCollection()) {
            add_faces(*member, z_unit_m, batch);
        }
    } else if (is(wkbLineString) && geometry.toLineString()->get_IsClosed() != 0) {
        add_ring(*geometry.toLineString(), z_unit_m, batch);
        batch.end_face();
    } else if (geometry.hasCurveGeometry() != 0) {
        add_faces(*std::unique_ptr<OGRGeometry>(geometry.getLinearGeometry()), z_unit_m, batch);
    }
}

/// Consecutive features, as buildings. Their ids count from 1 unless a field gives them.
struct Share {
    std::vector<BuildingBatch> batches;
    std::vector<std::string> colour_values;
    std::uint32_t count = 0;  ///< With those that were skipped.
    std::size_t others = 0;   ///< Features that are no buildings.
    Tally tally;

    void add(const OGRFeature& feature, const BuildingFields& fields, double z_unit_m) {
        ++count;
        if (fields.is_underground(feature)) {
            ++tally.skipped["underground"];
            return;
        }
        if (batches.empty() || batches.back().is_full()) {
            batches.emplace_back();
        }
        BuildingBatch& batch = batches.back();
        const OGRGeometry* geometry = feature.GetGeometryRef();
        if (geometry != nullptr) {
            add_faces(*geometry, z_unit_m, batch);
        }
        Building* building = batch.end_building();
        if (geometry == nullptr || building == nullptr) {
            ++tally.skipped["without an area"];
            return;
        }
        building->id = count;
        fields.describe(feature, *building);
        if (geometry->Is3D() != 0) {
            std::vector<Face> faces;
            batch.get_faces(batch.buildings().size() - 1, faces);
            building->is_solid = forms_solid(faces, building->height_m.has_value());
        }
        if (fields.has_colour()) {
            colour_values.push_back(fields.colour_value(feature));
        }
    }
};

class Reader {
public:
    Reader(const Options& options, const Workers& workers, Tally& tally)
        : options_(options), workers_(workers), tally_(tally) {}

    void read(const std::string& path, GDALDataset& file, OGRLayer& source) {
        const auto given_crs = options_.text("BUILDINGS_CRS");
        OGRSpatialReference crs;
        if (given_crs || source.GetSpatialRef() != nullptr) {
            crs = given_crs ? crs_from_user(*given_crs) : *source.GetSpatialRef();
        }
        const double z_unit_m = z_unit_of(crs);
        const BuildingFields fields(*source.GetLayerDefn(), options_);

        const auto where = options_.text("WHERE");
        if (const ErrorTrap trap;
            where && source.SetAttributeFilter(where->c_str()) != OGRERR_NONE) {
            options_.reject("WHERE", "an SQL condition on this layer: " + trap.cause());
        }
        const LayerShares parts(
            file, source, where ? 1 : workers_.threads(),
            where ? std::vector<std::string>() : fields.unused(*source.GetLayerDefn()));
        std::vector<Share> shares(parts.size());
        workers_.for_each(shares.size(), [&](std::size_t i) {
            Share own;
            parts.read(i, [&](const OGRFeature& feature) {
                if (fields.is_building(feature)) {
                    own.add(feature, fields, z_unit_m);
                } else {
                    ++own.others;
                }
            });
            shares[i] = std::move(own);
        });
        layers_.push_back({path, coordinates_of(horizontal_part(crs))});
        const std::uint32_t before = count_;
        std::for_each(shares.begin(), shares.end(), [this](Share& share) { append(share); });
        // In a whole extract the other areas go without saying, but not if they are all there is.
        for (const Share& share : shares) {
            if (count_ == before && share.others > 0) {
                tally_.skipped["without a building tag"] += share.others;
            }
        }
        layers_.back().files = files_of(file);
    }

    std::vector<BuildingLayer> finish() {
        if (!colour_values_.empty()) {
            colour_by_values();
        }
        return std::move(layers_);
    }

private:
    void append(Share& share) {
        const std::uint32_t ids_before = options_.text("ID_FIELD") ? 0 : count_;
        for (BuildingBatch& batch : share.batches) {
            for (Building& building : batch.buildings()) {
                building.id += ids_before;
            }
            layers_.back().batches.push_back(std::move(batch));
        }
        std::move(share.colour_values.begin(), share.colour_values.end(),
                  std::back_inserter(colour_values_));
        count_ += share.count;
        tally_.add(share.tally);
    }

    void colour_by_values() {
        const std::map<std::string, Colour> colours = colours_for(colour_values_, options_);
        auto value = colour_values_.begin();
        for (BuildingLayer& layer : layers_) {
            for (BuildingBatch& batch : layer.batches) {
                for (Building& building : batch.buildings()) {
                    building.colour = colours.at(*value++);
                }
            }
        }
    }

    const Options& options_;
    const Workers& workers_;
    Tally& tally_;
    std::uint32_t count_ = 0;
    std::vector<BuildingLayer> layers_;
    std::vector<std::string> colour_values_;
};

}  // namespace

void BuildingLayer::move_to(const MapGrid& grid, const Workers& workers) {
    const SharedMapping mapping(coordinates, grid);
    const double turn = grid.pixels_per_turn();
    workers.for_each(batches.size(), [&](std::size_t i) {
        mapping.apply(batches[i].corners());
        for (std::size_t building = 0; turn > 0 && building < batches[i].buildings().size();
             ++building) {
            // Each corner follows the one before, so that no seam runs through the building.
            for (double last = grid.centre_pixel().x;
                 Vec3 & corner : batches[i].corners_of(building)) {
                last = corner.x = turned_towards(corner.x, last, turn);
            }
        }
    });
    coordinates = grid;
}

std::vector<BuildingLayer> read_buildings(const Options& options, const Workers& workers,
                                          Tally& tally) {
    std::vector<std::string> wanted_fields;
    for (const char* option : {"HEIGHT_FIELD", "COLOR_FIELD"}) {
        if (const auto name = options.text(option)) {
            wanted_fields.push_back(*name);
        }
    }
    Reader reader(options, workers, tally);
    for (const std::string& path : options.list("BUILDINGS")) {
        const BuildingFile file = BuildingFile::open(path, options, wanted_fields);
        for (OGRLayer* layer : file.layers) {
            about(path, [&] { reader.read(path, *file.dataset, *layer); });
        }
    }
    return reader.finish();
}

PlacementOptions parse_placement(const Options& options) {
    const PlacementOptions usual;
    return {.default_height_m =
                options.number("DEFAULT_HEIGHT", 0.01, 2000).value_or(usual.default_height_m),
            .grounding = options.choice<Grounding>("GROUND").value_or(usual.grounding),
            .z_offset_m = options.number("Z_OFFSET", -20000, 20000).value_or(usual.z_offset_m),
            .colours = building_ramp(options)};
}

}  // namespace cesium_terrain
