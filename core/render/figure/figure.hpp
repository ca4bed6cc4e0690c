// Turns a picture into a figure for a report, with its title above and its legend below.
#pragma once

#include <optional>

#include "core/base/image.hpp"
#include "core/render/figure/typeface.hpp"
#include "core/render/legend.hpp"

namespace cesium_terrain {

/// What there is to say about a picture. Whatever is empty is left out.
struct Caption {
    std::string title;
    std::string time;
    std::string credit;
    std::optional<Legend> legend;
    std::vector<std::pair<std::string, Colour>> keys;

    std::optional<double> pixel_m;  ///< Along the picture's rows.
    std::string scale_note;
    std::optional<double> north_deg;  ///< Clockwise from the top of the picture.
};

struct Figure {
    Image image;
    glm::ivec2 picture_corner;
};

/// It is for one thread at a time.
class FigureMaker {
public:
    /// The picture keeps its size and is not covered. Captions that differ only in their times and
    /// their norths give figures of one size.
    Figure make(const Image& picture, const Caption& caption);

    /// Writes a time over the picture's upper left corner.
    void add_clock(const std::string& time, Image& picture);

    bool has_lacked_characters() const { return plain_.has_lacked_any() || bold_.has_lacked_any(); }

private:
    Typeface plain_{false};
    Typeface bold_{true};
};

}  // namespace cesium_terrain
