// Writes results as layers of features, in any OGR format.
#pragma once

#include <ogrsf_frmts.h>

#include <variant>

#include "gdal_driver/host/map_grid.hpp"
#include "gdal_driver/host/spreadsheet_text.hpp"

namespace cesium_terrain {

/// Creates a dataset at `path`, has `fill` add its layers, and closes it. Errors name `shown_path`.
void write_features(GDALDriver& driver, const std::string& path, const std::string& shown_path,
                    const std::function<void(GDALDataset&)>& fill);

/// A layer whose features are made in the pixels of a map.
class ResultLayer {
public:
    struct Field {
        const char* name;
        OGRFieldType type = OFTReal;
    };
    /// A number that is NaN, and text that is empty, are written as no value.
    using Value = std::variant<double, std::string>;

    /// Features carry along the fields of a user's own, which come first. `carried` may be null.
    ResultLayer(GDALDataset& dataset, const char* name, const MapGrid& grid,
                OGRwkbGeometryType type, const std::vector<Field>& fields,
                const OGRFeatureDefn* carried = nullptr);

    /// `values` are in the order of the fields.
    void add(std::unique_ptr<OGRGeometry> geometry, const std::vector<Value>& values,
             const OGRFeature* carried = nullptr);

private:
    const MapGrid& grid_;
    OGRLayer* layer_;
    FormulaTest is_formula_;
    std::vector<int> carried_fields_;
};

}  // namespace cesium_terrain
