#include "core/formats/mesh_tile.hpp"

#include <limits>
#include <mutex>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/vectorize.hpp"

namespace cesium_terrain {
namespace {

// Here x is the mesh's u, and y is its v counted from the north.
constexpr double full_scale = QuantizedMesh::full_scale;
constexpr double units_per_cell = full_scale / mesh_cells;

/// A point this far outside a triangle counts as inside, so that rounding leaves no pinholes.
constexpr double tolerance = 1e-7;

struct Vertex {
    std::uint16_t x;
    std::uint16_t y;
    double height_m;
};

/// A triangle with an area, its corners from top to bottom.
class Facet {
public:
    Facet(Vertex a, Vertex b, Vertex c) {
        const auto order = [](Vertex& upper, Vertex& lower) {
            if (lower.y < upper.y) {
                std::swap(upper, lower);
            }
        };
        order(a, b);
        order(b, c);
        order(a, b);
        const double area = double(b.x - a.x) * (c.y - a.y) - double(b.y - a.y) * (c.x - a.x);
        const double up_b = b.height_m - a.height_m;
        const double up_c = c.height_m - a.height_m;
        per_x_ = (up_b * (c.y - a.y) - up_c * (b.y - a.y)) / area;
        per_y_ = (up_c * (b.x - a.x) - up_b * (c.x - a.x)) / area;
        height_m_ = a.height_m;
        x_ = {a.x, b.x, c.x};
        y_ = {a.y, b.y, c.y};
    }

    static double area_of(const Vertex& a, const Vertex& b, const Vertex& c) {
        return std::abs(double(b.x - a.x) * (c.y - a.y) - double(b.y - a.y) * (c.x - a.x)) / 2;
    }

    double top() const { return y_[0] - tolerance; }
    double bottom() const { return y_[2] + tolerance; }
    int left() const { return std::min({x_[0], x_[1], x_[2]}); }
    int right() const { return std::max({x_[0], x_[1], x_[2]}); }

    /// The x gained for each y along the long side, the upper short side and the lower one.
    std::array<double, 3> slopes() const {
        const auto slope = [this](int from, int to) {
            return double(x_[to] - x_[from]) / std::max(1, y_[to] - y_[from]);
        };
        return {slope(0, 2), slope(0, 1), slope(1, 2)};
    }

    /// From left to right on a row between top() and bottom().
    std::pair<double, double> span_at(double y, const std::array<double, 3>& slopes) const {
        y = std::min<double>(std::max<double>(y, y_[0]), y_[2]);
        const double long_side = x_[0] + (y - y_[0]) * slopes[0];
        const double short_side =
            x_[1] + std::min(y - y_[1], 0.0) * slopes[1] + std::max(y - y_[1], 0.0) * slopes[2];
        return {std::min(long_side, short_side) - tolerance,
                std::max(long_side, short_side) + tolerance};
    }

    bool holds(double x, double y) const {
        if (y < top() || y > bottom() || x < left() - tolerance || x > right() + tolerance) {
            return false;
        }
        const auto [from, to] = span_at(y, slopes());
        return x >= from && x <= to;
    }

    double height_m(double x, double y) const {
        return height_m_ + per_y_ * (y - y_[0]) + per_x_ * (x - x_[0]);
    }

private:
    std::array<std::uint16_t, 3> x_{};
    std::array<std::uint16_t, 3> y_{};
    double height_m_;
    double per_x_;
    double per_y_;
};

/// The ascending coordinates of a grid's rows or columns, which are usually evenly spaced.
class GridLines {
public:
    explicit GridLines(std::span<const double> cells) : values_(cells.size()) {
        assert(!cells.empty());
        std::ranges::transform(cells, values_.begin(), [](double c) { return c * units_per_cell; });
        const double length = values_.back() - values_.front();
        per_unit_ = length > 0 ? double(values_.size() - 1) / length : 0;
        is_even_ = per_unit_ > 0;
        for (std::size_t i = 0; is_even_ && i < values_.size(); ++i) {
            is_even_ =
                std::abs(values_.front() + double(i) / per_unit_ - values_[i]) < tolerance / 10;
        }
        last_ = double(values_.size());
        values_.push_back(std::numeric_limits<double>::infinity());
    }

    const double* data() const { return values_.data(); }

