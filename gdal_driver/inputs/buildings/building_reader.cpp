#include "gdal_driver/inputs/buildings/building_reader.hpp"

#include <iterator>
#include <set>

#include "core/city/building_colours.hpp"
#include "core/stores/url.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/inputs/buildings/building_fields.hpp"
#include "gdal_driver/inputs/buildings/building_files.hpp"
#include "gdal_driver/inputs/buildings/feature_ranges.hpp"
#include "gdal_driver/inputs/buildings/height_checks.hpp"
#include "gdal_driver/inputs/buildings/option_scope.hpp"

namespace cesium_terrain {
namespace {

void add_ring(const OGRSimpleCurve& line, double z_unit_m, BuildingBatch& batch) {
    for (int i = 0, count = line.getNumPoints(); i < count; ++i) {
        batch.add_corner({line.getX(i), line.getY(i), line.getZ(i) * z_unit_m});
    }
    batch.end_ring();
}

/// The closed lines as polygons, with those inside others as courtyards. Null for a single line,
/// and for the edges of a solid, whose walls have no area from above.
std::unique_ptr<OGRGeometry> with_courtyards(const OGRMultiLineString& lines) {
    std::vector<std::unique_ptr<OGRPolygon>> polygons;
    for (const OGRLineString* line : lines) {
        if (line->getNumPoints() < 4 || line->get_IsClosed() == 0) {
            continue;
        }
        OGRLinearRing ring;
        ring.addSubLineString(line);
        if (ring.get_Area() <= 1e-6 * ring.get_Length() * ring.get_Length()) {
            return nullptr;
        }
        polygons.emplace_back(std::make_unique<OGRPolygon>())->addRing(&ring);
    }
    if (polygons.size() < 2) {
        return nullptr;
    }
    // From the largest down, a line is a courtyard of the area that holds it, or else a new area.
    std::ranges::stable_sort(polygons, std::greater(),
                             [](const auto& polygon) { return polygon->get_Area(); });
    auto areas = std::make_unique<OGRMultiPolygon>();
    const ErrorTrap a_failure_means_no;
    for (const auto& polygon : polygons) {
        OGRPolygon* holder = nullptr;
        for (OGRPolygon* area : *areas) {
            holder = holder == nullptr && area->Contains(polygon.get()) != 0 &&
                             polygon->Contains(area) == 0
                         ? area
                         : holder;
        }
        if (holder != nullptr) {
            holder->addRing(polygon->getExteriorRing());
        } else {
            areas->addGeometry(polygon.get());
        }
    }
    return areas;
}

void add_faces(const OGRGeometry& geometry, double z_unit_m, BuildingBatch& batch) {
    const auto is = [type = wkbFlatten(geometry.getGeometryType())](OGRwkbGeometryType kind) {
        return type == kind || OGR_GT_IsSubClassOf(type, kind) != 0;
    };
    if (geometry.IsEmpty() != 0) {
        return;
    }
    if (const auto nested =
            is(wkbMultiLineString) ? with_courtyards(*geometry.toMultiLineString()) : nullptr) {
        add_faces(*nested, z_unit_m, batch);
    } else if (is(wkbPolygon)) {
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

/// How the features of one layer are read.
struct LayerRules {
    BuildingFields fields;
    double z_unit_m = 1;
    std::optional<Box> reach = {};  ///< Where the source does not keep to it by itself.
    double turn = 0;                ///< After which x repeats, or 0.
    bool z_is_over_ground = false;

    bool is_within_reach(const OGRGeometry* geometry) const {
        if (!reach || geometry == nullptr) {
            return true;
        }
        OGREnvelope own;
        geometry->getEnvelope(&own);
        const double shift = turned_towards(own.MinX, reach->centre().x, turn) - own.MinX;
        return reach->overlaps_in_plan(
            {{own.MinX + shift, own.MinY, 0}, {own.MaxX + shift, own.MaxY, 0}});
    }
};

/// Consecutive features, as buildings. Their ids count from 1 unless a field gives them.
struct ReadRange {
    std::vector<BuildingBatch> batches;
    std::vector<std::string> colour_values;
    std::set<std::string> far_colour_values;  ///< Those out of reach, which stretch the ramp too.
    std::uint32_t count = 0;                  ///< With those that were skipped.
    std::size_t others = 0;                   ///< Features that are no buildings.
    BuildingCounts counts;
    HeightChecks heights;

    void add(const OGRFeature& feature, const LayerRules& rules) {
        ++count;
        const OGRGeometry* geometry = feature.GetGeometryRef();
        if (rules.fields.is_located_underground(feature)) {
            ++counts.skipped["underground"];
        } else if (!rules.is_within_reach(geometry)) {
            ++counts.out_of_reach;
            if (rules.fields.has_colour()) {
                far_colour_values.insert(rules.fields.colour_value(feature));
            }
        } else if (geometry == nullptr || !add_shape(*geometry, feature, rules)) {
            ++counts.skipped["without an area"];
        }
    }

private:
    /// Returns whether it has an area.
    bool add_shape(const OGRGeometry& geometry, const OGRFeature& feature,
                   const LayerRules& rules) {
        using enum BuildingFields::Extrusion;
        const BuildingFields& fields = rules.fields;
        const auto extrusion = geometry.Is3D() != 0 ? fields.extrusion(feature) : none;
        if (extrusion != none &&
            OGR_GT_IsSubClassOf(geometry.getGeometryType(), wkbGeometryCollection) != 0) {
            bool has_area = false;  // Each member has a height of its own.
            for (const OGRGeometry* member : *geometry.toGeometryCollection()) {
                has_area |= add_shape(*member, feature, rules);
            }
            return has_area;
        }
        if (batches.empty() || batches.back().is_full()) {
            batches.emplace_back();
        }
        BuildingBatch& batch = batches.back();
        add_faces(geometry, rules.z_unit_m, batch);
        Building* building = batch.end_building();
        if (building == nullptr) {
            return false;
        }
        building->id = count;
        building->is_over_ground = rules.z_is_over_ground;
        fields.describe(feature, *building);
        const std::size_t last = batch.buildings().size() - 1;
        if (extrusion == over_datum ||
            (extrusion == over_ground && batch.box_of(last).high.z > 0)) {
            building->height_m = batch.box_of(last).high.z;
            building->is_over_datum = extrusion == over_datum;
        } else if (geometry.Is3D() != 0) {
            std::vector<Face> faces;
            batch.get_faces(last, faces);
            building->is_solid = forms_solid(faces, building->height_m.has_value());
        }
        heights.count(*building, feature, fields);
        if (fields.has_colour()) {
            colour_values.push_back(fields.colour_value(feature));
        }
        return true;
    }
};

class LayerReader {
public:
    LayerReader(const BuildingRequest& request, const Context& context, BuildingCounts& counts,
                const MapReach* reach)
        : request_(request),
          context_(context),
          scope_(request, context),
          counts_(counts),
          reach_(reach) {}

    void read(const std::string& path, const BuildingFile& opened, OGRLayer& source) {
        GDALDataset& file = *opened.dataset;
        const BuildingRequest request = scope_.request_for(path, opened, source);
        OGRSpatialReference crs;
        if (request.crs || source.GetSpatialRef() != nullptr) {
            crs = request.crs ? crs_from_user(*request.crs) : *source.GetSpatialRef();
        }
        layers_.push_back({path, coordinates_of(horizontal_part(crs))});
        const MapGrid& coordinates = layers_.back().coordinates;
        LayerRules rules{{*source.GetLayerDefn(), request},
                         z_unit_of(crs),
                         reach_ != nullptr ? reach_->box_in(coordinates) : std::nullopt,
                         coordinates.pixels_per_turn(),
                         opened.z_is_over_ground};

        // A count in reading order and a ramp over a field's values both need every feature.
        GIntBig total = 0;
        bool is_narrowed = false;
        if (rules.reach && !reach_->shows_order && !rules.fields.has_colour()) {
            total = source.TestCapability(OLCFastFeatureCount) != 0 ? source.GetFeatureCount() : 0;
            is_narrowed = narrow_to(*rules.reach, rules.turn, file, source);
        }
        if (is_narrowed) {
            rules.reach.reset();
        }
        std::vector<ReadRange> ranges =
            read_ranges(file, source, rules, request.where, is_narrowed);

        const std::uint32_t before = count_;
        HeightChecks heights;
        std::size_t others = 0;
        for (ReadRange& range : ranges) {
            append(range);
            heights.add(range.heights);
            others += range.others;
        }
        heights.check(path, rules.fields, crs, request, context_);
        // In a whole extract the other areas go without saying, but not if they are all there is.
        if (count_ == before && others > 0) {
            counts_.skipped["without a building tag"] += others;
        }
        // Which of the rest would have passed a condition is not known.
        if (is_narrowed && !request.where) {
            counts_.out_of_reach +=
                std::max<GIntBig>(0, total - (count_ - before) - GIntBig(others));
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
    std::vector<ReadRange> read_ranges(GDALDataset& file, OGRLayer& source, const LayerRules& rules,
                                       const std::optional<std::string>& where,
                                       bool is_narrowed) const {
        if (const ErrorTrap trap;
            where && source.SetAttributeFilter(where->c_str()) != OGRERR_NONE) {
            throw bad_value("WHERE", *where, "an SQL condition on this layer: " + trap.cause());
        }
        // Threads run at different speeds, and short ranges let them end together.
        constexpr int ranges_per_thread = 7;
        const FeatureRanges parts(
            file, source,
            where || is_narrowed ? 1 : ranges_per_thread * (context_.workers().threads() - 1) + 1,
            where ? std::vector<std::string>() : rules.fields.unused());
        std::vector<ReadRange> ranges(parts.size());
        context_.workers().for_each_in_turn(ranges.size(), [&](std::size_t i) {
            ReadRange own;
            parts.read(i, [&](const OGRFeature& feature) {
                if (rules.fields.is_building(feature)) {
                    own.add(feature, rules);
                } else {
                    ++own.others;
                }
            });
            ranges[i] = std::move(own);
        });
        return ranges;
    }

    void append(ReadRange& range) {
        const std::uint32_t ids_before = request_.id_field ? 0 : count_;
        for (BuildingBatch& batch : range.batches) {
            for (Building& building : batch.buildings()) {
                building.id += ids_before;
            }
            layers_.back().batches.push_back(std::move(batch));
        }
        std::move(range.colour_values.begin(), range.colour_values.end(),
                  std::back_inserter(colour_values_));
        far_colour_values_.merge(range.far_colour_values);
        count_ += range.count;
        counts_.add(range.counts);
    }

    void colour_by_values() {
        colour_values_.insert(colour_values_.end(), far_colour_values_.begin(),
                              far_colour_values_.end());
        const std::map<std::string, Colour> colours = colours_for(colour_values_, request_.colours);
        auto value = colour_values_.begin();
        for (BuildingLayer& layer : layers_) {
            for (BuildingBatch& batch : layer.batches) {
                for (Building& building : batch.buildings()) {
                    building.colour = colours.at(*value++);
                }
            }
        }
    }

    const BuildingRequest& request_;
    const Context& context_;
    OptionScope scope_;
    BuildingCounts& counts_;
    const MapReach* reach_;
    std::uint32_t count_ = 0;
    std::vector<BuildingLayer> layers_;
    std::vector<std::string> colour_values_;
    std::set<std::string> far_colour_values_;
};

std::vector<BuildingLayer> read_files(const std::vector<std::string>& paths,
                                      const BuildingRequest& request, const Context& context,
                                      BuildingCounts& counts, const MapReach* reach) {
    LayerReader reader(request, context, counts, reach);
    for (const std::string& path : paths) {
        const BuildingFile file = BuildingFile::open(path, request, context);
        for (OGRLayer* layer : file.layers) {
            about(path, [&] { reader.read(path, file, *layer); });
        }
    }
    return reader.finish();
}

/// Whether the layers, as read within `reach`, lead to the same grid as the whole ones.
bool settle_the_grid(const std::vector<BuildingLayer>& layers, const MapReach& reach) {
    const auto has_first_crs = [&](const BuildingLayer& layer) {
        return layer.coordinates.crs.IsSame(&layers.front().coordinates.crs) != 0;
    };
    return std::ranges::any_of(layers, &BuildingLayer::has_buildings) &&
           (!reach.follows_buildings || std::ranges::all_of(layers, has_first_crs));
}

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

std::vector<BuildingLayer> read_buildings(const BuildingRequest& request, const Context& context,
                                          BuildingCounts& counts,
                                          const std::optional<MapReach>& reach) {
    if (reach) {
        BuildingCounts near;
        std::vector<BuildingLayer> layers =
            read_files(request.files, request, context, near, &*reach);
        if (settle_the_grid(layers, *reach)) {
            counts.add(near);
            return layers;
        }
    }
    return read_files(request.files, request, context, counts, nullptr);
}

std::vector<BuildingLayer> read_proposal(const BuildingRequest& request, const Context& context) {
    BuildingCounts counts;
    std::vector<BuildingLayer> layers =
        read_files(request.proposal, request, context, counts, nullptr);
    for (BuildingLayer& layer : layers) {
        for (BuildingBatch& batch : layer.batches) {
            for (Building& building : batch.buildings()) {
                building.is_proposed = true;
                building.height_m =
                    building.height_m ? building.height_m : request.proposal_height_m;
                if (!building.is_solid && !building.height_m) {
                    throw Error(
                        without_secrets(layer.path), ": proposed building ", building.id,
                        " has no height; give it a field called height, or give `PROPOSAL_HEIGHT`");
                }
            }
        }
    }
    if (!request.proposal.empty() && std::ranges::none_of(layers, &BuildingLayer::has_buildings)) {
        throw Error(without_secrets(request.proposal.front()),
                    ": the proposal has no building; it must be polygons or solids");
    }
    return layers;
}

}  // namespace cesium_terrain
