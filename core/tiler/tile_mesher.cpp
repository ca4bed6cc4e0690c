#include "core/tiler/tile_mesher.hpp"

#include <bit>

#include "core/base/vectorize.hpp"
#include "core/formats/mesh_codec.hpp"
#include "core/tiler/row_mesh.hpp"
#include "core/tiler/sea_level.hpp"
#include "core/tiler/simplify.hpp"

namespace cesium_terrain {
namespace {

/// Where depths meet, both sides follow their posts this closely.
constexpr float seam_error_m = 0.005F;

/// What the error that some posts are allowed depends on.
struct Roughness {
    Interval heights_m;
    float largest_step_m = 0;  ///< Between neighbours.
    int levels_below = 0;      ///< Down to the first level on which one of their sources ends.
};

VECTORIZED Roughness roughness_of(const TileDraft& draft, glm::ivec2 first, glm::ivec2 size) {
    const auto heights_m = draft.posts.heights_m.view().part(first.x, first.y, size.x, size.y);
    Roughness found;
    float step = 0;
    std::int8_t depth = max_level;
    for (int y = 0; y < size.y; ++y) {
        const float* const own = heights_m.row(y);
        const float* const below = heights_m.row(std::min(y + 1, size.y - 1));
        const std::int8_t* const depths = &draft.posts.depths.at(first.x, first.y + y);
        found.heights_m.add(own, size.x);
#pragma omp simd reduction(max : step)
        for (int x = 0; x < size.x - 1; ++x) {
            const float change = std::abs(own[x + 1] - own[x]) + std::abs(below[x] - own[x]);
            step = change > step ? change : step;
        }
        step = std::fmax(step, std::abs(below[size.x - 1] - own[size.x - 1]));
        for (int x = 0; x < size.x; ++x) {
            depth = std::min(depth, std::isnan(own[x]) ? std::int8_t(max_level) : depths[x]);
        }
    }
    found.largest_step_m = step;
    found.levels_below = std::max(0, depth - draft.key.level);
    return found;
}

/// A point on a side, and how far it may be from that side's line.
struct SidePoint {
    int along;
    MeshVertex vertex;
    float error_m;  ///< 0 keeps it.
};

/// Douglas and Peucker's splitting (The Canadian Cartographer 10, 1973). The ends are kept already.
void keep_between(std::span<const SidePoint> points, std::vector<MeshVertex>& kept) {
    const SidePoint& first = points.front();
    const float slope = (points.back().vertex.height_m - first.vertex.height_m) /
                        float(points.back().along - first.along);
    std::size_t worst = 0;
    float worst_ratio = 1;
    for (std::size_t i = 1; i + 1 < points.size(); ++i) {
        const float off_m = std::abs(points[i].vertex.height_m - first.vertex.height_m -
                                     slope * float(points[i].along - first.along));
        if (const float ratio = points[i].error_m > 0 ? off_m / points[i].error_m : infinity;
            ratio > worst_ratio) {
            worst = i;
            worst_ratio = ratio;
        }
    }
    if (worst > 0) {
        kept.push_back(points[worst].vertex);
        keep_between(points.first(worst + 1), kept);
        keep_between(points.subspan(worst), kept);
    }
}

/// The format wants vertices in the order in which the triangles first use them.
void number_by_first_use(TileMesh& mesh) {
    constexpr std::uint32_t unused = ~0U;
    std::vector<std::uint32_t> numbers(mesh.vertices.size(), unused);
    std::vector<std::uint32_t> order(mesh.vertices.size() + 1);
    std::uint32_t count = 0;
    for (std::uint32_t& index : mesh.indices) {
        order[count] = index;
        index = numbers[index] = std::min(numbers[index], count);
        count += int(index == count);
    }
    std::vector<MeshVertex> used(count);
    std::ranges::transform(std::span(order).first(count), used.begin(),
                           [&](std::uint32_t old) { return mesh.vertices[old]; });
    mesh.vertices = std::move(used);
}

class TileMesher {
public:
    TileMesher(const TileSettings& settings, const TileDraft& draft, const PostGrid& heights_m)
        : settings_(settings), draft_(draft), heights_m_(heights_m) {
        for (int row = 0; row < tile_posts; ++row) {
            post_u_[row] = u_at(float(row));
            post_v_[row] = v_at(float(row));
        }
        keep_curvature();
        if (has_any(draft.posts.kinds.view(), PostKind::outside)) {
            keep_data_edge();
        }
        keep_seams();
    }

