// Draws the tiles of a map and of its overviews on demand, and keeps the latest.
#pragma once

#include <memory>

#include "core/base/cache.hpp"
#include "core/base/context.hpp"
#include "core/render/map/map_product.hpp"

namespace cesium_terrain {

class MapRenderer {
public:
    /// `size` is the full map's, in pixels.
    MapRenderer(Scene scene, const MapProduct& product, glm::ivec2 size, Context context)
        : scene_(finish_scene(std::move(scene), context)),
          look_(scene_->look),
          product_(product),
          size_(size),
          context_(std::move(context)) {}

    /// The same scene with another look, for a frame of an animation.
    MapRenderer(const MapRenderer& other, Look look)
        : scene_(other.scene_),
          look_(std::move(look)),
          product_(other.product_),
          size_(other.size_),
          context_(other.context_) {}

    const Scene& scene() const { return *scene_; }
    const MapProduct& product() const { return product_; }
    const Workers& workers() const { return context_.workers(); }

    /// The tile at `place`, counted in tiles, of the map drawn at `size`. For any thread.
    std::shared_ptr<const TilePixels> tile(glm::ivec2 size, glm::ivec2 place) const {
        return cache_.get({size, place}, [&] {
            const Vec2 step = Vec2(size_) / Vec2(size);
            MapTile tile(*scene_, look_, {step / 2.0, step, size.x, size.y}, place * map_tile_side);
            return std::make_shared<TilePixels>(product_.draw(tile));
        });
    }

    std::size_t cache_bytes() const { return context_.memory_share(1.0 / 8); }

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

    std::shared_ptr<const Scene> scene_;
    Look look_;
    const MapProduct& product_;
    glm::ivec2 size_;
    Context context_;
    mutable Cache<Key, TilePixels, KeyHash> cache_{cache_bytes()};
};

}  // namespace cesium_terrain
