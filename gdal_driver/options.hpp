#pragma once

#include <cpl_string.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cesium_terrain {

/// A toggle is a flag that may be on by default, so the command line can also turn it off. Two
/// kinds repeat: a list, as of paths, and settings, which are each NAME=VALUE or Name: value.
enum class OptionType { text, integer, number, flag, toggle, choice, list, settings };

/// One row of a dataset's option table, from which come GDAL's option list, the command-line flags
/// and their help.
struct OptionSpec {
    std::string name;
    OptionType type = OptionType::text;
    std::string help;
    std::vector<std::string> choices = {};
};

using OptionTable = std::vector<OptionSpec>;

OptionTable joined(OptionTable first, const OptionTable& second);

/// The table as XML, for GDAL_DMD_OPENOPTIONLIST and its like.
std::string option_list_xml(const OptionTable& table, const char* root = "OpenOptionList");

/// The options that a user gave. Each getter returns nothing for an option that was not given, and
/// throws an Error that names the option for a bad value.
class Options {
public:
    Options(const OptionTable& table, CSLConstList given);

    std::optional<std::string> text(const char* name) const;
    std::optional<double> number(const char* name, double least, double most) const;
    std::optional<int> integer(const char* name, int least, int most) const;
    std::optional<bool> flag(const char* name) const;

    /// `count` numbers with commas or spaces between. `form` shows them in the error.
    std::optional<std::vector<double>> numbers(const char* name, std::size_t count,
                                               const char* form) const;

    /// Every value, whether the option was repeated or its values were joined with "|". A "|" stays
    /// in a setting unless another name follows it, and in a path if there is a file of that name.
    std::vector<std::string> list(const char* name) const;

    /// The value of `Enum` whose place in the enum is that of the choice in the table.
    template <class Enum>
    std::optional<Enum> choice(const char* name) const {
        const auto index = choice_index(name);
        return index ? std::optional(Enum(*index)) : std::nullopt;
    }

    Options without(const std::vector<std::string>& names) const;

    [[noreturn]] void reject(const char* name, const std::string& expected) const;

private:
    const OptionSpec* spec_of(const char* name) const;
    std::optional<int> choice_index(const char* name) const;

    const OptionTable& table_;
    CPLStringList given_;
};

/// GDAL_NUM_THREADS as Workers takes it: 0 for every core, which is also the default.
int configured_threads();

}  // namespace cesium_terrain
