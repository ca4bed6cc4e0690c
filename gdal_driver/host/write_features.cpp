#include "gdal_driver/host/write_features.hpp"

#include <set>

#include "core/base/json.hpp"
#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {
namespace {

class PixelsToCrs final : public OGRDefaultGeometryVisitor {
public:
    explicit PixelsToCrs(const MapGrid& grid) : grid_(grid) {}

    using OGRDefaultGeometryVisitor::visit;
    void visit(OGRPoint* point) override {
        const Vec2 place = grid_.to_crs({point->getX(), point->getY()});
        point->setX(place.x);
        point->setY(place.y);
    }

private:
    const MapGrid& grid_;
};

}  // namespace

void write_features(GDALDriver& driver, const std::string& path, const std::string& shown_path,
                    const std::function<void(GDALDataset&)>& fill) {
    const ErrorTrap trap(ErrorTrap::Warnings::pass_on);
    GDALDatasetUniquePtr output(driver.Create(path.c_str(), 0, 0, 0, GDT_Unknown, nullptr));
    about(shown_path, [&] { trap.check(output != nullptr); });
    const bool in_transaction =
        output->TestCapability(ODsCTransactions) != 0 && output->StartTransaction() == OGRERR_NONE;
    fill(*output);
    const bool committed = !in_transaction || output->CommitTransaction() == OGRERR_NONE;
    output.reset();
    about(shown_path, [&] { trap.check(committed); });
}

ResultLayer::ResultLayer(GDALDataset& dataset, const char* name, const MapGrid& grid,
                         OGRwkbGeometryType type, const std::vector<Field>& fields,
                         const OGRFeatureDefn* carried)
    : grid_(grid), is_formula_(formula_test_for(*dataset.GetDriver())) {
    CPLStringList options;
    std::set<std::string> taken = {"fid", "geom"};
    if (EQUAL(dataset.GetDriverName(), "CSV")) {
        options.AddString("GEOMETRY=AS_XYZ");
        taken = {"x", "y", "z"};
    }
    // Drivers may keep a reference, so the CRS lives on the heap.
    OGRSpatialReference* crs = grid.crs.Clone();
    layer_ = dataset.CreateLayer(name, crs, type, options.List());
    crs->Release();
    const auto add_field = [&](OGRFieldDefn&& field) {
        if (layer_ == nullptr || layer_->CreateField(&field) != OGRERR_NONE) {
            throw Error("the output format cannot take the field \"", field.GetNameRef(),
                        "\" of the layer ", name);
        }
    };
    for (const Field& field : fields) {
        taken.insert(field.name);
    }
    for (int i = 0; carried != nullptr && i < carried->GetFieldCount(); ++i) {
        std::string own = as_utf8(carried->GetFieldDefn(i)->GetNameRef());
        own = concat(is_formula_ != nullptr && is_formula_(own) ? "'" : "", own);
        while (!taken.insert(lower_case(own)).second) {
            own = concat("input_", own);
        }
        add_field(OGRFieldDefn(own.c_str(), carried->GetFieldDefn(i)->GetType()));
        carried_fields_.push_back(i);
    }
    for (const Field& field : fields) {
        add_field(OGRFieldDefn(field.name, field.type));
    }
}

void ResultLayer::add(std::unique_ptr<OGRGeometry> geometry, const std::vector<Value>& values,
                      const OGRFeature* carried) {
    OGRFeature feature(layer_->GetLayerDefn());
    if (carried != nullptr && !carried_fields_.empty()) {
        feature.SetFieldsFrom(carried, carried_fields_.data());
        keep_text_from_running(feature, is_formula_);
    }
    for (int field = int(carried_fields_.size()); const Value& value : values) {
        if (const auto* text = std::get_if<std::string>(&value);
            text != nullptr && !text->empty()) {
            feature.SetField(field, text->c_str());
        } else if (const auto* number = std::get_if<double>(&value);
                   number != nullptr && !std::isnan(*number)) {
            feature.SetField(field, std::round(*number * 1e3) / 1e3 + 0.0);
        }
        ++field;
    }
    if (geometry) {
        PixelsToCrs to_crs(grid_);
        geometry->accept(&to_crs);
        geometry->set3D(OGR_GT_HasZ(layer_->GetGeomType()));
        feature.SetGeometryDirectly(geometry.release());
    }
    if (layer_->CreateFeature(&feature) != OGRERR_NONE) {
        throw Error("a feature of the layer ", layer_->GetName(),
                    " cannot be written: ", CPLGetLastErrorMsg());
    }
}

}  // namespace cesium_terrain
