#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gdal_driver/inputs/tilesets/resource.hpp"

namespace cesium_terrain {

/// The number in "ion:1" or "ion://1", if the name is such.
std::optional<std::string> ion_asset_of(const std::string& name);

struct IonAsset {
    Resource folder;
    bool is_external = false;  ///< Hosted by someone else, who knows nothing of ion's ways.
    std::string attribution;
};

/// Asks Cesium ion where an asset is. The folder's client renews its token when that expires.
/// `headers` go to `server` and to ion's own host of the asset, but to no external one.
IonAsset locate_ion_asset(const std::string& server, const std::string& asset,
                          const std::string& token, const std::vector<std::string>& headers);

}  // namespace cesium_terrain
