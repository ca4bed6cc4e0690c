#include "core/formats/path_template.hpp"

#include <charconv>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

std::int64_t flip_if_from_south(std::int64_t y, int level, RowOrder row_order) {
    return row_order == RowOrder::from_south ? Tiling::rows(level) - 1 - y : y;
}

bool consume(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

/// Takes one character, or one %XX escape, from the front of `text`.
char consume_character(std::string_view& text) {
    unsigned char code = 0;
    if (text.size() >= 3 && text[0] == '%' &&
        std::from_chars(&text[1], text.data() + 3, code, 16).ptr == text.data() + 3) {
        text.remove_prefix(3);
        return char(code);
    }
    const char first = text.front();
    text.remove_prefix(1);
    return first;
}

/// Takes a number as Cesium would write it. "07" is not one: Cesium never asks for that file.
std::optional<std::int64_t> consume_number(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits.size() > 1 && digits.front() == '0' ? std::nullopt : parse_integer(digits);
}

}  // namespace

TileNumbers TileNumbers::of(const TileKey& key, RowOrder row_order) {
    return {key.level, key.x, flip_if_from_south(key.y, key.level, row_order)};
}

std::optional<TileKey> TileNumbers::key(const Tiling& tiling, RowOrder row_order) const {
    if (!z || !x || !y || *z < 0 || *z > max_level || !tiling.contains({int(*z), *x, *y})) {
        return std::nullopt;
    }
    return TileKey{int(*z), *x, flip_if_from_south(*y, int(*z), row_order)};
}

PathTemplate::PathTemplate(std::string_view url_template, std::string_view version) {
    const std::string_view path = url_template.substr(0, url_template.find_first_of("?#"));
    if (path.starts_with('/') || path.find("://") != std::string_view::npos) {
        throw Error("the tile template \"", path,
                    "\" needs a server; open the tileset by its URL, or make the template "
                    "relative, such as {z}/{x}/{y}.terrain");
    }
    for (const std::string_view placeholder : {"{z}", "{x}", "{y}"}) {
        if (path.find(placeholder) == std::string_view::npos) {
            throw Error("the tile template \"", path, "\" has no ", placeholder, " in its path");
        }
    }
    for (std::string_view name : split(path, "/")) {
        if (name == ".") {
            continue;
        }
        std::vector<Piece>& pieces = names_.emplace_back(1);
        const auto end_piece = [&pieces](auto number) {
            pieces.back().number = number;
            pieces.emplace_back();
        };
        while (!name.empty()) {
            if (consume(name, "{z}")) {
                end_piece(&TileNumbers::z);
            } else if (consume(name, "{x}")) {
                end_piece(&TileNumbers::x);
            } else if (consume(name, "{y}")) {
                end_piece(&TileNumbers::y);
            } else if (consume(name, "{version}")) {
                pieces.back().text += version;
            } else {
                pieces.back().text += consume_character(name);
            }
        }
    }
}

std::string PathTemplate::expand(const TileNumbers& numbers) const {
    assert(numbers.z && numbers.x && numbers.y);
    std::string path;
    for (std::size_t index = 0; index < depth(); ++index) {
        path += index == 0 ? "" : "/";
        path += expand_name(index, numbers).value();
    }
    return path;
}

std::optional<std::string> PathTemplate::expand_name(std::size_t index,
                                                     const TileNumbers& numbers) const {
    std::string name;
    for (const Piece& piece : names_[index]) {
        name += piece.text;
        if (piece.number != nullptr) {
            const auto& number = numbers.*piece.number;
            if (!number) {
                return std::nullopt;
            }
            name += std::to_string(*number);
        }
    }
    return name;
}

std::optional<TileNumbers> PathTemplate::match_name(std::size_t index, std::string_view name,
                                                    TileNumbers known) const {
    for (const Piece& piece : names_[index]) {
        if (!consume(name, piece.text)) {
            return std::nullopt;
        }
        if (piece.number != nullptr) {
            const auto found = consume_number(name);
            auto& number = known.*piece.number;
            if (!found || (number && number != found)) {
                return std::nullopt;
            }
            number = found;
        }
    }
    return name.empty() ? std::optional(known) : std::nullopt;
}

std::optional<TileNumbers> PathTemplate::match_end(
    const std::vector<std::string_view>& names) const {
    if (names.size() < depth()) {
        return std::nullopt;
    }
    std::optional<TileNumbers> numbers = TileNumbers{};
    for (std::size_t index = 0; numbers && index < depth(); ++index) {
        numbers = match_name(index, names[names.size() - depth() + index], *numbers);
    }
    return numbers;
}

}  // namespace cesium_terrain
