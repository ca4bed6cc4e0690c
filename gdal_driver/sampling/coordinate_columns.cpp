#include "gdal_driver/sampling/coordinate_columns.hpp"

#include "core/error.hpp"
#include "gdal_driver/datasets.hpp"
#include "gdal_driver/sampling/point_text.hpp"

namespace cesium_terrain {
namespace {

int find_column(const OGRFeatureDefn& fields, const std::string& given,
                const std::vector<std::string>& usual) {
    return find_field(fields, given.empty() ? usual : std::vector{given});
}

}  // namespace

bool CoordinateColumns::are_named_in(const OGRFeatureDefn& fields, const LayerSampling& job) {
    return find_column(fields, job.x_column, x_column_names) >= 0 &&
           find_column(fields, job.y_column, y_column_names) >= 0;
}

CoordinateColumns::CoordinateColumns(const OGRFeatureDefn& fields, const LayerSampling& job)
    : x_(find_column(fields, job.x_column, x_column_names)),
      y_(find_column(fields, job.y_column, y_column_names)) {
    if (x_ >= 0 && y_ >= 0) {
        return;
    }
    // These are GDAL's names for columns without one.
    const std::vector<std::string> names = field_names(fields);
    if (names.size() < 2 || names[0] != "field_1" || names[1] != "field_2" ||
        !job.x_column.empty()) {
        throw Error("no longitude and latitude among the columns \"", join(names, "\", \""),
                    "\"; the header must be the first line, and --x-column and --y-column ",
                    "can name them");
    }
    x_ = 0;
    y_ = 1;
    hint_ = "; if there are column names, the header must be the first line";
}

std::unique_ptr<OGRGeometry> CoordinateColumns::point_of(const OGRFeature& row) const {
    const std::string x_text = row.GetFieldAsString(x_);
    const std::string y_text = row.GetFieldAsString(y_);
    if (trim(x_text).empty() && trim(y_text).empty()) {
        return nullptr;
    }
    const auto x = parse_number_with_any_decimal_mark(x_text);
    const auto y = parse_number_with_any_decimal_mark(y_text);
    if (!x || !y) {
        throw Error("row ", row.GetFID(), ": \"", x ? y_text : x_text, "\" is not a number", hint_);
    }
    return std::make_unique<OGRPoint>(*x, *y);
}

}  // namespace cesium_terrain
