// Smooths a grid a little.
#pragma once

#include <cmath>

#include "core/base/grid.hpp"

namespace cesium_terrain {

/// Weighs each value and its neighbours by 1, 2 and 1 along both axes. NaN counts for nothing, so
/// a gap closes by one sample on each side.
inline Grid<float> blurred(const Grid<float>& values) {
    Grid<float> result = values;
    for (int y = 0; y < values.height(); ++y) {
        for (int x = 0; x < values.width(); ++x) {
            float sum = 0;
            float total = 0;
            for (int i = 0; i < 9; ++i) {
                const float value = values.at(std::clamp(x + i % 3 - 1, 0, values.width() - 1),
                                              std::clamp(y + i / 3 - 1, 0, values.height() - 1));
                const auto weight = float((1 + i % 3 % 2) * (1 + i / 3 % 2));
                sum += std::isnan(value) ? 0 : value * weight;
                total += std::isnan(value) ? 0 : weight;
            }
            result.at(x, y) = sum / total;
        }
    }
    return result;
}

}  // namespace cesium_terrain
