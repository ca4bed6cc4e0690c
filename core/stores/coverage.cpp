#include "core/stores/coverage.hpp"

#include <cstring>
#include <limits>

#include "core/base/error.hpp"
#include "core/formats/byte_reader.hpp"

namespace cesium_terrain {
namespace {

constexpr std::array<std::uint8_t, 4> signature = {'C', 'O', 'V', '1'};
constexpr std::size_t posts_per_tile = std::size_t{coverage_side} * coverage_side;
constexpr std::size_t limit_bytes = std::size_t{1} << 20;

/// The posts around a place along one side of a tile. On a post, all three are that post.
struct PostsAround {
    int before;
    int after;
    int nearest;

    static PostsAround at(double place, const CoveragePlaces& posts) {
        constexpr double on_post = 1e-6;
        const auto next = std::lower_bound(posts.begin(), posts.end() - 1, place - on_post);
        const int after = int(next - posts.begin());
        const int before = after > 0 && *next - place > on_post ? after - 1 : after;
        return {before, after, place - posts[before] < posts[after] - place ? before : after};
    }
};

class CoveredTile final : public TileOf<CoveredTile> {
public:
    CoveredTile(std::shared_ptr<const Tile> tile, Coverage coverage, const CoveragePlaces& columns,
                const CoveragePlaces& rows)
        : TileOf(tile->masks()),
          tile_(std::move(tile)),
          coverage_(std::move(coverage)),
          columns_(columns),
          rows_(rows) {}

    double height_m(double column, double row) const override {
        return has_ground(PostsAround::at(column, columns_), PostsAround::at(row, rows_))
                   ? tile_->height_m(column, row)
                   : std::numeric_limits<double>::quiet_NaN();
    }

    std::size_t memory_bytes() const override {
        return Tile::memory_bytes() + sizeof(*this) + coverage_.size() + tile_->memory_bytes();
    }

    template <class Real>
    void fill_with(std::span<const double> columns, std::span<const double> rows, Real nodata,
                   GridView<Real> heights_m) const {
        tile_->fill(columns, rows, nodata, heights_m);
        std::vector<PostsAround> across(columns.size());
        std::ranges::transform(columns, across.begin(),
                               [this](double column) { return PostsAround::at(column, columns_); });
        for (int y = 0; y < heights_m.height; ++y) {
            const PostsAround down = PostsAround::at(rows[y], rows_);
            Real* const row = heights_m.row(y);
            for (int x = 0; x < heights_m.width; ++x) {
                row[x] = has_ground(across[x], down) ? row[x] : nodata;
            }
        }
    }

private:
    bool has_ground(const PostsAround& x, const PostsAround& y) const {
        return coverage_.at(x.nearest, y.nearest) == PostKind::measured &&
               std::max({coverage_.at(x.before, y.before), coverage_.at(x.after, y.before),
                         coverage_.at(x.before, y.after), coverage_.at(x.after, y.after)}) !=
                   PostKind::outside;
    }

    std::shared_ptr<const Tile> tile_;
    Coverage coverage_;
    CoveragePlaces columns_;
    CoveragePlaces rows_;
};

}  // namespace

Bytes encode_coverage(const TileKey& key, const CoverageByTile& tiles) {
    Bytes bytes(signature.begin(), signature.end());
    for (const auto& [tile, coverage] : tiles) {
        const int depth = tile.level - key.level;
        bytes.push_back(std::uint8_t(depth));
        bytes.push_back(std::uint8_t(tile.x - (key.x << depth)));
        bytes.push_back(std::uint8_t(tile.y - (key.y << depth)));
        bytes.resize(bytes.size() + posts_per_tile);
        std::memcpy(&bytes[bytes.size() - posts_per_tile], coverage.data(), posts_per_tile);
    }
    return gzip(bytes);
}

CoverageByTile decode_coverage(const TileKey& key, std::span<const std::uint8_t> file) {
    // A server that declares the file's gzip has it inflated on the way.
    const std::optional<Bytes> inflated = gunzip(file, limit_bytes);
    ByteReader reader(inflated ? std::span<const std::uint8_t>(*inflated) : file, "coverage file");
    if (reader.read<std::array<std::uint8_t, 4>>("signature") != signature) {
        throw Error("is damaged, or no coverage file");
    }
    CoverageByTile tiles;
    while (reader.left() > 0) {
        const auto [depth, x, y] = reader.read<std::array<std::uint8_t, 3>>("tiles");
        const auto kinds = reader.take(posts_per_tile, "posts");
        if (depth > coverage_depth || std::max(x, y) >> depth != 0 ||
            *std::ranges::max_element(kinds) > std::uint8_t(PostKind::outside)) {
            throw Error("the coverage file is damaged");
        }
        auto coverage = Coverage::unfilled(coverage_side, coverage_side);
        std::memcpy(coverage.data(), kinds.data(), posts_per_tile);
        tiles[{key.level + depth, (key.x << depth) + x, (key.y << depth) + y}] =
            std::move(coverage);
    }
    return tiles;
}

std::optional<Coverage> CoverageFiles::of(const TileKey& key) const {
    for (TileKey above = key; above.level >= std::max(0, key.level - coverage_depth);
         above = above.parent()) {
        if (above.level >= std::ssize(listed_) ||
            !listed_[above.level].contains(above.x, above.y)) {
            continue;
        }
        const auto decoded = cache_.get(above, [&] {
            const std::optional<Bytes> file = files_->read(above, limit_bytes);
            if (!file) {
                // People upload only what Cesium needs, and that still is terrain.
                std::call_once(warned_, [&] {
                    context_.warn(
                        files_->name(above),
                        " is missing, so the fill around the tileset's data reads as ground; copy "
                        "its coverage folder too, or open it with SHOW_FILL=YES");
                });
            }
            return std::make_shared<Decoded>(Decoded{about(files_->name(above), [&] {
                return file ? decode_coverage(above, *file) : CoverageByTile();
            })});
        });
        if (const auto found = decoded->tiles.find(key); found != decoded->tiles.end()) {
            return found->second;
        }
    }
    return std::nullopt;
}

std::shared_ptr<const Tile> with_coverage(std::shared_ptr<const Tile> tile, Coverage coverage,
                                          const CoveragePlaces& columns,
                                          const CoveragePlaces& rows) {
    return std::make_shared<CoveredTile>(std::move(tile), std::move(coverage), columns, rows);
}

}  // namespace cesium_terrain
