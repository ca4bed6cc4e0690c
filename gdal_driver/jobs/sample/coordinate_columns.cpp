#include "gdal_driver/jobs/sample/coordinate_columns.hpp"

#include "core/base/error.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/jobs/sample/id_column_check.hpp"

namespace cesium_terrain {
namespace {

void refuse_ids(OGRLayer& table, bool in_degrees) {
    IdColumnCheck check(in_degrees);
    for (const OGRFeatureUniquePtr& row : table) {
        check.take(row->GetFieldAsString(0), row->GetFieldAsString(1), row->GetFieldAsString(2));
        if (check.is_ruled_out()) {
            return;
        }
    }
    check.refuse_if_ambiguous();
}

}  // namespace

bool CoordinateColumns::are_named_in(const OGRFeatureDefn& fields, const SampleRequest& request) {
    const CoordinateNames names = request.coordinate_names();
    return find_field(fields, names.x) >= 0 && find_field(fields, names.y) >= 0;
}

CoordinateColumns::CoordinateColumns(OGRLayer& table, const SampleRequest& request,
                                     bool in_degrees) {
    const OGRFeatureDefn& fields = *table.GetLayerDefn();
    if (are_named_in(fields, request)) {
        const CoordinateNames names = request.coordinate_names();
        x_ = find_field(fields, names.x);
        y_ = find_field(fields, names.y);
        return;
    }
    // These are GDAL's names for columns without one.
    const std::vector<std::string> names = field_names(fields);
    if (names.size() < 2 || names[0] != "field_1" || names[1] != "field_2" ||
        !request.x_column.empty() || !request.y_column.empty()) {
        throw Error("no longitude and latitude among the columns \"", join(names, "\", \""),
                    "\"; `X_COLUMN` and `Y_COLUMN` can name them");
    }
    if (names.size() > 2) {
        refuse_ids(table, in_degrees);
    }
    hint_ = "; with no header that names them, the first two columns are the coordinates";
}

std::unique_ptr<OGRGeometry> CoordinateColumns::point_of(const OGRFeature& row) const {
    const std::string x_text = row.GetFieldAsString(x_);
    const std::string y_text = row.GetFieldAsString(y_);
    const auto x = parse_number_with_any_decimal_mark(x_text);
    const auto y = parse_number_with_any_decimal_mark(y_text);
    if (x && y) {
        return std::make_unique<OGRPoint>(*x, *y);
    }
    for (const std::string& text : {x_text, y_text}) {
        if (!may_be_coordinate(text)) {
            throw Error("row ", row.GetFID(), ": \"", text, "\" is not a number", hint_);
        }
    }
    if ((x || y) && row.IsFieldSet(x ? y_ : x_) == 0) {
        throw Error("row ", row.GetFID(), " has only one of its two coordinates");
    }
    return nullptr;
}

}  // namespace cesium_terrain
