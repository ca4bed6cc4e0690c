#include "core/stores/indexed_source.hpp"

#include "core/base/error.hpp"
#include "core/formats/mesh_format.hpp"

namespace cesium_terrain {
namespace {

/// The tile is there, but cannot tell what lies below it.
struct DamagedTile : Error {
    using Error::Error;
};

}  // namespace

std::size_t IndexedSource::Index::memory_bytes() const {
    std::size_t bytes = file.capacity();
    for (const TileRegion& region : below) {
        bytes += region.ranges().size() * sizeof(TileRange);
    }
    return bytes;
}

IndexedSource::IndexedSource(std::shared_ptr<const TileSource> store, const Manifest& manifest,
                             const Context& context)
    : store_(std::move(store)),
      tiling_(manifest.tiling),
      format_(manifest.format),
      hints_{manifest.metadata_interval, manifest.max_zoom, manifest.bounds},
      interval_(std::max(1, manifest.metadata_interval)),
      indices_(context.memory_share(1.0 / 32)) {}

std::optional<Bytes> IndexedSource::read(const TileKey& key, std::size_t limit_bytes) const {
    if (!is_listed(key)) {
        return std::nullopt;
    }
    if (key.level % interval_ != 0) {
        return store_->read(key, limit_bytes);
    }
    const auto own = index(key);
    return own ? std::optional(own->file) : std::nullopt;
}

/// As in Cesium, a list counts as far down as it goes, even past the next tile that has one.
bool IndexedSource::is_listed(const TileKey& key) const {
    std::vector<std::pair<int, std::shared_ptr<const Index>>> listings;
    const auto is_in_any = [&listings](const TileKey& tile) {
        return tile.level == 0 ||
               std::any_of(listings.rbegin(), listings.rend(), [&](const auto& listing) {
                   const auto& below = listing.second->below;
                   const int down = tile.level - listing.first;
                   return down <= std::ssize(below) && below[down - 1].contains(tile.x, tile.y);
               });
    };
    for (int level = 0; level < key.level; level += interval_) {
        const TileKey above{level, key.x >> (key.level - level), key.y >> (key.level - level)};
        if (auto listing = is_in_any(above) ? index(above) : nullptr) {
            listings.emplace_back(level, std::move(listing));
        }
    }
    return is_in_any(key);
}

std::shared_ptr<const IndexedSource::Index> IndexedSource::index(const TileKey& key) const {
    return indices_.get(key, [&]() -> std::shared_ptr<const Index> {
        auto file = store_->read(key, format_.limit_bytes());
        if (!file) {
            return nullptr;
        }
        try {
            auto below = read_listing(key, *file);
            return std::make_shared<Index>(Index{std::move(*file), std::move(below)});
        } catch (const Error& error) {
            throw DamagedTile(name(key), ": ", error.what());
        }
    });
}

std::vector<TileRegion> IndexedSource::read_listing(const TileKey& key, const Bytes& file) const {
    if (hints_.metadata_interval > 0) {
        return parse_tile_metadata(parse_mesh(file).metadata, tiling_, key.level + 1);
    }
    const auto mask = format_.decode(file)->child_mask().value_or(all_children);
    std::vector<TileRange> children;
    for (int bit = 0; bit < 4 && key.level < max_level; ++bit) {
        if ((mask >> bit & 1) != 0) {
            children.push_back(range_of(key.child(bit)));
        }
    }
    return {TileRegion(children)};
}

DiscoveredTiles IndexedSource::discover(std::size_t most_tiles, const Workers& workers) const {
    const auto list_below = [this](const TileKey& key) -> Listing {
        try {
            const auto found = index(key);
            return found ? Listing(found->below) : std::nullopt;
        } catch (const DamagedTile&) {
            if (key.level == 0) {
                throw;
            }
            return std::vector<TileRegion>();  // It is an error for whoever reads in its area.
        }
    };
    return discover_tiles(tiling_, hints_, list_below, std::int64_t(most_tiles), workers);
}

}  // namespace cesium_terrain
