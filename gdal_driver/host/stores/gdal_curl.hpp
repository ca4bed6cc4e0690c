// The libcurl that GDAL itself calls.

#pragma once

#include <curl/curl.h>

#include <memory>

namespace cesium_terrain {

/// The function of that name among GDAL's dependencies, or else the one that was linked.
void* find_beside_gdal(const char* name, void* linked);

// NOLINTBEGIN(bugprone-macro-parentheses): it declares that name.
#define CURL_FUNCTION(name)                                                 \
    decltype(&curl_##name) name = reinterpret_cast<decltype(&curl_##name)>( \
        find_beside_gdal("curl_" #name, reinterpret_cast<void*>(&curl_##name)))
// NOLINTEND(bugprone-macro-parentheses)

/// GDAL configures our handles, so they must come from its libcurl, and that need not be the one
/// that we were linked with. Debian, for one, has a build for GnuTLS, which GDAL uses, beside one
/// for OpenSSL, and a handle of one is garbage to the other.
struct GdalCurl {
    CURL_FUNCTION(global_init);
    CURL_FUNCTION(easy_init);
    CURL_FUNCTION(easy_duphandle);
    CURL_FUNCTION(easy_cleanup);
    CURL_FUNCTION(easy_setopt);
    CURL_FUNCTION(easy_getinfo);
    CURL_FUNCTION(slist_append);
    CURL_FUNCTION(slist_free_all);
    CURL_FUNCTION(multi_init);
    CURL_FUNCTION(multi_cleanup);
    CURL_FUNCTION(multi_setopt);
    CURL_FUNCTION(multi_add_handle);
    CURL_FUNCTION(multi_remove_handle);
    CURL_FUNCTION(multi_poll);
    CURL_FUNCTION(multi_wakeup);
    CURL_FUNCTION(multi_perform);
    CURL_FUNCTION(multi_info_read);
};

#undef CURL_FUNCTION

/// Initialized on first use.
const GdalCurl& curl();

using CurlHandle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

}  // namespace cesium_terrain
