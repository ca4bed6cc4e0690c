// The libcurl that GDAL itself calls.

#pragma once

#include <curl/curl.h>

#include <memory>

namespace cesium_terrain {

/// GDAL configures our handles, so they must come from its libcurl, and that need not be the one
/// that we were linked with. Debian, for one, has a build for GnuTLS, which GDAL uses, beside one
/// for OpenSSL, and a handle of one is garbage to the other.
struct GdalCurl {
    GdalCurl();

    decltype(&curl_easy_init) easy_init;
    decltype(&curl_easy_duphandle) easy_duphandle;
    decltype(&curl_easy_cleanup) easy_cleanup;
    decltype(&curl_easy_setopt) easy_setopt;
    decltype(&curl_easy_getinfo) easy_getinfo;
    decltype(&curl_slist_append) slist_append;
    decltype(&curl_slist_free_all) slist_free_all;
    decltype(&curl_multi_init) multi_init;
    decltype(&curl_multi_cleanup) multi_cleanup;
    decltype(&curl_multi_setopt) multi_setopt;
    decltype(&curl_multi_add_handle) multi_add_handle;
    decltype(&curl_multi_remove_handle) multi_remove_handle;
    decltype(&curl_multi_poll) multi_poll;
    decltype(&curl_multi_wakeup) multi_wakeup;
    decltype(&curl_multi_perform) multi_perform;
    decltype(&curl_multi_info_read) multi_info_read;
};

/// Initialized on first use.
const GdalCurl& curl();

using CurlHandle = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

}  // namespace cesium_terrain
