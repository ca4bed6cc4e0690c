#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/base/gzip.hpp"

/// One of the parsers, for libFuzzer and for the property tests.
struct Parser {
    std::string_view name;

    /// Well-formed inputs to start from.
    std::vector<cesium_terrain::Bytes> (*seeds)();

    /// Parses any bytes and uses the result. Throws an Error for a clean refusal, and anything else
    /// for a result that breaks its promises.
    void (*exercise)(std::span<const std::uint8_t>);
};

std::span<const Parser> all_parsers();
