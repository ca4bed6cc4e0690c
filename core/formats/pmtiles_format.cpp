#include "core/formats/pmtiles_format.hpp"

#include <bit>

#include "core/formats/byte_reader.hpp"

namespace cesium_terrain {
namespace {

constexpr std::string_view pmtiles_magic = "PMTiles\3";
constexpr double units_per_degree = 1e7;

std::uint64_t first_id_on(int level) {
    return ((std::uint64_t{1} << 2 * level) - 1) / 3;
}

/// Turns a place within a quadrant of `side` tiles as the curve turns there.
void turn_quadrant(std::int64_t side, bool is_east, bool is_south, TileKey& key) {
    if (!is_south) {
        key = is_east ? TileKey{key.level, side - 1 - key.y, side - 1 - key.x}
                      : TileKey{key.level, key.y, key.x};
    }
}

std::uint64_t read_varint(ByteReader& reader, std::uint64_t limit) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 63; shift += 7) {
        const auto byte = reader.read<std::uint8_t>("entries");
        value |= std::uint64_t(byte & 0x7F) << shift;
        if (byte < 0x80 && value <= limit) {
            return value;
        }
    }
    throw Error("a directory has a number that is out of range");
}

void append_varint(Bytes& bytes, std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        bytes.push_back(std::uint8_t(value | 0x80));
    }
    bytes.push_back(std::uint8_t(value));
}

}  // namespace

std::uint64_t pmtiles_id(const TileKey& key) {
    std::uint64_t id = first_id_on(key.level);
    TileKey place = key;
    for (std::int64_t side = Tiling::rows(key.level) / 2; side > 0; side /= 2) {
        const bool is_east = place.x >= side;
        const bool is_south = place.y >= side;
        id += side * side * (3 * int(is_east) ^ int(is_south));
        place = {key.level, place.x % side, place.y % side};
        turn_quadrant(side, is_east, is_south, place);
    }
    return id;
}

TileKey pmtiles_key(std::uint64_t id) {
    assert(id < pmtiles_id_limit);
    TileKey key{int(std::bit_width(3 * id + 1) - 1) / 2};
    id -= first_id_on(key.level);
    for (std::int64_t side = 1; side < Tiling::rows(key.level); side *= 2, id /= 4) {
        const bool is_east = (id & 2) != 0;
        const bool is_south = ((id & 1) != 0) != is_east;
        turn_quadrant(side, is_east, is_south, key);
        key.x += is_east ? side : 0;
        key.y += is_south ? side : 0;
    }
    return key;
}

PmtilesHeader PmtilesHeader::parse(ByteSpan file) {
    ByteReader reader(file, "PMTiles file");
    if (!std::ranges::equal(reader.take(pmtiles_magic.size(), "header"), pmtiles_magic)) {
        throw Error("is no PMTiles archive of version 3", describe_if_text(file));
    }
    PmtilesHeader header;
    for (PmtilesSection* section :
         {&header.root, &header.metadata, &header.leaves, &header.tiles}) {
        *section = reader.read<PmtilesSection>("header");
        if ((section->offset | section->size) >> 60 != 0) {
            throw Error("its header is damaged");
        }
    }
    for (std::uint64_t* count : {&header.addressed_tiles, &header.entries, &header.contents}) {
        *count = reader.read<std::uint64_t>("header");
    }
    const auto kinds = reader.read<std::array<std::uint8_t, 6>>("header");
    header.internal_compression = kinds[1];
    header.tile_compression = kinds[2];
    header.tile_type = kinds[3];
    header.min_zoom = std::min<int>(kinds[4], max_level);
    header.max_zoom = std::min<int>(kinds[5], max_level);
    const auto sides = reader.read<std::array<std::int32_t, 4>>("header");
    header.bounds = {sides[0] / units_per_degree, sides[1] / units_per_degree,
                     sides[2] / units_per_degree, sides[3] / units_per_degree};
    return header;
}

Bytes PmtilesHeader::encode() const {
    Bytes file(pmtiles_magic.begin(), pmtiles_magic.end());
    const auto append = [&file]<class T>(const T& value) {
        std::ranges::copy(std::bit_cast<std::array<std::uint8_t, sizeof(T)>>(value),
                          std::back_inserter(file));
    };
    const auto units = [](double deg) { return std::int32_t(std::lround(deg * units_per_degree)); };
    append(std::array{root, metadata, leaves, tiles});
    append(std::array{addressed_tiles, entries, contents});
    append(std::array<std::uint8_t, 6>{1, internal_compression, tile_compression, tile_type,
                                       std::uint8_t(min_zoom), std::uint8_t(max_zoom)});
    append(std::array{units(bounds.west_deg), units(bounds.south_deg), units(bounds.east_deg),
                      units(bounds.north_deg)});
    append(std::uint8_t((min_zoom + max_zoom) / 2));
    append(std::array{units((bounds.west_deg + bounds.east_deg) / 2),
                      units((bounds.south_deg + bounds.north_deg) / 2)});
    assert(file.size() == size);
    return file;
}

std::vector<PmtilesEntry> parse_pmtiles_directory(ByteSpan bytes) {
    ByteReader reader(bytes, "PMTiles directory");
    constexpr std::size_t least_entry_bytes = 4;
    std::vector<PmtilesEntry> entries(read_varint(reader, bytes.size() / least_entry_bytes));
    std::uint64_t id = 0;
    for (PmtilesEntry& entry : entries) {
        entry.id = id += read_varint(reader, pmtiles_id_limit - 1 - id);
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const std::uint64_t room =
            (i + 1 < entries.size() ? entries[i + 1].id : pmtiles_id_limit) - entries[i].id;
        if (room == 0) {
            throw Error("a directory names a tile twice");
        }
        entries[i].run =
            std::uint32_t(read_varint(reader, std::min<std::uint64_t>(room, UINT32_MAX)));
    }
    for (PmtilesEntry& entry : entries) {
        entry.size = std::uint32_t(read_varint(reader, UINT32_MAX));
    }
    std::uint64_t end = 0;
    for (PmtilesEntry& entry : entries) {
        const std::uint64_t stored = read_varint(reader, std::uint64_t{1} << 60);
        entry.offset = stored == 0 ? end : stored - 1;
        end = entry.offset + entry.size;
    }
    return entries;
}

Bytes encode_pmtiles_directory(std::span<const PmtilesEntry> entries) {
    Bytes bytes;
    append_varint(bytes, entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i) {
        append_varint(bytes, entries[i].id - (i > 0 ? entries[i - 1].id : 0));
    }
    for (const auto field : {&PmtilesEntry::run, &PmtilesEntry::size}) {
        for (const PmtilesEntry& entry : entries) {
            append_varint(bytes, entry.*field);
        }
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const bool follows =
            i > 0 && entries[i].offset == entries[i - 1].offset + entries[i - 1].size;
        append_varint(bytes, follows ? 0 : entries[i].offset + 1);
    }
    return bytes;
}

}  // namespace cesium_terrain
