#include "core/formats/tile_format.hpp"

#include "core/formats/lerc_format.hpp"
#include "core/formats/mesh_tile.hpp"

namespace cesium_terrain {

const char* TileFormat::name() const {
    if (encoding == Encoding::lerc) {
        return "LERC";
    }
    return encoding == Encoding::mesh ? "quantized-mesh-1.0" : "heightmap-1.0";
}

int TileFormat::cells_across() const {
    return encoding == Encoding::mesh ? mesh_cells : heightmap.width - 1;
}

int TileFormat::cells_down() const {
    return encoding == Encoding::mesh ? mesh_cells : heightmap.height - 1;
}

std::size_t TileFormat::limit_bytes() const {
    // Twice the largest heightmap leaves room for gzip's header and for data that it cannot shrink.
    return encoding == Encoding::heightmap ? 2 * heightmap.largest_tile_bytes()
                                           : QuantizedMesh::limit_bytes;
}

std::size_t TileFormat::typical_bytes() const {
    return encoding == Encoding::heightmap ? heightmap.post_bytes()
                                           : sizeof(float) * cells_across() * cells_down();
}

std::shared_ptr<const Tile> TileFormat::decode(std::span<const std::uint8_t> file) const {
    if (encoding == Encoding::lerc) {
        return decode_lerc(file, heightmap.width, heightmap.height, heightmap.scale, lerc_nodata);
    }
    return encoding == Encoding::mesh ? make_mesh_tile(parse_mesh(file))
                                      : decode_heightmap(file, heightmap);
}

}  // namespace cesium_terrain
