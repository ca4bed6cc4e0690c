#include "core/tiler/level_encoder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/base/vectorize.hpp"
#include "core/formats/mesh_format.hpp"
#include "core/tiler/mesh_encoder.hpp"

namespace cesium_terrain {
namespace {

/// No terrain is higher or deeper, so such a value in a mesh is a fault of the source.
constexpr float mesh_limit_m = 20'000;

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
void keep_shores(const Coverage& kinds, Grid<std::uint8_t>& kept) {
    const auto is_outside = [&](int x, int y) { return int(kinds.at(x, y) == PostKind::outside); };
    for (int y = 0; y + 1 < kinds.height(); ++y) {
        for (int x = 0; x + 1 < kinds.width(); ++x) {
            const int gaps = is_outside(x, y) + is_outside(x + 1, y) + is_outside(x, y + 1) +
                             is_outside(x + 1, y + 1);
            if (gaps % 4 != 0) {
                kept.view().part(x, y, 2, 2).fill(1);
            }
        }
    }
}

/// Cesium's error suits a level that is seen from afar. The deepest is all that there is from near
/// by, however coarse the source, so it follows the relief, and the levels above follow it.
double default_error_m(double cesium_m, double relief_m, int levels_below) {
    const double deepest_m = std::clamp(relief_m / 400, 0.25, 4.0);
    return levels_below == 0 ? std::min(cesium_m / 4, deepest_m)
                             : std::min(cesium_m, std::ldexp(deepest_m, levels_below + 1));
}

}  // namespace

LevelEncoder::LevelEncoder(const TileRecipe& recipe, const TileKey& first, const Posts& posts,
                           std::optional<RimSlopes> slopes, int levels_below)
    : recipe_(recipe),
      first_(first),
      posts_(posts.heights_m),
      kinds_(posts.kinds),
      slopes_(std::move(slopes)),
      has_fill_(has_any(kinds_.view(), PostKind::outside)) {
    if (has_fill_) {
        fill_outside();
    }
    if (recipe.encoding == Encoding::mesh) {
        simplify(posts.heights_m, levels_below);
    }
}

void LevelEncoder::fill_outside() {
    const int side = posts_.width();
    const Grid<double> datum_m =
        recipe_.datum_heights_m ? recipe_.datum_heights_m(first_, side) : Grid<double>(side, side);
    const bool is_mesh = recipe_.encoding == Encoding::mesh;
    std::transform(posts_.begin(), posts_.end(), datum_m.begin(), posts_.begin(),
                   [&](float height_m, double zero_m) {
                       const auto fill_m = float(zero_m + recipe_.fill_m);
                       return !std::isnan(height_m) ? height_m
                              : is_mesh             ? fill_m
                                                    : std::clamp(fill_m, -1000.0F, 12107.0F);
                   });
}

void LevelEncoder::simplify(const PostGrid& given, int levels_below) {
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
    if (has_fill_) {
        keep_shores(kinds_, kept);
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
    if (relief.highest_m > mesh_limit_m) {
        const float* highest = std::max_element(
            given.begin(), given.end(), [](float a, float b) { return std::isnan(a) || a < b; });
        if (const auto index = int(highest - given.begin()); *highest > mesh_limit_m) {
            refuse({index % side, index / side},
                   "is higher than any ground; if that value is nodata, declare it");
        }
    }
    double range_m = double(relief.highest_m) - relief.lowest_m;
    const double usual_m = default_error_m(cesium_m, range_m, levels_below);
    if (has_fill_) {
        const auto [lowest_m, highest_m] = std::minmax_element(posts_.begin(), posts_.end());
        range_m = *highest_m - *lowest_m;
    }
    const double allowed_m = recipe_.max_error_m.value_or(usual_m) -
                             0.5 * range_m / QuantizedMesh::full_scale -
                             shift_cells * relief.largest_step_m;
    simplification_.emplace(posts_, std::move(kept), float(std::max(0.0, allowed_m)));
}

void LevelEncoder::refuse(glm::ivec2 post, const char* cause) const {
    const glm::dvec2 place =
        (glm::dvec2(first_.x, first_.y) + glm::dvec2(post) / double(tile_cells)) /
        tiles_per_root(first_.level);
    throw HeightOutOfRange("the height ", posts_.at(post.x, post.y), " m near longitude ",
                           recipe_.tiling.lon_deg(place.x), ", latitude ",
                           recipe_.tiling.lat_deg(place.y), ' ', cause);
}

Bytes LevelEncoder::encode_heightmap(glm::ivec2 first_post) const {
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
        refuse(first_post + glm::ivec2(worst % tile_posts, worst / tile_posts),
               "is outside a heightmap's -1000 to 12107 m; write FORMAT=MESH, or if that value is "
               "nodata, declare it");
    }
    Bytes bytes(sizeof(values));
    std::memcpy(bytes.data(), values.data(), sizeof(values));
    return bytes;
}

EncodedTile LevelEncoder::encode(const TileKey& key, std::uint8_t child_mask) const {
    const glm::ivec2 first_post = glm::ivec2(key.x - first_.x, key.y - first_.y) * tile_cells;
    const Bytes water = recipe_.water_mask ? recipe_.water_mask(key) : Bytes();
    Bytes bytes;
    if (simplification_) {
        bytes = encode_mesh(recipe_.tiling, key, posts_, first_post,
                            simplification_->mesh_of(first_post), slopes_, water);
    } else {
        bytes = encode_heightmap(first_post);
        bytes.push_back(child_mask);
        bytes.insert(bytes.end(), water.begin(), water.end());
        bytes.resize(bytes.size() + (water.empty() ? 1 : 0));  // All land.
    }
    return {key, recipe_.gzip ? gzip(bytes) : std::move(bytes), coverage_at(first_post),
            water.size() > 1 || (!water.empty() && water.front() != 0)};
}

std::optional<Coverage> LevelEncoder::coverage_at(glm::ivec2 first_post) const {
    const auto own = kinds_.view().part(first_post.x, first_post.y, tile_posts, tile_posts);
    if (!has_any(own, PostKind::outside) && !has_any(own, PostKind::held) &&
        !has_any(own, PostKind::bridged)) {
        return std::nullopt;
    }
    auto coverage = Coverage::unfilled(tile_posts, tile_posts);
    own.copy_to(coverage.view());
    return coverage;
}

}  // namespace cesium_terrain
