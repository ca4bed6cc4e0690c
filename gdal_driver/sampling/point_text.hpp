#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "gdal_driver/sampling/draper.hpp"

namespace cesium_terrain {

/// What people call the two coordinate columns, the least ambiguous first.
extern const std::vector<std::string> x_column_names;
extern const std::vector<std::string> y_column_names;

/// Reads lines of "x y" and writes a height for each, or "nan" where there is no terrain. It
/// answers whenever the input pauses, so another program can converse with it.
void sample_lines(const Draper& draper, std::istream& in, std::ostream& out);

}  // namespace cesium_terrain