    /// The index of the first line that is at or past `place`.
    int first_from(double place) const {
        int i = int(std::min(std::max((place - values_.front()) * per_unit_ + 1, 0.0), last_));
        if (is_even_) {
            return i;
        }
        while (i > 0 && values_[i - 1] >= place) {
            --i;
        }
        while (values_[i] < place) {
            ++i;
        }
        return i;
    }

private:
    std::vector<double> values_;
    double per_unit_;
    double last_;
    bool is_even_;  ///< Within far less than the tolerance.
};

template <class Real>
VECTORIZED void draw_facets(const std::vector<Facet>& facets, const GridLines& xs,
                            const GridLines& ys, GridView<Real> heights_m) {
    const double* const x = xs.data();
    const double* const y = ys.data();
    // Where triangles overlap the first one counts, so it is drawn last.
    for (auto next = facets.rbegin(); next != facets.rend(); ++next) {
        const Facet facet = *next;
        if (facet.bottom() < y[0] || facet.right() + tolerance < x[0] ||
            facet.left() - tolerance > x[heights_m.width - 1]) {
            continue;
        }
        const std::array<double, 3> slopes = facet.slopes();
        for (int row = ys.first_from(facet.top()); y[row] <= facet.bottom(); ++row) {
            const auto [from, to] = facet.span_at(y[row], slopes);
            const int end = xs.first_from(to);
            Real* const out = heights_m.row(row);
            const double own_y = y[row];
            for (int column = xs.first_from(from); column < end; ++column) {
                out[column] = Real(facet.height_m(x[column], own_y));
            }
        }
    }
}

/// For each square of a grid over the tile, the facets that may reach into it, in file order.
class FacetIndex {
public:
    explicit FacetIndex(const std::vector<Facet>& facets) {
        // About two facets to a square, and coarser where long ones would fill the memory.
        shift_ = std::clamp(15 - int(std::log2(double(facets.size()) + 1) / 2), 6, 15);
        while (shift_ < 15 && entries_for(facets) > entries_per_facet * facets.size()) {
            ++shift_;
        }
        side_ = 1 << (15 - shift_);
        ends_.resize(std::size_t(side_) * side_ + 1);
        for (const Facet& facet : facets) {
            for_each_square(facet, [&](int square) { ++ends_[square]; });
        }
        std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
        entries_.resize(ends_.back());
        for (auto i = std::uint32_t(facets.size()); i-- > 0;) {
            for_each_square(facets[i], [&](int square) { entries_[--ends_[square]] = i; });
        }
    }

    static constexpr std::size_t entries_per_facet = 10;

    std::span<const std::uint32_t> near(double x, double y) const {
        const int square = square_of(y) * side_ + square_of(x);
        return std::span(entries_).subspan(ends_[square], ends_[square + 1] - ends_[square]);
    }

private:
    int square_of(double place) const {
        return std::clamp(int(place), 0, QuantizedMesh::full_scale) >> shift_;
    }

    std::size_t entries_for(const std::vector<Facet>& facets) const {
        std::size_t count = 0;
        for (const Facet& f : facets) {
            count += std::size_t(square_of(f.right()) - square_of(f.left() - 1) + 1) *
                     (square_of(f.bottom()) - square_of(f.top()) + 1);
        }
        return count;
    }

    template <class Visit>
    void for_each_square(const Facet& facet, Visit&& visit) const {
        for (int y = square_of(facet.top()); y <= square_of(facet.bottom()); ++y) {
            for (int x = square_of(facet.left() - 1); x <= square_of(facet.right()); ++x) {
                visit(y * side_ + x);
            }
        }
    }

    int shift_;
    int side_;
    std::vector<std::uint32_t> ends_;
    std::vector<std::uint32_t> entries_;
};

class MeshTile final : public TileOf<MeshTile> {
public:
    explicit MeshTile(QuantizedMesh mesh) : TileOf({std::nullopt, std::move(mesh.water_mask)}) {
        std::vector<Vertex> vertices(mesh.u.size());
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            // A vertex past the north side, which the format forbids, is set on it.
            const int from_north = std::max(0, QuantizedMesh::full_scale - mesh.v[i]);
            vertices[i] = {mesh.u[i], std::uint16_t(from_north), mesh.height_m(i)};
        }
        double covered = 0;
        facets_.reserve(mesh.indices.size() / 3);
        for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
            const Vertex &a = vertices[mesh.indices[i]], &b = vertices[mesh.indices[i + 1]],
                         &c = vertices[mesh.indices[i + 2]];
            if (const double area = Facet::area_of(a, b, c); area > 0) {
                facets_.emplace_back(a, b, c);
                covered += area / (full_scale * full_scale);
            }
        }
        // Overlapping triangles are each drawn in full, so too many would take for ever.
        if (constexpr int most_layers = 1000; covered > most_layers) {
            throw Error("the triangles cover the tile ", std::int64_t(covered),
                        " times over, past the limit of ", most_layers);
        }
    }

    double height_m(double column, double row) const override {
        std::call_once(indexed_, [this] { index_.emplace(facets_); });
        const double x = column * units_per_cell;
        const double y = row * units_per_cell;
        for (const std::uint32_t i : index_->near(x, y)) {
            if (facets_[i].holds(x, y)) {
                return facets_[i].height_m(x, y);
            }
        }
        return std::numeric_limits<double>::quiet_NaN();
    }

    std::size_t memory_bytes() const override {
        constexpr std::size_t index_bytes =
            (FacetIndex::entries_per_facet + 1) * sizeof(std::uint32_t);
        return Tile::memory_bytes() + sizeof(*this) +
               facets_.capacity() * (sizeof(Facet) + index_bytes);
    }

    template <class Real>
    void fill_with(std::span<const double> columns, std::span<const double> rows, Real nodata,
                   GridView<Real> heights_m) const {
        heights_m.fill(nodata);
        if (8 * columns.size() * rows.size() < facets_.size()) {
            fill_gaps(columns, rows, nodata, heights_m);
        } else {
            draw_facets(facets_, GridLines(columns), GridLines(rows), heights_m);
        }
    }

private:
    std::vector<Facet> facets_;
    mutable std::once_flag indexed_;
    mutable std::optional<FacetIndex> index_;
};

}  // namespace

std::shared_ptr<const Tile> make_mesh_tile(QuantizedMesh mesh) {
    return std::make_shared<MeshTile>(std::move(mesh));
}

}  // namespace cesium_terrain
