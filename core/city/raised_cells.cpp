#include "core/city/raised_cells.hpp"

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

float median_of(std::vector<float> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return values.empty() ? 0 : *middle;
}

}  // namespace

HeightRaster HeightRaster::over(const HeightField& terrain,
                                std::unique_ptr<const HeightField> values, bool may_cover_all) {
    constexpr int side = 200;
    Box box = values->bounds();
    if (const Box ground = terrain.bounds(); !ground.empty()) {
        box = {glm::max(box.low, ground.low), glm::min(box.high, ground.high)};
    }
    const Vec2 step = glm::abs(Vec2(box.size())) / double(side);
    const SampleWindow window{Vec2(box.low) + step / 2.0, step, side, side};
    Grid<float> own_m(side, side);
    Grid<float> ground_m(side, side);
    values->heights_on(window, own_m.view());
    terrain.heights_on(window, ground_m.view());

    int count = 0, empty = 0, at_zero = 0, at_ground = 0, above_ground = 0;
    std::vector<float> raised_m, gaps_m;
    for (std::size_t i = 0; i < own_m.size(); ++i) {
        const float value = own_m.data()[i];
        const float gap_m = value - ground_m.data()[i];
        if (std::isnan(ground_m.data()[i])) {
            continue;
        }
        ++count;
        empty += std::isnan(value) || value < -100 ? 1 : 0;
        at_zero += std::abs(value) < 1 ? 1 : 0;
        at_ground += std::abs(gap_m) < 1 ? 1 : 0;
        if (value >= 1) {
            raised_m.push_back(value);
            gaps_m.push_back(gap_m);
            above_ground += gap_m > -1 ? 1 : 0;
        }
    }
    const int few = count / 20;
    if (at_ground > std::max(at_zero, few)) {
        return {std::move(values), true};
    }
    constexpr float over_any_canopy_m = 80;
    const float usual_m = median_of(raised_m);
    if (at_zero + empty < few && (!may_cover_all || usual_m > over_any_canopy_m)) {
        const float gap_m = median_of(gaps_m);
        throw Error(
            "is neither 0 nor level with the terrain where nothing stands, but mostly lies ",
            std::lround(std::abs(gap_m)), " m ", gap_m > 0 ? "above" : "below",
            " it. Give heights over the ground, or a surface with the terrain's own datum and "
            "unit");
    }
    // Roofs alone, at their heights over the datum, are all above the terrain, however high that
    // is.
    constexpr float high_ground_m = 40;
    return {std::move(values), above_ground >= 0.99 * double(raised_m.size()) &&
                                   usual_m - median_of(gaps_m) > high_ground_m};
}

RaisedCells::RaisedCells(const HeightRaster& raster, const HeightField& terrain,
                         const SampleWindow& cell_centres, const Workers& workers)
    : centres(cell_centres) {
    const auto refuse_over = [](double count, double most, const char* what) {
        if (count > most) {
            throw Error("has ", std::ceil(count / 1e6), " million ", what,
                        " around the map, and the limit is ", most / 1e6,
                        " million; choose a smaller `EXTENT` or a coarser `RESOLUTION`");
        }
    };
    refuse_over(double(centres.width) * centres.height, most_cells, "cells");
    ground_m = Grid<float>::unfilled(centres.width, centres.height);
    height_m = Grid<float>::unfilled(centres.width, centres.height);
    constexpr int side = 256;
    const glm::ivec2 size(centres.width, centres.height);
    const glm::ivec2 parts = (size + side - 1) / side;
    workers.for_each(std::size_t(parts.x) * parts.y, [&](std::size_t i) {
        const glm::ivec2 first = glm::ivec2(i % parts.x, i / parts.x) * side;
        const glm::ivec2 count = glm::min(size - first, side);
        const SampleWindow window = centres.part(first.x, first.y, count.x, count.y);
        terrain.heights_on(window, ground_m.view().part(first.x, first.y, count.x, count.y));
        raster.values->heights_on(window, height_m.view().part(first.x, first.y, count.x, count.y));
    });
    std::ranges::transform(height_m, ground_m, height_m.begin(), [&](float value, float under_m) {
        const float own_m = raster.over_ground_m(value, under_m);
        return own_m >= least_height_m && !std::isnan(under_m) ? own_m : 0;
    });
    refuse_over(double(std::ranges::count_if(height_m, [](float h) { return h > 0; })), most_raised,
                "raised cells");
}

}  // namespace cesium_terrain
