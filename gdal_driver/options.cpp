#include "gdal_driver/options.hpp"

#include <cpl_conv.h>
#include <cpl_minixml.h>

#include <algorithm>

#include "core/error.hpp"
#include "gdal_driver/compat.hpp"
#include "gdal_driver/files.hpp"
#include "gdal_driver/stores/url.hpp"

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
    return paths.size() < 2 || std::any_of(paths.begin(), paths.end(), may_open)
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
        for (const std::string& choice : spec.choices) {
            CPLCreateXMLElementAndValue(option, "Value", choice.c_str());
        }
    }
    return take_text(CPLSerializeXMLTree(list.get()));
}

Options::Options(const OptionTable& table, CSLConstList given)
    : table_(table), given_(CSLDuplicate(given)) {}

Options Options::without(const std::vector<std::string>& names) const {
    Options rest = *this;
    for (const std::string& name : names) {
        rest.given_.SetNameValue(name.c_str(), nullptr);
    }
    return rest;
}

void Options::reject(const char* name, const std::string& expected) const {
    throw Error(name, " is \"", given_.FetchNameValueDef(name, ""), "\", but must be ", expected);
}

std::optional<std::string> Options::text(const char* name) const {
    const char* value = given_.FetchNameValue(name);
    return value != nullptr ? std::optional<std::string>(trim(value)) : std::nullopt;
}

std::optional<double> Options::number(const char* name, double least, double most) const {
    const auto given = text(name);
    const auto value = given ? parse_number(*given) : std::nullopt;
    if (given && (!value || *value < least || *value > most)) {
        reject(name, concat("a number from ", least, " to ", most));
    }
    return value;
}

std::optional<int> Options::integer(const char* name, int least, int most) const {
    const auto given = text(name);
    if (!given) {
        return std::nullopt;
    }
    const auto value = parse_integer(*given);
    if (!value || *value < least || *value > most) {
        reject(name, concat("a whole number from ", least, " to ", most));
    }
    return int(*value);
}

std::optional<bool> Options::flag(const char* name) const {
    const auto given = text(name);
    if (!given) {
        return std::nullopt;
    }
    const std::vector<std::string> words = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    const auto found = std::find(words.begin(), words.end(), lower_case(*given));
    if (found == words.end()) {
        reject(name, "YES or NO");
    }
    return (found - words.begin()) % 2 == 1;
}

std::optional<std::vector<double>> Options::numbers(const char* name, std::size_t count,
                                                    const char* form) const {
    const auto given = text(name);
    if (!given) {
        return std::nullopt;
    }
    std::vector<double> values;
    for (const std::string_view piece : split(*given, ", ")) {
        const auto value = parse_number(piece);
        if (!value) {
            reject(name, form);
        }
        values.push_back(*value);
    }
    if (values.size() != count) {
        reject(name, form);
    }
    return values;
}

std::vector<std::string> Options::list(const char* name) const {
    const CPLStringList repeats(CSLFetchNameValueMultiple(given_.List(), name));
    const OptionSpec* spec = spec_of(name);
    const bool has_settings = spec != nullptr && spec->type == OptionType::settings;
    std::vector<std::string> values;
    for (int i = 0; i < repeats.size(); ++i) {
        const std::string_view whole = repeats[i];
        Pieces pieces = split(whole, "|");
        if (has_settings) {
            pieces = joined_into_settings(pieces);
        } else if (whole.find('|') != std::string_view::npos) {
            pieces = is_on_this_machine(whole) ? Pieces{whole} : joined_into_paths(pieces);
        }
        values.insert(values.end(), pieces.begin(), pieces.end());
    }
    return values;
}

const OptionSpec* Options::spec_of(const char* name) const {
    const auto found = std::find_if(table_.begin(), table_.end(),
                                    [name](const OptionSpec& spec) { return spec.name == name; });
    return found != table_.end() ? &*found : nullptr;
}

std::optional<int> Options::choice_index(const char* name) const {
    const auto given = text(name);
    if (!given) {
        return std::nullopt;
    }
    const auto& choices = spec_of(name)->choices;
    const auto found = std::find_if(choices.begin(), choices.end(), [&](const std::string& choice) {
        return lower_case(choice) == lower_case(*given);
    });
    if (found == choices.end()) {
        reject(name, "one of " + join(choices, ", "));
    }
    return int(found - choices.begin());
}

int configured_threads() {
    const auto threads = parse_integer(CPLGetConfigOption("GDAL_NUM_THREADS", "ALL_CPUS"));
    return threads ? int(std::clamp<std::int64_t>(*threads, 1, 1024)) : 0;
}

}  // namespace cesium_terrain
