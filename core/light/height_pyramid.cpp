#include "core/light/height_pyramid.hpp"

#include <array>

#include "core/base/vectorize.hpp"

namespace cesium_terrain {
namespace {

constexpr int cell = HeightPatch::cell;

/// A square of `window` samples that starts anywhere in a cell touches at most this many cells.
constexpr int cells_within(int window) {
    return (cell - 1 + window + cell - 1) / cell;
}

constexpr int stored_side = HeightPatch::stored_side;
constexpr int cells_per_side = stored_side / cell;
static_assert(cell == 4 && cells_per_side >= (HeightPatch::side + HeightPatch::wide_window -
                                              HeightPatch::narrow_window) /
                                                     cell +
                                                 cells_within(HeightPatch::narrow_window));

VECTORIZED Grid<float> highest_of_cells(const Grid<float>& heights_m) {
    Grid<float> cells(cells_per_side, cells_per_side);
    std::array<float, stored_side> highest;
    for (int cell_y = 0; cell_y < cells_per_side; ++cell_y) {
        highest.fill(-infinity);
        for (int y = cell_y * cell; y < (cell_y + 1) * cell; ++y) {
            const float* row = heights_m.row(y);
            for (int x = 0; x < stored_side; ++x) {
                highest[x] = row[x] > highest[x] ? row[x] : highest[x];
            }
        }
        for (int x = 0; x < cells_per_side; ++x) {
            const float* four = &highest[x * cell];
            cells.at(x, cell_y) = std::max(std::max(four[0], four[1]), std::max(four[2], four[3]));
        }
    }
    return cells;
}

/// The highest in the square of `count` cells from each cell on.
VECTORIZED Grid<float> highest_of_squares(const Grid<float>& cells, int count) {
    const int side = cells.width() - count + 1;
    Grid<float> squares(side, side, -infinity);
    std::vector<float> column_highest(cells.width());
    const auto higher = [](float a, float b) { return a > b ? a : b; };
    for (int y = 0; y < side; ++y) {
        std::copy_n(cells.row(y), cells.width(), column_highest.begin());
        for (int i = 1; i < count; ++i) {
            std::transform(column_highest.begin(), column_highest.end(), cells.row(y + i),
                           column_highest.begin(), higher);
        }
        for (int i = 0; i < count; ++i) {
            std::transform(squares.row(y), squares.row(y + 1), &column_highest[i], squares.row(y),
                           higher);
        }
    }
    return squares;
}

/// The largest difference between a height and the one `apart` values after it in memory.
VECTORIZED float steepest_of(const Grid<float>& heights_m, int apart) {
    float steepest = 0;
    for (int y = 0; y + 1 < heights_m.height(); ++y) {
        const float* row = heights_m.row(y);
#pragma omp simd reduction(max : steepest)
        for (int x = 0; x < stored_side - 1; ++x) {
            const float step = std::abs(row[x + apart] - row[x]);
            steepest = step > steepest ? step : steepest;
        }
    }
    return steepest;
}

VECTORIZED bool has_gaps(const Grid<float>& heights_m) {
    int gaps = 0;
    for (const float height_m : heights_m) {
        gaps |= int(std::isnan(height_m));
    }
    return gaps != 0;
}

/// Extends the ground one sample into nodata, so that a ray along the ground's rim still finds a
/// height at both ends of each edge that it crosses.
void widen_ground(Grid<float>& heights_m) {
    const auto is_gap = [](float height_m) { return std::isnan(height_m); };
    for (const std::ptrdiff_t apart : {1, heights_m.width()}) {
        const Grid<float> given = heights_m;
        for (int y = 1; y + 1 < given.height(); ++y) {
            for (int x = 1; x + 1 < given.width(); ++x) {
                const float* here = &given.at(x, y);
                heights_m.at(x, y) = !is_gap(*here)         ? *here
                                     : is_gap(here[-apart]) ? here[apart]
                                                            : here[-apart];
            }
        }
    }
}

}  // namespace

HeightPatch::HeightPatch(const SourceWindow& source_window)
    : heights_m(Grid<float>::unfilled(stored_side, stored_side)) {
    resample_heights(source_window, heights_m.view());
    if (has_gaps(heights_m)) {
        widen_ground(heights_m);
    } else {
        steepest = {steepest_of(heights_m, 1), steepest_of(heights_m, heights_m.width())};
    }
    const Grid<float> cells = highest_of_cells(heights_m);
    wide_maxima_m = highest_of_squares(cells, cells_within(wide_window));
    narrow_maxima_m = highest_of_squares(cells, cells_within(narrow_window));
    highest_m = std::ranges::max(cells);
}

std::shared_ptr<const HeightPatch> HeightPyramid::patch(const SampleWindow& grid, int level,
                                                        std::int64_t x, std::int64_t y) const {
    const SampleWindow coarse{grid.origin, grid.step * std::ldexp(1.0, level)};
    const SampleWindow window =
        coarse.part(double(x * HeightPatch::side), double(y * HeightPatch::side),
                    HeightPatch::stored_side, HeightPatch::stored_side);
    return cache_.get({window.origin, window.step}, [&]() -> std::shared_ptr<const HeightPatch> {
        const SourceWindow source_window = terrain_.source_window(window);
        return source_window.bands.empty() ? nullptr : std::make_shared<HeightPatch>(source_window);
    });
}

void HeightPyramid::read(const SampleWindow& grid, glm::ivec2 first,
                         GridView<float> heights_m) const {
    for (int y = 0, rows = 0; y < heights_m.height; y += rows) {
        for (int x = 0, columns = 0; x < heights_m.width; x += columns) {
            const glm::ivec2 sample = first + glm::ivec2(x, y);
            const glm::ivec2 within = sample & (HeightPatch::side - 1);
            const glm::ivec2 place = (sample - within) / HeightPatch::side;
            columns = std::min(heights_m.width - x, HeightPatch::side - within.x);
            rows = std::min(heights_m.height - y, HeightPatch::side - within.y);
            if (const auto own = patch(grid, 0, place.x, place.y)) {
                own->heights_m.view()
                    .part(within.x, within.y, columns, rows)
                    .copy_to(heights_m.part(x, y, columns, rows));
            } else {
                heights_m.part(x, y, columns, rows).fill(no_value);
            }
        }
    }
}

}  // namespace cesium_terrain
