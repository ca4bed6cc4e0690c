// Parses quantized-mesh-1.0 files (github.com/CesiumGS/quantized-mesh).
#pragma once

#include <array>

#include "core/formats/tile.hpp"

namespace cesium_terrain {

/// A file's content, with its zig-zag and high-water-mark coding undone.
struct QuantizedMesh {
    /// u, v and height run from 0 to this: west to east, south to north, lowest to highest.
    static constexpr int full_scale = 32767;

    static constexpr std::size_t limit_bytes = std::size_t{64} << 20;
    static constexpr std::uint32_t most_vertices = 1 << 21;
    static constexpr std::uint32_t most_triangles = 1 << 22;

    /// As stored: 88 bytes, in Earth-centred metres.
    struct Header {
        std::array<double, 3> centre;
        float lowest_m;
        float highest_m;
        std::array<double, 3> sphere_centre;
        double sphere_radius;
        std::array<double, 3> horizon_point;  ///< In units of the ellipsoid's radii.
    };

    enum Extension : std::uint8_t {
        normals_extension = 1,
        water_extension = 2,
        metadata_extension = 4
    };

    Header header{};
    std::vector<std::uint16_t> u;
    std::vector<std::uint16_t> v;
    std::vector<std::uint16_t> height;
    std::vector<std::uint32_t> indices;  ///< Three for each triangle.
    Bytes normals;                       ///< Two for each vertex, or none.
    Bytes water_mask;
    std::string metadata;               ///< JSON, or empty.
    std::size_t extensions_offset = 0;  ///< In the file, once that is inflated.

    double height_m(std::size_t vertex) const {
        const double share = double(height[vertex]) / full_scale;
        return (1 - share) * header.lowest_m + share * header.highest_m;
    }
};

/// Reads a tile's file, gzipped or raw, and checks every count and index in it.
QuantizedMesh parse_mesh(ByteSpan file);

/// The mesh, if the file is one with triangles and not a heightmap or anything else.
std::optional<QuantizedMesh> try_parse_mesh(ByteSpan file);

}  // namespace cesium_terrain
