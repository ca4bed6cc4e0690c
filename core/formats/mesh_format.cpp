#include "core/formats/mesh_format.hpp"

#include "core/base/error.hpp"
#include "core/formats/byte_reader.hpp"

namespace cesium_terrain {
namespace {

static_assert(sizeof(QuantizedMesh::Header) == 88);
constexpr const char* format_name = "quantized mesh";

void check_count(std::uint64_t count, std::uint32_t most, const char* what) {
    if (count > most) {
        throw Error("the quantized mesh has ", count, ' ', what, ", past the limit of ", most);
    }
}

std::vector<std::uint16_t> read_coordinates(ByteReader& reader, std::uint32_t count) {
    auto values = reader.read_list<std::uint16_t>(count, "vertices");
    std::uint16_t sum = 0;
    for (std::uint16_t& value : values) {
        sum += (value >> 1) ^ -(value & 1);  // Zig-zag coded differences.
        value = sum;
    }
    return values;
}

template <class Index>
void check_indices(const std::vector<Index>& indices, std::size_t vertex_count, const char* what) {
    Index highest = 0;
    for (const Index index : indices) {
        highest = std::max(highest, index);
    }
    if (!indices.empty() && highest >= vertex_count) {
        throw Error("the quantized mesh's ", what, " name vertex ", highest, ", but it has ",
                    vertex_count);
    }
}

template <class Index>
void read_indices(ByteReader& reader, QuantizedMesh& mesh) {
    reader.align(sizeof(Index));
    const std::uint64_t triangles = reader.read<std::uint32_t>("triangles");
    auto indices = reader.read_list<Index>(3 * triangles, "triangles");
    check_count(triangles, QuantizedMesh::most_triangles, "triangles");
    Index high_water_mark = 0;
    for (Index& index : indices) {
        const Index code = index;
        index = high_water_mark - code;  // Producers rely on this wrapping around.
        high_water_mark += code == 0 ? 1 : 0;
    }
    check_indices(indices, mesh.u.size(), "triangles");
    mesh.indices.assign(indices.begin(), indices.end());
    for (int edge = 0; edge < 4; ++edge) {
        const auto count = reader.read<std::uint32_t>("edge lists");
        check_indices(reader.read_list<Index>(count, "edge lists"), mesh.u.size(), "edge lists");
    }
}

void read_extension(ByteReader& reader, QuantizedMesh& mesh) {
    const auto id = reader.read<std::uint8_t>("extensions");
    const auto b = reader.read<std::array<std::uint8_t, 4>>("extensions");
    const std::uint32_t little_endian = b[0] | b[1] << 8 | b[2] << 16 | std::uint32_t{b[3]} << 24;
    const std::uint32_t big_endian = b[3] | b[2] << 8 | b[1] << 16 | std::uint32_t{b[0]} << 24;
    // Tiles with the legacy "vertexnormals" have their lengths the other way round.
    const bool is_legacy = id == QuantizedMesh::normals_extension ? big_endian == 2 * mesh.u.size()
                           : id == QuantizedMesh::water_extension
                               ? big_endian == 1 || big_endian == 65536
                               : little_endian > reader.left() && big_endian <= reader.left();
    const ByteSpan content = reader.take(is_legacy ? big_endian : little_endian, "extensions");

    if (id == QuantizedMesh::normals_extension) {
        mesh.normals.assign(content.begin(), content.end());
    } else if (id == QuantizedMesh::water_extension) {
        if (content.size() != 1 &&
            content.size() != std::size_t{water_mask_side} * water_mask_side) {
            throw Error("the water mask has ", content.size(), " bytes, but must have 1 or 65536");
        }
        mesh.water_mask.assign(content.begin(), content.end());
    } else if (id == QuantizedMesh::metadata_extension) {
        ByteReader inner(content, format_name);
        const ByteSpan json = inner.take(inner.read<std::uint32_t>("metadata"), "metadata");
        mesh.metadata.assign(json.begin(), json.end());
    }
}

QuantizedMesh parse_raw(ByteSpan bytes) {
    ByteReader reader(bytes, format_name);
    QuantizedMesh mesh;
    mesh.header = reader.read<QuantizedMesh::Header>("header");
    const auto vertex_count = reader.read<std::uint32_t>("header");
    mesh.u = read_coordinates(reader, vertex_count);
    check_count(vertex_count, QuantizedMesh::most_vertices, "vertices");
    mesh.v = read_coordinates(reader, vertex_count);
    mesh.height = read_coordinates(reader, vertex_count);
    if (vertex_count > 0 && !std::isfinite(double(mesh.header.lowest_m) + mesh.header.highest_m)) {
        throw Error("the quantized mesh's lowest or highest height is not a number");
    }
    if (vertex_count > 65536) {
        read_indices<std::uint32_t>(reader, mesh);
    } else {
        read_indices<std::uint16_t>(reader, mesh);
    }
    mesh.extensions_offset = bytes.size() - reader.left();
    while (reader.left() > 0) {
        read_extension(reader, mesh);
    }
    return mesh;
}

}  // namespace

QuantizedMesh parse_mesh(ByteSpan file) {
    if (!has_gzip_header(file)) {
        return parse_raw(file);
    }
    if (const auto inflated = gunzip(file, QuantizedMesh::limit_bytes)) {
        return parse_raw(*inflated);
    }
    try {
        return parse_raw(file);  // The low bytes of the header's first number can be anything.
    } catch (const Error&) {
        throw Error("the gzip stream is damaged or cut short");
    }
}

std::optional<QuantizedMesh> try_parse_mesh(ByteSpan file) {
    try {
        QuantizedMesh mesh = parse_mesh(file);
        return mesh.indices.empty() ? std::nullopt : std::optional(std::move(mesh));
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace cesium_terrain
