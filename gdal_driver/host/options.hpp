// Where text becomes types. A request declares each of its options once, in a member function
//
//     void declare(OptionSet& options) { options.number("STEP", step_min, {1, 240}, "Minutes"); }
//
// which both parses what a user gave and describes the options. GDAL's option lists, the program's
// flags, Python's keywords and QGIS's parameters all come from that description.
//
// A message names an option in backticks, as `STEP` or `GROUND=clamp`, and each front respells
// that.
#pragma once

#include <cpl_string.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/text.hpp"

namespace cesium_terrain {

/// A toggle is a flag that may be on by default, so the command line can also turn it off. Two
/// kinds repeat: a list, as of paths, and settings, which are each NAME=VALUE or Name: value.
enum class OptionType { text, integer, number, flag, toggle, choice, list, settings };

struct NumberRange {
    double least = 0;
    double most = 0;
};

/// What the fronts know of one option.
struct OptionSpec {
    std::string name;
    OptionType type = OptionType::text;
    std::string help;
    std::vector<std::string> choices = {};
    std::string default_text = {};  ///< Empty if there is none, or if it depends on the input.
    std::optional<NumberRange> range = {};
    std::string group = {};  ///< The heading that it stands under.

    std::string help_with_default() const {
        return default_text.empty() ? help : concat(help, ". Default: ", default_text);
    }
};

using OptionTable = std::vector<OptionSpec>;

OptionTable joined(OptionTable first, const OptionTable& second);

/// The table as XML, for GDAL_DMD_OPENOPTIONLIST and its like.
std::string option_list_xml(const OptionTable& table, const char* root = "OpenOptionList");

template <class Field>
struct FieldValue {
    using Type = Field;
};

template <class Value>
struct FieldValue<std::optional<Value>> {
    using Type = Value;
};

/// Declares options, and sets the fields of those that were given. A field is a plain value, which
/// holds the default, or a std::optional. A bad value throws an Error that names the option.
class OptionSet {
public:
    template <class Field>
    using Choices = std::vector<std::pair<std::string, typename FieldValue<Field>::Type>>;

    explicit OptionSet(CSLConstList given) : given_(CSLDuplicate(given)) {}

    const OptionTable& table() const { return table_; }

    /// Whether the option that was declared last was given, even if with its default value.
    bool was_given() const { return given_.FindName(table_.back().name.c_str()) >= 0; }

    /// The options that follow stand under this heading.
    void group(const char* title) { group_ = title; }

    template <class Field>
    void text(const char* name, Field& field, const char* help) {
        set(field, add({name, OptionType::text, help, {}, default_of(field)}));
    }

    template <class Field>
    void number(const char* name, Field& field, NumberRange range, const char* help) {
        set(field, add_number({name, OptionType::number, help, {}, default_of(field), range}));
    }

    template <class Field>
    void integer(const char* name, Field& field, NumberRange range, const char* help) {
        set(field, add_number({name, OptionType::integer, help, {}, default_of(field), range}));
    }

    void flag(const char* name, bool& field, const char* help);
    void flag(const char* name, std::optional<bool>& field, const char* help);

    template <class Field>
    void choice(const char* name, Field& field, const Choices<Field>& choices, const char* help) {
        OptionSpec spec{name, OptionType::choice, help};
        for (const auto& [word, value] : choices) {
            spec.choices.push_back(word);
            spec.default_text = field == value ? word : spec.default_text;
        }
        if (const auto index = add_choice(std::move(spec))) {
            field = choices[*index].second;
        }
    }

    /// `parse` takes the text and returns a std::optional. `form` says in the error what would do.
    template <class Field, class Parse>
    void parsed(const char* name, Field& field, Parse&& parse, const char* form, const char* help) {
        if (const auto given = add({name, OptionType::text, help})) {
            auto value = parse(*given);
            if (!value) {
                reject(name, form);
            }
            // NOLINTNEXTLINE(bugprone-optional-value-conversion): not every field is optional.
            field = std::move(*value);
        }
    }

    /// These take every value, whether the option was repeated or its values were joined with "|".
    /// A "|" stays in a path if there is a file of that name, and in a setting unless another name
    /// follows it.
    void list(const char* name, std::vector<std::string>& field, const char* help);
    void settings(const char* name, std::vector<std::string>& field, const char* help);

    [[noreturn]] void reject(const char* name, const std::string& expected) const;

private:
    template <class Value>
    static std::string default_of(const Value& field) {
        return concat(field);
    }

    template <class Value>
    static std::string default_of(const std::optional<Value>& /*field*/) {
        return "";
    }

    template <class Field, class Value>
    static void set(Field& field, const std::optional<Value>& value) {
        if (value) {
            field = static_cast<typename FieldValue<Field>::Type>(*value);
        }
    }

    // Each adds the option to the table, and returns its value if it was given.
    std::optional<std::string> add(OptionSpec spec);
    std::optional<double> add_number(OptionSpec spec);
    std::optional<bool> add_flag(const OptionSpec& spec);
    std::optional<std::size_t> add_choice(OptionSpec spec);
    std::vector<std::string> add_list(const OptionSpec& spec);

    CPLStringList given_;
    OptionTable table_;
    std::string group_;
};

/// `given` is NAME=VALUE for each option. Those that the request does not declare are passed over.
template <class Request>
Request parse_request(CSLConstList given, Request request = {}) {
    OptionSet options(given);
    request.declare(options);
    return request;
}

/// Options stand under `heading` until the request begins a group of its own.
template <class Request>
OptionTable option_table(const char* heading = "", Request request = {}) {
    OptionSet options(nullptr);
    options.group(heading);
    request.declare(options);
    return options.table();
}

/// Replaces each `NAME` or `NAME=value` in a message with what `spell(name, value)` returns.
std::string respell_options(
    std::string_view message,
    const std::function<std::string(const std::string&, const std::string&)>& spell);

/// So many numbers with commas or spaces between, for OptionSet::parsed().
std::optional<std::vector<double>> parse_numbers(std::string_view text, std::size_t count);

}  // namespace cesium_terrain
