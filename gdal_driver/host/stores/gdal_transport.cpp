// HTTP for the stores, with GDAL's libcurl and settings. CPLHTTPFetch will not do: it follows
// redirects with the caller's headers, and tells the status only in its error text.
//
// GDAL sets up a model handle for each kind of origin, and requests are copies of those. Asking it
// for each request would take the settings of whichever thread makes that request.

#include <cpl_http.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/stores/url.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/settings.hpp"
#include "gdal_driver/host/stores/gdal_store_host.hpp"
#include "gdal_driver/host/stores/transfers.hpp"

namespace cesium_terrain {
namespace {

/// The settings that may be given for one address. GDAL looks only at general ones here.
constexpr std::array http_settings = {
    "VERSION",          "PROXY",           "PROXYUSERPWD", "TIMEOUT",   "CONNECTTIMEOUT",
    "LOW_SPEED_TIME",   "LOW_SPEED_LIMIT", "USERAGENT",    "UNSAFESSL", "CAPATH",
    "SSL_VERIFYSTATUS", "USE_CAPI_STORE",  "AUTH",         "USERPWD",   "NETRC",
    "NETRC_FILE",       "COOKIE",          "COOKIEFILE",   "HEADERS",   "HEADER_FILE",
    "TCP_KEEPALIVE",    "TCP_KEEPIDLE",    "TCP_KEEPINTVL"};  // Each follows GDAL_HTTP_.
constexpr std::array other_settings = {"GDAL_HTTPS_PROXY",       "GDAL_PROXY_AUTH",
                                       "GDAL_GSSAPI_DELEGATION", "SSL_CERT_FILE",
                                       "CURL_CA_BUNDLE",         "GDAL_CURL_CA_BUNDLE"};

/// GDAL 3.6 knows nothing of client certificates.
constexpr std::array<std::pair<CURLoption, const char*>, 4> certificate_settings = {{
    {CURLOPT_SSLCERT, "GDAL_HTTP_SSLCERT"},
    {CURLOPT_SSLCERTTYPE, "GDAL_HTTP_SSLCERTTYPE"},
    {CURLOPT_SSLKEY, "GDAL_HTTP_SSLKEY"},
    {CURLOPT_KEYPASSWD, "GDAL_HTTP_KEYPASSWD"},
}};

CPLStringList config_for(const std::string& address) {
    CPLStringList config(CPLGetThreadLocalConfigOptions());
    config.SetNameValue("GDAL_HTTP_TIMEOUT", "60");
    config.SetNameValue("GDAL_HTTP_CONNECTTIMEOUT", "15");
    config.SetNameValue("GDAL_HTTP_VERSION", "2TLS");
    config.SetNameValue("GDAL_HTTP_USERAGENT", "gdal-cesium-terrain");
    const auto take = [&](const char* name) {
        if (const auto value = setting_for(address, name)) {
            config.SetNameValue(name, value->c_str());
        }
    };
    for (const char* name : http_settings) {
        take(concat("GDAL_HTTP_", name).c_str());
    }
    std::ranges::for_each(other_settings, take);
    return config;
}

/// GDAL leaves spaces and line ends in the headers, and cuts values at their commas.
std::vector<std::string> mended(const curl_slist* list) {
    std::vector<std::string> headers;
    for (; list != nullptr; list = list->next) {
        for (const std::string_view piece : split(list->data, "\r\n")) {
            if (piece.find(':') == std::string_view::npos && !headers.empty()) {
                headers.back() += concat(", ", piece);
            } else {
                headers.emplace_back(piece);
            }
        }
    }
    return headers;
}

struct Configured {
    CurlHandle handle;
    std::vector<std::string> headers;
};

Configured configure(const char* url, const CPLStringList& config) {
    CurlHandle handle(curl().easy_init(), curl().easy_cleanup);
    if (!handle) {
        throw std::bad_alloc();
    }
    CPLStringList options;  // GDAL takes this one only as an option.
    options.SetNameValue("CAPATH", config.FetchNameValue("GDAL_HTTP_CAPATH"));
    const BorrowedConfig borrowed(config);
    const ErrorTrap trap(ErrorTrap::Warnings::pass_on);
    const CurlList headers(
        static_cast<curl_slist*>(CPLHTTPSetOptions(handle.get(), url, options.List())),
        curl().slist_free_all);
    trap.check();
    // Each step of a redirect is a request of its own, with what its origin may have.
    curl().easy_setopt(handle.get(), CURLOPT_FOLLOWLOCATION, 0L);
    // Each of many requests would overwrite it.
    curl().easy_setopt(handle.get(), CURLOPT_COOKIEJAR, nullptr);
    curl().easy_setopt(handle.get(), CURLOPT_ACCEPT_ENCODING, "");
    return {std::move(handle), mended(headers.get())};
}

CurlHandle without_credentials(CurlHandle handle) {
    for (const CURLoption secret : {CURLOPT_USERPWD, CURLOPT_XOAUTH2_BEARER, CURLOPT_COOKIE,
                                    CURLOPT_COOKIEFILE, CURLOPT_SSLCERT, CURLOPT_SSLKEY}) {
        curl().easy_setopt(handle.get(), secret, nullptr);
    }
    curl().easy_setopt(handle.get(), CURLOPT_NETRC, long{CURL_NETRC_IGNORED});
    curl().easy_setopt(handle.get(), CURLOPT_HTTPAUTH, CURLAUTH_BASIC);
    return handle;
}

double number_for(const std::string& address, const char* setting, double usual) {
    return parse_number(setting_for(address, setting).value_or("")).value_or(usual);
}

struct Download {
    Bytes body;
    std::size_t limit_bytes = 0;

