// Reading JSON from files that may be damaged or hostile.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

#include "core/base/error.hpp"

namespace cesium_terrain {

using Json = nlohmann::json;

inline constexpr int deepest_json_nesting = 64;

/// The bytes as a browser decodes them: what is not UTF-8 becomes the replacement character.
std::string as_utf8(std::string_view bytes);

/// Throws an Error that says where the text is wrong, or that it is nested past any real use.
Json parse_json(std::string_view text);

/// The member, or null if it is missing or `object` is no object.
const Json& member(const Json& object, const char* key);

/// A member as text; empty if it is missing. Throws for a list or an object.
std::string text_of(const Json& object, const char* key);

/// As text_of, but empty for a list or an object too.
std::string optional_text_of(const Json& object, const char* key);

}  // namespace cesium_terrain
