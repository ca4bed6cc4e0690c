// Writes a PMTiles archive from tiles that come in any order. Their bytes wait in a scratch file,
// so that memory holds only a few numbers for each.
#pragma once

#include <iosfwd>
#include <tuple>

#include "core/formats/pmtiles_format.hpp"

namespace cesium_terrain {

class PmtilesWriter {
public:
    explicit PmtilesWriter(std::iostream& scratch) : scratch_(scratch) {}

    void add(const TileKey& key, ByteSpan file);

    /// Writes the tiles in the order of their ids, and equal ones once. `header` gives their type,
    /// the bounds and the zooms. The caller checks both streams for failure.
    void finish(PmtilesHeader header, std::string_view metadata, std::ostream& out);

private:
    struct Waiting {
        PmtilesEntry entry;  ///< Its offset is in the scratch file.
        std::uint64_t hash = 0;
        std::uint32_t checksum = 0;

        auto content() const { return std::tuple(hash, checksum, entry.size); }
    };

    std::iostream& scratch_;
    std::uint64_t scratch_size_ = 0;
    std::vector<Waiting> tiles_;
};

}  // namespace cesium_terrain
