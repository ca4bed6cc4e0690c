// Looks up libcurl's functions as GDAL's library sees them.

#include "gdal_driver/host/http/gdal_curl.hpp"

#include <cpl_http.h>

#ifndef _WIN32
#include <dlfcn.h>
#endif

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

/// The function of that name among GDAL's dependencies. Windows has but one libcurl in a process.
template <class Function>
Function as_gdal_has_it(Function linked, [[maybe_unused]] const char* name) {
#ifndef _WIN32
    static void* const gdal = []() -> void* {
        Dl_info library{};
        return dladdr(reinterpret_cast<void*>(&CPLHTTPEnabled), &library) != 0
                   ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                   : nullptr;
    }();
    if (void* const found = gdal != nullptr ? dlsym(gdal, name) : nullptr) {
        return reinterpret_cast<Function>(found);
    }
#endif
    return linked;
}

}  // namespace

#define AS_GDAL_HAS_IT(name) as_gdal_has_it(&curl_##name, "curl_" #name)

GdalCurl::GdalCurl()
    : easy_init(AS_GDAL_HAS_IT(easy_init)),
      easy_duphandle(AS_GDAL_HAS_IT(easy_duphandle)),
      easy_cleanup(AS_GDAL_HAS_IT(easy_cleanup)),
      easy_setopt(AS_GDAL_HAS_IT(easy_setopt)),
      easy_getinfo(AS_GDAL_HAS_IT(easy_getinfo)),
      slist_append(AS_GDAL_HAS_IT(slist_append)),
      slist_free_all(AS_GDAL_HAS_IT(slist_free_all)),
      multi_init(AS_GDAL_HAS_IT(multi_init)),
      multi_cleanup(AS_GDAL_HAS_IT(multi_cleanup)),
      multi_setopt(AS_GDAL_HAS_IT(multi_setopt)),
      multi_add_handle(AS_GDAL_HAS_IT(multi_add_handle)),
      multi_remove_handle(AS_GDAL_HAS_IT(multi_remove_handle)),
      multi_poll(AS_GDAL_HAS_IT(multi_poll)),
      multi_wakeup(AS_GDAL_HAS_IT(multi_wakeup)),
      multi_perform(AS_GDAL_HAS_IT(multi_perform)),
      multi_info_read(AS_GDAL_HAS_IT(multi_info_read)) {
    if (AS_GDAL_HAS_IT(global_init)(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        throw Error("libcurl cannot be started");
    }
}

const GdalCurl& curl() {
    static const GdalCurl functions;
    return functions;
}

}  // namespace cesium_terrain
