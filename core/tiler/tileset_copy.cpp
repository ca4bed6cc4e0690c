// A tileset as the source. The new one is as deep as the old at each place. Its tiles are the old
// files where nothing about them is to change, and otherwise samples of the old surface.

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/formats/mesh_format.hpp"
#include "core/tiler/retiling.hpp"
#include "core/tiler/tile_maker.hpp"

namespace cesium_terrain {
namespace {

/// Another surface's tiles without their coverage, so that the fill counts as ground.
class BorrowedTiles final : public TileSource {
public:
    explicit BorrowedTiles(const TileSource& source) : source_(source) {}

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override {
        return source_.read(key, limit_bytes);
    }
    std::string name(const TileKey& key) const override { return source_.name(key); }

private:
    const TileSource& source_;
};

bool is_plain_heightmap(const HeightmapFormat& f) {
    const HeightmapFormat plain;
    return f.width == plain.width && f.height == plain.height && f.stride == 1 && !f.big_endian &&
           f.element_type == plain.element_type && f.scale.offset_m == plain.scale.offset_m &&
           f.scale.metres_per_unit == plain.scale.metres_per_unit;
}

class TilesetCopy final : public TileMaker {
public:
    TilesetCopy(const SourceTileset& source, TileSettings settings)
        : surface_(source.surface),
          filled_(surface_.tiling(), surface_.availability(),
                  std::make_unique<BorrowedTiles>(surface_.source()), surface_.options()),
          source_level_(source.level),
          retiling_(surface_, source.level, settings.tiling, settings.deepest_level,
                    source.window) {
        settings_ = std::move(settings);
        bounds_ = retiling_.degrees_of(source.extent);
        check_part_count(retiling_.block_count());
        parts_ = retiling_.blocks();

        const TileFormat& format = surface_.options().format;
        keeps_files_ = retiling_.keeps_keys() && !source.window && !settings_.to_ellipsoid &&
                       !settings_.water_mask && !settings_.max_error_m && !settings_.fill_m &&
                       settings_.codec == format.codec &&
                       (format.codec->is_mesh ? settings_.normals == has_stored_normals()
                                              : is_plain_heightmap(format.heightmap));
        if (!settings_.water_mask && source.may_have_water) {
            settings_.water_mask = [this](const TileKey& key) { return water_of(key); };
        }
    }

    std::uint32_t fingerprint() const override { return source_checksum(parts_.front()); }

    Summary make_part(const TileKey& block, const EmitTile& emit) const override {
        std::uint32_t checksum = 0;
        for (int depth = block.level == 0 ? 0 : coverage_depth; depth <= coverage_depth; ++depth) {
            make_level(block, depth, [&](EncodedTile tile) {
                checksum = checksum * 31 + crc32(tile.file);
                emit(std::move(tile));
            });
        }
        return {.source_checksum = checksum};
    }

    std::uint32_t source_checksum(const TileKey& block) const override {
        return make_part(block, [](const EncodedTile&) {}).source_checksum;
    }

    void make_top(const std::function<SubtreeTop(const TileKey&)>& top_of,
                  const EmitTile& /*emit*/) const override {
        std::ranges::for_each(parts_, top_of);
    }

private:
    std::optional<Bytes> stored_file(const TileKey& key) const {
        return surface_.source().read(key, surface_.options().format.limit_bytes());
    }

    /// A server sends normals only to those who ask for them, whatever it declares.
    bool has_stored_normals() const {
        for (int level = 0; const TileRegion& region : surface_.availability().levels()) {
            for (const TileKey& key : region.keys(level++, 4)) {
                if (const auto file = stored_file(key)) {
                    return !about(surface_.source().name(key), [&] {
                                return parse_mesh(*file);
                            }).normals.empty();
                }
            }
        }
        return false;
    }

    /// A list of tiles may name some that are absent.
    bool has_tile_at_or_below(const TileKey& key) const {
        const bool may_go_on =
            key.level < source_level_ && surface_.availability().has_descendants(key);
        return filled_.tile(key) ||
               (may_go_on && std::ranges::any_of(std::array{0, 1, 2, 3}, [&](int bit) {
                    return has_tile_at_or_below(key.child(bit));
                }));
    }

    void make_level(const TileKey& block, int depth, const EmitTile& emit) const {
        const TileKey first{block.level + depth, block.x << depth, block.y << depth};
        std::optional<Posts> posts;
        std::optional<LevelEncoder> encoder;
        for (int i = 0; i < 1 << 2 * depth; ++i) {
            const TileKey key{first.level, first.x + (i >> depth), first.y + i % (1 << depth)};
            if (!retiling_.contains(key)) {
                continue;
            }
            if (auto file = keeps_files_ ? stored_file(key) : std::nullopt) {
                emit(copy_of(key, std::move(*file)));
            } else if (key.level == 0 || !retiling_.keeps_keys() || has_tile_at_or_below(key)) {
                if (!encoder) {
                    const int side = (tile_cells << depth) + 1;
                    std::optional<BorderSlopes> slopes;
                    posts = sample(first, side, slopes);
                    encoder.emplace(settings_, first, *posts, std::move(slopes),
                                    retiling_.has_leaf_in(first, 1 << depth)
                                        ? 0
                                        : settings_.deepest_level - first.level);
                }
                emit(encoder->encode(key, retiling_.child_mask(key)));
            }
        }
    }

