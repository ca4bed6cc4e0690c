// GDAL's HTTP settings, as one dataset has them.

#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "gdal_driver/inputs/tilesets/gdal_curl.hpp"

namespace cesium_terrain {

/// GDAL's settings for one address, as they are on the calling thread when this is made. Their
/// credentials go to that address's origin alone. Safe to use from several threads.
class HttpSettings {
public:
    /// If `home` is empty, no origin gets credentials.
    explicit HttpSettings(const std::string& home);

    bool is_home(const std::string& origin) const { return origin == home_origin_; }

    /// A new handle with everything set that a request to this origin may have, but for headers.
    CurlHandle handle_for(const std::string& origin) const;

    const std::vector<std::string>& home_headers() const { return home_headers_; }

    /// Whether a password, a cookie or a header is set.
    bool has_credentials() const { return has_credentials_ || !home_headers_.empty(); }

    /// Whether a login may hold for a whole connection, as with NTLM and Kerberos.
    bool signs_in_connections() const { return signs_in_connections_; }

    double most_retries() const { return most_retries_; }
    double first_wait_s() const { return first_wait_s_; }

private:
    std::string home_origin_;
    std::vector<std::string> home_headers_;
    bool has_credentials_ = false;
    bool signs_in_connections_ = false;
    double most_retries_;
    double first_wait_s_;

    mutable std::mutex mutex_;  ///< Guards the handles, which are only ever copied.
    CurlHandle home_{nullptr, nullptr};
    CurlHandle other_http_{nullptr, nullptr};
    CurlHandle other_https_{nullptr, nullptr};  ///< It may have another proxy.
};

}  // namespace cesium_terrain
