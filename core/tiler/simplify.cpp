// Each post is the middle of one diamond: two right triangles on a shared long side, which keeping
// the post splits. Diamonds are judged from small to large, and one whose children split splits
// too.

#include "core/tiler/simplify.hpp"

#include <algorithm>
#include <cmath>

namespace cesium_terrain {
namespace {

using Offset = glm::ivec2;

/// The half of a square's diagonal that points at the middle of the square around it.
Offset half_diagonal(Offset centre, int half) {
    const bool falls = (centre.x / (2 * half) + centre.y / (2 * half)) % 2 == 0;
    return {half, falls ? half : -half};
}

class Judge {
public:
    Judge(const PostGrid& posts, Grid<std::uint8_t>& kept, float max_error_m)
        : posts_(posts),
          kept_(kept),
          max_error_m_(max_error_m),
          errors_m_(posts.width(), posts.height()) {}

    void judge_all() {
        const int last = posts_.width() - 1;
        keep_twisted_cells();
        for (int half = 1; half < tile_cells; half *= 2) {
            for (int y = half; y < last; y += half) {
                const bool is_odd_row = y / half % 2 == 1;
                for (int x = is_odd_row ? 2 * half : half; x < last; x += 2 * half) {
                    judge({x, y}, is_odd_row ? Offset(0, half) : Offset(half, 0), Offset(half / 2));
                }
            }
            for (int y = half; y < last; y += 2 * half) {
                for (int x = half; x < last; x += 2 * half) {
                    judge({x, y}, half_diagonal({x, y}, half), {half, 0});
                }
            }
        }
    }

private:
    /// Every second cell has the other diagonal than in a heightmap, unless all its corners are
    /// kept. That moves its middle by the cell's twist.
    void keep_twisted_cells() {
        for (int y = 0; y + 1 < posts_.height(); ++y) {
            const float* const north = posts_.row(y);
            const float* const south = posts_.row(y + 1);
            for (int x = y % 2; x + 1 < posts_.width(); x += 2) {
                if (std::abs(north[x] + south[x + 1] - north[x + 1] - south[x]) >
                    2 * max_error_m_) {
                    kept_.view().part(x, y, 2, 2).fill(1);
                }
            }
        }
    }

    std::ptrdiff_t index_of(Offset offset) const {
        return std::ptrdiff_t(offset.y) * posts_.width() + offset.x;
    }

    /// The long side runs `along` to both sides of `middle`; the children lie at the four quarter
    /// turns of `to_child`.
    void judge(Offset middle, Offset along, Offset to_child) {
        const std::ptrdiff_t own = index_of(middle);
        std::uint8_t* const kept = kept_.data() + own;
        float* const error_m = errors_m_.data() + own;
        const std::ptrdiff_t a = index_of(to_child);
        const std::ptrdiff_t b = index_of({-to_child.y, to_child.x});
        *kept |= kept[a] | kept[-a] | kept[b] | kept[-b];
        if (*kept != 0) {
            return;
        }
        const float* const height_m = posts_.data() + own;
        const float off_m =
            std::abs(*height_m - (height_m[index_of(along)] + height_m[-index_of(along)]) / 2);
        // A cheap bound settles most diamonds; the rest are measured post by post.
        *error_m =
            off_m + std::max(std::max(error_m[a], error_m[-a]), std::max(error_m[b], error_m[-b]));
        if (*error_m > max_error_m_ && off_m <= max_error_m_) {
            *error_m = measure(height_m, along);
        }
        *kept = *error_m > max_error_m_ ? 1 : 0;
    }

    float measure(const float* middle, Offset along) const {
        const Offset across(-along.y, along.x);
        const int reach = std::max(std::abs(along.x), std::abs(along.y));
        const float scale = 1 / float(along.x * along.x + along.y * along.y);
        const float on_side_m = (middle[index_of(along)] + middle[-index_of(along)]) / 2;
        const float per_along = (middle[index_of(along)] - on_side_m) * scale;
        const float per_left = (middle[index_of(across)] - on_side_m) * scale;
        const float per_right = (on_side_m - middle[-index_of(across)]) * scale;
        float worst_m = 0;
        for (int y = -reach; y <= reach; ++y) {
            const int width = along.x != 0 && along.y != 0 ? reach : reach - std::abs(y);
            const float* const row = middle + index_of({0, y});
            for (int x = -width; x <= width; ++x) {
                const auto s = float(x * along.x + y * along.y);
                const auto t = float(x * across.x + y * across.y);
                const float plane_m = on_side_m + s * per_along + std::max(t, 0.0F) * per_left +
                                      std::min(t, 0.0F) * per_right;
                worst_m = std::max(worst_m, std::abs(row[x] - plane_m));
            }
        }
        return worst_m;
    }

    const PostGrid& posts_;
    Grid<std::uint8_t>& kept_;
    float max_error_m_;
    Grid<float> errors_m_;
};

class MeshBuilder {
public:
    explicit MeshBuilder(GridView<const std::uint8_t> kept) : kept_(kept) {}

    /// The long side runs from `a` to `b`.
    void add(Offset a, Offset b, Offset corner) {
        const Offset middle = (a + b) / 2;
        const bool is_half_a_cell = std::abs(a.x - corner.x) + std::abs(a.y - corner.y) == 1;
        if (!is_half_a_cell && kept_.at(middle.x, middle.y) != 0) {
            add(corner, a, middle);
            add(b, corner, middle);
            return;
        }
        // A cell with all its corners is split from south-west to north-east, as in a heightmap.
        if (const Offset other = a + b - corner;
            is_half_a_cell && b.x - a.x == b.y - a.y && kept_.at(other.x, other.y) != 0) {
            b = other;
        }
        for (const Offset post : {a, b, corner}) {
            std::int16_t& number = numbers_.at(post.x, post.y);
            if (number < 0) {
                number = std::int16_t(mesh_.vertices.size());
                mesh_.vertices.push_back(post);
            }
            mesh_.indices.push_back(number);
        }
    }

    TileMesh take() { return std::move(mesh_); }

private:
    GridView<const std::uint8_t> kept_;
    Grid<std::int16_t> numbers_{tile_posts, tile_posts, -1};
    TileMesh mesh_;
};

}  // namespace

Simplification::Simplification(const PostGrid& posts, Grid<std::uint8_t> kept, float max_error_m)
    : kept_(std::move(kept)) {
    Judge(posts, kept_, max_error_m).judge_all();
}

TileMesh Simplification::mesh_of(glm::ivec2 first) const {
    const Offset centre(tile_cells / 2);
    const Offset along = half_diagonal(first + centre, tile_cells / 2);
    const Offset left(along.y, -along.x);  // Rows count from the north.
    MeshBuilder builder(kept_.view().part(first.x, first.y, tile_posts, tile_posts));
    builder.add(centre - along, centre + along, centre + left);
    builder.add(centre + along, centre - along, centre - left);
    return builder.take();
}

}  // namespace cesium_terrain
