#pragma once

#include <string>
#include <string_view>

namespace cesium_terrain {

bool is_url(std::string_view name);

/// A name fit for messages and metadata: a URL loses its query and its user and password.
std::string without_secrets(std::string_view name);

/// Scheme, host and port.
std::string origin_of(const std::string& url);

/// `reference` as a browser at `base` would follow it. Throws unless that is HTTP or HTTPS.
std::string resolve_url(const std::string& base, const std::string& reference);

/// As resolve_url. On the same origin, the parameters of the base's query are carried along.
std::string derive_url(const std::string& base, const std::string& reference);

/// With a slash at the end of its path.
std::string as_folder_url(const std::string& url);

/// For a value in a query.
std::string url_escape(const std::string& text);

}  // namespace cesium_terrain
