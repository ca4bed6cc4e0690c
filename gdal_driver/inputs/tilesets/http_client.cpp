// One request, and what follows from its reply: a redirect, a new token, or another try.

#include "gdal_driver/inputs/tilesets/http_client.hpp"

#include <cpl_vsi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <thread>
#include <utility>

#include "core/formats/tile.hpp"
#include "gdal_driver/host/url.hpp"
#include "gdal_driver/inputs/tilesets/http_settings.hpp"
#include "gdal_driver/inputs/tilesets/transfers.hpp"

namespace cesium_terrain {
namespace {

constexpr int most_redirects = 8;
constexpr double longest_wait_s = 120;

/// It goes by the content, because servers give tiles all sorts of types.
bool is_web_page(const Bytes& body) {
    constexpr std::array openings = {"<!doctype", "<!--",   "<?xml",   "<html", "<head", "<body",
                                     "<meta",     "<title", "<script", "<div",  "<h1>"};
    constexpr std::size_t enough_bytes = 1024;
    const std::string_view start(reinterpret_cast<const char*>(body.data()),
                                 std::min(body.size(), enough_bytes));
    const std::size_t first = start.find_first_not_of("\xEF\xBB\xBF \t\r\n");
    if (first == std::string_view::npos || start[first] != '<' ||
        start.find('\0') != std::string_view::npos) {
        return false;
    }
    const std::string text = lower_case(start.substr(first));
    return std::any_of(openings.begin(), openings.end(),
                       [&](const char* opening) { return text.starts_with(opening); });
}

}  // namespace

std::optional<std::string> setting_for(const std::string& address, const char* name) {
    // With the slash, what is set for "https://host/" or "ion:1/" fits that address and no longer
    // one.
    const char* value =
        VSIGetPathSpecificOption((without_secrets(address) + '/').c_str(), name, nullptr);
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

struct HttpClient::Reply {
    CURLcode failure = CURLE_OK;
    bool was_crowded_out = false;
    long status = 0;
    Bytes body;
    std::size_t limit_bytes = 0;
    std::string content_type;
    std::string redirect;
    double retry_after_s = 0;

    static std::size_t receive(char* data, std::size_t /*one*/, std::size_t size, void* target) {
        Reply& reply = *static_cast<Reply*>(target);
        reply.body.insert(reply.body.end(), data, data + size);
        return reply.body.size() > reply.limit_bytes ? 0 : size;
    }

    bool is_absence() const { return status == 404 || status == 204; }

    bool may_pass() const {
        if (was_crowded_out) {
            return true;
        }
        return failure == CURLE_OK
                   ? status == 408 || status == 429 || status >= 500
                   : failure == CURLE_OPERATION_TIMEDOUT || failure == CURLE_GOT_NOTHING ||
                         failure == CURLE_RECV_ERROR || failure == CURLE_SEND_ERROR ||
                         failure == CURLE_PARTIAL_FILE || failure == CURLE_HTTP2 ||
                         failure == CURLE_HTTP2_STREAM;
    }

    std::string cause() const {
        if (!redirect.empty()) {
            return "is redirected in a circle";
        }
        if (failure == CURLE_WRITE_ERROR && status == 200) {
            return concat("larger than the limit of ", limit_bytes, " bytes for such a file");
        }
        return failure != CURLE_OK && failure != CURLE_WRITE_ERROR
                   ? curl_easy_strerror(failure)
                   : concat("the server answered with HTTP status ", status);
    }
};

HttpClient::HttpClient(const std::string& home, std::vector<std::string> headers)
    : settings_(std::make_unique<HttpSettings>(home)),
      headers_(std::move(headers)),
      has_secret_url_(without_secrets(home) != home) {}

HttpClient::~HttpClient() = default;

void HttpClient::authorize(const std::string& url, const std::string& token,
                           std::function<std::string()> renew) {
    token_origin_ = origin_of(url);
    token_ = token;
    renew_ = std::move(renew);
}

bool HttpClient::sends_credentials_to(const std::string& url) const {
    const bool has_any = has_secret_url_ || !headers_.empty() || settings_->has_credentials();
    if (!has_any && token_origin_.empty()) {
        return false;
    }
    const std::string origin = origin_of(url);
    return origin == token_origin_ || (has_any && settings_->is_home(origin));
}

/// The current token, renewed first if it is the one that was refused.
std::string HttpClient::token_after(const std::string& refused) const {
    const std::lock_guard lock(token_mutex_);
    if (!refused.empty() && token_ == refused) {
        token_ = renew_();
    }
    return token_;
}

/// Credentials travel with each request, and libcurl keeps connections with different certificates
/// or proxies apart. Only a connection that is itself signed in must not be shared.
Transfers& HttpClient::transfers_to(const std::string& origin) const {
    const std::lock_guard lock(transfers_mutex_);
    if (fork_.has_forked()) {
        transfers_.clear();
    }
    std::shared_ptr<Transfers>& transfers = transfers_[origin];
    if (!transfers) {
        transfers = settings_->signs_in_connections() ? std::make_shared<Transfers>()
                                                      : Transfers::shared_for(origin);
    }
    return *transfers;
}

HttpClient::Reply HttpClient::request(const std::string& url, std::size_t limit_bytes,
                                      std::vector<std::string> headers,
                                      const std::string& token) const {
    const std::string origin = origin_of(url);
    if (settings_->is_home(origin) || origin == token_origin_) {
        headers.insert(headers.begin(), headers_.begin(), headers_.end());
    }
    if (settings_->is_home(origin)) {
        const std::vector<std::string>& configured = settings_->home_headers();
        headers.insert(headers.begin(), configured.begin(), configured.end());
    }
    if (origin == token_origin_) {
        std::erase_if(headers, [](const std::string& header) {
            return lower_case(header).starts_with("authorization:");
        });
        headers.push_back("Authorization: Bearer " + token);
    }
    CurlList list(nullptr, curl().slist_free_all);
    for (const std::string& header : headers) {
        list.reset(curl().slist_append(list.release(), header.c_str()));
    }

    Reply reply{.limit_bytes = limit_bytes};
    const CurlHandle handle = settings_->handle_for(origin);
    curl().easy_setopt(handle.get(), CURLOPT_URL, url.c_str());
    curl().easy_setopt(handle.get(), CURLOPT_HTTPHEADER, list.get());
    curl().easy_setopt(handle.get(), CURLOPT_WRITEDATA, &reply);
    curl().easy_setopt(handle.get(), CURLOPT_WRITEFUNCTION, &Reply::receive);
    const auto [failure, was_crowded_out] = transfers_to(origin).perform(handle.get());

    const auto text = [&](CURLINFO info) {
        const char* value = nullptr;
        curl().easy_getinfo(handle.get(), info, &value);
        return std::string(value != nullptr ? value : "");
    };
    curl_off_t retry_after_s = 0;
    curl().easy_getinfo(handle.get(), CURLINFO_RESPONSE_CODE, &reply.status);
    curl().easy_getinfo(handle.get(), CURLINFO_RETRY_AFTER, &retry_after_s);
    reply.failure = failure;
    reply.was_crowded_out = was_crowded_out;
    reply.content_type = text(CURLINFO_CONTENT_TYPE);
    reply.redirect = text(CURLINFO_REDIRECT_URL);
    reply.retry_after_s = double(retry_after_s);
    return reply;
}

/// The reply after which there is nothing more to try.
HttpClient::Reply HttpClient::last_reply(const std::string& url, std::size_t limit_bytes,
                                         const std::vector<std::string>& headers) const {
    std::string at = url;
    std::string token = token_after("");
    bool may_renew = bool(renew_);
    for (int retries = 0, redirects = 0;;) {
        Reply reply = request(at, limit_bytes, headers, token);
        const double wait_s =
            std::max(reply.retry_after_s, std::ldexp(settings_->first_wait_s(), retries));
        if (!reply.redirect.empty() && redirects++ < most_redirects) {
            at = resolve_url(at, reply.redirect);
        } else if (reply.status == 401 && std::exchange(may_renew, false)) {
            token = token_after(token);
        } else if (!reply.is_absence() && reply.may_pass() && current_need() == Need::awaited &&
                   retries++ < settings_->most_retries() && wait_s <= longest_wait_s) {
            std::this_thread::sleep_for(std::chrono::duration<double>(wait_s));
        } else {
            return reply;
        }
    }
}

std::optional<Bytes> HttpClient::get(const std::string& url, std::size_t limit_bytes,
                                     const std::string& accept, Caching caching) const {
    std::vector<std::string> headers = {"Accept: " + accept};
    if (caching == Caching::bypassed) {
        headers.emplace_back("Cache-Control: no-cache");
    }
    const std::string name = without_secrets(url);
    Reply reply = about(name, [&] { return last_reply(url, limit_bytes, headers); });
    if (reply.is_absence()) {
        return std::nullopt;
    }
    if (reply.status == 200 && is_web_page(reply.body)) {
        throw RefusedReply(
            name + ": the server answered with a web page" + describe_if_text(reply.body), "page");
    }
    if (reply.status == 403 && !reply.was_crowded_out) {
        // A firewall's 403 is HTML where the bucket's behind it is XML.
        throw RefusedReply(name + ": " + reply.cause(), "403 " + reply.content_type);
    }
    if (reply.status != 200 || reply.failure != CURLE_OK) {
        throw Error(name, ": ", reply.cause());
    }
    return std::move(reply.body);
}

}  // namespace cesium_terrain
