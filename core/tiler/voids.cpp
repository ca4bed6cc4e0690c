#include "core/tiler/voids.hpp"

namespace cesium_terrain {
namespace {

constexpr int no_void = -1;

/// Consecutive outside posts of a row, and the number of the void that they are in.
struct VoidRun {
    int y;
    int begin;
    int end;
    int number;
};

/// From north to south. Runs that share a column in neighbouring rows are in the same void.
std::vector<VoidRun> find_voids(const Coverage& kinds) {
    std::vector<VoidRun> runs;
    const auto first_of = [&runs](int number) {
        while (runs[number].number != number) {
            number = runs[number].number = runs[runs[number].number].number;
        }
        return number;
    };
    std::size_t above = 0;
    for (int y = 0; y < kinds.height(); ++y) {
        const std::string_view row(reinterpret_cast<const char*>(kinds.row(y)), kinds.width());
        const std::size_t row_start = runs.size();
        constexpr char outside = char(PostKind::outside);
        for (std::size_t begin = row.find(outside); begin != std::string_view::npos;) {
            const std::size_t end = std::min(row.find(char(PostKind::measured), begin), row.size());
            const VoidRun own{y, int(begin), int(end), int(runs.size())};
            runs.push_back(own);
            while (above < row_start && runs[above].end <= own.begin) {
                ++above;
            }
            for (std::size_t i = above; i < row_start && runs[i].begin < own.end; ++i) {
                const int joined = first_of(own.number);
                runs[joined].number = first_of(int(i));
            }
            begin = row.find(outside, end);
        }
        above = row_start;
    }
    for (VoidRun& run : runs) {
        run.number = first_of(run.number);
    }
    return runs;
}

/// Removes the streaks that interpolating along rows and columns leaves, by averaging posts that
/// are ever closer (a cascadic multigrid for Laplace's equation). The border is not changed.
void smooth_bridges(Posts& posts, const std::vector<VoidRun>& runs) {
    constexpr int widest_step = 32;
    constexpr int rounds = 12;
    const int side = posts.kinds.width();
    for (int step = widest_step; step > 0; step /= 2) {
        const std::ptrdiff_t across = step;
        const std::ptrdiff_t down = across * side;
        std::array<std::vector<float*>, 2> by_colour;  // As on a chessboard.
        for (const auto& [y, begin, end, number] : runs) {
            if (y % step != 0 || y == 0 || y == side - 1) {
                continue;
            }
            const int first = std::max(step, (begin + step - 1) / step * step);
            for (int x = first; x < std::min(end, side - 1); x += step) {
                const PostKind* const kind = &posts.kinds.at(x, y);
                float* const height_m = &posts.heights_m.at(x, y);
                const auto is_bridged = [kind](std::ptrdiff_t i) {
                    return kind[i] == PostKind::bridged;
                };
                // A long step must not reach over the shore, to ground that is far from the void.
                if (step > 1 && !(is_bridged(-across) && is_bridged(across) && is_bridged(-down) &&
                                  is_bridged(down))) {
                    continue;
                }
                // A post that is new at this step starts between those of the step before.
                const std::ptrdiff_t between = x / step % 2 * across + y / step % 2 * down;
                if (is_bridged(-between) && is_bridged(between)) {
                    *height_m = (height_m[-between] + height_m[between]) / 2;
                }
                by_colour[(x + y) / step % 2].push_back(height_m);
            }
        }
        for (int half_round = 0; half_round < 2 * rounds; ++half_round) {
            for (float* own : by_colour[half_round % 2]) {
                *own = (own[-across] + own[across] + own[-down] + own[down]) / 4;
            }
        }
    }
}

}  // namespace

/// The first measured post that is met along a row or a column, from inside a void.
struct VoidBridge::Shore {
    int distance = -1;  ///< In posts, or negative if there is none.
    float height_m = 0;
};

/// What a subtree's neighbours need to know of it.
struct VoidBridge::Outline {
    /// For each side and each post on it: the void there, and the shore that is seen inwards.
    std::array<std::vector<int>, 4> voids;
    std::array<std::vector<Shore>, 4> shores;

