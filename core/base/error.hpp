// The errors that users read.
#pragma once

#include <stdexcept>

#include "core/base/text.hpp"

namespace cesium_terrain {

/// A failure that users should read: it names the file, the cause and the way out.
class Error : public std::runtime_error {
public:
    template <class... Parts>
    explicit Error(const Parts&... parts) : std::runtime_error(concat(parts...)) {}
};

/// The error for an option whose value will not do.
inline Error bad_value(std::string_view option, std::string_view value, std::string_view expected) {
    return Error(option, " is \"", value, "\", but must be ", expected);
}

/// Runs `work`, and puts `subject` (usually a file name) in front of any Error that it throws.
template <class Work>
auto about(std::string_view subject, Work&& work) {
    try {
        return work();
    } catch (const Error& error) {
        throw Error(subject, ": ", error.what());
    }
}

}  // namespace cesium_terrain
