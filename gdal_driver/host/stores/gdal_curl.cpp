#include "gdal_driver/host/stores/gdal_curl.hpp"

#include <cpl_http.h>

#ifndef _WIN32
#include <dlfcn.h>
#endif

#include "core/base/error.hpp"

namespace cesium_terrain {

void* find_beside_gdal([[maybe_unused]] const char* name, void* linked) {
#ifndef _WIN32  // Windows has only one libcurl in a process.
    static void* const gdal = []() -> void* {
        Dl_info library{};
        return dladdr(reinterpret_cast<void*>(&CPLHTTPEnabled), &library) != 0
                   ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                   : nullptr;
    }();
    if (void* const found = gdal != nullptr ? dlsym(gdal, name) : nullptr) {
        return found;
    }
#endif
    return linked;
}

const GdalCurl& curl() {
    static const GdalCurl functions;
    static const CURLcode status = functions.global_init(CURL_GLOBAL_DEFAULT);
    if (status != CURLE_OK) {
        throw Error("libcurl cannot be started");
    }
    return functions;
}

}  // namespace cesium_terrain
