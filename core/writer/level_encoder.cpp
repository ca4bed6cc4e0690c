#include "core/writer/level_encoder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/terrain/mesh_format.hpp"
#include "core/vectorize.hpp"
#include "core/writer/mesh_encoder.hpp"

namespace cesium_terrain {
namespace {

/// Returns the number of gaps.
VECTORIZED int fill_gaps(PostGrid& posts, float fill_m) {
    int gaps = 0;
    for (float& height_m : posts) {
        gaps += std::isnan(height_m) ? 1 : 0;
        height_m = std::isnan(height_m) ? fill_m : height_m;
    }
    return gaps;
}

struct Relief {
    float lowest_m;
    float highest_m;
    float largest_step_m;  ///< Between neighbours.
};

/// Steps down to nodata do not count: the posts on both sides of them are always kept.
VECTORIZED Relief relief_of(const PostGrid& posts) {
    float lowest = std::numeric_limits<float>::max();
    float highest = -lowest;
    float step = 0;
    for (int y = 0; y + 1 < posts.height(); ++y) {
        const float* own = posts.row(y);
        const float* below = posts.row(y + 1);
#pragma omp simd reduction(min : lowest) reduction(max : highest, step)
        for (int x = 0; x < posts.width() - 1; ++x) {
            const float change = std::abs(own[x + 1] - own[x]) + std::abs(below[x] - own[x]) +
                                 std::abs(below[x + 1] - own[x]);
            lowest = own[x] < lowest ? own[x] : lowest;
            highest = own[x] > highest ? own[x] : highest;
            step = change > step ? change : step;
        }
    }
    return {lowest - step, highest + step, step};
}

/// Rounds to heightmap-1.0's steps. Returns whether all fit.
VECTORIZED bool quantize(GridView<const float> heights_m, std::uint16_t* values) {
    constexpr HeightScale scale;
    int misfits = 0;
    for (int y = 0; y < tile_posts; ++y) {
        const float* row = heights_m.row(y);
        for (int x = 0; x < tile_posts; ++x) {
            const double steps = (row[x] - scale.offset_m) * (1 / scale.metres_per_unit) + 0.5;
            misfits += int(steps < 0) | int(steps >= 65536);
            values[y * tile_posts + x] = std::uint16_t(int(std::clamp(steps, 0.0, 65535.0)));
        }
    }
    return misfits == 0;
}

/// The posts on either side of the data's edge, so that the fill does not seep into the data.
void keep_shores(const PostGrid& posts, Grid<std::uint8_t>& kept) {
    for (int y = 0; y + 1 < posts.height(); ++y) {
        for (int x = 0; x + 1 < posts.width(); ++x) {
            const int gaps = int(std::isnan(posts.at(x, y))) + int(std::isnan(posts.at(x + 1, y))) +
                             int(std::isnan(posts.at(x, y + 1))) +
                             int(std::isnan(posts.at(x + 1, y + 1)));
            if (gaps % 4 != 0) {
                kept.view().part(x, y, 2, 2).fill(1);
            }
        }
    }
}

}  // namespace

LevelEncoder::LevelEncoder(const TileRecipe& recipe, const TileKey& first, const PostGrid& posts)
    : recipe_(recipe), first_(first), posts_(posts) {
    const int gaps = fill_gaps(posts_, recipe.fill_m);
    if (recipe.encoding == Encoding::mesh) {
        simplify(posts, gaps > 0);
    }
}

void LevelEncoder::simplify(const PostGrid& given, bool has_gaps) {
    const Tiling& tiling = recipe_.tiling;
    const int side = posts_.width();
    const double cesium_m = cesium_error_m(tiling, first_.level);

    // Flat ground is still round: no side of a triangle may cut deeper than Cesium's error.
    const double diagonal_m = std::numbers::sqrt2 * 2 * std::numbers::pi * earth_radius_m /
                              double(tiling.columns(first_.level) * tile_cells);
    const int apart = int(std::bit_floor(unsigned(
        std::clamp<double>(std::sqrt(8 * earth_radius_m * cesium_m) / diagonal_m, 1, tile_cells))));
    Grid<std::uint8_t> kept(side, side, 1);
    kept.view().part(1, 1, side - 2, side - 2).fill(0);
    for (int y = 0; y < side; y += apart) {
        for (int x = 0; x < side; x += apart) {
            kept.at(x, y) = 1;
        }
    }
    if (has_gaps) {
        keep_shores(given, kept);
    }

    // Quantizing moves vertices up and sideways, and Mercator rows are not even in a mesh. All that
    // comes off the allowance.
    double shift_cells = double(tile_cells) / QuantizedMesh::full_scale;
    for (int tile = 0; tile < side / tile_cells; ++tile) {
        const double middle =
            mesh_row_fraction(tiling, {first_.level, 0, first_.y + tile}, tile_cells / 2);
        shift_cells = std::max(shift_cells, tile_cells * (2 * std::abs(middle - 0.5) +
                                                          1.0 / QuantizedMesh::full_scale));
    }
    const Relief relief = relief_of(given);
    const double range_m = has_gaps ? std::max(relief.highest_m, recipe_.fill_m) -
                                          std::min(relief.lowest_m, recipe_.fill_m)
                                    : relief.highest_m - relief.lowest_m;
    const double usual_m = first_.level == recipe_.deepest_level ? cesium_m / 4 : cesium_m;
    const double allowed_m = recipe_.max_error_m.value_or(usual_m) -
                             0.5 * range_m / QuantizedMesh::full_scale -
                             shift_cells * relief.largest_step_m;
    simplification_.emplace(posts_, std::move(kept), float(std::max(0.0, allowed_m)));
}

Bytes LevelEncoder::encode_heightmap(const TileKey& key, glm::ivec2 first_post) const {
    const GridView<const float> heights_m =
        posts_.view().part(first_post.x, first_post.y, tile_posts, tile_posts);
    std::array<std::uint16_t, std::size_t{tile_posts} * tile_posts> values;
    if (!quantize(heights_m, values.data())) {
        constexpr float middle_m = 5553.5;
        int worst = 0;
        const auto height_at = [&](int i) { return heights_m.at(i % tile_posts, i / tile_posts); };
        for (int i = 0; i < int(values.size()); ++i) {
            worst = std::abs(height_at(i) - middle_m) > std::abs(height_at(worst) - middle_m)
                        ? i
                        : worst;
        }
        const int row = worst / tile_posts;
        const double tiles = tiles_per_root(key.level);
        throw HeightOutOfRange(
            "the height ", height_at(worst), " m near longitude ",
            recipe_.tiling.lon_deg((double(key.x) + double(worst % tile_posts) / tile_cells) /
                                   tiles),
            ", latitude ",
            recipe_.tiling.lat_deg((double(key.y) + double(row) / tile_cells) / tiles),
            " is outside a heightmap's -1000 to 12107 m; write FORMAT=MESH, or if that value is "
            "nodata, declare it");
    }
    Bytes bytes(sizeof(values));
    std::memcpy(bytes.data(), values.data(), sizeof(values));
    return bytes;
}

Bytes LevelEncoder::encode(const TileKey& key, std::uint8_t child_mask) const {
    const glm::ivec2 first_post = glm::ivec2(key.x - first_.x, key.y - first_.y) * tile_cells;
    const Bytes water = recipe_.water_mask ? recipe_.water_mask(key) : Bytes();
    Bytes bytes;
    if (simplification_) {
        bytes = encode_mesh(recipe_.tiling, key, posts_, first_post,
                            simplification_->mesh_of(first_post), recipe_.normals, water);
    } else {
        bytes = encode_heightmap(key, first_post);
        bytes.push_back(child_mask);
        bytes.insert(bytes.end(), water.begin(), water.end());
        bytes.resize(bytes.size() + (water.empty() ? 1 : 0));  // All land.
    }
    return recipe_.gzip ? gzip(bytes) : bytes;
}

}  // namespace cesium_terrain
