// Many sources as one surface. Each layer is feathered into the triangles of the layers under it,
// so where a layer has no data, a deep tile shows just what a coarser one would. That is why there
// is no crack where depths meet. A post depends only on the sources near it, but for the bridges
// over voids.
#pragma once

#include <deque>

#include "core/tiler/mosaic_layer.hpp"
#include "core/tiler/source_tiles.hpp"
#include "core/tiler/voids.hpp"

namespace cesium_terrain {

/// Safe to use from several threads.
class Mosaic {
public:
    /// `base` may be null. It, the sources and the settings outlive this.
    Mosaic(const std::vector<const MosaicSource*>& sources, const SourceTiles* base,
           const TileSettings& settings, const Context& context);

    /// From the shallowest to the deepest.
    const std::deque<MosaicLayer>& layers() const { return layers_; }

    /// The posts of one layer under one of its roots, and what shows between them.
    struct Block {
        Posts posts;
        Grid<std::int16_t> sources;  ///< For each post, the one in `near` that it is wholly from.
        std::vector<const MosaicSource*> near;
        float relief_m = 0;
        bool has_own_data = false;
        bool has_voids = false;

        std::size_t memory_bytes() const { return posts.kinds.size() * 8; }
    };
    std::shared_ptr<const Block> block(const MosaicLayer& layer, const TileKey& root) const;

    /// Gives the tile's posts that are NaN their heights from the layers that end on its level or
    /// above, and from the base.
    void fill(const TileKey& key, Posts& posts) const;

    /// The heights in a window of a level's posts, without bridges. Deeper layers are left out.
    PostGrid heights_m(int level, const SampleWindow& window) const;

    /// The sources' own pixels on a tile, where its posts are wholly from a source that ends there.
    std::vector<SourcePixel> pixels_on(const TileKey& key, const Posts& posts) const;

    /// A tile that leads down to a finer source also covers ground of coarser ones. Its posts there
    /// only join theirs, and would lose what their own level shows, so it gets their pixels too.
    void add_coarser_pixels(TileDraft& draft) const;

    /// Null if no source ends on that level.
    const MosaicLayer* layer_at(int depth) const;

    /// Whether a source that ends on `least_depth` or deeper may have posts in the tile.
    bool has_source_in(const TileKey& key, int least_depth) const;

    /// A checksum of only a few posts, so that a write can be resumed after a bad pixel is mended.
    std::uint32_t fingerprint() const;

private:
    struct Blend;

    Blend blend(const MosaicLayer& layer, const SampleWindow& window,
                const std::vector<const MosaicSource*>& near) const;
    Blend blend_block(const MosaicLayer& layer, const TileKey& root) const;
    Block make_block(const MosaicLayer& layer, const TileKey& root) const;
    void hold_edges_on(const MosaicLayer& layer, const TileKey& root, Posts& posts) const;

    /// What lies under a layer on `level`. Only its measured and bridged posts have heights.
    Posts beneath(int level, const SampleWindow& window) const;
    void interpolate(const MosaicLayer& layer, int level, Vec2 first, Posts& posts) const;
    SampleWindow window_in(const MosaicLayer& layer, const TileKey& root, glm::ivec2 first,
                           glm::ivec2 size) const;

    const SourceTiles* base_;
    const TileSettings& settings_;
    std::deque<MosaicLayer> layers_;
    std::map<int, VoidBridge> bridges_;                  ///< By depth.
    mutable Cache<TileKey, Block, TileKeyHash> blocks_;  ///< By their roots, but with the depth.
};

}  // namespace cesium_terrain