    Outline(const PostGrid& heights_m, const std::vector<VoidRun>& runs) {
        const int last = heights_m.width() - 1;
        voids.fill(std::vector<int>(last + 1, no_void));
        // How many outside posts there are, in a line from each side.
        std::array<std::vector<int>, 4> depths;
        depths.fill(std::vector<int>(last + 1));
        const auto deepen = [&](Border::Side side, const VoidRun& run, int depth) {
            for (int x = run.begin; x < run.end; ++x) {
                depths[side][x] += int(depths[side][x] == depth);
            }
            if (depth == 0) {
                std::fill_n(&voids[side][run.begin], run.end - run.begin, run.number);
            }
        };
        for (const VoidRun& run : runs) {
            deepen(Border::north, run, run.y);
            for (const Border::Side side : {Border::west, Border::east}) {
                if (side == Border::west ? run.begin == 0 : run.end > last) {
                    voids[side][run.y] = run.number;
                    depths[side][run.y] = run.end - run.begin;
                }
            }
        }
        std::for_each(runs.rbegin(), runs.rend(),
                      [&](const VoidRun& run) { deepen(Border::south, run, last - run.y); });
        for (const Border::Side side : Border::sides) {
            for (int line = 0; line <= last; ++line) {
                const int depth = depths[side][line];
                const glm::ivec2 post =
                    Border::post(side, line, last) - Border::outward(side) * depth;
                shores[side].push_back(depth > last ? Shore()
                                                    : Shore{depth, heights_m.at(post.x, post.y)});
            }
        }
    }

    std::size_t memory_bytes() const { return 4 * voids[0].size() * (sizeof(int) + sizeof(Shore)); }
};

std::vector<TileKey> gaps_among(const std::vector<TileKey>& roots, std::int64_t columns) {
    const std::set<TileKey> filled(roots.begin(), roots.end());
    std::map<std::int64_t, std::pair<std::int64_t, std::int64_t>> rows_of_column;
    for (const TileKey& key : filled) {
        rows_of_column.try_emplace(key.x, key.y, key.y).first->second.second = key.y;
    }
    const auto is_in_the_open = [&](const TileKey& key) {
        const auto rows = rows_of_column.find(key.x);
        return rows == rows_of_column.end() || key.y < rows->second.first ||
               key.y > rows->second.second;
    };
    const std::size_t largest_gap = std::clamp<std::size_t>(roots.size(), 16, 4096);
    std::set<TileKey> gaps;
    std::set<TileKey> outside;
    for (const TileKey& root : filled) {
        std::vector<TileKey> to_visit = {Border::neighbour(root, Border::south, columns)};
        std::set<TileKey> reached;
        bool is_enclosed = true;
        while (is_enclosed && !to_visit.empty()) {
            const TileKey key = to_visit.back();
            to_visit.pop_back();
            if (filled.contains(key) || gaps.contains(key) || !reached.insert(key).second) {
                continue;
            }
            is_enclosed =
                !is_in_the_open(key) && !outside.contains(key) && reached.size() <= largest_gap;
            for (const Border::Side side : Border::sides) {
                to_visit.push_back(Border::neighbour(key, side, columns));
            }
        }
        (is_enclosed ? gaps : outside).merge(reached);
    }
    return {gaps.begin(), gaps.end()};
}

VoidBridge::VoidBridge(const std::vector<TileKey>& roots, std::int64_t columns, Sample sample,
                       const Context& context)
    : roots_(roots.begin(), roots.end()),
      columns_(columns),
      sample_(std::move(sample)),
      outlines_(context.memory_share(1.0 / 8)) {}

VoidBridge::~VoidBridge() = default;

std::shared_ptr<const VoidBridge::Outline> VoidBridge::outline_of(const TileKey& root) const {
    return outlines_.get(root, [&] {
        const Posts posts = Posts::from(sample_(root));
        return std::make_shared<Outline>(posts.heights_m, find_voids(posts.kinds));
    });
}

bool VoidBridge::is_enclosed(const Piece& start) const {
    const auto recall = [this](const Piece& piece) -> std::optional<bool> {
        const std::lock_guard lock(mutex_);
        const auto found = enclosures_.find(piece);
        return found != enclosures_.end() ? std::optional(found->second) : std::nullopt;
    };
    std::set<Piece> reached = {start};
    std::optional<bool> verdict;
    for (std::vector<Piece> to_visit = {start}; !verdict && !to_visit.empty();) {
        const auto [root, number] = to_visit.back();
        to_visit.pop_back();
        const std::shared_ptr<const Outline> own = outline_of(root);
        const auto touches = [&, number = number](Border::Side side) {
            return std::ranges::find(own->voids[side], number) != own->voids[side].end();
        };
        const auto leads_out = [&, root = root](Border::Side side) {
            return touches(side) && !roots_.contains(Border::neighbour(root, side, columns_));
        };
        verdict = std::ranges::any_of(Border::sides, leads_out) ? false : recall({root, number});
        for (const Border::Side side : Border::sides) {
            if (verdict || !touches(side)) {
                continue;
            }
            const TileKey next = Border::neighbour(root, side, columns_);
            const std::shared_ptr<const Outline> other = outline_of(next);
            for (std::size_t line = 0; line < own->voids[side].size(); ++line) {
                if (const Piece piece{next, other->voids[Border::opposite(side)][line]};
                    own->voids[side][line] == number && reached.insert(piece).second) {
                    to_visit.push_back(piece);
                }
            }
        }
    }
    if (constexpr std::size_t few = 4; reached.size() > few || verdict == false) {
        const std::lock_guard lock(mutex_);
        for (const Piece& piece : reached) {
            enclosures_.emplace(piece, verdict.value_or(true));
        }
    }
    return verdict.value_or(true);
}

/// The distance counts from the side of `root`. A row may go around the globe and find no shore.
VoidBridge::Shore VoidBridge::shore_beyond(TileKey root, Border::Side side, int line) const {
    for (std::int64_t crossed = 0; crossed < columns_; ++crossed) {
        root = Border::neighbour(root, side, columns_);
        const std::shared_ptr<const Outline> outline = outline_of(root);
        const std::vector<Shore>& shores = outline->shores[Border::opposite(side)];
        if (shores[line].distance >= 0) {
            return {int(crossed * (std::ssize(shores) - 1)) + shores[line].distance,
                    shores[line].height_m};
        }
    }
    return {};
}

/// The outside posts of a row or a column from `begin` to `end`, as a line between two shores.
struct VoidBridge::Span {
    int begin = 0;
    int end = 0;
    Shore before;
    Shore after;

