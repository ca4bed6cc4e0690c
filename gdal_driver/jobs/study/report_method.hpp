// The closing sections of a study's report: what it was made from, and how.
#pragma once

#include "gdal_driver/jobs/study/study.hpp"

namespace cesium_terrain {

/// "1 building", "2 buildings".
std::string counted(std::size_t count, const std::string& thing);

/// How many buildings have the default height.
std::size_t guessed_heights(const Study& study);

std::string inputs_section(const Study& study, const Context& context);
std::string method_section(const Study& study);

}  // namespace cesium_terrain
