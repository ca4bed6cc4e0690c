#include "core/tiler/served_tiles.hpp"

#include "core/stores/rgb_layer.hpp"
#include "core/terrain/sample_grid.hpp"
#include "core/tiler/mosaic.hpp"

namespace cesium_terrain {
namespace {

void list_roots(Manifest& manifest) {
    unite(manifest.available,
          {TileRegion(std::array{TileRange{0, 0, manifest.tiling.columns(0), 1}})});
}

class StoredTiles final : public ServedTiles {
public:
    StoredTiles(std::shared_ptr<const Surface> surface, Manifest given)
        : surface_(std::move(surface)) {
        manifest = std::move(given);
        manifest.tiling = surface_->tiling();
        manifest.format = stored_;
        if (stored_.codec->encode == nullptr) {
            manifest.format.codec = &terrarium_codec;
        }
        manifest.available = surface_->availability().levels();
        list_roots(manifest);
    }

    std::optional<Bytes> read(const TileKey& key) const override {
        if (manifest.format.codec == stored_.codec && surface_->availability().contains(key)) {
            if (auto file = surface_->source().read(key, stored_.limit_bytes())) {
                return file;
            }
        }
        const TileSettings settings{.tiling = manifest.tiling,
                                    .codec = manifest.format.codec,
                                    .normals = stored_.codec->is_mesh,
                                    .rgb = stored_.rgb};
        if (stored_.codec->is_rgb && key.level <= surface_->availability().deepest_level()) {
            return encode_tile(settings, {key, Posts::from(pixels_of(key))}).file;
        }
        if (key.level > 0) {
            return std::nullopt;
        }
        TileDraft root{key, Posts::outside(tile_posts)};
        root.slopes = slopes_inside(Grid<float>(tile_posts + 2, tile_posts + 2).view().read_only());
        return encode_tile(settings, root).file;
    }

private:
    PostGrid pixels_of(const TileKey& key) const {
        const int side = stored_.rgb.side;
        Lattice centres;
        for (int i = 0; i < side; ++i) {
            centres.easts.push_back((double(key.x) + (i + 0.5) / side) / tiles_per_root(key.level));
            centres.souths.push_back((double(key.y) + (i + 0.5) / side) /
                                     tiles_per_root(key.level));
        }
        auto heights_m = PostGrid::unfilled(side, side);
        sample_heights(*surface_, centres, {key.level, key.level}, no_value, heights_m.view());
        return heights_m;
    }

    std::shared_ptr<const Surface> surface_;
    const TileFormat& stored_ = surface_->options().format;
};

class TilesOnRequest final : public ServedTiles {
public:
    TilesOnRequest(SourcesTo sources_to, TileSettings settings, const Context& context)
        : sources_to_(std::move(sources_to)), settings_(std::move(settings)), context_(context) {
        settings_.fill_m = settings_.fill_m.value_or(0);
        manifest.format = settings_.format();
        manifest.tiling = settings_.tiling;
        const std::vector<const MosaicSource*> sources = sources_to_({});
        for (const MosaicSource* source : sources) {
            manifest.max_zoom = source->level - settings_.extra_levels();
            for (const MosaicSource::Sheet& sheet : source->sheets) {
                manifest.bounds = sheet.bounds;
                unite(manifest.available, tiles_in_bounds(manifest));
            }
        }
        list_roots(manifest);
        manifest.bounds = box_around(sources);
        if (settings_.normals) {
            manifest.extensions = {"octvertexnormals"};
        }
    }

    std::optional<Bytes> read(const TileKey& key) const override {
        if (key.level > manifest.max_zoom) {
            return std::nullopt;
        }
        return made_.get(key, [&] { return std::make_shared<Made>(Made{make(key)}); })->file;
    }

private:
    struct Made {
        Bytes file;

        std::size_t memory_bytes() const { return file.size(); }
    };

    const Mosaic& mosaic_for(int level) const {
        const std::lock_guard lock(mutex_);
        if (!mosaics_.contains(level)) {
            mosaics_.try_emplace(level, sources_to_(level), nullptr, settings_, context_);
        }
        return mosaics_.at(level);
    }

    Bytes make(const TileKey& key) const {
        const Mosaic& mosaic = mosaic_for(key.level);
        if (settings_.codec->is_rgb) {
            const int side = settings_.rgb.side;
            return encode_tile(
                       settings_,
                       {key, Posts::from(mosaic.heights_m(
                                 key.level + settings_.extra_levels(),
                                 {Vec2(key.x, key.y) * double(side), Vec2(1), side, side}))})
                .file;
        }
        // One post more on each side tells how the border slopes.
        const Posts wider =
            Posts::from(mosaic.heights_m(key.level, {Vec2(key.x, key.y) * double(tile_cells) - 1.0,
                                                     Vec2(1), tile_posts + 2, tile_posts + 2}),
                        manifest.max_zoom);
        TileDraft draft{key, wider.tile_at({1, 1}), all_children};
        if (settings_.normals) {
            draft.slopes = slopes_inside(wider.heights_m.view());
        }
        return encode_tile(settings_, draft).file;
    }

    SourcesTo sources_to_;
    TileSettings settings_;
    const Context& context_;
    mutable std::mutex mutex_;  ///< Guards the next, and the calls of sources_to_.
    mutable std::map<int, Mosaic> mosaics_;
    mutable Cache<TileKey, Made, TileKeyHash> made_{context_.memory_share(1.0 / 16)};
};

}  // namespace

std::unique_ptr<ServedTiles> serve_stored(std::shared_ptr<const Surface> surface,
                                          Manifest manifest) {
    return std::make_unique<StoredTiles>(std::move(surface), std::move(manifest));
}

std::unique_ptr<ServedTiles> serve_mosaic(SourcesTo sources_to, TileSettings settings,
                                          const Context& context) {
    return std::make_unique<TilesOnRequest>(std::move(sources_to), std::move(settings), context);
}

}  // namespace cesium_terrain