    EncodedTile copy_of(const TileKey& key, Bytes file) const {
        const TileFormat& format = surface_.options().format;
        const auto tile = about(surface_.source().name(key), [&] { return format.decode(file); });
        const std::optional<Bytes> inflated = gunzip(file, format.limit_bytes());
        const Bytes& old = inflated ? *inflated : file;
        Bytes mended = format.codec->mend(
            old, {.tiling = settings_.tiling, .key = key, .masks = {retiling_.child_mask(key)}});
        if (inflated.has_value() != settings_.gzip || mended != old) {
            file = settings_.gzip ? gzip(mended) : std::move(mended);
        }
        return {key, std::move(file), surface_.source().coverage(key), tile->has_water()};
    }

    /// A square of `side` posts from a tile's corner. For normals, it also sets `slopes`.
    Posts sample(const TileKey& first, int side, std::optional<BorderSlopes>& slopes) const {
        // One post more on each side tells which of the border's are held, and how it slopes.
        const Vec2 corner = Vec2(first.x, first.y) * double(tile_cells) - 1.0;
        Lattice lattice = retiling_.lattice(first.level, corner, tile_cells, side + 2);
        const Grid<std::uint8_t> kept = retiling_.crop(lattice, first.level, corner);
        const auto kept_heights_on = [&](const Surface& surface) {
            PostGrid heights_m = heights_on(surface, lattice, first.level);
            std::ranges::transform(
                heights_m, kept, heights_m.begin(),
                [](float height_m, int is_kept) { return is_kept != 0 ? height_m : no_value; });
            return heights_m;
        };
        const PostGrid filled_m = kept_heights_on(filled_);
        Posts wider = Posts::from(kept_heights_on(surface_));
        if (first.level == settings_.deepest_level) {
            wider.hold_edges();
        }
        // Past its real data, the old tileset's own fill and bridges are the best there is.
        std::ranges::transform(filled_m, wider.heights_m, wider.heights_m.begin(),
                               [](float old, float own) { return std::isnan(old) ? own : old; });
        if (settings_.to_ellipsoid) {
            settings_.to_ellipsoid(first.level, corner, wider.heights_m.view());
        }
        if (settings_.normals) {
            slopes = slopes_inside(wider.heights_m);
        }
        Posts posts = Posts::outside(side);
        wider.heights_m.view().part(1, 1, side, side).copy_to(posts.heights_m.view());
        wider.kinds.view().part(1, 1, side, side).copy_to(posts.kinds.view());
        return posts;
    }

    PostGrid heights_on(const Surface& surface, const Lattice& lattice, int level) const {
        // The outermost columns may lie around the globe from the others, so each has its own read.
        const int side = int(lattice.easts.size());
        auto heights_m = PostGrid::unfilled(side, side);
        for (const auto& [x, width] : {std::pair(0, 1), {1, side - 2}, {side - 1, 1}}) {
            const auto east = lattice.easts.begin() + x;
            sample_heights(surface, {{east, east + width}, lattice.souths},
                           retiling_.detail_for(level), no_value,
                           heights_m.view().part(x, 0, width, side));
        }
        return heights_m;
    }

    Bytes water_of(const TileKey& key) const {
        if (const auto tile = retiling_.keeps_keys() ? filled_.tile(key) : nullptr) {
            return tile->masks().water.empty() ? Bytes(1) : tile->masks().water;
        }
        Bytes mask(std::size_t{water_mask_side} * water_mask_side);
        sample_water(
            filled_,
            retiling_.lattice(key.level, Vec2(key.x, key.y) * double(water_mask_side) + 0.5,
                              water_mask_side, water_mask_side),
            retiling_.detail_for(key.level),
            {mask.data(), water_mask_side, water_mask_side, water_mask_side});
        return shortened_mask(std::move(mask));
    }

    const Surface& surface_;
    Surface filled_;  ///< As Cesium sees it, with heights where it has no real data.
    int source_level_;
    Retiling retiling_;
    bool keeps_files_ = false;
};

}  // namespace

std::unique_ptr<TileMaker> copy_tileset(const SourceTileset& source, TileSettings settings) {
    return std::make_unique<TilesetCopy>(source, std::move(settings));
}

}  // namespace cesium_terrain
