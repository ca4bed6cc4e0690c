// Resolves URLs as a browser does, and keeps their secrets from other hosts and from messages.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cesium_terrain {

bool is_url(std::string_view name);

/// The number in "ion:1" or "ion://1", if the name is such.
std::optional<std::string> ion_asset_of(const std::string& name);

/// In any letter case, and before a URL's query. `extension` is in lower case.
bool has_extension(const std::string& path, std::string_view extension);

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
