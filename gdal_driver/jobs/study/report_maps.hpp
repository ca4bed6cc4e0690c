// The maps of a study's report as HTML, each with its scale and its north.
#pragma once

#include "gdal_driver/jobs/study/study.hpp"

namespace cesium_terrain {

/// The hours lost on a day, with its legend. The `labelled` neighbours are marked with their
/// numbers.
std::string loss_figure(const Study& study, std::size_t day,
                        std::span<const Neighbour* const> labelled, const Workers& workers);

/// Old and new shadow at up to six hours of a day, with their legend.
std::string shadow_figures(const Study& study, std::size_t day, const Workers& workers);

/// As HTML: the feature's own name, or else its kind and number.
std::string name_of(const Feature& feature, const char* kind);

}  // namespace cesium_terrain
