#include "core/tiler/row_mesh.hpp"

#include <numeric>

namespace cesium_terrain {
namespace {

using Points = std::span<const MeshVertex>;

/// Cuts the points wherever they stop running east. A projected source's rows are a little tilted.
std::vector<Points> rows_of(Points points) {
    std::vector<Points> rows;
    for (std::size_t first = 0, end = 1; end <= points.size(); ++end) {
        if (end == points.size() ||
            points[end].u - points[end - 1].u <= 2 * std::abs(points[end].v - points[end - 1].v)) {
            rows.push_back(points.subspan(first, end - first));
            first = end;
        }
    }
    return rows;
}

/// Whether the row has no gap, and no point is further to its side than rounding would put it.
bool is_even(Points row) {
    const int east = row.back().u - row[0].u;
    const int north = row.back().v - row[0].v;
    int furthest = 0;
    int longest = 0;
    int shortest = mesh_scale;
    for (std::size_t x = 1; x < row.size(); ++x) {
        const int aside = (row[x].v - row[0].v) * east - (row[x].u - row[0].u) * north;
        furthest = std::max(furthest, std::abs(aside));
        longest = std::max(longest, row[x].u - row[x - 1].u);
        shortest = std::min(shortest, row[x].u - row[x - 1].u);
    }
    return 2 * furthest <= 3 * east && 2 * longest < 3 * shortest;
}

/// Thins a row as a line.
struct Thinning {
    float max_error_m;
    int longest_step;

    /// The last point that a straight line from the row's first can reach without leaving any
    /// between them past the error.
    std::size_t next_kept(Points row) const {
        float least_slope = -infinity;
        float most_slope = infinity;
        std::size_t x = 1;
        for (; x < row.size() && (x == 1 || row[x].u - row[0].u <= longest_step); ++x) {
            const float per_unit = 1 / float(row[x].u - row[0].u);
            const float slope = (row[x].height_m - row[0].height_m) * per_unit;
            if (slope < least_slope || slope > most_slope) {
                break;
            }
            least_slope = std::max(least_slope, slope - max_error_m * per_unit);
            most_slope = std::min(most_slope, slope + max_error_m * per_unit);
        }
        return x - 1;
    }

    /// Where half of the points stay, greedy insertion keeps about as many. Below that it keeps
    /// fewer. Some of the rows stand for all.
    bool keeps_half(std::span<const Points> rows) const {
        constexpr std::size_t rows_apart = 7;
        std::size_t kept = 0;
        std::size_t tried = 0;
        for (std::size_t y = rows_apart / 2; y < rows.size(); y += rows_apart) {
            tried += rows[y].size() - 1;
            for (Points row = rows[y]; row.size() > 1; ++kept) {
                row = row.subspan(next_kept(row));
            }
        }
        return 2 * kept > tried;
    }
};

class RowMesher {
public:
    RowMesher(Points border, std::size_t candidate_count) : border_count_(int(border.size())) {
        vertices_.reserve(border.size() + candidate_count);
        vertices_.assign(border.begin(), border.end());
        indices_.reserve(6 * vertices_.capacity());
    }

    /// Keeps the ends of the next row to the south and what is needed between them, and joins it to
    /// the last row.
    void add_row(Points row, const Thinning& thinning, bool is_measured) {
        const int first = int(vertices_.size());
        errors_.count += is_measured ? std::ssize(row) : 0;
        for (vertices_.push_back(row[0]); row.size() > 1;) {
            const std::size_t end = thinning.next_kept(row);
            for (std::size_t x = 1; is_measured && x < end; ++x) {
                const double along = double(row[x].u - row[0].u) / (row[end].u - row[0].u);
                const double off_m = std::abs(row[0].height_m - row[x].height_m +
                                              along * (row[end].height_m - row[0].height_m));
                errors_.add({off_m, off_m * off_m, 0});
            }
            vertices_.push_back(row[end]);
            row = row.subspan(end);
        }
        const Run own{first, int(vertices_.size()) - 1};
        if (west_.empty()) {
            west_ = east_ = {first};
            follow(east_, own.last);
        } else {
            join(last_row_, own);
        }
        last_row_ = own;
    }

    /// Joins the rows' outline to the border. Returns nothing if a triangle would be turned over.
    std::optional<Simplified> finish() && {
        follow(west_, last_row_.first);
        follow(west_, last_row_.last);
        follow(east_, last_row_.last);
        std::vector<int> outline = std::move(west_);
        outline.insert(outline.end(), east_.rbegin() + 1, east_.rend());
        fill_ring(without_notches(outline), border_from(outline[0]));
        if (least_area_ <= 0) {
            return std::nullopt;
        }
        return Simplified{{std::move(vertices_), std::move(indices_)}, errors_};
    }

private:
    /// Consecutive vertices of one row, from west to east.
    struct Run {
        int first = 0;
        int last = 0;
    };

    /// Extends one side of the outline along the row in which it ends.
    static void follow(std::vector<int>& side, int to) {
        while (side.back() != to) {
            side.push_back(side.back() + (to > side.back() ? 1 : -1));
        }
    }

