// Bridging the voids that a source encloses. A void may reach across many subtrees, which are
// written in any order and on any machine. So each subtree looks at its neighbours for itself, and
// the posts on a shared border get the same bits from both sides.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "core/base/cache.hpp"
#include "core/base/context.hpp"
#include "core/tiler/post_grid.hpp"

namespace cesium_terrain {

/// The tiles of one level that `roots` surround and do not include, such as a mosaic's missing
/// sheet. A gap that is larger than all of `roots` together is taken to be outside.
std::vector<TileKey> gaps_among(const std::vector<TileKey>& roots, std::int64_t columns);

/// Safe to use from several threads.
class VoidBridge {
public:
    /// The source's heights under a root. Neighbours have the same bits on the border that they
    /// share.
    using Sample = std::function<PostGrid(const TileKey&)>;

    /// Whatever is not under one of `roots` is outside. Their level has `columns` around the globe.
    VoidBridge(const std::vector<TileKey>& roots, std::int64_t columns, Sample sample,
               const Context& context);
    ~VoidBridge();

    /// Gives heights to those outside posts under `root` that have no way to the outside, and
    /// marks them as bridged. All others are measured. A void in a plane is filled with that plane.
    void bridge(const TileKey& root, Posts& posts) const;

private:
    struct Outline;
    struct Shore;
    struct Span;

    /// The part of a void that is under one root, by its number there.
    using Piece = std::pair<TileKey, int>;

    std::shared_ptr<const Outline> outline_of(const TileKey& root) const;
    bool is_enclosed(const Piece& start) const;
    Shore shore_beyond(TileKey root, Border::Side side, int line) const;

    std::set<TileKey> roots_;
    std::int64_t columns_;
    Sample sample_;
    mutable Cache<TileKey, Outline, TileKeyHash> outlines_;
    mutable std::mutex mutex_;                  ///< Guards enclosures_.
    mutable std::map<Piece, bool> enclosures_;  ///< What long searches have found.
};

}  // namespace cesium_terrain
