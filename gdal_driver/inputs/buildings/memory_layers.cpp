#include "gdal_driver/inputs/buildings/memory_layers.hpp"

#include "core/base/text.hpp"
#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/ogr_shapes.hpp"

namespace cesium_terrain {

GDALDatasetUniquePtr memory_dataset() {
    GDALDriver& driver = *GetGDALDriverManager()->GetDriverByName(memory_vector_driver);
    return GDALDatasetUniquePtr(driver.Create("", 0, 0, 0, GDT_Unknown, nullptr));
}

OGRLayer& add_layer(GDALDataset& dataset, const std::string& name, OGRSpatialReference crs) {
    return *dataset.CreateLayer(name.c_str(), crs.IsEmpty() ? nullptr : &crs, wkbMultiPolygon25D);
}

void add_field(OGRLayer& layer, const OGRFieldDefn& field) {
    OGRFieldDefn copy(&field);
    if (layer.CreateField(&copy) != OGRERR_NONE) {
        throw std::bad_alloc();
    }
}

void add_feature(OGRLayer& layer, OGRFeature& feature, const std::vector<Face>& faces) {
    feature.SetGeometryDirectly(to_multipolygon(faces).release());
    if (layer.CreateFeature(&feature) != OGRERR_NONE) {
        throw std::bad_alloc();
    }
}

OGRLayer& add_model(GDALDataset& dataset, CityModel model, const OGRSpatialReference& crs) {
    OGRLayer& layer = add_layer(dataset, "buildings", crs);
    std::map<std::string, bool> is_numeric;
    for (const CityModel::Object& building : model.buildings) {
        for (const auto& [name, value] : building.attributes) {
            is_numeric.try_emplace(name, !model.text_attributes.contains(name)).first->second &=
                value.empty() || parse_number(value);
        }
    }
    std::map<std::string, int> field_of;
    for (const auto& [name, numeric] : is_numeric) {
        field_of[name] = layer.GetLayerDefn()->GetFieldCount();
        add_field(layer, OGRFieldDefn(name.c_str(), numeric ? OFTReal : OFTString));
    }
    for (CityModel::Object& building : model.buildings) {
        OGRFeature feature(layer.GetLayerDefn());
        for (const auto& [name, value] : building.attributes) {
            if (!value.empty()) {
                // By name, GDAL would not tell "ID" from "id".
                feature.SetField(field_of.at(name), value.c_str());
            }
        }
        add_feature(layer, feature, std::exchange(building.faces, {}));
    }
    return layer;
}

}  // namespace cesium_terrain
