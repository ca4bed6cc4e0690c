#include "core/tiler/feather.hpp"

#include <numeric>

namespace cesium_terrain {
namespace {

/// A summed-area table (Crow, SIGGRAPH 1984) of the posts without data.
class GapCounts {
public:
    explicit GapCounts(const Grid<std::uint8_t>& has_data)
        : sums_(has_data.width() + 1, has_data.height() + 1) {
        for (int y = 0; y < has_data.height(); ++y) {
            for (int x = 0, in_row = 0; x < has_data.width(); ++x) {
                in_row += 1 - has_data.at(x, y);
                sums_.at(x + 1, y + 1) = sums_.at(x + 1, y) + in_row;
            }
        }
    }

    int around(int x, int y, int reach) const {
        return sums_.at(x + reach + 1, y + reach + 1) - sums_.at(x - reach, y + reach + 1) -
               sums_.at(x + reach + 1, y - reach) + sums_.at(x - reach, y - reach);
    }

private:
    Grid<int> sums_;
};

/// On a straight edge, half of a square around a post has no data, whatever its size. A void
/// counts as an edge only for the squares that it half fills.
float weight_at(const GapCounts& gaps, int x, int y, int width) {
    constexpr float harmless_share = 0.1F;
    float by_share = 1;
    int clear_reach = 0;
    for (int reach = 1; reach <= width; ++reach) {
        const int count = gaps.around(x, y, reach);
        const float share = float(count) / float((2 * reach + 1) * (2 * reach + 1));
        by_share = std::min(by_share, reach == 1 ? 1 : (0.5F - share) / (0.5F - harmless_share));
        clear_reach += int(count == 0);
    }
    // By shares alone, a narrow strip would have no weight at all.
    const float weight = std::max(by_share, float(clear_reach + 1) / float(width + 1));
    return weight * weight * (3 - 2 * weight);
}

}  // namespace

Grid<float> feather_weights(const Grid<std::uint8_t>& has_data, int width) {
    const GapCounts gaps(has_data);
    Grid<float> weights(has_data.width() - 2 * width, has_data.height() - 2 * width);
    for (int y = width; y < has_data.height() - width; ++y) {
        for (int x = width; x < has_data.width() - width; ++x) {
            if (has_data.at(x, y) != 0) {
                weights.at(x - width, y - width) =
                    gaps.around(x, y, width) == 0 ? 1 : weight_at(gaps, x, y, width);
            }
        }
    }
    return weights;
}

}  // namespace cesium_terrain
