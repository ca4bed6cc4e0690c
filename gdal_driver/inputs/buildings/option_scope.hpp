// Tells which of several files of buildings an option is meant for, as when a town and a proposal
// come from different hands.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "gdal_driver/inputs/buildings/building_files.hpp"

namespace cesium_terrain {

/// Whether the layer has what an SQL condition needs. It is left without a filter.
bool takes_condition(OGRLayer& layer, const std::string& where);

class OptionScope {
public:
    explicit OptionScope(const Options& options) : options_(options) {}

    /// The options without those that are meant for other files: a field or a condition that only
    /// they can answer, and a CRS that only they need. What suits no file stays, to be refused.
    Options options_for(const std::string& path, const BuildingFile& file, OGRLayer& layer);

private:
    using Test = std::function<bool(const BuildingFile&, OGRLayer&)>;

    /// Opens the other files to see, unless the answer is known.
    bool suits_another(const std::string& option, const std::string& path, const Test& suits);

    const Options& options_;
    std::set<std::string> suiting_;     ///< The options that some file has use for.
    std::set<std::string> looked_for_;  ///< Those for which the other files have been opened.
};

}  // namespace cesium_terrain
