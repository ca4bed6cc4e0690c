// A spreadsheet runs some text as a formula, so such text is written behind an apostrophe.
#pragma once

#include <ogrsf_frmts.h>

#include <string_view>

namespace cesium_terrain {

/// Tells whether a spreadsheet would run a cell that has this text.
using FormulaTest = bool (*)(std::string_view text);

/// The test for a driver's files; null if they keep text as text, as XLSX and GeoPackage do.
FormulaTest formula_test_for(const GDALDriver& driver);

/// Puts the apostrophe into each field that needs it. `is_formula` may be null.
void keep_text_from_running(OGRFeature& feature, FormulaTest is_formula);

}  // namespace cesium_terrain
