#include "core/tiler/level_encoder.hpp"

#include <bit>
#include <numeric>

#include "core/base/vectorize.hpp"
#include "core/formats/mesh_codec.hpp"
#include "core/formats/mesh_format.hpp"

namespace cesium_terrain {
namespace {

/// No terrain is higher or deeper, so such a value in a mesh is a fault of the source.
constexpr float mesh_limit_m = 20'000;

struct Relief {
    float lowest_m;
    float highest_m;
    float largest_step_m;  ///< Between neighbours.
};

/// Steps to or from nodata are left out, because the posts on both sides of them are always kept.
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

Vec2 slope_at(const PostGrid& posts, const BorderSlopes& border, glm::ivec2 at) {
    const int last = posts.width() - 1;
    return {at.x % last == 0 ? border[at.x == 0 ? Border::west : Border::east][at.y]
                             : (posts.at(at.x + 1, at.y) - posts.at(at.x - 1, at.y)) / 2,
            at.y % last == 0 ? border[at.y == 0 ? Border::north : Border::south][at.x]
                             : (posts.at(at.x, at.y + 1) - posts.at(at.x, at.y - 1)) / 2};
}

/// Keeps the posts on both sides of the data's edge, so that no triangle joins data and fill.
void keep_data_edge(const Coverage& kinds, Grid<std::uint8_t>& kept) {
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

/// Cesium's error suits a level that is seen from afar. The deepest level is also seen from close
/// by, so its error depends on the relief instead, and each level above may double that.
double default_error_m(double cesium_m, double relief_m, int levels_below) {
    const double deepest_m = std::clamp(relief_m / 400, 0.25, 4.0);
    return levels_below == 0 ? std::min(cesium_m / 4, deepest_m)
                             : std::min(cesium_m, std::ldexp(deepest_m, levels_below + 1));
}

}  // namespace

LevelEncoder::LevelEncoder(const TileSettings& settings, const TileKey& first, const Posts& posts,
                           std::optional<BorderSlopes> slopes, int levels_below)
    : settings_(settings),
      first_(first),
      posts_(posts.heights_m),
      kinds_(posts.kinds),
      slopes_(std::move(slopes)),
      has_fill_(has_any(kinds_.view(), PostKind::outside)) {
    assert(settings.codec->encode != nullptr);
    assert(posts_.width() == posts_.height() && posts_.width() % tile_cells == 1);
    if (has_fill_) {
        fill_outside();
    }
    if (settings.codec->is_mesh) {
        simplify(posts.heights_m, levels_below);
    }
}

void LevelEncoder::fill_outside() {
    const int side = posts_.width();
    const Grid<double> datum_m = settings_.datum_heights_m ? settings_.datum_heights_m(first_, side)
                                                           : Grid<double>(side, side);
    const Codec& codec = *settings_.codec;
    std::transform(posts_.begin(), posts_.end(), datum_m.begin(), posts_.begin(),
                   [&](float height_m, double zero_m) {
                       const auto fill_m = float(zero_m + settings_.fill_m.value_or(0));
                       return std::isnan(height_m)
                                  ? std::clamp(fill_m, codec.lowest_m, codec.highest_m)
                                  : height_m;
                   });
}

void LevelEncoder::simplify(const PostGrid& given, int levels_below) {
    const Tiling& tiling = settings_.tiling;
    const int side = posts_.width();
    const double cesium_m = cesium_error_m(tiling, first_.level);

    // Flat ground curves with the Earth, and no triangle may sag under it by more than that error.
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
        keep_data_edge(kinds_, kept);
    }

    // Quantizing moves vertices up and sideways, and a mesh spaces Mercator's rows differently.
    // The error that this may add is subtracted from what the simplification is allowed.
    double shift_cells = double(tile_cells) / QuantizedMesh::full_scale;
    for (int tile = 0; tile < side / tile_cells; ++tile) {
        const double middle =
            mesh_row_fraction(tiling, {first_.level, 0, first_.y + tile}, tile_cells / 2);
        shift_cells = std::max(shift_cells, tile_cells * (2 * std::abs(middle - 0.5) +
                                                          1.0 / QuantizedMesh::full_scale));
    }
    const Relief relief = relief_of(given);
    if (relief.highest_m > mesh_limit_m) {
        const float* highest = std::ranges::max_element(
            given, [](float a, float b) { return std::isnan(a) || a < b; });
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
    const double allowed_m = settings_.max_error_m.value_or(usual_m) -
                             0.5 * range_m / QuantizedMesh::full_scale -
                             shift_cells * relief.largest_step_m;
    simplification_.emplace(posts_, std::move(kept), float(std::max(0.0, allowed_m)));
}

void LevelEncoder::refuse(glm::ivec2 post, const std::string& cause) const {
    const glm::dvec2 place =
        (glm::dvec2(first_.x, first_.y) + glm::dvec2(post) / double(tile_cells)) /
        tiles_per_root(first_.level);
    throw HeightOutOfRange("the height ", posts_.at(post.x, post.y), " m near longitude ",
                           settings_.tiling.lon_deg(place.x), ", latitude ",
                           settings_.tiling.lat_deg(place.y), ' ', cause);
}

/// Names the tile's post that is furthest outside the codec's range.
void LevelEncoder::refuse_range(glm::ivec2 first_post) const {
    const Codec& codec = *settings_.codec;
    const auto excess_m = [&](glm::ivec2 post) {
        return std::abs(posts_.at(post.x, post.y) - std::midpoint(codec.lowest_m, codec.highest_m));
    };
    glm::ivec2 worst = first_post;
    for (int i = 0; i < tile_posts * tile_posts; ++i) {
        const glm::ivec2 post = first_post + glm::ivec2(i % tile_posts, i / tile_posts);
        worst = excess_m(post) > excess_m(worst) ? post : worst;
    }
    refuse(worst, concat("is outside a ", lower_case(codec.keyword), "'s ", codec.lowest_m, " to ",
                         codec.highest_m,
                         " m; write FORMAT=MESH, or if that value is nodata, declare it"));
}

TileMesh LevelEncoder::mesh_at(glm::ivec2 first_post) const {
    TileMesh mesh = simplification_ ? simplification_->mesh_of(first_post) : TileMesh();
    if (slopes_) {
        mesh.slopes.resize(mesh.vertices.size());
        std::ranges::transform(mesh.vertices, mesh.slopes.begin(), [&](glm::ivec2 post) {
            return slope_at(posts_, *slopes_, first_post + post);
        });
    }
    return mesh;
}

EncodedTile LevelEncoder::encode(const TileKey& key, std::uint8_t child_mask) const {
    assert(key.level == first_.level);
    const glm::ivec2 first_post = glm::ivec2(key.x - first_.x, key.y - first_.y) * tile_cells;
    const TileContent content{
        settings_.tiling,
        key,
        posts_.view().part(first_post.x, first_post.y, tile_posts, tile_posts),
        {child_mask, settings_.water_mask ? settings_.water_mask(key) : Bytes()},
        mesh_at(first_post)};
    std::optional<Bytes> file = settings_.codec->encode(content);
    if (!file) {
        refuse_range(first_post);
    }
    return {key, settings_.gzip ? gzip(*file) : std::move(*file), coverage_at(first_post),
            content.masks.has_water()};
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
