#include "core/stores/url.hpp"

#include <curl/curl.h>

#include <memory>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

class Url {
public:
    explicit Url(const std::string& text) { follow(text); }

    void follow(const std::string& reference) {
        const bool parsed =
            reference.empty() || curl_url_set(url_.get(), CURLUPART_URL, reference.c_str(),
                                              CURLU_ALLOW_SPACE) == CURLUE_OK;
        if (!parsed || (get(CURLUPART_SCHEME) != "http" && get(CURLUPART_SCHEME) != "https")) {
            throw Error('"', without_secrets(reference), "\" is not an HTTP or HTTPS address");
        }
    }

    std::string get(CURLUPart part) const {
        char* text = nullptr;
        curl_url_get(url_.get(), part, &text, part == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
        const std::unique_ptr<char, decltype(&curl_free)> owner(text, &curl_free);
        return text != nullptr ? text : "";
    }

    std::string text() const {
        std::string escaped;
        for (const char c : get(CURLUPART_URL)) {
            escaped += c == ' ' ? std::string("%20") : std::string(1, c);
        }
        return escaped;
    }

    std::string origin() const {
        return lower_case(get(CURLUPART_SCHEME) + "://" + get(CURLUPART_HOST) + ':' +
                          get(CURLUPART_PORT));
    }
    void set(CURLUPart part, const std::string& value) {
        curl_url_set(url_.get(), part, value.empty() ? nullptr : value.c_str(), 0);
    }

private:
    std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url_{curl_url(), &curl_url_cleanup};
};

}  // namespace

bool is_url(std::string_view name) {
    const std::string start = lower_case(name.substr(0, 8));
    return start.starts_with("http://") || start.starts_with("https://");
}

std::optional<std::string> ion_asset_of(const std::string& name) {
    const auto words = split(name, ":/");
    if (words.size() != 2 || !lower_case(name).starts_with("ion:") || !parse_integer(words[1])) {
        return std::nullopt;
    }
    return std::string(words[1]);
}

bool has_extension(const std::string& path, std::string_view extension) {
    return lower_case(without_secrets(path)).ends_with(extension);
}

std::string without_secrets(std::string_view name) {
    const std::size_t scheme_end = name.find("://");
    if (scheme_end == std::string_view::npos) {
        return std::string(name);
    }
    std::string shown(name.substr(0, name.find_first_of("?#", scheme_end)));
    const std::size_t host = scheme_end + 3;
    if (const std::size_t at = shown.rfind('@', shown.find('/', host));
        at != std::string::npos && at >= host) {
        shown.erase(host, at + 1 - host);
    }
    return shown;
}

std::string origin_of(const std::string& url) {
    return Url(url).origin();
}

std::string resolve_url(const std::string& base, const std::string& reference) {
    Url url(base);
    const std::string origin = url.origin();
    url.follow(reference);
    if (url.origin() != origin) {
        url.set(CURLUPART_USER, "");
        url.set(CURLUPART_PASSWORD, "");
    }
    return url.text();
}

std::string derive_url(const std::string& base, const std::string& reference) {
    const Url from(base);
    Url url(resolve_url(base, reference));
    std::string query = url.get(CURLUPART_QUERY);
    const std::string own = '&' + query;
    const std::string carried = from.origin() == url.origin() ? from.get(CURLUPART_QUERY) : "";
    for (const std::string_view parameter : split(carried, "&")) {
        if (own.find(concat('&', parameter.substr(0, parameter.find('=')), '=')) ==
            std::string::npos) {
            query += concat(query.empty() ? "" : "&", parameter);
        }
    }
    url.set(CURLUPART_QUERY, query);
    return url.text();
}

std::string as_folder_url(const std::string& text) {
    Url url(text);
    if (const std::string path = url.get(CURLUPART_PATH); !path.ends_with('/')) {
        url.set(CURLUPART_PATH, path + '/');
    }
    return url.text();
}

std::string url_escape(const std::string& text) {
    const std::unique_ptr<char, decltype(&curl_free)> escaped(
        curl_easy_escape(nullptr, text.c_str(), int(text.size())), &curl_free);
    return escaped ? escaped.get() : "";
}

}  // namespace cesium_terrain
