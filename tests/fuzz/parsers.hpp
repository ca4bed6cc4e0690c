// The parsers of untrusted bytes, as targets for libFuzzer and for parsers_test.cpp.
#pragma once

#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "core/base/gzip.hpp"

struct Parser {
    std::string_view name;

    /// Well-formed inputs to start from.
    std::vector<cesium_terrain::Bytes> (*seeds)();

    /// Parses any bytes and uses the result. Throws an Error for a clean refusal, and anything else
    /// for a result that breaks its promises.
    void (*exercise)(std::span<const std::uint8_t>);
};

std::vector<Parser> core_parsers();
std::vector<Parser> gdal_parsers();

inline std::vector<Parser> all_parsers() {
    std::vector<Parser> parsers = core_parsers();
#ifndef CORE_ONLY
    for (const Parser& parser : gdal_parsers()) {
        parsers.push_back(parser);
    }
#endif
    return parsers;
}

using Input = std::span<const std::uint8_t>;

inline void require(bool holds, const char* promise) {
    if (!holds) {
        throw std::logic_error(promise);
    }
}

inline std::string_view text_of(Input input) {
    return {reinterpret_cast<const char*>(input.data()), input.size()};
}

inline std::vector<cesium_terrain::Bytes> bytes_of(std::initializer_list<std::string_view> texts) {
    std::vector<cesium_terrain::Bytes> all;
    for (const std::string_view text : texts) {
        all.emplace_back(text.begin(), text.end());
    }
    return all;
}
