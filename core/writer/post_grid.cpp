#include "core/writer/post_grid.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/vectorize.hpp"

namespace cesium_terrain {
namespace {

/// Beside nodata the post stays as it is, since a one-sided filter would shift it.
float filtered(float before, float own, float after) {
    const float sides = before + after;
    return std::isnan(sides) ? own : 0.25F * sides + 0.5F * own;
}

}  // namespace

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
