// Reads the tiles of a PMTiles archive by ranges of bytes, and keeps the leaf directories it meets.
#pragma once

#include "core/base/cache.hpp"
#include "core/formats/pmtiles_format.hpp"
#include "core/stores/file_handles.hpp"
#include "core/stores/store_host.hpp"
#include "core/stores/tile_store.hpp"

namespace cesium_terrain {

class PmtilesArchive final : public TileStore {
public:
    static constexpr std::size_t limit_directory_bytes = std::size_t{16} << 20;
    static constexpr std::uint64_t most_listed_tiles = 50'000'000;

    /// `name` is for messages. `open` gives a handle on the file whenever one is needed.
    PmtilesArchive(std::string name, const std::function<RangeReader()>& open);

    const PmtilesHeader& header() const { return header_; }
    std::string metadata() const;

    std::optional<Bytes> read(const TileKey& key, std::size_t limit_bytes) const override;
    std::string name(const TileKey& key) const override;
    bool can_list() const override { return true; }
    bool find_tiles(const Visit& visit) const override;

private:
    struct Directory {
        std::vector<PmtilesEntry> entries;

        std::size_t memory_bytes() const { return entries.size() * sizeof(PmtilesEntry); }
    };

    Bytes read_part(const PmtilesSection& section, const PmtilesSection& part, int compression,
                    std::size_t limit_bytes) const;
    std::shared_ptr<const Directory> leaf(const PmtilesEntry& entry, int depth) const;
    bool find_under(const Directory& directory, int depth, const Visit& visit,
                    std::uint64_t& next_id, std::uint64_t& count) const;

    std::string name_;
    FileHandles<RangeReader> files_;
    PmtilesHeader header_;
    Directory root_;
    mutable Cache<std::uint64_t, Directory> leaves_{std::size_t{64} << 20};
};

}  // namespace cesium_terrain
