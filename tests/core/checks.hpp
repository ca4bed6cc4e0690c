#pragma once

#include <boost/test/unit_test.hpp>

#include <string>

#include "core/base/error.hpp"

/// The message of the Error that `work` throws, or "" if it throws none.
template <class Work>
std::string error_of(Work&& work) {
    try {
        work();
    } catch (const cesium_terrain::Error& error) {
        return error.what();
    }
    return "";
}

inline bool contains(const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
}
