#include "gdal_driver/writer/checkpoint.hpp"

#include <cstring>

#include "core/json.hpp"
#include "gdal_driver/files.hpp"

namespace cesium_terrain {
namespace {

std::span<const std::uint8_t> bytes_of(const Grid<float>& values) {
    return {reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(float)};
}

}  // namespace

std::uint32_t checksum_of(const Grid<float>& values) {
    return crc32(bytes_of(values));
}

void Checkpoint::save(const std::string& path) const {
    Json listed = Json::array();
    for (const WrittenTile& tile : tiles) {
        listed.push_back(
            {tile.key.level, tile.key.x, tile.key.y, tile.size, Json::binary(tile.file)});
    }
    const auto posts = bytes_of(top.posts);
    write_file(
        path, Json::to_cbor({source_checksum, Json::binary({posts.begin(), posts.end()}), listed}));
}

std::optional<Checkpoint> Checkpoint::load(const std::string& path) {
    constexpr std::size_t limit_bytes = std::size_t{64} << 20;
    try {
        Json record = Json::from_cbor(read_file(path, limit_bytes).value_or(Bytes{}));
        Checkpoint loaded;
        loaded.source_checksum = record.at(0);
        const Bytes& posts = record.at(1).get_binary();
        if (posts.size() != bytes_of(loaded.top.posts).size()) {
            return std::nullopt;
        }
        std::memcpy(loaded.top.posts.data(), posts.data(), posts.size());
        for (Json& tile : record.at(2)) {
            loaded.tiles.push_back({{tile.at(0), tile.at(1), tile.at(2)},
                                    tile.at(3),
                                    std::move(tile.at(4).get_binary())});
        }
        loaded.top.has_tile = !loaded.tiles.empty();
        return loaded;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

}  // namespace cesium_terrain
