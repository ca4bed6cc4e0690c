#include "core/render/height_pyramid.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/vectorize.hpp"

namespace cesium_terrain {
namespace {

using Bound = HeightPatch::Bound;
constexpr int cell = HeightPatch::cell;

/// A square of `reach` samples that starts anywhere in a cell touches at most this many cells.
constexpr int cells_in_reach = (cell - 1 + HeightPatch::reach + cell - 1) / cell;
constexpr int cells_per_side = HeightPatch::side / cell + cells_in_reach - 1;
constexpr int covered_side = cells_per_side * cell;

void widen(Bound& bound, const Bound& other) {
    bound.highest_m = std::max(bound.highest_m, other.highest_m);
    bound.steepest_x = std::max(bound.steepest_x, other.steepest_x);
    bound.steepest_y = std::max(bound.steepest_y, other.steepest_y);
}

VECTORIZED Grid<Bound> bounds_of_cells(const Grid<float>& heights_m) {
    Grid<Bound> cells(cells_per_side, cells_per_side);
    std::array<float, covered_side> highest, steepest_x, steepest_y;
    for (int cell_y = 0; cell_y < cells_per_side; ++cell_y) {
        highest.fill(-infinity);
        steepest_x.fill(0);
        steepest_y.fill(0);
        for (int y = cell_y * cell; y < (cell_y + 1) * cell; ++y) {
            const float* own = heights_m.row(y);
            const float* below = heights_m.row(y + 1);
#pragma omp simd
            for (int x = 0; x < covered_side; ++x) {
                const float along_x = std::abs(own[x + 1] - own[x]);
                const float along_y = std::abs(below[x] - own[x]);
                highest[x] = own[x] > highest[x] ? own[x] : highest[x];
                steepest_x[x] = std::max(steepest_x[x], std::isnan(along_x) ? infinity : along_x);
                steepest_y[x] = std::max(steepest_y[x], std::isnan(along_y) ? infinity : along_y);
            }
        }
        for (int x = 0; x < covered_side; ++x) {
            widen(cells.at(x / cell, cell_y), {highest[x], steepest_x[x], steepest_y[x]});
        }
    }
    return cells;
}

/// Carries the ground one sample into nodata, so that a ray along its edge still has two ends to
/// each crossing.
void widen_ground(Grid<float>& heights_m) {
    const auto is_gap = [](float height_m) { return std::isnan(height_m); };
    if (std::count_if(heights_m.begin(), heights_m.end(), is_gap) == 0) {
        return;
    }
    for (const std::ptrdiff_t apart : {1, heights_m.width()}) {
        const Grid<float> given = heights_m;
        for (int y = 1; y + 1 < given.height(); ++y) {
            for (int x = 1; x + 1 < given.width(); ++x) {
                const float* own = &given.at(x, y);
                heights_m.at(x, y) = !is_gap(*own)         ? *own
                                     : is_gap(own[-apart]) ? own[apart]
                                                           : own[-apart];
            }
        }
    }
}

/// Each bound widened by those after it in its row, and the grid turned over its diagonal.
Grid<Bound> widen_and_transpose(const Grid<Bound>& cells) {
    Grid<Bound> widened(cells.height(), cells.width() - cells_in_reach + 1);
    for (int y = 0; y < widened.width(); ++y) {
        for (int x = 0; x < widened.height(); ++x) {
            for (int i = 0; i < cells_in_reach; ++i) {
                widen(widened.at(y, x), cells.at(x + i, y));
            }
        }
    }
    return widened;
}

}  // namespace

int HeightPatch::stored_side() {
    return covered_side + 1;
}

HeightPatch::HeightPatch(const Excerpt& excerpt) : heights_m(stored_side(), stored_side()) {
    resample_heights(excerpt, heights_m.view());
    widen_ground(heights_m);
    bounds = widen_and_transpose(widen_and_transpose(bounds_of_cells(heights_m)));
    for (const Bound& bound : bounds) {
        highest_m = std::max(highest_m, bound.highest_m);
    }
}

std::size_t HeightPatch::memory_bytes() const {
    return heights_m.size() * sizeof(float) + bounds.size() * sizeof(Bound);
}

std::shared_ptr<const HeightPatch> HeightPyramid::patch(const SampleWindow& grid, int level,
                                                        std::int64_t x, std::int64_t y) const {
    const SampleWindow coarse{grid.origin, grid.step * std::ldexp(1.0, level)};
    const SampleWindow window =
        coarse.part(double(x * HeightPatch::side), double(y * HeightPatch::side),
                    HeightPatch::stored_side(), HeightPatch::stored_side());
    return cache_.get({window.origin, window.step}, [&]() -> std::shared_ptr<const HeightPatch> {
        const Excerpt excerpt = terrain_.excerpt(window);
        return excerpt.bands.empty() ? nullptr : std::make_shared<HeightPatch>(excerpt);
    });
}

}  // namespace cesium_terrain
