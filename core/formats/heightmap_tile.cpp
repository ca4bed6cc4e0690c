#include "core/formats/heightmap_tile.hpp"

#include <array>

#include "core/base/vectorize.hpp"
#include "core/geo/triangle.hpp"

namespace cesium_terrain {
namespace {

/// The cell that holds `place`. The last post belongs to the cell before it.
int cell_of(double place, int posts) {
    return std::min(int(place), posts - 2);
}

bool is_on_post(double place) {
    return place == int(place);
}

bool are_consecutive_posts(std::span<const double> places) {
    const auto has_gap = [](double a, double b) { return b != a + 1; };
    return is_on_post(places.front()) &&
           std::adjacent_find(places.begin(), places.end(), has_gap) == places.end();
}

template <class Post, class Real>
VECTORIZED void copy_posts(const Grid<Post>& posts, HeightScale scale, int first_column,
                           std::span<const double> rows, GridView<Real> heights_m) {
    for (int y = 0; y < heights_m.height; ++y) {
        const Post* from = posts.row(int(rows[y])) + first_column;
        Real* to = heights_m.row(y);
        for (int x = 0; x < heights_m.width; ++x) {
            to[x] = Real(scale.metres(from[x]));
        }
    }
}

/// NaN only if a missing corner would count for something.
double height_beside_gaps(Cell<float> cell, double dx, double dy) {
    const auto take = [](float& corner) { return std::isnan(corner) ? (corner = 0, 1.0F) : 0.0F; };
    const Cell<float> missing{take(cell.north_west), take(cell.north_east), take(cell.south_west),
                              take(cell.south_east)};
    return triangle_height(missing, dx, dy) > 1e-12 ? std::nan("") : triangle_height(cell, dx, dy);
}

constexpr int strip_width = 128;

/// Fills up to strip_width columns. Corners are gathered once for each row of cells, which leaves
/// straight vector code for every output row inside it.
template <class Post, class Real>
VECTORIZED void interpolate_strip(const Grid<Post>& posts, HeightScale scale, const double* columns,
                                  std::span<const double> rows, GridView<Real> heights_m) {
    std::array<int, strip_width> west;
    std::array<double, strip_width> dx, north_west, north_east, south_west, south_east;
    for (int x = 0; x < heights_m.width; ++x) {
        west[x] = cell_of(columns[x], posts.width());
        dx[x] = columns[x] - west[x];
    }
    int gathered = -1;
    for (int y = 0; y < heights_m.height; ++y) {
        const int north = cell_of(rows[y], posts.height());
        if (north != gathered) {
            for (int x = 0; x < heights_m.width; ++x) {
                north_west[x] = posts.at(west[x], north);
                north_east[x] = posts.at(west[x] + 1, north);
                south_west[x] = posts.at(west[x], north + 1);
                south_east[x] = posts.at(west[x] + 1, north + 1);
            }
            gathered = north;
        }
        const double dy = north + 1 - rows[y];
        Real* to = heights_m.row(y);
        for (int x = 0; x < heights_m.width; ++x) {
            const Cell<double> cell{north_west[x], north_east[x], south_west[x], south_east[x]};
            to[x] = Real(scale.metres(triangle_height(cell, dx[x], dy)));
        }
    }
}

template <class Post>
class HeightmapTile final : public TileOf<HeightmapTile<Post>> {
public:
    HeightmapTile(Grid<Post> posts, HeightScale scale, TileMasks masks)
        : TileOf<HeightmapTile>(std::move(masks)), posts_(std::move(posts)), scale_(scale) {}

    double height_m(double column, double row) const override {
        const int x = cell_of(column, posts_.width());
        const int y = cell_of(row, posts_.height());
        const Cell<Post> cell{posts_.at(x, y), posts_.at(x + 1, y), posts_.at(x, y + 1),
                              posts_.at(x + 1, y + 1)};
        if constexpr (may_have_gaps) {
            return scale_.metres(height_beside_gaps(cell, column - x, y + 1 - row));
        }
        return scale_.metres(triangle_height(cell, column - x, y + 1 - row));
    }

    std::size_t memory_bytes() const override {
        return Tile::memory_bytes() + sizeof(*this) + posts_.size() * sizeof(Post);
    }

    template <class Real>
    void fill_with(std::span<const double> columns, std::span<const double> rows, Real nodata,
                   GridView<Real> heights_m) const {
        if (are_consecutive_posts(columns) && std::ranges::all_of(rows, is_on_post)) {
            copy_posts(posts_, scale_, int(columns.front()), rows, heights_m);
        } else {
            for (int x = 0; x < heights_m.width; x += strip_width) {
                const int width = std::min(strip_width, heights_m.width - x);
                interpolate_strip(posts_, scale_, &columns[x], rows,
                                  heights_m.part(x, 0, width, heights_m.height));
            }
        }
        if constexpr (may_have_gaps) {
            this->fill_gaps(columns, rows, nodata, heights_m);
        }
    }

private:
    static constexpr bool may_have_gaps = std::is_same_v<Post, float>;

    Grid<Post> posts_;
    HeightScale scale_;
};

}  // namespace

template <class Post>
std::shared_ptr<const Tile> make_heightmap_tile(Grid<Post> posts, HeightScale scale,
                                                TileMasks masks) {
    return std::make_shared<HeightmapTile<Post>>(std::move(posts), scale, std::move(masks));
}

template std::shared_ptr<const Tile> make_heightmap_tile(Grid<std::uint16_t>, HeightScale,
                                                         TileMasks);
template std::shared_ptr<const Tile> make_heightmap_tile(Grid<float>, HeightScale, TileMasks);
template std::shared_ptr<const Tile> make_heightmap_tile(Grid<double>, HeightScale, TileMasks);

}  // namespace cesium_terrain
