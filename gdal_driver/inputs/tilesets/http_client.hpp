// GET requests for one dataset, with its credentials.

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/base/thread_pool.hpp"
#include "gdal_driver/inputs/tilesets/access_probe.hpp"

namespace cesium_terrain {

class HttpSettings;
class Transfers;

/// One of GDAL's settings, as given for this address by VSISetPathSpecificOption or else for all.
std::optional<std::string> setting_for(const std::string& address, const char* name);

/// GETs with retries, from any thread, over connections that all clients share. It takes GDAL's
/// HTTP settings as they are when it is made.
///
/// This is libcurl rather than CPLHTTPFetch, which follows redirects with the caller's headers,
/// and tells the status only in its error text.
class HttpClient {
public:
    /// `headers`, and GDAL's own headers and credentials, go to the origin of `home` and no other;
    /// if that is empty, to none.
    HttpClient(const std::string& home, std::vector<std::string> headers);
    ~HttpClient();

    /// Sends a bearer token, and the constructor's `headers`, to the origin of `url`. After a 401,
    /// `renew`, if any, gives another token.
    void authorize(const std::string& url, const std::string& token,
                   std::function<std::string()> renew = {});

    /// Whether a request for `url` carries anything that could expire.
    bool sends_credentials_to(const std::string& url) const;

    /// The body, or nothing for 404 and 204. Status 403 or a web page throws a RefusedReply, and
    /// every other failure an Error. Background work is not tried again.
    std::optional<Bytes> get(const std::string& url, std::size_t limit_bytes,
                             const std::string& accept = "*/*",
                             Caching caching = Caching::allowed) const;

private:
    struct Reply;

    Reply request(const std::string& url, std::size_t limit_bytes, std::vector<std::string> headers,
                  const std::string& token) const;
    Reply last_reply(const std::string& url, std::size_t limit_bytes,
                     const std::vector<std::string>& headers) const;
    std::string token_after(const std::string& refused) const;
    Transfers& transfers_to(const std::string& origin) const;

    std::unique_ptr<const HttpSettings> settings_;
    std::vector<std::string> headers_;
    bool has_secret_url_;
    std::string token_origin_;
    std::function<std::string()> renew_;

    mutable std::mutex token_mutex_;
    mutable std::string token_;

    mutable std::mutex transfers_mutex_;  ///< Guards the next two.
    mutable ForkWatch fork_;
    mutable std::map<std::string, std::shared_ptr<Transfers>> transfers_;  ///< By origin.
};

}  // namespace cesium_terrain
