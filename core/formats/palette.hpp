// Reduces pictures to 256 colours. The dither is fixed, so that what does not change from one frame
// to the next does not flicker.
#pragma once

#include <span>
#include <vector>

#include "core/base/image.hpp"

namespace cesium_terrain {

class Palette {
public:
    using Entry = std::array<std::uint8_t, 3>;
    static constexpr std::size_t size = 256;

    /// Chooses the entries anew for an image, unless those that it has serve nearly as well.
    void fit(const Image& image);

    const std::array<Entry, size>& entries() const { return entries_; }

    /// Sets an entry's number for each pixel along a row.
    void map_row(const Image& image, int y, std::span<std::uint8_t> indices);

private:
    std::uint8_t nearest_to(int red, int green, int blue);

    std::array<Entry, size> entries_{};
    std::vector<std::int16_t> nearest_;  ///< For each cell of colour space, once it is needed.
};

}  // namespace cesium_terrain
