#include "core/tiler/post_grid.hpp"

#include <cstring>

#include "core/base/vectorize.hpp"

namespace cesium_terrain {
namespace {

/// Beside nodata the post stays as it is, since a one-sided filter would shift it.
float filtered(float before, float own, float after) {
    const float sides = before + after;
    return std::isnan(sides) ? own : 0.25F * sides + 0.5F * own;
}

VECTORIZED PostGrid halve(const PostGrid& posts) {
    const int last = posts.width() / 2;
    PostGrid half(last + 1, last + 1);
    std::vector<float> row(posts.width());
    for (int y = 0; y <= last; ++y) {
        const float* own = posts.row(2 * y);
        if (y == 0 || y == last) {
            std::copy_n(own, posts.width(), row.begin());
        } else {
            for (int x = 0; x < posts.width(); ++x) {
                row[x] = filtered(own[x - posts.width()], own[x], own[x + posts.width()]);
            }
        }
        float* const out = half.row(y);
        out[0] = row.front();
        for (int x = 1; x < last; ++x) {
            out[x] = filtered(row[2 * x - 1], row[2 * x], row[2 * x + 1]);
        }
        out[last] = row.back();
    }
    return half;
}

VECTORIZED Coverage kinds_of(const PostGrid& heights_m) {
    auto kinds = Coverage::unfilled(heights_m.width(), heights_m.height());
    std::ranges::transform(heights_m, kinds.begin(), [](float height_m) {
        return std::isnan(height_m) ? PostKind::outside : PostKind::measured;
    });
    return kinds;
}

Posts unfilled_posts(int side) {
    return {PostGrid::unfilled(side, side), Coverage::unfilled(side, side),
            Grid<std::int8_t>::unfilled(side, side)};
}

/// The mean of the measured posts at these steps from a post, or NaN if there is none.
float mean_of_measured(const Posts& posts, glm::ivec2 post,
                       const std::array<glm::ivec2, 4>& steps) {
    float sum_m = 0;
    float count = 0;
    for (const glm::ivec2 step : steps) {
        if (const glm::ivec2 at = post + step; posts.kinds.at(at.x, at.y) == PostKind::measured) {
            sum_m += posts.heights_m.at(at.x, at.y);
            ++count;
        }
    }
    return count > 0 ? sum_m / count : no_value;
}

}  // namespace

Posts Posts::from(PostGrid heights_m, int depth) {
    Coverage kinds = kinds_of(heights_m);
    Grid<std::int8_t> depths(kinds.width(), kinds.height(), std::int8_t(depth));
    return {std::move(heights_m), std::move(kinds), std::move(depths)};
}

void Posts::copy_to(glm::ivec2 first, int side, Posts& other, glm::ivec2 at) const {
    const auto copy = [&](const auto& from, auto& to) {
        from.view()
            .part(first.x, first.y, side, side)
            .copy_to(to.view().part(at.x, at.y, side, side));
    };
    copy(heights_m, other.heights_m);
    copy(kinds, other.kinds);
    copy(depths, other.depths);
}

Posts Posts::tile_at(glm::ivec2 first) const {
    Posts tile = unfilled_posts(tile_posts);
    copy_to(first, tile_posts, tile, {0, 0});
    return tile;
}

Posts Posts::outside(int side) {
    return from(PostGrid(side, side, no_value));
}

Posts Posts::halved() const {
    assert(kinds.width() == kinds.height() && kinds.width() % 2 == 1);
    const int side = kinds.width() / 2 + 1;
    Posts half = unfilled_posts(side);
    half.heights_m = halve(heights_m);
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            half.kinds.at(x, y) = kinds.at(2 * x, 2 * y);
            half.depths.at(x, y) = depths.at(2 * x, 2 * y);
        }
    }
    return half;
}

void Posts::hold_edges() {
    const std::array<glm::ivec2, 4> straight = {{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
    const std::array<glm::ivec2, 4> diagonal = {{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}}};
    for (int y = 1; y + 1 < kinds.height(); ++y) {
        if (!has_any(kinds.view().part(0, y, kinds.width(), 1).read_only(), PostKind::outside) ||
            !has_any(kinds.view().part(0, y - 1, kinds.width(), 3).read_only(),
                     PostKind::measured)) {
            continue;
        }
        for (int x = 1; x + 1 < kinds.width(); ++x) {
            if (kinds.at(x, y) != PostKind::outside) {
                continue;
            }
            float held_m = mean_of_measured(*this, {x, y}, straight);
            held_m = std::isnan(held_m) ? mean_of_measured(*this, {x, y}, diagonal) : held_m;
            if (!std::isnan(held_m)) {
                heights_m.at(x, y) = held_m;
                kinds.at(x, y) = PostKind::held;
            }
        }
    }
}

bool has_any(GridView<const PostKind> kinds, PostKind kind) {
    for (int y = 0; y < kinds.height; ++y) {
        if (std::memchr(kinds.row(y), int(kind), kinds.width) != nullptr) {
            return true;
        }
    }
    return false;
}

std::vector<float> slopes_across(Border::Side side, GridView<const float> strip, int step) {
    const bool is_vertical = Border::is_vertical(side);
    const auto at = [&](int along, int across) {
        return is_vertical ? strip.at(strip.width / 2 + across, along)
                           : strip.at(along, strip.height / 2 + across);
    };
    std::vector<float> slopes;
    for (int along = 0; along < (is_vertical ? strip.height : strip.width); along += step) {
        const float before = at(along, 0) - at(along, -step);
        const float after = at(along, step) - at(along, 0);
        // Beside nodata, the side that has heights tells the slope.
        slopes.push_back(slope_between(std::fmin(before, after), std::fmax(before, after)));
    }
    return slopes;
}

BorderSlopes slopes_inside(GridView<const float> wider) {
    const int side_posts = wider.width - 2;
    BorderSlopes slopes;
    for (const Border::Side side : Border::sides) {
        const glm::ivec2 first = Border::post(side, 0, side_posts - 1);
        slopes[side] =
            slopes_across(side,
                          Border::is_vertical(side) ? wider.part(first.x, 1, 3, side_posts)
                                                    : wider.part(1, first.y, side_posts, 3),
                          1);
    }
    return slopes;
}

bool has_any_height(GridView<const float> posts) {
    for (int y = 0; y < posts.height; ++y) {
        if (std::any_of(posts.row(y), posts.row(y) + posts.width,
                        [](float h) { return !std::isnan(h); })) {
            return true;
        }
    }
    return false;
}

}  // namespace cesium_terrain
