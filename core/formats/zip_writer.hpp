// Writes a zip file (PKWARE's APPNOTE 6.3) from files that are gzipped already, so that many
// threads can compress them. It has no dates, so the same files always give the same bytes.
#pragma once

#include <ostream>

#include "core/formats/tile.hpp"

namespace cesium_terrain {

class ZipWriter {
public:
    explicit ZipWriter(std::ostream& out) : out_(out) {}

    /// `gzipped` is what gzip() made of the file.
    void add(const std::string& name, ByteSpan gzipped);

    /// Writes the directory.
    void finish();

private:
    std::ostream& out_;
    std::string directory_;
    std::uint64_t offset_ = 0;
    std::uint64_t count_ = 0;
};

}  // namespace cesium_terrain
