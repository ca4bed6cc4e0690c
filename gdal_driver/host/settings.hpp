// GDAL's configuration options: those for one address, and those of another thread.

#pragma once

#include <cpl_conv.h>
#include <cpl_string.h>

#include "core/stores/url.hpp"

namespace cesium_terrain {

/// One of GDAL's settings, as given for this address by VSISetPathSpecificOption or else for all.
inline std::optional<std::string> setting_for(const std::string& address, const char* name) {
    // With the slash, a setting for "https://host/" or "ion:1/" fits "ion:1" but not "ion:12".
    const char* value =
        VSIGetPathSpecificOption((without_secrets(address) + '/').c_str(), name, nullptr);
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

/// Lends thread-local configuration options to the current thread.
class BorrowedConfig {
public:
    explicit BorrowedConfig(const CPLStringList& config) : lent_(!config.empty()) {
        if (lent_) {
            own_.Assign(CPLGetThreadLocalConfigOptions());
            CPLSetThreadLocalConfigOptions(config.List());
        }
    }
    ~BorrowedConfig() {
        if (lent_) {
            CPLSetThreadLocalConfigOptions(own_.List());
        }
    }
    BorrowedConfig(const BorrowedConfig&) = delete;
    BorrowedConfig& operator=(const BorrowedConfig&) = delete;

private:
    bool lent_;
    CPLStringList own_;
};

}  // namespace cesium_terrain
