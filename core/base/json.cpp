#include "core/base/json.hpp"

namespace cesium_terrain {
namespace {

void check_nesting(std::string_view text) {
    int depth = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (in_string) {
            i += c == '\\' ? 1 : 0;
            in_string = c != '"';
        } else if (c == '[' || c == '{') {
            if (++depth > deepest_json_nesting) {
                throw Error("the JSON is nested more than ", deepest_json_nesting, " deep");
            }
        } else {
            depth -= c == ']' || c == '}' ? 1 : 0;
            in_string = c == '"';
        }
    }
}

}  // namespace

std::string as_utf8(std::string_view bytes) {
    return Json::parse(Json(bytes).dump(-1, ' ', false, Json::error_handler_t::replace));
}

Json parse_json(std::string_view text) {
    check_nesting(text);
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw Error("not valid JSON:", as_utf8(message.substr(message.find(']') + 1, 200)));
    }
}

const Json& member(const Json& object, const char* key) {
    static const Json missing;
    const auto found = object.find(key);
    return found == object.end() ? missing : *found;
}

std::string text_of(const Json& object, const char* key) {
    if (member(object, key).is_structured()) {
        throw Error('"', key, "\" must be text");
    }
    return optional_text_of(object, key);
}

std::string optional_text_of(const Json& object, const char* key) {
    const Json& value = member(object, key);
    if (value.is_string()) {
        return value.get<std::string>();
    }
    return value.is_null() || value.is_structured() ? "" : value.dump();
}

}  // namespace cesium_terrain
