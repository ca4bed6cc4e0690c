#include "core/tiler/source_tiles.hpp"

#include <utility>

#include "core/formats/mesh_format.hpp"
#include "core/tiler/foreign_fill.hpp"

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

}  // namespace

SourceTiles::SourceTiles(const SourceTileset& source, TileSettings& settings)
    : source_(source),
      settings_(settings),
      filled_(surface_.tiling(), surface_.availability(),
              std::make_unique<BorrowedTiles>(surface_.source()), surface_.options()),
      retiling_(surface_, source.level, settings.tiling, settings.deepest_level, source.window,
                settings.codec->is_rgb) {
    const TileFormat& format = surface_.options().format;
    const bool is_unchanged = !source.window && !source.to_ellipsoid && !settings.water_mask &&
                              !settings.max_error_m && !settings.fill_m;
    keeps_files_ =
        retiling_.keeps_keys() && settings.codec == format.codec &&
        (format.codec->is_mesh || is_plain_heightmap(format.heightmap)) &&
        (source.care != SourceTileset::Care::mend ||
         (is_unchanged && (!format.codec->is_mesh || settings.normals == has_stored_normals())));
    if (!settings.water_mask && source.may_have_water) {
        settings.water_mask = [this](const TileKey& key) { return water_of(key); };
    }
}

std::optional<Bytes> SourceTiles::stored_file(const TileKey& key) const {
    return surface_.source().read(key, surface_.options().format.limit_bytes());
}

/// A server sends normals only to those who ask for them, whatever it declares.
bool SourceTiles::has_stored_normals() const {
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

bool SourceTiles::has(const TileKey& key) const {
    if (!retiling_.contains(key) || key.level == 0 || !retiling_.keeps_keys()) {
        return retiling_.contains(key);
    }
    return filled_.tile(key) || std::ranges::any_of(std::array{0, 1, 2, 3},
                                                    [&](int bit) { return has(key.child(bit)); });
}

std::optional<EncodedTile> SourceTiles::kept(const TileKey& key, std::uint8_t child_mask) const {
    std::optional<Bytes> file =
        keeps_files_ && retiling_.contains(key) ? stored_file(key) : std::nullopt;
    if (!file) {
        return std::nullopt;
    }
    EncodedTile tile{key, std::move(*file), surface_.source().coverage(key)};
    if (source_.care == SourceTileset::Care::none && source_.keeps_gzip) {
        return tile;
    }
    const TileFormat& format = surface_.options().format;
    about(surface_.source().name(key), [&] {
        const std::optional<Bytes> inflated = gunzip(tile.file, format.limit_bytes());
        const Bytes& old = inflated ? *inflated : tile.file;
        if (source_.care == SourceTileset::Care::mend) {
            tile.has_water = format.decode(old)->has_water();
        }
        Bytes mended =
            source_.care == SourceTileset::Care::none
                ? old
                : format.codec->mend(
                      old, {.tiling = settings_.tiling, .key = key, .masks = {child_mask}});
        const bool wants_gzip = source_.keeps_gzip ? inflated.has_value() : settings_.gzip;
        if (inflated.has_value() != wants_gzip || mended != old) {
            tile.file = wants_gzip ? gzip(mended) : std::move(mended);
        }
    });
    return tile;
}

Posts SourceTiles::posts(int level, Vec2 first, int side, bool holds_edges) const {
    Lattice lattice = retiling_.lattice(level, first, tile_cells, side);
    const Grid<std::uint8_t> kept = retiling_.crop(lattice, level, first);
    const auto kept_heights_on = [&](const Surface& surface) {
        PostGrid heights_m = heights_on(surface, lattice, level);
        std::ranges::transform(heights_m, kept, heights_m.begin(), [](float height_m, int is_kept) {
            return is_kept != 0 ? height_m : no_value;
        });
        return heights_m;
    };
    const PostGrid filled_m = kept_heights_on(filled_);
    Posts found = Posts::from(kept_heights_on(surface_));
    if (holds_edges) {
        found.hold_edges();
    }
    // Past its real data, the old tileset's own fill and bridges are the best there is.
    std::ranges::transform(filled_m, found.heights_m, found.heights_m.begin(),
                           [](float old, float own) { return std::isnan(old) ? own : old; });
    if (source_.to_ellipsoid) {
        source_.to_ellipsoid(level, first, found.heights_m.view());
    }
    return found;
}

PostGrid SourceTiles::measured_m(int level, const SampleWindow& window) const {
    const glm::ivec2 size = glm::ivec2(window.width, window.height) + 2 * fill_margin;
    Lattice lattice = retiling_.lattice(level, window.origin - double(fill_margin), tile_cells,
                                        std::max(size.x, size.y));
    lattice.easts.resize(size.x);
    lattice.souths.resize(size.y);
    return without_fill(heights_on(surface_, lattice, level));
}

PostGrid SourceTiles::heights_on(const Surface& surface, const Lattice& lattice, int level) const {
    auto heights_m = PostGrid::unfilled(int(lattice.easts.size()), int(lattice.souths.size()));
    // Columns that lie around the globe from those before them have a read of their own.
    for (auto first = lattice.easts.begin(); first != lattice.easts.end();) {
        const auto end = std::is_sorted_until(first, lattice.easts.end());
        sample_heights(surface, {{first, end}, lattice.souths}, retiling_.detail_for(level),
                       no_value,
                       heights_m.view().part(int(first - lattice.easts.begin()), 0,
                                             int(end - first), heights_m.height()));
        first = end;
    }
    return heights_m;
}

Bytes SourceTiles::water_of(const TileKey& key) const {
    if (const auto tile = retiling_.keeps_keys() ? filled_.tile(key) : nullptr) {
        return tile->masks().water.empty() ? Bytes(1) : tile->masks().water;
    }
    Bytes mask(std::size_t{water_mask_side} * water_mask_side);
    sample_water(filled_,
                 retiling_.lattice(key.level, Vec2(key.x, key.y) * double(water_mask_side) + 0.5,
                                   water_mask_side, water_mask_side),
                 retiling_.detail_for(key.level),
                 {mask.data(), water_mask_side, water_mask_side, water_mask_side});
    return shortened_mask(std::move(mask));
}

}  // namespace cesium_terrain
