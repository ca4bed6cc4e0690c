#include "core/terrain/raster_frame.hpp"

#include <iomanip>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

/// GDAL counts pixels in an int, and rounds sizes up to whole blocks.
constexpr double largest_side = 0x1p31 - 0x1p16;

/// QGIS answers NaN for pixels under this size.
constexpr double smallest_pixel_deg = 2.1e-8;

/// The steps, counted from the edge of the map, around the stretch from `begin` to `end`.
struct Steps {
    double first;
    double count;

    Steps(double begin, double end, double steps_per_root)
        : first(std::floor((begin + position_tolerance) * steps_per_root)),
          count(std::max(1.0, std::ceil((end - position_tolerance) * steps_per_root) - first)) {}
};

int checked_side(double pixels) {
    if (pixels > largest_side) {
        throw Error("the raster would be ", concat(std::fixed, std::setprecision(0), pixels),
                    " pixels across, which is more than GDAL can address; "
                    "choose a smaller EXTENT, LEVEL or OVERSAMPLE");
    }
    return int(pixels);
}

RasterAxis post_axis(double begin, double end, double cells_per_root, double oversample) {
    const Steps cells(begin, end, cells_per_root);
    return {cells.first * oversample - 0.5, cells_per_root * oversample,
            checked_side(cells.count * oversample + 1)};
}

RasterAxis area_axis(double begin, double end, double pixels_per_root, double oversample) {
    const Steps pixels(begin, end, pixels_per_root);
    return {pixels.first * oversample, pixels_per_root * oversample,
            checked_side(pixels.count * oversample)};
}

bool fits(const Extent& extent, double across_root, double down_root) {
    const auto& [begin, end] = extent;
    return std::max(Steps(begin.east, end.east, across_root).count,
                    Steps(begin.south, end.south, down_root).count) < largest_side;
}

}  // namespace

RasterAxis RasterAxis::resized(int new_size) const {
    const double scale = double(new_size) / size;
    return {first_edge * scale, pixels_per_root * scale, new_size};
}

bool RasterFrame::posts_fit(const Surface& surface, const Extent& extent, int level) {
    const double tiles = tiles_per_root(level);
    return fits(extent, tiles * surface.cells_across(), tiles * surface.cells_down());
}

bool RasterFrame::water_mask_fits(const Extent& extent, int level) {
    const double pixels = tiles_per_root(level) * water_mask_side;
    return fits(extent, pixels, pixels);
}

RasterFrame RasterFrame::on_posts(const Surface& surface, const Extent& extent, int level,
                                  std::int64_t oversample) {
    const auto& [begin, end] = extent;
    const double tiles = tiles_per_root(level);
    const auto axis = surface.options().format.codec->is_rgb ? area_axis : post_axis;
    return {surface.tiling(),
            axis(begin.east, end.east, tiles * surface.cells_across(), double(oversample)),
            axis(begin.south, end.south, tiles * surface.cells_down(), double(oversample)),
            surface.tiling().is_crossed_by(extent)};
}

RasterFrame RasterFrame::on_water_mask(const Surface& surface, const Extent& extent, int level) {
    const auto& [begin, end] = extent;
    const double pixels = tiles_per_root(level) * water_mask_side;
    return {surface.tiling(), area_axis(begin.east, end.east, pixels, 1),
            area_axis(begin.south, end.south, pixels, 1), surface.tiling().is_crossed_by(extent)};
}

Position RasterFrame::position(double pixel_x, double pixel_y) const {
    return {tiling.round_east(onto_map(x.place(pixel_x))), tiling.round_south(y.place(pixel_y))};
}

Lattice RasterFrame::lattice(const PixelWindow& window, int columns, int rows) const {
    Lattice centres{std::vector<double>(columns), std::vector<double>(rows)};
    for (int i = 0; i < columns; ++i) {
        centres.easts[i] =
            tiling.round_east(onto_map(x.place(window.x + (i + 0.5) * window.width / columns)));
    }
    for (int i = 0; i < rows; ++i) {
        centres.souths[i] =
            tiling.round_south(y.place(window.y + (i + 0.5) * window.height / rows));
    }
    return centres;
}

std::array<double, 6> RasterFrame::geotransform() const {
    return {tiling.x_of(x.place(0)),
            tiling.root_width() / x.pixels_per_root,
            0,
            tiling.y_of(y.place(0)),
            0,
            -tiling.root_height() / y.pixels_per_root};
}

std::int64_t largest_oversample(const Surface& surface, const Extent& extent, int level) {
    const RasterFrame posts = RasterFrame::on_posts(surface, extent, level, 1);
    const double post_deg = (surface.tiling().lon_deg(1) - surface.tiling().lon_deg(0)) /
                            std::max(posts.x.pixels_per_root, posts.y.pixels_per_root);
    const double cells =
        std::max(posts.x.size, posts.y.size) - (surface.options().format.codec->is_rgb ? 0 : 1);
    return std::int64_t(
        std::max(1.0, std::min((largest_side - 1) / cells, post_deg / smallest_pixel_deg)));
}

}  // namespace cesium_terrain
