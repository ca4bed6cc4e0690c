#include "core/writer/voids.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace cesium_terrain {
namespace {

constexpr int no_void = -1;

/// For each post, the number of the void that it is in. Posts that share a row or a column and
/// follow each other are in the same void.
Grid<int> number_voids(const PostGrid& heights_m) {
    Grid<int> numbers(heights_m.width(), heights_m.height(), no_void);
    std::vector<int> joined_to;
    const auto first_of = [&joined_to](int number) {
        while (joined_to[number] != number) {
            number = joined_to[number] = joined_to[joined_to[number]];
        }
        return number;
    };
    for (int y = 0; y < numbers.height(); ++y) {
        for (int x = 0; x < numbers.width(); ++x) {
            if (!std::isnan(heights_m.at(x, y))) {
                continue;
            }
            const int west = x > 0 ? numbers.at(x - 1, y) : no_void;
            const int north = y > 0 ? numbers.at(x, y - 1) : no_void;
            if (west == no_void && north == no_void) {
                numbers.at(x, y) = joined_to.emplace_back(int(joined_to.size()));
                continue;
            }
            numbers.at(x, y) = std::max(west, north);
            if (west != north && west != no_void && north != no_void) {
                const int joined = first_of(west);
                joined_to[joined] = first_of(north);
            }
        }
    }
    for (int& number : numbers) {
        number = number == no_void ? no_void : first_of(number);
    }
    return numbers;
}

/// Rows and columns leave streaks. Averaging takes them out: first among posts that are far apart,
/// and then among ever closer ones (a cascadic multigrid for Laplace's equation). The rim stays.
void smooth_bridges(Posts& posts) {
    constexpr int widest_step = 32;
    constexpr int rounds = 12;
    const int side = posts.kinds.width();
    for (int step = widest_step; step > 0; step /= 2) {
        const std::ptrdiff_t across = step;
        const std::ptrdiff_t down = across * side;
        std::array<std::vector<float*>, 2> by_colour;  // As on a chessboard.
        for (int y = step; y + 1 < side; y += step) {
            for (int x = step; x + 1 < side; x += step) {
                const PostKind* const kind = &posts.kinds.at(x, y);
                float* const height_m = &posts.heights_m.at(x, y);
                const auto is_bridged = [kind](std::ptrdiff_t i) {
                    return kind[i] == PostKind::bridged;
                };
                // A long step must not reach over the shore, to ground that is far from the void.
                if (!is_bridged(0) || (step > 1 && !(is_bridged(-across) && is_bridged(across) &&
                                                     is_bridged(-down) && is_bridged(down)))) {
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

/// The first measured post along a row or a column.
struct VoidBridge::Shore {
    int distance = -1;  ///< In posts, or negative if there is none.
    float height_m = 0;
};

/// What a subtree's neighbours need to know of it.
struct VoidBridge::Outline {
    /// For each side and each post on it: the void there, and the shore that is seen inwards.
    std::array<std::vector<int>, 4> voids;
    std::array<std::vector<Shore>, 4> shores;

    Outline(const PostGrid& heights_m, const Grid<int>& numbers) {
        const int last = heights_m.width() - 1;
        for (const Rim::Side side : Rim::sides) {
            for (int line = 0; line <= last; ++line) {
                glm::ivec2 post = Rim::post(side, line, last);
                voids[side].push_back(numbers.at(post.x, post.y));
                Shore& shore = shores[side].emplace_back();
                for (int i = 0; i <= last && shore.distance < 0; ++i, post -= Rim::outward(side)) {
                    if (const float height_m = heights_m.at(post.x, post.y);
                        !std::isnan(height_m)) {
                        shore = {i, height_m};
                    }
                }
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
        std::vector<TileKey> to_visit = {Rim::neighbour(root, Rim::south, columns)};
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
            for (const Rim::Side side : Rim::sides) {
                to_visit.push_back(Rim::neighbour(key, side, columns));
            }
        }
        (is_enclosed ? gaps : outside).merge(reached);
    }
    return {gaps.begin(), gaps.end()};
}

VoidBridge::VoidBridge(const std::vector<TileKey>& roots, std::int64_t columns, Sample sample)
    : roots_(roots.begin(), roots.end()),
      columns_(columns),
      sample_(std::move(sample)),
      outlines_(std::size_t{64} << 20) {}

VoidBridge::~VoidBridge() = default;

std::shared_ptr<const VoidBridge::Outline> VoidBridge::outline_of(const TileKey& root) const {
    return outlines_.get(root, [&] {
        const PostGrid heights_m = sample_(root);
        return std::make_shared<Outline>(heights_m, number_voids(heights_m));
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
        const auto touches = [&, number = number](Rim::Side side) {
            return std::ranges::find(own->voids[side], number) != own->voids[side].end();
        };
        const auto leads_out = [&, root = root](Rim::Side side) {
            return touches(side) && !roots_.contains(Rim::neighbour(root, side, columns_));
        };
        verdict = std::ranges::any_of(Rim::sides, leads_out) ? false : recall({root, number});
        for (const Rim::Side side : Rim::sides) {
            if (verdict || !touches(side)) {
                continue;
            }
            const TileKey next = Rim::neighbour(root, side, columns_);
            const std::shared_ptr<const Outline> other = outline_of(next);
            for (std::size_t line = 0; line < own->voids[side].size(); ++line) {
                if (const Piece piece{next, other->voids[Rim::opposite(side)][line]};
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
VoidBridge::Shore VoidBridge::shore_beyond(TileKey root, Rim::Side side, int line) const {
    for (std::int64_t crossed = 0; crossed < columns_; ++crossed) {
        root = Rim::neighbour(root, side, columns_);
        const std::shared_ptr<const Outline> outline = outline_of(root);
        const std::vector<Shore>& shores = outline->shores[Rim::opposite(side)];
        if (shores[line].distance >= 0) {
            return {int(crossed * (std::ssize(shores) - 1)) + shores[line].distance,
                    shores[line].height_m};
        }
    }
    return {};
}

void VoidBridge::bridge(const TileKey& root, Posts& posts) const {
    if (!has_any(std::as_const(posts.kinds).view(), PostKind::outside)) {
        return;
    }
    const Grid<int> numbers = number_voids(posts.heights_m);
    const auto outline =
        outlines_.get(root, [&] { return std::make_shared<Outline>(posts.heights_m, numbers); });
    std::vector<bool> is_open(*std::max_element(numbers.begin(), numbers.end()) + 1);
    std::set<int> on_rim;
    for (const std::vector<int>& voids : outline->voids) {
        on_rim.insert(voids.begin(), voids.end());
    }
    on_rim.erase(no_void);
    for (const int number : on_rim) {
        is_open[number] = !is_enclosed({root, number});
    }
    const auto is_to_bridge = [&](int number) { return number != no_void && !is_open[number]; };
    if (std::none_of(numbers.begin(), numbers.end(), is_to_bridge)) {
        return;
    }

    // Each post lies on a line between two shores in its row, and on another in its column. A line
    // strays from the ground by about the product of its two lengths, which gives its weight.
    const int last = numbers.width() - 1;
    Grid<glm::dvec2> sums(last + 1, last + 1, {0, 0});
    for (const Rim::Side from : {Rim::west, Rim::north}) {
        for (int line = 0; line <= last; ++line) {
            const auto at = [&](auto& grid, int i) -> auto& {
                return from == Rim::west ? grid.at(i, line) : grid.at(line, i);
            };
            for (int begin = 0, end = 0; begin <= last; begin = end + 1) {
                for (end = begin; end <= last && is_to_bridge(at(numbers, end));) {
                    ++end;
                }
                if (end == begin) {
                    continue;
                }
                const Shore before = begin > 0 ? Shore{1, at(posts.heights_m, begin - 1)}
                                               : shore_beyond(root, from, line);
                const Shore after = end <= last ? Shore{1, at(posts.heights_m, end)}
                                                : shore_beyond(root, Rim::opposite(from), line);
                for (int i = begin; i < end && before.distance > 0 && after.distance > 0; ++i) {
                    const double back = before.distance + (i - begin);
                    const double ahead = after.distance + (end - 1 - i);
                    const double height_m =
                        (before.height_m * ahead + after.height_m * back) / (back + ahead);
                    at(sums, i) += glm::dvec2(height_m, 1) / (back * ahead);
                }
            }
        }
    }
    for (std::size_t i = 0; i < sums.size(); ++i) {
        if (const glm::dvec2 sum = sums.data()[i]; sum.y > 0) {
            posts.heights_m.data()[i] = float(sum.x / sum.y);
            posts.kinds.data()[i] = PostKind::bridged;
        }
    }
    smooth_bridges(posts);
}

}  // namespace cesium_terrain
