// Tells which of several files of buildings an option is meant for, as when a town and a proposal
// come from different hands.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "gdal_driver/inputs/buildings/building_files.hpp"

namespace cesium_terrain {

class OptionScope {
public:
    OptionScope(const BuildingRequest& request, const Context& context)
        : request_(request), context_(context) {}

    /// The request without what is meant for other files: a field or a condition that only they can
    /// answer, and a CRS that only they need. What suits no file stays, to be refused.
    BuildingRequest request_for(const std::string& path, const BuildingFile& file, OGRLayer& layer);

private:
    using Test = std::function<bool(const BuildingFile&, OGRLayer&)>;

    /// Opens the files other than `path` to see whether any passes the test.
    bool suits_another(const std::string& path, const Test& suits) const;

    const BuildingRequest& request_;
    const Context& context_;
    /// Whether some file has use for an option, by the option's address, once that is known.
    std::map<const void*, bool> suits_some_;
};

}  // namespace cesium_terrain