    static std::size_t receive(char* data, std::size_t /*one*/, std::size_t size, void* target) {
        auto& [body, limit_bytes] = *static_cast<Download*>(target);
        body.insert(body.end(), data, data + size);
        return body.size() > limit_bytes ? 0 : size;
    }
};

constexpr std::array transient_failures = {
    CURLE_OPERATION_TIMEDOUT, CURLE_GOT_NOTHING, CURLE_RECV_ERROR,  CURLE_SEND_ERROR,
    CURLE_PARTIAL_FILE,       CURLE_HTTP2,       CURLE_HTTP2_STREAM};

class GdalTransport final : public HttpTransport {
public:
    explicit GdalTransport(const std::string& home);

    HttpReply get(const std::string& url, const std::vector<std::string>& headers,
                  std::size_t limit_bytes) const override;

private:
    CurlHandle handle_for(const std::string& origin) const;
    Transfers& transfers_to(const std::string& origin) const;

    std::string home_origin_;
    bool signs_in_connections_ = false;  ///< A login holds for a whole connection, as with NTLM.

    mutable std::mutex mutex_;  ///< Guards the rest. The handles are only ever copied.
    CurlHandle home_{nullptr, nullptr};
    CurlHandle other_http_{nullptr, nullptr};
    CurlHandle other_https_{nullptr, nullptr};  ///< It may have another proxy.
    mutable ForkWatch fork_;
    mutable std::map<std::string, std::shared_ptr<Transfers>> transfers_;  ///< By origin.
};

GdalTransport::GdalTransport(const std::string& home) {
    most_retries = number_for(home, "GDAL_HTTP_MAX_RETRY", 4);
    first_wait_s = number_for(home, "GDAL_HTTP_RETRY_DELAY", 0.25);
    CPLStringList config = config_for(home);
    const std::string scheme = lower_case(config.FetchNameValueDef("GDAL_HTTP_AUTH", "basic"));
    if (scheme == "bearer") {
        // The token goes as a header, which works on every GDAL.
        config.SetNameValue("GDAL_HTTP_AUTH", "BASIC");
    }
    other_http_ = without_credentials(configure("http://", config).handle);
    other_https_ = without_credentials(configure("https://", config).handle);
    if (home.empty()) {
        return;
    }
    home_origin_ = origin_of(home);
    Configured own = configure(home_origin_.c_str(), config);
    home_ = std::move(own.handle);
    home_headers = std::move(own.headers);
    for (const auto& [option, setting] : certificate_settings) {
        if (const auto value = setting_for(home, setting)) {
            curl().easy_setopt(home_.get(), option, value->c_str());
        }
    }
    if (const auto token = setting_for(home, "GDAL_HTTP_BEARER")) {
        home_headers.push_back("Authorization: Bearer " + *token);
    }
    has_credentials = !home_headers.empty();
    for (const char* name : {"GDAL_HTTP_USERPWD", "GDAL_HTTP_COOKIE", "GDAL_HTTP_COOKIEFILE"}) {
        has_credentials = has_credentials || config.FindName(name) >= 0;
    }
    signs_in_connections_ = scheme != "basic" && scheme != "bearer";
}

/// A new handle with everything set that a request to this origin may have, but for headers.
CurlHandle GdalTransport::handle_for(const std::string& origin) const {
    const CurlHandle& model = origin == home_origin_        ? home_
                              : origin.starts_with("https") ? other_https_
                                                            : other_http_;
    const std::lock_guard lock(mutex_);
    CurlHandle handle(curl().easy_duphandle(model.get()), curl().easy_cleanup);
    if (!handle) {
        throw std::bad_alloc();
    }
    return handle;
}

/// Credentials travel with each request, and libcurl keeps connections with different certificates
/// or proxies apart. Only a connection that is itself signed in must not be shared.
Transfers& GdalTransport::transfers_to(const std::string& origin) const {
    const std::lock_guard lock(mutex_);
    if (fork_.has_forked()) {
        transfers_.clear();
    }
    std::shared_ptr<Transfers>& transfers = transfers_[origin];
    if (!transfers) {
        transfers =
            signs_in_connections_ ? std::make_shared<Transfers>() : Transfers::shared_for(origin);
    }
    return *transfers;
}

HttpReply GdalTransport::get(const std::string& url, const std::vector<std::string>& headers,
                             std::size_t limit_bytes) const {
    CurlList list(nullptr, curl().slist_free_all);
    for (const std::string& header : headers) {
        list.reset(curl().slist_append(list.release(), header.c_str()));
    }
    Download download{.limit_bytes = limit_bytes};
    const std::string origin = origin_of(url);
    const CurlHandle handle = handle_for(origin);
    curl().easy_setopt(handle.get(), CURLOPT_URL, url.c_str());
    curl().easy_setopt(handle.get(), CURLOPT_HTTPHEADER, list.get());
    curl().easy_setopt(handle.get(), CURLOPT_WRITEDATA, &download);
    curl().easy_setopt(handle.get(), CURLOPT_WRITEFUNCTION, &Download::receive);
    const auto [failure, was_crowded_out] = transfers_to(origin).perform(handle.get());

    const auto text = [&](CURLINFO info) {
        const char* value = nullptr;
        curl().easy_getinfo(handle.get(), info, &value);
        return std::string(value != nullptr ? value : "");
    };
    long status = 0;
    curl_off_t retry_after_s = 0;
    curl().easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &status);
    curl().easy_getinfo(handle.get(), CURLINFO_RETRY_AFTER, &retry_after_s);
    return {.status = status,
            .body = std::move(download.body),
            .content_type = text(CURLINFO_CONTENT_TYPE),
            .redirect = text(CURLINFO_REDIRECT_URL),
            .retry_after_s = double(retry_after_s),
            .failure = failure != CURLE_OK ? curl_easy_strerror(failure) : "",
            .is_transient = std::ranges::count(transient_failures, failure) > 0,
            .was_crowded_out = was_crowded_out};
}

}  // namespace

std::unique_ptr<HttpTransport> gdal_transport(const std::string& home) {
    return std::make_unique<GdalTransport>(home);
}

}  // namespace cesium_terrain
