// Text in the system's own sans-serif font, through Fontconfig and FreeType. A character that the
// font lacks comes from another that has it.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/grid.hpp"

namespace cesium_terrain {

/// It is for one thread at a time.
class Typeface {
public:
    /// Throws if the system has no font.
    explicit Typeface(bool is_bold);
    ~Typeface();

    /// How much of each pixel a line of UTF-8 covers, from 0 to 255. The line is as wide as the
    /// text advances and 1.4 times `size_px` high, and its baseline is 1.05 times that from the
    /// top.
    Grid<std::uint8_t> set(std::string_view text, double size_px);

    /// Whether it has met a character that no font has, and has drawn a box in its place.
    bool has_lacked_any() const;

private:
    struct Fonts;
    std::unique_ptr<Fonts> fonts_;
};

}  // namespace cesium_terrain
