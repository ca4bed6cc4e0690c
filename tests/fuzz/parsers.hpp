// The parsers of untrusted bytes, as targets for libFuzzer and for parsers_test.cpp.
#pragma once

#include <algorithm>
#include <iterator>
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

std::vector<Parser> tileset_parsers();
std::vector<Parser> scene_parsers();
std::vector<Parser> gdal_parsers();

inline std::vector<Parser> all_parsers() {
    std::vector<Parser> parsers = tileset_parsers();
    std::ranges::copy(scene_parsers(), std::back_inserter(parsers));
#ifndef CORE_ONLY
    std::ranges::copy(gdal_parsers(), std::back_inserter(parsers));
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