    glm::ivec2 step(int from, int to) const {
        return {vertices_[to].u - vertices_[from].u, vertices_[to].v - vertices_[from].v};
    }

    static int dot(glm::ivec2 a, glm::ivec2 b) { return a.x * b.x + a.y * b.y; }

    int twice_area(int a, int b, int c) const {
        return cesium_terrain::twice_area(vertices_[a], vertices_[b], vertices_[c]);
    }

    int squared_distance(int a, int b) const { return dot(step(a, b), step(a, b)); }

    void add_triangle(int a, int b, int c) {
        least_area_ = std::min(least_area_, twice_area(a, b, c));
        for (const int vertex : {a, b, c}) {
            indices_.push_back(std::uint32_t(vertex));
        }
    }

    /// Twice the place of the middle of the edge that begins at a vertex.
    int middle_after(int vertex) const { return vertices_[vertex].u + vertices_[vertex + 1].u; }

    /// The part of a row that lies beside another. The tile's border cuts tilted rows short.
    Run beside(Run row, Run other) const {
        while (row.first < row.last && middle_after(row.first) < 2 * vertices_[other.first].u) {
            ++row.first;
        }
        while (row.first < row.last && middle_after(row.last - 1) > 2 * vertices_[other.last].u) {
            --row.last;
        }
        return row;
    }

    /// Fills the strip between two rows, always taking the shorter diagonal.
    void join(Run north_row, Run south_row) {
        const Run north = beside(north_row, south_row);
        const Run south = beside(south_row, north_row);
        follow(west_, north.first);
        follow(east_, north.last);
        west_.push_back(south.first);
        east_.push_back(south.last);
        for (int n = north.first, s = south.first; n < north.last || s < south.last;) {
            if (s == south.last || (n < north.last && middle_after(n) < middle_after(s))) {
                add_triangle(n, s, n + 1);
                ++n;
            } else {
                add_triangle(n, s, s + 1);
                ++s;
            }
        }
        // Both sides of the outline pass each end of a row, even if no strip reaches it.
        follow(west_, south_row.first);
        follow(east_, south_row.last);
    }

    /// Fills the square notches where a row ends short, which no vertex of the border may see into.
    std::vector<int> without_notches(std::span<const int> outline) {
        const auto is_notch = [&](int a, int b, int c) {
            const int ahead = dot(step(a, b), step(b, c));
            return twice_area(a, c, b) > 0 && twice_area(a, c, b) / 4 > ahead;
        };
        std::vector<int> left;
        for (const int next : outline) {
            while (left.size() >= 2 && is_notch(left.end()[-2], left.back(), next)) {
                add_triangle(left.end()[-2], next, left.back());
                left.pop_back();
            }
            left.push_back(next);
        }
        return left;
    }

    /// The border's vertices, counter-clockwise from the one nearest to `start` and back to it.
    std::vector<int> border_from(int start) const {
        std::vector<int> loop(border_count_);
        std::iota(loop.begin(), loop.end(), 0);
        std::ranges::sort(loop, {}, [&](int i) {
            const MeshVertex& p = vertices_[i];
            return p.v == 0 || p.u == mesh_scale ? p.u + p.v : 4 * mesh_scale - p.u - p.v;
        });
        std::ranges::rotate(loop, std::ranges::min_element(
                                      loop, {}, [&](int i) { return squared_distance(i, start); }));
        loop.push_back(loop[0]);
        return loop;
    }

    /// Both loops are closed and counter-clockwise.
    void fill_ring(std::span<const int> inner, std::span<const int> outer) {
        while (inner.size() > 1 || outer.size() > 1) {
            const bool goes_inside =
                outer.size() == 1 ||
                (inner.size() > 1 && twice_area(inner[0], outer[0], inner[1]) > 0 &&
                 (squared_distance(inner[1], outer[0]) < squared_distance(inner[0], outer[1]) ||
                  twice_area(inner[0], outer[1], inner[1]) <= 0));
            std::span<const int>& ahead = goes_inside ? inner : outer;
            add_triangle(inner[0], outer[0], ahead[1]);
            ahead = ahead.subspan(1);
        }
    }

    int border_count_;
    std::vector<MeshVertex> vertices_;  ///< The border's, and then row by row.
    std::vector<std::uint32_t> indices_;
    ErrorSums errors_;
    int least_area_ = 1;
    Run last_row_;
    /// The outline of the strips so far, both ways round from the first row's first vertex.
    std::vector<int> west_;
    std::vector<int> east_;
};

}  // namespace

std::optional<Simplified> mesh_by_rows(Points border, Points candidates, int longest_step,
                                       const SimplifyOptions& options) {
    const Thinning thinning{options.max_error_m, longest_step};
    const std::vector<Points> rows = rows_of(candidates);
    if (!thinning.keeps_half(rows) || !std::ranges::all_of(rows, is_even)) {
        return std::nullopt;
    }
    RowMesher mesher(border, candidates.size());
    for (const Points row : rows) {
        mesher.add_row(row, thinning,
                       std::size_t(row.data() - candidates.data()) < options.measured);
    }
    return std::move(mesher).finish();
}

}  // namespace cesium_terrain
