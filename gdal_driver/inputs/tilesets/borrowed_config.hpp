// GDAL's settings, for the time of one call.

#pragma once

#include <cpl_conv.h>
#include <cpl_string.h>

namespace cesium_terrain {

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
