// Takes little-endian values from the front of a tile's bytes, and throws where they run out.
#pragma once

#include <algorithm>
#include <cstring>

#include "core/base/error.hpp"
#include "core/formats/tile.hpp"

namespace cesium_terrain {

/// Each `what` names the part that is being read, for the error.
class ByteReader {
public:
    /// `format` is for errors, such as "quantized mesh".
    ByteReader(ByteSpan bytes, const char* format) : bytes_(bytes), format_(format) {}

    std::size_t left() const { return bytes_.size() - at_; }

    ByteSpan take(std::uint64_t size, const char* what) {
        if (size > left()) {
            throw Error(bytes_.size(), " bytes, which ends inside the ", format_, "'s ", what,
                        describe_if_text(bytes_));
        }
        at_ += size;
        return bytes_.subspan(at_ - size, size);
    }

    /// A reader of the next `size` bytes alone.
    ByteReader part(std::uint64_t size, const char* what) { return {take(size, what), format_}; }

    template <class T>
    T read(const char* what) {
        T value;
        std::memcpy(&value, take(sizeof(T), what).data(), sizeof(T));
        return value;
    }

    template <class T>
    std::vector<T> read_list(std::uint64_t count, const char* what) {
        const auto stored = take(count * sizeof(T), what);
        std::vector<T> values(count);
        std::ranges::copy(stored, reinterpret_cast<std::uint8_t*>(values.data()));
        return values;
    }

    void align(std::size_t size) { take((size - at_ % size) % size, "padding"); }

private:
    ByteSpan bytes_;
    const char* format_;
    std::size_t at_ = 0;
};

}  // namespace cesium_terrain
