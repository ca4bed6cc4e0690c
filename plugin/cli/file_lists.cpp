#include "plugin/cli/file_lists.hpp"

#include <filesystem>
#include <map>

#include "core/base/native_path.hpp"
#include "plugin/cli/help_text.hpp"

namespace cesium_terrain {
namespace {

/// A word that is neither a flag nor a flag's first value.
struct Positional {
    std::size_t place = 0;
    std::string flag;             ///< The flag for files that it follows, if any.
    bool same_extension = false;  ///< It has the extension of that flag's first file.
};

bool takes_value(const Command& command, const std::string& flag) {
    return std::ranges::any_of(command.options, [&](const OptionSpec& spec) {
        return "--" + flag_name(spec) == flag && !value_name(spec).empty();
    });
}

std::vector<Positional> positionals(const std::vector<std::string>& words, const Command& command) {
    const auto extension = [](const std::string& name) {
        return lower_case(path_text(native_path(name).extension()));
    };
    std::vector<Positional> found;
    std::string flag;
    std::string first_file;
    bool flags_have_ended = false;
    for (std::size_t i = 1; i < words.size(); ++i) {
        const std::string& word = words[i];
        if (flags_have_ended || word.size() < 2 || !word.starts_with('-')) {
            found.push_back({i, flag, !flag.empty() && extension(word) == extension(first_file)});
            continue;
        }
        flags_have_ended = word == "--";
        const std::string name = word.substr(0, word.find('='));
        flag = name == "--buildings" || name == "--trees" || name == "--lines" ? name : "";
        i += takes_value(command, word) && i + 1 < words.size() ? 1 : 0;
        first_file = words[i];
    }
    return found;
}

}  // namespace

std::vector<std::string> with_a_flag_for_each_file(const std::vector<std::string>& words,
                                                   const Command& command) {
    std::vector<Positional> operands = positionals(words, command);
    std::map<std::size_t, std::string> flag_before;
    for (const bool must_match : {true, false}) {
        for (auto word = operands.begin();
             word != operands.end() && operands.size() > command.operands.size();) {
            if (!word->flag.empty() && (word->same_extension || !must_match)) {
                flag_before[word->place] = word->flag;
                word = operands.erase(word);
            } else {
                ++word;
            }
        }
    }
    // With the output forgotten, --overwrite would replace the pattern's last file.
    std::error_code unreadable_is_absent;
    if (!operands.empty() && operands.back().same_extension &&
        std::filesystem::exists(native_path(words[operands.back().place]), unreadable_is_absent)) {
        throw Error(words[operands.back().place], ": may be one of the files of ",
                    operands.back().flag,
                    ", so it is not taken for the output; name the output before that flag");
    }
    std::vector<std::string> flagged;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (const auto flag = flag_before.find(i); flag != flag_before.end()) {
            flagged.push_back(flag->second);
        }
        flagged.push_back(words[i]);
    }
    return flagged;
}

}  // namespace cesium_terrain
