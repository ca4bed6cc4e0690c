// The study job: what a proposed building does to its neighbours' sun.
#pragma once

#include "gdal_driver/jobs/study/study_request.hpp"

namespace cesium_terrain {

struct StudySummary {
    std::string text;  ///< A few lines for a person.
    std::string json;  ///< The files, each date's totals, and that text.
};

/// Writes study.gpkg, hours-lost-DATE.tif and report.html into the request's folder, all or none.
StudySummary make_study(StudyRequest request, const Context& context);

}  // namespace cesium_terrain
