#pragma once

#include <memory>

#include "core/base/cache.hpp"
#include "core/base/workers.hpp"
#include "core/render/map/map_layers.hpp"

namespace cesium_terrain {

/// Draws the tiles of a map and of its overviews on demand, and keeps the latest.
class MapRenderer {
public:
    /// `size` is the full map's, in pixels.
    MapRenderer(Scene scene, Layer layer, glm::ivec2 size, std::unique_ptr<const Workers> workers)
        : scene_(std::move(scene)),
          layer_(layer),
          size_(size),
          pyramid_(*scene_.terrain),
          workers_(std::move(workers)) {}

    const Workers& workers() const { return *workers_; }

    /// The tile at `place`, counted in tiles, of the map drawn at `size`. For any thread.
    std::shared_ptr<const TilePixels> tile(glm::ivec2 size, glm::ivec2 place) const {
        return cache_.get({size, place}, [&] {
            const Vec2 step = Vec2(size_) / Vec2(size);
            MapTile tile(scene_, pyramid_, {step / 2.0, step, size.x, size.y},
                         place * map_tile_side);
            return std::make_shared<TilePixels>(draw_layer(layer_, tile));
        });
    }

    static constexpr std::size_t cache_bytes = std::size_t{64} << 20;

    /// Forgets the tiles that were used longest ago.
    void shrink_cache_to(std::size_t bytes) const { cache_.shrink_to(bytes); }

private:
    struct Key {
        glm::ivec2 size;
        glm::ivec2 place;
        bool operator==(const Key&) const = default;
    };
    struct KeyHash {
        std::size_t operator()(const Key& key) const {
            return (std::size_t(key.size.x) * 8191 + key.place.y) * 65599 + key.place.x;
        }
    };

    Scene scene_;
    Layer layer_;
    glm::ivec2 size_;
    HeightPyramid pyramid_;
    mutable Cache<Key, TilePixels, KeyHash> cache_{cache_bytes};
    std::unique_ptr<const Workers> workers_;
};

}  // namespace cesium_terrain
