#include "core/tiler/row_mesh.hpp"

#include <numeric>

namespace cesium_terrain {
namespace {

using Points = std::span<const MeshVertex>;

/// The numbers of the vertices on a straight line, in order along it.
using Chain = std::span<const std::uint32_t>;

/// The length of a lattice's rows, or 0 if the points are no lattice.
std::size_t row_length(Points points) {
    const auto length = std::size_t(
        std::ranges::find_if(points, [&](const MeshVertex& p) { return p.v != points[0].v; }) -
        points.begin());
    if (length < 2 || length == points.size() || points.size() % length != 0) {
        return 0;
    }
    bool is_lattice = true;
    for (std::size_t first = 0; is_lattice && first < points.size(); first += length) {
        const Points row = points.subspan(first, length);
        is_lattice = first == 0 || row[0].v < points[first - 1].v;
        for (std::size_t x = 0; x < length; ++x) {
            is_lattice &= row[x].v == row[0].v && row[x].u == points[x].u &&
                          (x == 0 || row[x].u > row[x - 1].u);
        }
    }
    return is_lattice ? length : 0;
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
    bool keeps_half(Points lattice, std::size_t length) const {
        constexpr std::size_t rows_apart = 7;
        std::size_t kept = 0;
        std::size_t tried = 0;
        for (std::size_t first = 0; first < lattice.size(); first += rows_apart * length) {
            for (Points row = lattice.subspan(first, length); row.size() > 1; ++kept) {
                row = row.subspan(next_kept(row));
            }
            tried += length - 1;
        }
        return 2 * kept >= tried;
    }
};

class RowMesher {
public:
    RowMesher(Points border, std::size_t candidate_count) {
        vertices().reserve(border.size() + candidate_count);
        vertices().assign(border.begin(), border.end());
        row_starts_.push_back(std::uint32_t(border.size()));
    }

    /// Keeps the ends of the next row to the south, and what is needed between them.
    void add_row(Points row, const Thinning& thinning, bool is_measured) {
        made_.errors.count += is_measured ? std::ssize(row) : 0;
        for (vertices().push_back(row[0]); row.size() > 1;) {
            const std::size_t end = thinning.next_kept(row);
            for (std::size_t x = 1; is_measured && x < end; ++x) {
                const double along = double(row[x].u - row[0].u) / (row[end].u - row[0].u);
                const double off_m = std::abs(row[0].height_m - row[x].height_m +
                                              along * (row[end].height_m - row[0].height_m));
                made_.errors.add({off_m, off_m * off_m, 0});
            }
            vertices().push_back(row[end]);
            row = row.subspan(end);
        }
        row_starts_.push_back(std::uint32_t(vertices().size()));
    }

    /// Joins the rows to each other, and the outermost points to the border.
    Simplified finish() && {
        std::vector<std::uint32_t> numbers(vertices().size());
        std::iota(numbers.begin(), numbers.end(), 0);
        const std::size_t rows = row_starts_.size() - 1;
        const auto row = [&](std::size_t y) {
            return Chain(numbers).subspan(row_starts_[y], row_starts_[y + 1] - row_starts_[y]);
        };
        made_.mesh.indices.reserve(6 * numbers.size());
        join<&MeshVertex::u>(side<&MeshVertex::v, &MeshVertex::u>(mesh_scale), row(0));
        for (std::size_t y = 1; y < rows; ++y) {
            join<&MeshVertex::u>(row(y - 1), row(y));
        }
        join<&MeshVertex::u>(row(rows - 1), side<&MeshVertex::v, &MeshVertex::u>(0));

        std::vector<std::uint32_t> firsts(rows);
        std::vector<std::uint32_t> lasts(rows);
        for (std::size_t y = 0; y < rows; ++y) {
            firsts[rows - 1 - y] = row(y).front();
            lasts[rows - 1 - y] = row(y).back();
        }
        join<&MeshVertex::v>(side<&MeshVertex::u, &MeshVertex::v>(0), firsts);
        join<&MeshVertex::v>(lasts, side<&MeshVertex::u, &MeshVertex::v>(mesh_scale));
        return std::move(made_);
    }

private:
    using Coordinate = int MeshVertex::*;

    std::vector<MeshVertex>& vertices() { return made_.mesh.vertices; }

    /// The border's vertices whose coordinate `across` is `place`.
    template <Coordinate across, Coordinate along>
    std::vector<std::uint32_t> side(int place) {
        std::vector<std::uint32_t> chain;
        for (std::uint32_t i = 0; i < row_starts_.front(); ++i) {
            if (vertices()[i].*across == place) {
                chain.push_back(i);
            }
        }
        std::ranges::sort(chain, {}, [&](std::uint32_t i) { return vertices()[i].*along; });
        return chain;
    }

    /// Fills the strip between two parallel chains, always taking the shorter diagonal.
    template <Coordinate along>
    void join(Chain left, Chain right) {
        std::vector<std::uint32_t>& indices = made_.mesh.indices;
        std::size_t at = indices.size();
        indices.resize(at + 3 * (left.size() + right.size() - 2));
        const MeshVertex* const points = vertices().data();
        const auto next_middle = [&](Chain chain, std::size_t i) {
            return i + 1 < chain.size() ? points[chain[i]].*along + points[chain[i + 1]].*along
                                        : 2 * mesh_scale;
        };
        for (std::size_t l = 0, r = 0; at < indices.size(); at += 3) {
            const bool goes_left = next_middle(left, l) < next_middle(right, r);
            indices[at] = left[l];
            indices[at + 1] = right[r];
            l += std::size_t(goes_left);
            r += std::size_t(!goes_left);
            indices[at + 2] = goes_left ? left[l] : right[r];
        }
    }

    Simplified made_;
    /// The first vertex of each row, and the end of the last. The border's come before them.
    std::vector<std::uint32_t> row_starts_;
};

}  // namespace

std::optional<Simplified> mesh_by_rows(Points border, Points candidates, int longest_step,
                                       const SimplifyOptions& options) {
    const Thinning thinning{options.max_error_m, longest_step};
    const std::size_t length = row_length(candidates);
    if (length == 0 || options.measured % length != 0 || !thinning.keeps_half(candidates, length)) {
        return std::nullopt;
    }
    RowMesher mesher(border, candidates.size());
    for (std::size_t first = 0; first < candidates.size(); first += length) {
        mesher.add_row(candidates.subspan(first, length), thinning, first < options.measured);
    }
    return std::move(mesher).finish();
}

}  // namespace cesium_terrain
