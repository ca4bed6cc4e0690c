#include "core/tiler/checkpoint.hpp"

#include <cstring>

#include "core/base/json.hpp"

namespace cesium_terrain {
namespace {

template <class T>
std::span<const std::uint8_t> bytes_of(const Grid<T>& values) {
    return {reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(T)};
}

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
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return true;
}

}  // namespace

std::uint32_t checksum_of(const Grid<float>& values) {
    return crc32(bytes_of(values));
}

void Checkpoint::save(const FileSystem& disk, const std::string& path) const {
    Json listed = Json::array();
    for (const StoredFile& file : files) {
        listed.push_back({file.key.level, file.key.x, file.key.y, file.kind, file.size,
                          Json::binary(file.bytes)});
    }
    disk.write(path, Json::to_cbor({source_checksum, binary_of(top.posts.heights_m),
                                    binary_of(top.posts.kinds), has_water, listed}));
}

std::optional<Checkpoint> Checkpoint::load(const FileTree& disk, const std::string& path) {
    constexpr std::size_t limit_bytes = std::size_t{1} << 30;
    try {
        Json record = Json::from_cbor(disk.read(path, limit_bytes).value_or(Bytes{}));
        Checkpoint loaded;
        loaded.source_checksum = record.at(0);
        if (!restore(record.at(1), loaded.top.posts.heights_m) ||
            !restore(record.at(2), loaded.top.posts.kinds)) {
            return std::nullopt;
        }
        loaded.has_water = record.at(3);
        for (Json& file : record.at(4)) {
            loaded.files.push_back({{file.at(0), file.at(1), file.at(2)},
                                    file.at(3),
                                    file.at(4),
                                    std::move(file.at(5).get_binary())});
        }
        loaded.top.has_tile = !loaded.files.empty();
        return loaded;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

}  // namespace cesium_terrain
