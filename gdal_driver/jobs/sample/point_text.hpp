// The sample job for lines of text, as they come from standard input.
#pragma once

#include <iosfwd>

#include "gdal_driver/jobs/sample/sample_layers.hpp"

namespace cesium_terrain {

/// Reads lines of "x y", or a table with a header, and writes a height for each row, or "nan" where
/// there is no terrain. It answers whenever the input pauses, so another program can converse with
/// it. Of the request, only the CRS and the names of the columns count.
void sample_lines(const TerrainInput& terrain, const SampleRequest& request, const Context& context,
                  std::istream& in, std::ostream& out);

}  // namespace cesium_terrain
