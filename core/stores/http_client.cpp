// One request, and what follows from its reply: a redirect, a new token, or another try.

#include "core/stores/http_client.hpp"

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include "core/base/thread_pool.hpp"
#include "core/formats/tile.hpp"
#include "core/stores/url.hpp"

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
    return std::ranges::any_of(openings,
                               [&](const char* opening) { return text.starts_with(opening); });
}

bool says_absent(const HttpReply& reply) {
    return reply.status == 404 || reply.status == 204;
}

bool is_worth_retrying(const HttpReply& reply) {
    const bool is_busy = reply.status == 408 || reply.status == 429 || reply.status >= 500;
    return !says_absent(reply) &&
           (reply.was_crowded_out || (reply.failure.empty() ? is_busy : reply.is_transient));
}

std::string cause_of(const HttpReply& reply, std::size_t limit_bytes) {
    if (!reply.redirect.empty()) {
        return "is redirected in a circle";
    }
    const bool is_too_large = reply.body.size() > limit_bytes;
    if (is_too_large && reply.status == 200) {
        return concat("larger than the limit of ", limit_bytes, " bytes for such a file");
    }
    return reply.failure.empty() || is_too_large
               ? concat("the server answered with HTTP status ", reply.status)
               : reply.failure;
}

}  // namespace

HttpClient::HttpClient(const StoreHost& host, const std::string& home,
                       std::vector<std::string> headers)
    : transport_(host.connect(home)),
      home_origin_(home.empty() ? "" : origin_of(home)),
      headers_(std::move(headers)),
      has_secret_url_(without_secrets(home) != home) {}

void HttpClient::authorize(const std::string& url, const std::string& token,
                           std::function<std::string()> renew) {
    token_origin_ = origin_of(url);
    token_ = token;
    renew_ = std::move(renew);
}

bool HttpClient::sends_credentials_to(const std::string& url) const {
    const bool has_any = has_secret_url_ || !headers_.empty() || transport_->has_credentials;
    if (!has_any && token_origin_.empty()) {
        return false;
    }
    const std::string origin = origin_of(url);
    return origin == token_origin_ || (has_any && origin == home_origin_);
}

/// The current token, renewed first if it is the one that was refused.
std::string HttpClient::token_after(const std::string& refused) const {
    const std::lock_guard lock(token_mutex_);
    if (!refused.empty() && token_ == refused) {
        token_ = renew_();
    }
    return token_;
}

HttpReply HttpClient::request(const std::string& url, std::size_t limit_bytes,
                              std::vector<std::string> headers, const std::string& token) const {
    const std::string origin = origin_of(url);
    if (origin == home_origin_ || origin == token_origin_) {
        headers.insert(headers.begin(), headers_.begin(), headers_.end());
    }
    if (origin == home_origin_) {
        const std::vector<std::string>& configured = transport_->home_headers;
        headers.insert(headers.begin(), configured.begin(), configured.end());
    }
    if (origin == token_origin_) {
        std::erase_if(headers, [](const std::string& header) {
            return lower_case(header).starts_with("authorization:");
        });
        headers.push_back("Authorization: Bearer " + token);
    }
    return transport_->get(url, headers, limit_bytes);
}

/// The reply after which there is nothing more to try.
HttpReply HttpClient::last_reply(const std::string& url, std::size_t limit_bytes,
                                 const std::vector<std::string>& headers) const {
    std::string at = url;
    std::string token = token_after("");
    bool may_renew = bool(renew_);
    for (int retries = 0, redirects = 0;;) {
        HttpReply reply = request(at, limit_bytes, headers, token);
        const double wait_s =
            std::max(reply.retry_after_s, std::ldexp(transport_->first_wait_s, retries));
        if (!reply.redirect.empty() && redirects++ < most_redirects) {
            at = resolve_url(at, reply.redirect);
        } else if (reply.status == 401 && std::exchange(may_renew, false)) {
            token = token_after(token);
        } else if (is_worth_retrying(reply) && current_need() == Need::awaited &&
                   retries++ < transport_->most_retries && wait_s <= longest_wait_s) {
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
    HttpReply reply = about(name, [&] { return last_reply(url, limit_bytes, headers); });
    if (says_absent(reply)) {
        return std::nullopt;
    }
    if (reply.status == 200 && is_web_page(reply.body)) {
        throw RefusedReply(
            name + ": the server answered with a web page" + describe_if_text(reply.body), "page");
    }
    if (reply.status == 403 && !reply.was_crowded_out) {
        // A firewall's 403 is HTML where the bucket's behind it is XML.
        throw RefusedReply(name + ": " + cause_of(reply, limit_bytes), "403 " + reply.content_type);
    }
    if (reply.status != 200 || !reply.failure.empty()) {
        throw Error(name, ": ", cause_of(reply, limit_bytes));
    }
    return std::move(reply.body);
}

}  // namespace cesium_terrain
