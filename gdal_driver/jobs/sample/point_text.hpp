#pragma once

#include <iosfwd>

#include "gdal_driver/jobs/sample/draper.hpp"
#include "gdal_driver/jobs/sample/sample_layers.hpp"

namespace cesium_terrain {

/// Reads lines of "x y", or a table with a header, and writes a height for each row, or "nan" where
/// there is no terrain. It answers whenever the input pauses, so another program can converse with
/// it. Of the job, only the names of the columns count.
void sample_lines(const Draper& draper, const LayerSampling& job, std::istream& in,
                  std::ostream& out);

}  // namespace cesium_terrain