    TileMesh mesh(ErrorSums& errors) {
        std::vector<MeshVertex> kept = {post({0, tile_cells}), post({tile_cells, tile_cells}),
                                        post({tile_cells, 0}), post({0, 0})};
        std::vector<MeshVertex> candidates = place_pixels();
        const std::size_t pixel_count = candidates.size();
        for (const Border::Side side : Border::sides) {
            keep_on(side, kept);
        }
        const std::size_t border_count = kept.size();
        const bool suits_rows = keeps_only_curvature();
        for (int y = 1; y < tile_cells; ++y) {
            for (int x = 1; x < tile_cells; ++x) {
                if (roles_.at(x, y) >= Role::seam) {
                    kept.push_back(post({x, y}));
                }
                if ((roles_.at(x, y) < Role::seam || suits_rows) && !has_pixel_near({x, y})) {
                    add_candidate(post({x, y}), {x, y}, candidates);
                }
            }
        }
        const float error_m = allowed_m({0, 0}, glm::ivec2(tile_posts), true);
        const std::vector<float> weights = weights_for(candidates.size(), error_m);
        const SimplifyOptions options{.max_error_m = error_m,
                                      .prunes = settings_.max_error_m.has_value(),
                                      .measured = settings_.measures_errors ? pixel_count : 0,
                                      .weights = weights};
        auto by_rows = suits_rows && weights.empty()
                           ? mesh_by_rows(std::span(kept).first(border_count), candidates,
                                          post_u_[curvature_posts_], options)
                           : std::nullopt;
        Simplified simple = by_rows ? std::move(*by_rows) : simplify(kept, candidates, options);
        errors = simple.errors;
        number_by_first_use(simple.mesh);
        if (draft_.slopes) {
            add_slopes(simple.mesh);
        }
        return std::move(simple.mesh);
    }

private:
    /// On a side, a seam's post may go if it is in line with the others.
    enum class Role : std::uint8_t { optional, seam, kept };

    static int u_at(float column) {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): a negative one is clamped.
        return int(column * (float(mesh_scale) / tile_cells) + 0.5F);
    }

    int v_at(float row) const {
        return u_at(tile_cells *
                    float(1 - (is_even_ ? row / tile_cells
                                        : mesh_row_fraction(settings_.tiling, draft_.key, row))));
    }

    MeshVertex post(glm::ivec2 at) const {
        return {post_u_[at.x], post_v_[at.y], heights_m_.at(at.x, at.y)};
    }

    /// Rows follow the Earth's curve by themselves, but not a seam or the data's edge.
    bool keeps_only_curvature() const {
        for (int y = 1; y < tile_cells; ++y) {
            for (int x = 1; x < tile_cells; ++x) {
                if (roles_.at(x, y) != Role::optional &&
                    (x % curvature_posts_ != 0 || y % curvature_posts_ != 0)) {
                    return false;
                }
            }
        }
        return curvature_posts_ >= 4 && !settings_.max_error_m &&
               std::ranges::count(roles_, Role::seam) == 0;
    }

    void add_candidate(const MeshVertex& vertex, glm::ivec2 nearest_post,
                       std::vector<MeshVertex>& candidates) {
        if (sea_.holds(nearest_post, vertex.height_m)) {
            at_sea_.push_back(int(candidates.size()));
        }
        candidates.push_back(vertex);
    }

    /// Empty unless there is a sea. Ground that only passes through its level has few points on it.
    std::vector<float> weights_for(std::size_t count, float error_m) const {
        if (at_sea_.size() < tile_cells / 2 || error_m <= SeaLevel::error_m) {
            return {};
        }
        std::vector<float> weights(count, 1);
        for (const int candidate : at_sea_) {
            weights[candidate] = error_m / SeaLevel::error_m;
        }
        return weights;
    }

    /// Flat ground curves with the Earth, and Cesium joins vertices with straight lines. At its own
    /// error, the globe would have corners wherever no deeper tile follows.
    void keep_curvature() {
        const double sag_m = cesium_error_m(settings_.tiling, draft_.key.level) / 16;
        const double diagonal_m = std::numbers::sqrt2 * 2 * std::numbers::pi * earth_radius_m /
                                  double(settings_.tiling.columns(draft_.key.level) * tile_cells);
        curvature_posts_ = int(std::bit_floor(unsigned(std::clamp<double>(
            std::sqrt(8 * earth_radius_m * sag_m) / diagonal_m, 1, tile_cells))));
        for (int y = 0; y < tile_posts; y += curvature_posts_) {
            for (int x = 0; x < tile_posts; x += curvature_posts_) {
                roles_.at(x, y) = Role::kept;
            }
        }
    }

    /// Keeps the posts on both sides of the data's edge, so that no triangle joins data and fill.
    void keep_data_edge() {
        const auto is_outside = [&](int x, int y) {
            return draft_.posts.kinds.at(x, y) == PostKind::outside;
        };
        for (int y = 0; y < tile_posts; ++y) {
            for (int x = 0; x < tile_posts; ++x) {
                // A post on a side looks only along it, since that is all that the neighbour knows.
                const glm::ivec2 reach(x % tile_cells != 0, y % tile_cells != 0);
                for (int i = 0; i < 9; ++i) {
                    if (is_outside(x + reach.x * (i % 3 - 1), y + reach.y * (i / 3 - 1)) !=
                        is_outside(x, y)) {
                        roles_.at(x, y) = Role::kept;
                    }
                }
            }
        }
    }