    /// The height at a post times its weight, and the weight. A line's error grows with the
    /// product of the distances to its two ends, so the weight is the inverse of that.
    glm::dvec2 weighted_height_at(int post) const {
        if (before.distance < 0 || after.distance < 0) {
            return {0, 0};
        }
        const double back = before.distance + (post - begin);
        const double ahead = after.distance + (end - 1 - post);
        const double height_m = (before.height_m * ahead + after.height_m * back) / (back + ahead);
        return glm::dvec2(height_m, 1) / (back * ahead);
    }
};

void VoidBridge::bridge(const TileKey& root, Posts& posts) const {
    std::vector<VoidRun> runs = find_voids(posts.kinds);
    if (runs.empty()) {
        return;
    }
    const auto outline =
        outlines_.get(root, [&] { return std::make_shared<Outline>(posts.heights_m, runs); });
    std::set<int> open;
    for (const std::vector<int>& voids : outline->voids) {
        open.insert(voids.begin(), voids.end());
    }
    std::erase_if(open, [&](int number) {
        return number == no_void || is_enclosed({root, number});
    });
    std::erase_if(runs, [&](const VoidRun& run) { return open.contains(run.number); });
    if (runs.empty()) {
        return;
    }

    const int side = posts.kinds.width();
    const auto span_of = [&](Border::Side from, int line, int begin, int end) {
        const auto shore_at = [&](int post, Border::Side beyond) {
            if (post < 0 || post == side) {
                return shore_beyond(root, beyond, line);
            }
            return Shore{1, from == Border::west ? posts.heights_m.at(post, line)
                                                 : posts.heights_m.at(line, post)};
        };
        return Span{begin, end, shore_at(begin - 1, from), shore_at(end, Border::opposite(from))};
    };
    std::vector<Span> columns(side);
    for (const VoidRun& run : runs) {
        const Span row = span_of(Border::west, run.y, run.begin, run.end);
        for (int x = run.begin; x < run.end; ++x) {
            if (columns[x].end <= run.y) {
                int end = run.y + 1;
                while (end < side && posts.kinds.at(x, end) == PostKind::outside) {
                    ++end;
                }
                columns[x] = span_of(Border::north, x, run.y, end);
            }
            const glm::dvec2 sum = row.weighted_height_at(x) + columns[x].weighted_height_at(run.y);
            posts.heights_m.at(x, run.y) = float(sum.x / sum.y);
            posts.kinds.at(x, run.y) = PostKind::bridged;
        }
    }
    smooth_bridges(posts, runs);
}

}  // namespace cesium_terrain
