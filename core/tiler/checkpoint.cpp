#include "core/tiler/checkpoint.hpp"

#include <algorithm>

#include "core/base/json.hpp"

namespace cesium_terrain {
namespace {

/// Takes as many bytes from the end of `rest` as the values have. False if there are too few.
template <class Values>
bool take_last(ByteSpan& rest, Values& values) {
    const std::size_t size = bytes_of(values).size();
    if (size > rest.size()) {
        return false;
    }
    std::ranges::copy(rest.last(size), reinterpret_cast<std::uint8_t*>(values.data()));
    rest = rest.first(rest.size() - size);
    return true;
}

/// To convert a float that is out of range would be undefined.
template <class Whole>
Whole whole(const Json& value) {
    if (!value.is_number_integer()) {
        throw Error("has no whole number");
    }
    return value.get<Whole>();
}

TileKey key_in(const Json& row) {
    const TileKey key{whole<int>(row.at(0)), whole<std::int64_t>(row.at(1)),
                      whole<std::int64_t>(row.at(2))};
    if (!Tiling().contains(key)) {
        throw Error("names no tile");
    }
    return key;
}

Json receipts_of(const std::vector<StoredFile>& files, bool is_record) {
    Json listed = Json::array();
    for (const StoredFile& file : files) {
        listed.push_back({file.key.level, file.key.x, file.key.y, file.kind, file.checksum,
                          is_record ? 0 : file.size, is_record || file.is_kept});
    }
    return listed;
}

std::vector<StoredFile> files_in(const Json& listed) {
    std::vector<StoredFile> files;
    for (const Json& row : listed) {
        files.push_back({.key = key_in(row),
                         .kind = StoredKind(whole<unsigned>(row.at(3)) % stored_templates.size()),
                         .size = whole<std::size_t>(row.at(5)),
                         .checksum = whole<std::uint32_t>(row.at(4)),
                         .is_kept = row.at(6)});
    }
    return files;
}

/// Reads the CBOR at the start of a file. Damage of any kind gives nothing.
template <class Read>
auto from_cbor(const std::optional<Bytes>& file, Read&& read)
    -> decltype(read(Json(), ByteSpan())) {
    try {
        const auto inflated = file ? gunzip(*file, Destination::limit_bytes) : std::nullopt;
        const ByteSpan bytes = inflated ? *inflated : file ? ByteSpan(*file) : ByteSpan();
        const auto* begin = reinterpret_cast<const char*>(bytes.data());
        return read(Json::from_cbor(begin, begin + bytes.size(), /*strict=*/false), bytes);
    } catch (const Json::exception&) {
        return std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace

Bytes Checkpoint::encode(bool is_record) const {
    const bool has_bytes = !is_record && std::ranges::any_of(files, [](const StoredFile& stored) {
        return !stored.bytes.empty();
    });
    Bytes file = Json::to_cbor({source_checksum,
                                top.posts.heights_m.width(),
                                top.has_tile,
                                has_voids,
                                has_water,
                                {errors.worst_m, errors.squares_m2, errors.count},
                                receipts_of(files, is_record),
                                has_bytes});
    // The posts and an archive's files follow, where they are far quicker to read than as CBOR.
    const auto append = [&file](ByteSpan more) {
        file.insert(file.end(), more.begin(), more.end());
    };
    append(bytes_of(top.posts.heights_m));
    append(bytes_of(top.posts.kinds));
    append(bytes_of(top.posts.depths));
    if (is_record) {
        return gzip(file);
    }
    std::ranges::for_each(files, append, &StoredFile::bytes);
    return file;
}

std::optional<Checkpoint> Checkpoint::decode(const std::optional<Bytes>& file) {
    return from_cbor(file, [](const Json& record, ByteSpan rest) -> std::optional<Checkpoint> {
        Checkpoint loaded;
        loaded.source_checksum = whole<std::uint32_t>(record.at(0));
        const std::size_t side = whole<std::uint16_t>(record.at(1));
        loaded.top.has_tile = record.at(2);
        loaded.has_voids = record.at(3);
        loaded.has_water = record.at(4);
        loaded.errors = {record.at(5).at(0), record.at(5).at(1),
                         whole<std::int64_t>(record.at(5).at(2))};
        loaded.files = files_in(record.at(6));
        for (auto stored = loaded.files.rbegin();
             record.at(7) == true && stored != loaded.files.rend(); ++stored) {
            if (stored->size > rest.size()) {
                return std::nullopt;
            }
            stored->bytes.resize(stored->size);
            take_last(rest, stored->bytes);
        }
        if (side * side > rest.size()) {
            return std::nullopt;
        }
        Posts& posts = loaded.top.posts;
        posts = Posts::outside(int(side));
        const bool is_whole = take_last(rest, posts.depths) && take_last(rest, posts.kinds) &&
                              take_last(rest, posts.heights_m) &&
                              rest.size() == Json::to_cbor(record).size();
        return is_whole ? std::optional(std::move(loaded)) : std::nullopt;
    });
}

Bytes UpdateIndex::encode() const {
    Json parts = Json::array();
    for (const auto& [part, stamp] : stamps) {
        parts.push_back({part.level, part.x, part.y, stamp});
    }
    Json tiles = Json::array();
    for (const auto& [tile, own] : top) {
        tiles.push_back({tile.level, tile.x, tile.y, own.checksum, receipts_of(own.files, true)});
    }
    return gzip(Json::to_cbor({settings, notes, parts, tiles}));
}

std::optional<UpdateIndex> UpdateIndex::of(const Destination& destination) {
    return from_cbor(
        destination.old_file(key, StoredKind::record), [](const Json& record, ByteSpan) {
            UpdateIndex index{record.at(0), record.at(1)};
            for (const Json& row : record.at(2)) {
                index.stamps[key_in(row)] = whole<std::uint32_t>(row.at(3));
            }
            for (const Json& row : record.at(3)) {
                index.top[key_in(row)] = {whole<std::uint32_t>(row.at(3)), files_in(row.at(4))};
            }
            return std::optional(std::move(index));
        });
}

}  // namespace cesium_terrain