    /// Tiles of another depth may border on a side, or on the lines between the tile's children.
    void keep_seams() {
        const int level = draft_.key.level;
        const auto mark = [&](glm::ivec2 at, bool is_near_deeper) {
            if (draft_.posts.depths.at(at.x, at.y) < level + int(is_near_deeper) &&
                draft_.posts.kinds.at(at.x, at.y) != PostKind::outside) {
                roles_.at(at.x, at.y) = std::max(roles_.at(at.x, at.y), Role::seam);
            }
        };
        for (int i = 1; i < tile_cells; ++i) {
            for (const Border::Side side : Border::sides) {
                mark(Border::post(side, i, tile_cells), draft_.is_near_deeper[side]);
            }
            if (draft_.child_mask % all_children != 0) {
                mark({i, tile_cells / 2}, true);
                mark({tile_cells / 2, i}, true);
            }
        }
    }

    /// Returns the pixels inside the tile, and notes those that shape its sides.
    std::vector<MeshVertex> place_pixels() {
        std::vector<MeshVertex> inside;
        if (draft_.pixels.size() + 2 * heights_m_.size() > most_candidates) {
            return inside;
        }
        inside.reserve(draft_.pixels.size() + heights_m_.size());
        for (const SourcePixel& pixel : draft_.pixels) {
            const glm::ivec2 nearest = glm::vec2(pixel) + 0.5F;
            if (roles_.at(nearest.x, nearest.y) == Role::seam) {
                continue;
            }
            has_pixel_[nearest.y] |= std::uint64_t{1} << std::min(nearest.x, tile_cells - 1);
            const MeshVertex vertex{u_at(std::max(pixel.x, 0.0F)), v_at(pixel.y), pixel.z};
            if (std::min(vertex.u, vertex.v) > 0 && std::max(vertex.u, vertex.v) < mesh_scale) {
                add_candidate(vertex, nearest, inside);
            }
            if (std::min(pixel.x, pixel.y) <= border_reach ||
                std::max(pixel.x, pixel.y) >= tile_cells - border_reach) {
                near_sides_.emplace_back(pixel, vertex);
            }
        }
        return inside;
    }

    /// Pixels stand in for the posts around them, unless the error was set for both.
    bool has_pixel_near(glm::ivec2 at) const {
        if (draft_.is_under_pixel.size() > 0 && draft_.is_under_pixel.at(at.x, at.y) != 0) {
            return true;
        }
        const std::uint64_t rows = has_pixel_[at.y - 1] | has_pixel_[at.y] | has_pixel_[at.y + 1];
        return !settings_.max_error_m && (rows >> (at.x - 1) & 7) != 0 &&
               draft_.posts.kinds.at(at.x, at.y) == PostKind::measured;
    }

    /// Cesium's error suits a level that is seen from afar. The deepest level is also seen from
    /// close by, so its error depends on the relief instead, and each level above may double that.
    float allowed_m(glm::ivec2 first, glm::ivec2 size, bool shares_relief) const {
        const auto [heights_m, largest_step_m, levels_below] = roughness_of(draft_, first, size);
        const float range_m = std::max(0.0F, heights_m.high - heights_m.low);
        const double cesium_m = cesium_error_m(settings_.tiling, draft_.key.level);
        const double relief_m = shares_relief ? draft_.relief_m.value_or(range_m) : range_m;
        const double deepest_m = std::clamp(relief_m / 400, 0.25, 4.0);
        const double usual_m = levels_below == 0
                                   ? std::min(cesium_m / 4, deepest_m)
                                   : std::min(cesium_m, std::ldexp(deepest_m, levels_below + 1));
        // The format moves vertices up and sideways, which may add this much. A side knows neither
        // tile's range nor the slope across it, and leaves more room.
        const double rounding_m = (0.5 * range_m + 1.5 * tile_cells * largest_step_m) / mesh_scale;
        const double wanted_m = settings_.max_error_m.value_or(usual_m);
        return float(std::max<double>(seam_error_m, size.x == size.y
                                                        ? wanted_m - rounding_m
                                                        : 0.97 * wanted_m - 2 * rounding_m));
    }

