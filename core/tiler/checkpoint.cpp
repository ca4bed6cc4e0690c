#include "core/tiler/checkpoint.hpp"

#include <algorithm>

#include "core/base/json.hpp"

namespace cesium_terrain {
namespace {

template <class T>
Json binary_of(const Grid<T>& values) {
    return Json::binary({bytes_of(values).begin(), bytes_of(values).end()});
}

/// False unless the record has just as many values.
template <class T>
bool restore(const Json& record, Grid<T>& values) {
    const Bytes& bytes = record.get_binary();
    if (bytes.size() != bytes_of(values).size()) {
        return false;
    }
    std::ranges::copy(bytes, reinterpret_cast<std::uint8_t*>(values.data()));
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
    Bytes file = Json::to_cbor({source_checksum,
                                binary_of(top.posts.heights_m),
                                binary_of(top.posts.kinds),
                                binary_of(top.posts.depths),
                                top.has_tile,
                                has_voids,
                                has_water,
                                {errors.worst_m, errors.squares_m2, errors.count},
                                receipts_of(files, is_record),
                                !is_record && std::ranges::any_of(files, [](const StoredFile& f) {
                                    return !f.bytes.empty();
                                })});
    if (is_record) {
        return gzip(file);
    }
    // An archive's files follow, where they are far quicker to read than as CBOR.
    for (const StoredFile& stored : files) {
        file.insert(file.end(), stored.bytes.begin(), stored.bytes.end());
    }
    return file;
}

std::optional<Checkpoint> Checkpoint::decode(const std::optional<Bytes>& file) {
    return from_cbor(file, [](const Json& record, ByteSpan all) -> std::optional<Checkpoint> {
        Checkpoint loaded;
        loaded.source_checksum = whole<std::uint32_t>(record.at(0));
        Posts& posts = loaded.top.posts;
        posts = Posts::outside(int(std::sqrt(record.at(2).get_binary().size())));
        if (!restore(record.at(1), posts.heights_m) || !restore(record.at(2), posts.kinds) ||
            !restore(record.at(3), posts.depths)) {
            return std::nullopt;
        }
        loaded.top.has_tile = record.at(4);
        loaded.has_voids = record.at(5);
        loaded.has_water = record.at(6);
        loaded.errors = {record.at(7).at(0), record.at(7).at(1),
                         whole<std::int64_t>(record.at(7).at(2))};
        loaded.files = files_in(record.at(8));
        for (auto stored = loaded.files.rbegin();
             record.at(9) == true && stored != loaded.files.rend(); ++stored) {
            if (stored->size > all.size()) {
                return std::nullopt;
            }
            stored->bytes.assign(all.end() - std::ptrdiff_t(stored->size), all.end());
            all = all.first(all.size() - stored->size);
        }
        const bool is_whole = record.at(9) != true || all.size() == Json::to_cbor(record).size();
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
