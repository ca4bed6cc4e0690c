// GET requests for one dataset, with its credentials.

#pragma once

#include <mutex>

#include "core/stores/access_probe.hpp"
#include "core/stores/store_host.hpp"

namespace cesium_terrain {

/// GETs from any thread, with redirects and retries, and decides which origin gets which secret.
class HttpClient {
public:
    /// `headers`, and the host's own headers and credentials, go to the origin of `home` and no
    /// other; if that is empty, to none.
    HttpClient(const StoreHost& host, const std::string& home, std::vector<std::string> headers);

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
    HttpReply request(const std::string& url, std::size_t limit_bytes,
                      std::vector<std::string> headers, const std::string& token) const;
    HttpReply last_reply(const std::string& url, std::size_t limit_bytes,
                         const std::vector<std::string>& headers) const;
    std::string token_after(const std::string& refused) const;

    std::unique_ptr<const HttpTransport> transport_;
    std::string home_origin_;
    std::vector<std::string> headers_;
    bool has_secret_url_;
    std::string token_origin_;
    std::function<std::string()> renew_;

    mutable std::mutex token_mutex_;
    mutable std::string token_;
};

}  // namespace cesium_terrain