    void keep_on(Border::Side side, std::vector<MeshVertex>& kept) const {
        const bool is_vertical = Border::is_vertical(side);
        const glm::ivec2 first = Border::post(side, 0, tile_cells);
        const float error_m =
            allowed_m(first, is_vertical ? glm::ivec2(1, tile_posts) : glm::ivec2(tile_posts, 1),
                      draft_.shares_relief[side]);
        const auto error_at = [&](glm::ivec2 nearest_post, float height_m) {
            return sea_.holds(nearest_post, height_m) ? std::min(error_m, SeaLevel::error_m)
                                                      : error_m;
        };
        std::vector<SidePoint> points;
        for (auto [pixel, vertex] : near_sides_) {
            const float off = is_vertical ? pixel.x - float(first.x) : pixel.y - float(first.y);
            const int along = is_vertical ? vertex.v : vertex.u;
            if (std::abs(off) <= border_reach && along > 0 && along < mesh_scale) {
                (is_vertical ? vertex.u : vertex.v) = is_vertical ? post(first).u : post(first).v;
                points.push_back({along, vertex, error_at(glm::vec2(pixel) + 0.5F, pixel.z)});
            }
        }
        for (int i = 0; i < tile_posts; ++i) {
            const glm::ivec2 at = Border::post(side, i, tile_cells);
            const Role role = roles_.at(at.x, at.y);
            points.push_back({is_vertical ? post(at).v : post(at).u, post(at),
                              role == Role::optional ? error_at(at, post(at).height_m)
                              : role == Role::seam   ? seam_error_m
                                                     : 0});
        }
        std::ranges::stable_sort(points, {}, &SidePoint::along);
        const auto repeats = std::ranges::unique(points, {}, &SidePoint::along);
        points.erase(repeats.begin(), repeats.end());
        keep_between(points, kept);
    }

    /// The slopes at the posts, blended in between.
    void add_slopes(TileMesh& mesh) const {
        auto at_posts = Grid<glm::vec2>::unfilled(tile_posts, tile_posts);
        for (int y = 0; y < tile_posts; ++y) {
            const float* const own = heights_m_.row(y);
            const float* const above = heights_m_.row(std::max(y - 1, 0));
            const float* const below = heights_m_.row(std::min(y + 1, tile_cells));
            for (int x = 1; x < tile_cells; ++x) {
                at_posts.at(x, y) = {slope_between(own[x] - own[x - 1], own[x + 1] - own[x]), 0};
            }
            for (int x = 0; x < tile_posts; ++x) {
                at_posts.at(x, y).y = slope_between(own[x] - above[x], below[x] - own[x]);
            }
        }
        for (const Border::Side side : Border::sides) {
            for (int i = 0; i < tile_posts; ++i) {
                const glm::ivec2 at = Border::post(side, i, tile_cells);
                at_posts.at(at.x, at.y)[Border::is_vertical(side) ? 0 : 1] =
                    (*draft_.slopes)[side][i];
            }
        }
        mesh.slopes.resize(mesh.vertices.size());
        std::ranges::transform(mesh.vertices, mesh.slopes.begin(), [&](const MeshVertex& vertex) {
            const glm::vec2 place(float(vertex.u) * (float(tile_cells) / mesh_scale),
                                  row_at(vertex.v));
            const glm::ivec2 cell = glm::min(glm::ivec2(place), tile_cells - 1);
            const glm::vec2 share = place - glm::vec2(cell);
            const glm::vec2* const top = &at_posts.at(cell.x, cell.y);
            return glm::mix(glm::mix(top[0], top[1], share.x),
                            glm::mix(top[tile_posts], top[tile_posts + 1], share.x), share.y);
        });
    }

    float row_at(int v) const {
        if (is_even_) {
            return float(mesh_scale - v) * (float(tile_cells) / mesh_scale);
        }
        const auto below =
            std::lower_bound(post_v_.begin() + 1, post_v_.end() - 1, v, std::greater());
        return float(below - post_v_.begin()) - float(v - below[0]) / float(below[-1] - below[0]);
    }

    const TileSettings& settings_;
    const TileDraft& draft_;
    const PostGrid& heights_m_;
    SeaLevel sea_{settings_, draft_};
    std::vector<int> at_sea_;                          ///< Indices of candidates.
    bool is_even_ = settings_.tiling.is_geographic();  ///< Rows of posts are even in latitude.
    std::array<int, tile_posts> post_u_{};
    std::array<int, tile_posts> post_v_{};
    int curvature_posts_ = tile_cells;  ///< Vertices are at most so far apart.
    Grid<Role> roles_{tile_posts, tile_posts};
    /// A bit for each post that is nearest to a pixel.
    std::array<std::uint64_t, tile_posts> has_pixel_{};
    std::vector<std::pair<SourcePixel, MeshVertex>> near_sides_;
};

}  // namespace

TileMesh mesh_tile(const TileSettings& settings, const TileDraft& draft, const PostGrid& heights_m,
                   ErrorSums& errors) {
    return TileMesher(settings, draft, heights_m).mesh(errors);
}

}  // namespace cesium_terrain
