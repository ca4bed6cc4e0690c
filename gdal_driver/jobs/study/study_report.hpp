// A study's report: one web page that needs no other file, and prints on A4 or Letter.
#pragma once

#include "gdal_driver/jobs/study/study.hpp"

namespace cesium_terrain {

std::string study_report(const Study& study, const Context& context);

}  // namespace cesium_terrain
