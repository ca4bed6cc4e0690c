#include "gdal_driver/host/spreadsheet_text.hpp"

#include <string>

#include "core/base/text.hpp"

namespace cesium_terrain {
namespace {

/// With either decimal mark, and perhaps with marks between its thousands or a percent sign.
bool is_number(std::string_view text) {
    std::string digits(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
    std::erase_if(digits, [](char letter) { return letter == '.' || letter == ','; });
    return parse_number(digits).has_value();
}

bool runs_from_csv(std::string_view text) {
    text = trim(text);  // Spreadsheets may strip spaces before they look.
    if (text.starts_with('+') || text.starts_with('-')) {
        return text.size() > 1 && !is_number(text);
    }
    return text.starts_with('=') || text.starts_with('@');
}

/// GDAL writes such text as an OpenFormula.
bool runs_from_ods(std::string_view text) {
    return text.starts_with("of:=");
}

}  // namespace

FormulaTest formula_test_for(const GDALDriver& driver) {
    const std::string_view format = driver.GetDescription();
    if (format == "CSV") {
        return runs_from_csv;
    }
    return format == "ODS" ? runs_from_ods : nullptr;
}

void keep_text_from_running(OGRFeature& feature, FormulaTest is_formula) {
    for (int i = 0; is_formula != nullptr && i < feature.GetFieldCount(); ++i) {
        if (feature.GetFieldDefnRef(i)->GetType() == OFTString &&
            is_formula(feature.GetFieldAsString(i))) {
            feature.SetField(i, concat('\'', feature.GetFieldAsString(i)).c_str());
        }
    }
}

}  // namespace cesium_terrain
