#include "core/formats/pmtiles_writer.hpp"

#include <istream>
#include <unordered_map>

namespace cesium_terrain {
namespace {

struct PmtilesDirectories {
    Bytes root;
    Bytes leaves;
};

/// Leaves are used if need be, and grow until the root fits a client's first request.
PmtilesDirectories directories_of(std::span<const PmtilesEntry> entries) {
    PmtilesDirectories made;
    constexpr std::size_t first_leaf_size = 4096;
    if (entries.size() <= 4 * first_leaf_size) {
        made.root = gzip(encode_pmtiles_directory(entries));
    }
    for (std::size_t step = first_leaf_size;
         made.root.empty() || PmtilesHeader::size + made.root.size() > PmtilesHeader::first_request;
         step *= 2) {
        made.leaves.clear();
        std::vector<PmtilesEntry> pointers;
        for (std::size_t i = 0; i < entries.size(); i += step) {
            const Bytes leaf = gzip(
                encode_pmtiles_directory(entries.subspan(i, std::min(step, entries.size() - i))));
            pointers.push_back({entries[i].id, made.leaves.size(), std::uint32_t(leaf.size()), 0});
            made.leaves.insert(made.leaves.end(), leaf.begin(), leaf.end());
        }
        made.root = gzip(encode_pmtiles_directory(pointers));
    }
    return made;
}

void write_span(std::ostream& out, ByteSpan bytes) {
    out.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

}  // namespace

void PmtilesWriter::add(const TileKey& key, ByteSpan file) {
    const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
    tiles_.push_back({{pmtiles_id(key), scratch_size_, std::uint32_t(file.size())},
                      std::hash<std::string_view>()(text),
                      crc32(file)});
    write_span(scratch_, file);
    scratch_size_ += file.size();
}

void PmtilesWriter::finish(PmtilesHeader header, std::string_view metadata, std::ostream& out) {
    std::ranges::sort(tiles_, {}, [](const Waiting& tile) { return tile.entry.id; });
    std::vector<PmtilesEntry> entries;
    std::vector<std::size_t> firsts;  // Of the tiles, those whose content has not come before.
    std::unordered_map<std::uint64_t, std::pair<std::size_t, std::uint64_t>> by_hash;
    std::uint64_t size = 0;
    for (std::size_t i = 0; i < tiles_.size(); ++i) {
        PmtilesEntry entry = tiles_[i].entry;
        const auto [first, offset] = by_hash.try_emplace(tiles_[i].hash, i, size).first->second;
        const bool is_repeat = first != i && tiles_[first].content() == tiles_[i].content();
        entry.offset = is_repeat ? offset : size;
        if (!is_repeat) {
            firsts.push_back(i);
            size += entry.size;
        }
        if (is_repeat && entries.back().offset == offset &&
            entries.back().id + entries.back().run == entry.id) {
            ++entries.back().run;
        } else {
            entries.push_back(entry);
        }
    }
    const PmtilesDirectories directories = directories_of(entries);
    const Bytes packed = gzip(Bytes(metadata.begin(), metadata.end()));
    const auto after = [](const PmtilesSection& last, std::uint64_t own) {
        return PmtilesSection{last.offset + last.size, own};
    };
    header.root = {PmtilesHeader::size, directories.root.size()};
    header.metadata = after(header.root, packed.size());
    header.leaves = after(header.metadata, directories.leaves.size());
    header.tiles = after(header.leaves, size);
    header.addressed_tiles = tiles_.size();
    header.entries = entries.size();
    header.contents = firsts.size();
    write_span(out, header.encode());
    write_span(out, directories.root);
    write_span(out, packed);
    write_span(out, directories.leaves);
    Bytes file;
    for (const std::size_t i : firsts) {
        file.resize(tiles_[i].entry.size);
        scratch_.seekg(std::streamoff(tiles_[i].entry.offset));
        scratch_.read(reinterpret_cast<char*>(file.data()), std::ssize(file));
        write_span(out, file);
    }
}

}  // namespace cesium_terrain
