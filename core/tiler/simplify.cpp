// Each post is the middle of one diamond: two right triangles that share their long side. Keeping
// the post splits both. Diamonds are tested from small to large, and a diamond must split if any of
// its four children does.

#include "core/tiler/simplify.hpp"

#include <bit>

namespace cesium_terrain {
namespace {

using Offset = glm::ivec2;

/// The half of a square's diagonal that points at the middle of the square around it.
Offset half_diagonal(Offset centre, int half) {
    const bool falls = (centre.x / (2 * half) + centre.y / (2 * half)) % 2 == 0;
    return {half, falls ? half : -half};
}

/// Marks the posts that must be kept.
class DiamondSplitter {
public:
    DiamondSplitter(const PostGrid& posts, Grid<std::uint8_t>& kept, float max_error_m)
        : posts_(posts),
          kept_(kept),
          max_error_m_(max_error_m),
          errors_m_(posts.width(), posts.height()) {}

    void split_all() {
        const int last = posts_.width() - 1;
        keep_twisted_cells();
        split_smallest();
        for (int half = 1; half < tile_cells; half *= 2) {
            for (int y = half; y < last && half > 1; y += half) {
                const bool is_odd_row = y / half % 2 == 1;
                for (int x = is_odd_row ? 2 * half : half; x < last; x += 2 * half) {
                    split_if_needed({x, y}, is_odd_row ? Offset(0, half) : Offset(half, 0),
                                    Offset(half / 2));
                }
            }
            for (int y = half; y < last; y += 2 * half) {
                for (int x = half; x < last; x += 2 * half) {
                    split_if_needed({x, y}, half_diagonal({x, y}, half), {half, 0});
                }
            }
        }
    }

private:
    /// Unless all its corners are kept, every second cell is cut along the other diagonal than in a
    /// heightmap. That moves the cell's middle by half of its twist.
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

    /// Half of all diamonds are two cells long and have no children, so they need no branch.
    void split_smallest() {
        const int last = posts_.width() - 1;
        for (int y = 1; y < last; ++y) {
            const float* const row = posts_.row(y);
            const int along = y % 2 == 1 ? posts_.width() : 1;
            for (int x = 1 + y % 2; x < last; x += 2) {
                const float off_m = std::abs(row[x] - (row[x + along] + row[x - along]) / 2);
                errors_m_.at(x, y) = off_m;
                kept_.at(x, y) |= int(off_m > max_error_m_);
            }
        }
    }

    std::ptrdiff_t index_of(Offset offset) const {
        return std::ptrdiff_t(offset.y) * posts_.width() + offset.x;
    }

    /// The long side runs `along` to both sides of `middle`; the children lie at the four quarter
    /// turns of `to_child`.
    void split_if_needed(Offset middle, Offset along, Offset to_child) {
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

    /// The largest distance of any post in a diamond from its two triangles.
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

/// Collects one tile's triangles. A post is named by its index in the tile, row after row.
class MeshBuilder {
public:
    explicit MeshBuilder(GridView<const std::uint8_t> kept) {
        kept.copy_to({kept_.data(), tile_posts, tile_posts, tile_posts});
        numbers_.fill(unused);
    }

    /// The long side runs from `a` to `b`. After `splits_left` splits, a triangle is half a cell.
    template <int splits_left = 2 * std::countr_zero(unsigned{tile_cells})>
    void add(int a, int b, int corner) {
        if constexpr (splits_left > 0) {
            if (const int middle = (a + b) / 2; kept_[middle] != 0) {
                add<splits_left - 1>(corner, a, middle);
                return add<splits_left - 1>(b, corner, middle);
            }
        } else if (std::abs(b - a) == tile_posts + 1 && kept_[a + b - corner] != 0) {
            b = a + b - corner;  // With all its corners, a cell is cut as in a heightmap.
        }
        corners_.insert(corners_.end(),
                        {std::uint32_t(a), std::uint32_t(b), std::uint32_t(corner)});
    }

    /// Numbers the vertices in the order of their first use.
    TileMesh take() {
        TileMesh mesh{std::vector<glm::ivec2>(tile_posts * tile_posts + 1), std::move(corners_)};
        std::uint16_t count = 0;
        for (std::uint32_t& index : mesh.indices) {
            mesh.vertices[count] = {index % tile_posts, index / tile_posts};
            index = numbers_[index] = std::min(numbers_[index], count);
            count += int(index == count);
        }
        mesh.vertices.resize(count);
        return mesh;
    }

private:
    static constexpr std::uint16_t unused = 0xFFFF;

    std::array<std::uint8_t, std::size_t{tile_posts} * tile_posts> kept_;
    std::array<std::uint16_t, std::size_t{tile_posts} * tile_posts> numbers_;
    std::vector<std::uint32_t> corners_;
};

}  // namespace

Simplification::Simplification(const PostGrid& posts, Grid<std::uint8_t> kept, float max_error_m)
    : kept_(std::move(kept)) {
    assert(kept_.size() == posts.size() && max_error_m >= 0);
    DiamondSplitter(posts, kept_, max_error_m).split_all();
}

TileMesh Simplification::mesh_of(glm::ivec2 first) const {
    const Offset centre(tile_cells / 2);
    const Offset along = half_diagonal(first + centre, tile_cells / 2);
    const Offset left(along.y, -along.x);  // Rows count from the north.
    MeshBuilder builder(kept_.view().part(first.x, first.y, tile_posts, tile_posts));
    const auto post = [centre](Offset step) {
        return (centre + step).y * tile_posts + (centre + step).x;
    };
    builder.add(post(-along), post(along), post(left));
    builder.add(post(along), post(-along), post(-left));
    return builder.take();
}

}  // namespace cesium_terrain
