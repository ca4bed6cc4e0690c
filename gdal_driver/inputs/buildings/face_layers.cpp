#include "gdal_driver/inputs/buildings/face_layers.hpp"

#include <iterator>

#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/ogr_shapes.hpp"
#include "gdal_driver/inputs/buildings/building_formats.hpp"
#include "gdal_driver/inputs/buildings/memory_layers.hpp"

namespace cesium_terrain {
namespace {

Ring closed_ring(const OGRSimpleCurve& line) {
    Ring ring = ring_of(line);
    // OGR leaves some faces of a DXF open.
    if (!ring.empty() && ring.back() != ring.front()) {
        ring.push_back(ring.front());
    }
    return ring;
}

/// The polygons of a geometry, and apart from them its closed lines.
struct Outlines final : OGRDefaultConstGeometryVisitor {
    std::vector<Face> faces;
    std::vector<Face> closed_lines;

    explicit Outlines(const OGRFeature& feature) {
        if (const OGRGeometry* geometry = feature.GetGeometryRef()) {
            geometry->accept(this);
        }
    }

    using OGRDefaultConstGeometryVisitor::visit;

    void visit(const OGRPolygon* polygon) override {
        Face& face = faces.emplace_back();
        for (const OGRLinearRing* ring : *polygon) {
            face.push_back(closed_ring(*ring));
        }
    }

    void visit(const OGRCurvePolygon* polygon) override {
        visit(std::unique_ptr<OGRPolygon>(polygon->CurvePolyToPoly()).get());
    }

    void visit(const OGRLineString* line) override {
        if (line->getNumPoints() > 3 && line->get_IsClosed() != 0) {
            closed_lines.push_back({closed_ring(*line)});
        }
    }
};

/// Whether a tenth of a sample of the features are nothing but walls. It must cost a large layer
/// of footprints next to nothing.
bool has_loose_walls(OGRLayer& layer) {
    if (layer.GetGeomType() != wkbUnknown && OGR_GT_HasZ(layer.GetGeomType()) == 0) {
        return false;
    }
    constexpr GIntBig sample_size = 200;
    GIntBig seen = 0;
    GIntBig walls = 0;
    GIntBig single_faces = 0;
    const auto look_at = [&](OGRFeature* taken) {
        const OGRFeatureUniquePtr feature(taken);
        if (feature && feature->GetGeometryRef() != nullptr &&
            feature->GetGeometryRef()->Is3D() != 0) {
            const std::vector<Face> faces = Outlines(*feature).faces;
            const auto own_walls = std::ranges::count_if(faces, is_wall);
            walls += own_walls > 0 && own_walls == std::ssize(faces) ? 1 : 0;
            single_faces += own_walls == 0 && !faces.empty() ? 1 : 0;
        }
        seen += feature ? 1 : 0;
        return feature != nullptr;
    };
    const auto has_enough = [&] { return walls > 0 && 10 * walls >= seen; };
    const ErrorTrap reading_it_will_tell;
    while (seen < sample_size && look_at(layer.GetNextFeature())) {
    }
    // A layer may be sorted by kind, with every floor and roof before the first wall.
    if (seen == sample_size && !has_enough() && 2 * single_faces > seen) {
        const GIntBig count =
            layer.TestCapability(OLCRandomRead) != 0 ? layer.GetFeatureCount(FALSE) : -1;
        for (GIntBig i = 0; i < sample_size && count > 0; ++i) {
            look_at(layer.GetFeature(count * i / sample_size));
        }
        while (count <= 0 && !has_enough() && look_at(layer.GetNextFeature())) {
        }
    }
    layer.ResetReading();
    return has_enough();
}

/// The features of a layer that pass WHERE, taken apart into fields and geometry.
struct Contents {
    std::vector<OGRFeatureUniquePtr> features;
    std::vector<Shape> surfaces;
    std::vector<Shape> closed_lines;

    /// A budget bounds what the blocks of a small file can stand for.
    Contents(OGRLayer& layer, const BuildingRequest& request,
             std::optional<CornerBudget> budget = {}) {
        // The solids have the same fields, so a condition that does not suit is judged on those.
        if (const auto& where = request.where; where && takes_condition(layer, *where)) {
            layer.SetAttributeFilter(where->c_str());
        }
        const ErrorTrap trap;
        layer.ResetReading();
        for (OGRFeatureUniquePtr feature(layer.GetNextFeature()); feature;
             feature.reset(layer.GetNextFeature())) {
            Outlines outlines(*feature);
            if (budget) {
                budget->spend(1);
                for_each_corner(outlines.faces, [&budget](const Vec3&) { budget->spend(1); });
            }
            if (!outlines.faces.empty()) {
                surfaces.push_back({std::move(outlines.faces), features.size()});
            }
            if (!outlines.closed_lines.empty()) {
                closed_lines.push_back({std::move(outlines.closed_lines), features.size()});
            }
            feature->SetGeometryDirectly(nullptr);
            features.push_back(std::move(feature));
        }
        trap.check();
    }

