#include "gdal_driver/host/options.hpp"

#include <cpl_conv.h>
#include <cpl_minixml.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/stores/url.hpp"
#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/files.hpp"

namespace cesium_terrain {
namespace {

const char* gdal_type_name(OptionType type) {
    switch (type) {
        case OptionType::integer:
            return "int";
        case OptionType::number:
            return "float";
        case OptionType::flag:
        case OptionType::toggle:
            return "boolean";
        case OptionType::choice:
            return "string-select";
        case OptionType::text:
        case OptionType::list:
        case OptionType::settings:
            break;
    }
    return "string";
}

using Pieces = std::vector<std::string_view>;

/// The text from the beginning of one piece to the end of a later one.
std::string_view spanning(std::string_view first, std::string_view last) {
    return {&first.front(), &last.back() + 1};
}

/// A server is never asked, since the name may hold what is meant for another.
bool is_on_this_machine(std::string_view name) {
    const std::string path(name);
    return !is_url(path) && path.find("://") == std::string::npos && VSIIsLocal(path.c_str()) &&
           exists(path);
}

/// Joins each longest run of pieces that is the name of a file.
Pieces joined_into_paths(const Pieces& pieces) {
    constexpr std::size_t most_bars = 16;
    Pieces paths;
    for (std::size_t first = 0, last = 0; first < pieces.size(); first = last + 1) {
        last = std::min(first + most_bars, pieces.size() - 1);
        while (last > first && !is_on_this_machine(spanning(pieces[first], pieces[last]))) {
            --last;
        }
        paths.push_back(spanning(pieces[first], pieces[last]));
    }
    // If none is there, the message about that should have the whole name.
    const auto may_open = [](std::string_view path) {
        return path.find_first_of(":{") != std::string_view::npos || path.starts_with("/vsi") ||
               is_on_this_machine(path);
    };
    return paths.size() < 2 || std::ranges::any_of(paths, may_open)
               ? paths
               : Pieces{spanning(pieces.front(), pieces.back())};
}

/// The "=" or ":" after the name that a piece begins with, or else nothing.
std::optional<char> mark_after_name(std::string_view piece) {
    const std::size_t end = piece.find_first_of("=:");
    return end != 0 && end != std::string_view::npos && piece.find_first_of(" /\\;&") > end
               ? std::optional(piece[end])
               : std::nullopt;
}

Pieces joined_into_settings(const Pieces& pieces) {
    Pieces settings;
    for (const std::string_view piece : pieces) {
        if (settings.empty() || mark_after_name(piece) == mark_after_name(settings.back())) {
            settings.push_back(piece);
        } else {
            settings.back() = spanning(settings.back(), piece);
        }
    }
    return settings;
}

}  // namespace

OptionTable joined(OptionTable first, const OptionTable& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

std::string option_list_xml(const OptionTable& table, const char* root) {
    const CPLXMLTreeCloser list(CPLCreateXMLNode(nullptr, CXT_Element, root));
    for (const OptionSpec& spec : table) {
        CPLXMLNode* option = CPLCreateXMLNode(list.get(), CXT_Element, "Option");
        CPLAddXMLAttributeAndValue(option, "name", spec.name.c_str());
        CPLAddXMLAttributeAndValue(option, "type", gdal_type_name(spec.type));
        CPLAddXMLAttributeAndValue(option, "description", spec.help.c_str());
        if (!spec.default_text.empty()) {
            CPLAddXMLAttributeAndValue(option, "default", spec.default_text.c_str());
        }
        for (const std::string& choice : spec.choices) {
            CPLCreateXMLElementAndValue(option, "Value", choice.c_str());
        }
    }
    return take_text(CPLSerializeXMLTree(list.get()));
}

std::optional<std::string> OptionSet::add(OptionSpec spec) {
    const char* value = given_.FetchNameValue(spec.name.c_str());
    spec.group = group_;
    table_.push_back(std::move(spec));
    return value != nullptr ? std::optional<std::string>(trim(value)) : std::nullopt;
}

std::optional<double> OptionSet::add_number(OptionSpec spec) {
    const auto given = add(spec);
    if (!given) {
        return std::nullopt;
    }
    const bool is_whole = spec.type == OptionType::integer;
    const auto value =
        is_whole ? std::optional<double>(parse_integer(*given)) : parse_number(*given);
    const auto [least, most] = spec.range.value();
    if (!value || *value < least || *value > most) {
        reject(spec.name.c_str(),
               concat(is_whole ? "a whole number" : "a number", " from ", least, " to ", most));
    }
    return value;
}

std::optional<bool> OptionSet::add_flag(const OptionSpec& spec) {
    const auto given = add(spec);
    if (!given) {
        return std::nullopt;
    }
    const std::vector<std::string> words = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    const auto found = std::ranges::find(words, lower_case(*given));
    if (found == words.end()) {
        reject(spec.name.c_str(), "YES or NO");
    }
    return (found - words.begin()) % 2 == 1;
}

std::optional<std::size_t> OptionSet::add_choice(OptionSpec spec) {
    const auto given = add(spec);
    if (!given) {
        return std::nullopt;
    }
    for (std::size_t i = 0; i < spec.choices.size(); ++i) {
        if (lower_case(spec.choices[i]) == lower_case(*given)) {
            return i;
        }
    }
    reject(spec.name.c_str(), "one of " + join(spec.choices, ", "));
}

std::vector<std::string> OptionSet::add_list(const OptionSpec& spec) {
    add(spec);
    const CPLStringList repeats(CSLFetchNameValueMultiple(given_.List(), spec.name.c_str()));
    std::vector<std::string> values;
    for (int i = 0; i < repeats.size(); ++i) {
        const std::string_view whole = repeats[i];
        Pieces pieces = split(whole, "|");
        if (spec.type == OptionType::settings) {
            pieces = joined_into_settings(pieces);
        } else if (whole.find('|') != std::string_view::npos) {
            pieces = is_on_this_machine(whole) ? Pieces{whole} : joined_into_paths(pieces);
        }
        values.insert(values.end(), pieces.begin(), pieces.end());
    }
    return values;
}

void OptionSet::flag(const char* name, bool& field, const char* help) {
    set(field,
        add_flag(
            {name, field ? OptionType::toggle : OptionType::flag, help, {}, field ? "YES" : ""}));
}

void OptionSet::flag(const char* name, std::optional<bool>& field, const char* help) {
    set(field, add_flag({name, OptionType::toggle, help}));
}

void OptionSet::list(const char* name, std::vector<std::string>& field, const char* help) {
    field = add_list({name, OptionType::list, help});
}

void OptionSet::settings(const char* name, std::vector<std::string>& field, const char* help) {
    field = add_list({name, OptionType::settings, help});
}

void OptionSet::reject(const char* name, const std::string& expected) const {
    throw Error('`', name, "` is \"", given_.FetchNameValueDef(name, ""), "\", but must be ",
                expected);
}

std::string respell_options(
    std::string_view message,
    const std::function<std::string(const std::string&, const std::string&)>& spell) {
    constexpr std::size_t none = std::string_view::npos;
    std::string respelt;
    for (std::size_t begin = 0; (begin = message.find('`')) != none;) {
        const std::size_t name_end =
            message.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_", begin + 1);
        const std::size_t end = message.find('`', begin + 1);
        if (end == none || name_end == begin + 1 || (name_end != end && message[name_end] != '=')) {
            respelt += message.substr(0, begin + 1);
            message.remove_prefix(begin + 1);
            continue;
        }
        const std::size_t value_begin = std::min(name_end + 1, end);
        respelt += message.substr(0, begin);
        respelt += spell(std::string(message.substr(begin + 1, name_end - begin - 1)),
                         std::string(message.substr(value_begin, end - value_begin)));
        message.remove_prefix(end + 1);
    }
    return respelt.append(message);
}

std::optional<std::vector<double>> parse_numbers(std::string_view text, std::size_t count) {
    std::vector<double> values;
    for (const std::string_view piece : split(text, ", ")) {
        const auto value = parse_number(piece);
        if (!value) {
            return std::nullopt;
        }
        values.push_back(*value);
    }
    return values.size() == count ? std::optional(values) : std::nullopt;
}

}  // namespace cesium_terrain
