#include "core/tiler/foreign_fill.hpp"

namespace cesium_terrain {

PostGrid without_fill(const PostGrid& wider_m) {
    const auto is_fill = [&](int x, int y) {
        const float height_m = wider_m.at(x, y);
        return std::abs(height_m) < 0.01F || std::abs(height_m + 1000) < 0.01F;
    };
    constexpr int reach = fill_margin - 1;
    auto own_m =
        PostGrid::unfilled(wider_m.width() - 2 * fill_margin, wider_m.height() - 2 * fill_margin);
    wider_m.view()
        .part(fill_margin, fill_margin, own_m.width(), own_m.height())
        .copy_to(own_m.view());
    const glm::ivec2 size(own_m.width(), own_m.height());
    for (int y = 1; y + 1 < wider_m.height(); ++y) {
        for (int x = 1; x + 1 < wider_m.width(); ++x) {
            int around = 0;
            while (around < 9 && is_fill(x + around % 3 - 1, y + around / 3 - 1)) {
                ++around;
            }
            if (around == 9) {
                const glm::ivec2 middle = glm::ivec2(x, y) - fill_margin;
                const glm::ivec2 first = glm::max(middle - reach, 0);
                const glm::ivec2 count = glm::min(middle + reach + 1, size) - first;
                own_m.view().part(first.x, first.y, count.x, count.y).fill(no_value);
            }
        }
    }
    return own_m;
}

}  // namespace cesium_terrain
