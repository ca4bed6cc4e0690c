#include "core/stores/pmtiles_archive.hpp"

namespace cesium_terrain {

PmtilesArchive::PmtilesArchive(std::string name, const std::function<RangeReader()>& open)
    : name_(std::move(name)), files_([open] { return std::make_shared<RangeReader>(open()); }) {
    about(name_, [this] {
        header_ = PmtilesHeader::parse(
            files_.use([](RangeReader& file) { return file(0, PmtilesHeader::size); }));
        root_.entries =
            parse_pmtiles_directory(read_part(header_.root, {0, header_.root.size},
                                              header_.internal_compression, limit_directory_bytes));
    });
}

Bytes PmtilesArchive::read_part(const PmtilesSection& section, const PmtilesSection& part,
                                int compression, std::size_t limit_bytes) const {
    if (compression > PmtilesHeader::gzip) {
        throw Error("is compressed with Brotli or Zstandard, but only gzip is read");
    }
    if (part.offset + part.size > section.size) {
        throw Error("a directory points outside the archive");
    }
    if (part.size > limit_bytes) {
        throw Error("has a part that is larger than the limit of ", limit_bytes, " bytes");
    }
    Bytes bytes = files_.use(
        [&](RangeReader& file) { return file(section.offset + part.offset, part.size); });
    if (bytes.size() < part.size) {
        throw Error("the archive is cut short");
    }
    std::optional<Bytes> inflated = gunzip(bytes, limit_bytes);
    if (!inflated && compression == PmtilesHeader::gzip) {
        throw Error("a gzipped part of the archive is damaged");
    }
    return inflated ? std::move(*inflated) : std::move(bytes);
}

std::string PmtilesArchive::metadata() const {
    const Bytes text = header_.metadata.size == 0 ? Bytes() : about(name_, [this] {
        return read_part(header_.metadata, {0, header_.metadata.size}, header_.internal_compression,
                         limit_directory_bytes);
    });
    return {text.begin(), text.end()};
}

std::shared_ptr<const PmtilesArchive::Directory> PmtilesArchive::leaf(const PmtilesEntry& entry,
                                                                      int depth) const {
    constexpr int deepest = 3;
    if (depth > deepest) {
        throw Error("its directories are nested more than ", deepest, " deep");
    }
    return leaves_.get(entry.offset, [&] {
        return std::make_shared<Directory>(Directory{parse_pmtiles_directory(
            read_part(header_.leaves, {entry.offset, entry.size}, header_.internal_compression,
                      limit_directory_bytes))});
    });
}

std::optional<Bytes> PmtilesArchive::read(const TileKey& key, std::size_t limit_bytes) const {
    if (!Tiling(Projection::web_mercator).contains(key)) {
        return std::nullopt;
    }
    return about(name(key), [&]() -> std::optional<Bytes> {
        const std::uint64_t id = pmtiles_id(key);
        std::shared_ptr<const Directory> held;
        for (int depth = 1;; ++depth) {
            const std::vector<PmtilesEntry>& entries = held ? held->entries : root_.entries;
            const auto next = std::ranges::upper_bound(entries, id, {}, &PmtilesEntry::id);
            if (next == entries.begin()) {
                return std::nullopt;
            }
            if (const PmtilesEntry entry = next[-1]; entry.run == 0) {
                held = leaf(entry, depth);
            } else if (id - entry.id < entry.run) {
                return read_part(header_.tiles, {entry.offset, entry.size},
                                 header_.tile_compression, limit_bytes);
            } else {
                return std::nullopt;
            }
        }
    });
}

std::string PmtilesArchive::name(const TileKey& key) const {
    return concat(name_, " (tile ", key.level, '/', key.x, '/', key.y, ')');
}

/// Ids must ascend throughout, so no leaf is walked twice.
bool PmtilesArchive::find_under(const Directory& directory, int depth, const Visit& visit,
                                std::uint64_t& next_id, std::uint64_t& count) const {
    for (const PmtilesEntry& entry : directory.entries) {
        if (entry.id < next_id) {
            throw Error("its directories are out of order");
        }
        count += std::max(1U, entry.run);
        if (count > most_listed_tiles) {
            throw Error("has more than the ", most_listed_tiles, " tiles that can be listed");
        }
        if (entry.run == 0 && find_under(*leaf(entry, depth), depth + 1, visit, next_id, count)) {
            return true;
        }
        for (std::uint32_t i = 0; i < entry.run; ++i) {
            if (visit(pmtiles_key(entry.id + i))) {
                return true;
            }
        }
        next_id = std::max(next_id, entry.id + entry.run);
    }
    return false;
}

bool PmtilesArchive::find_tiles(const Visit& visit) const {
    std::uint64_t next_id = 0;
    std::uint64_t count = 0;
    return about(name_, [&] { return find_under(root_, 1, visit, next_id, count); });
}

}  // namespace cesium_terrain