    /// Makes a layer of `shapes`, with the fields of `source`.
    void write(std::vector<Shape> shapes, OGRLayer& source, const OGRSpatialReference& crs,
               GDALDataset& dataset) const {
        OGRLayer& layer = add_layer(dataset, source.GetName(), crs);
        for (int i = 0; i < source.GetLayerDefn()->GetFieldCount(); ++i) {
            add_field(layer, *source.GetLayerDefn()->GetFieldDefn(i));
        }
        std::ranges::stable_sort(
            shapes, [](const Shape& a, const Shape& b) { return a.feature < b.feature; });
        for (Shape& shape : shapes) {
            OGRFeature feature(layer.GetLayerDefn());
            feature.SetFrom(features[shape.feature].get());
            add_feature(layer, feature, std::exchange(shape.faces, {}));
        }
    }
};

template <class Item>
void append(std::vector<Item>& all, std::vector<Item> more) {
    std::move(more.begin(), more.end(), std::back_inserter(all));
}

void add_solids(OGRLayer& layer, const BuildingRequest& request, GDALDataset& dataset) {
    Contents contents(layer, request);
    // Faces that name their building are assembled apart from those of its neighbours.
    const int parent =
        find_field(*layer.GetLayerDefn(), {"building_id", "buildingid", "building_i", "bldg_id",
                                           "parent_id", "parentid", "gml_parent_id", "gml_parent"});
    std::map<std::string, std::vector<Shape>> buildings;
    for (Shape& shape : contents.surfaces) {
        const OGRFeature& feature = *contents.features[shape.feature];
        buildings[parent >= 0 ? feature.GetFieldAsString(parent) : ""].push_back(std::move(shape));
    }
    std::vector<Shape> shapes = std::move(contents.closed_lines);
    for (auto& [name, own] : buildings) {
        Assembly assembly = assemble_solids(std::move(own), Walls::required);
        if (name.empty() || assembly.solids.empty()) {
            append(shapes, std::move(assembly.solids));
            append(shapes, std::move(assembly.rest));
            continue;
        }
        append(assembly.solids, std::move(assembly.rest));
        Shape& whole = shapes.emplace_back(Shape{.feature = assembly.solids.front().feature});
        for (Shape& piece : assembly.solids) {
            append(whole.faces, std::move(piece.faces));
        }
    }
    const OGRSpatialReference* crs = layer.GetSpatialRef();
    contents.write(std::move(shapes), layer, crs != nullptr ? *crs : OGRSpatialReference(),
                   dataset);
}

}  // namespace

GDALDatasetUniquePtr solids_of_face_layers(const std::vector<OGRLayer*>& layers,
                                           const BuildingRequest& request) {
    std::vector<OGRLayer*> of_faces;
    std::copy_if(layers.begin(), layers.end(), std::back_inserter(of_faces),
                 [](OGRLayer* layer) { return has_loose_walls(*layer); });
    if (of_faces.empty()) {
        return nullptr;
    }
    GDALDatasetUniquePtr dataset = memory_dataset();
    for (OGRLayer* layer : layers) {
        if (std::ranges::count(of_faces, layer) > 0) {
            add_solids(*layer, request, *dataset);
        } else {
            const ErrorTrap trap;
            trap.check(dataset->CopyLayer(layer, layer->GetName()) != nullptr);
        }
    }
    return dataset;
}

GDALDatasetUniquePtr solids_of_model(const std::string& path, std::size_t file_bytes,
                                     OGRLayer& layer, const ModelFrame& frame,
                                     const BuildingRequest& request, const Context& context) {
    const ModelPlacement placement(request);
    Contents contents(layer, request, CornerBudget(file_bytes));
    std::vector<Shape> all = std::move(contents.surfaces);
    const auto surface_count = std::ssize(all);
    append(all, std::move(contents.closed_lines));
    placement.stand_upright(all, frame);
    std::vector<Shape> lines(all.begin() + surface_count, all.end());
    all.resize(surface_count);
    auto [shapes, rest] = assemble_solids(std::move(all), Walls::optional);
    if (!shapes.empty()) {
        // Beside solids they are paving, plots and the like, which must not be raised.
        warn_of_left_out(context, path,
                         {{"flat or lone faces that belong to no solid", rest.size()},
                          {"closed lines", lines.size()}});
    } else if (!frame.may_be_plan || !placement.moves_model()) {
        return nullptr;
    } else {
        shapes = std::move(rest);
        append(shapes, std::move(lines));
    }
    placement.move_to_map(shapes);
    GDALDatasetUniquePtr dataset = memory_dataset();
    contents.write(std::move(shapes), layer, placement.crs(), *dataset);
    return dataset;
}

}  // namespace cesium_terrain
