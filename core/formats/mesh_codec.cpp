#include "core/formats/mesh_codec.hpp"

#include <cstring>

#include "core/formats/culling.hpp"
#include "core/formats/mesh_tile.hpp"
#include "core/geo/ground_frame.hpp"

namespace cesium_terrain {
namespace {

static_assert(mesh_scale == QuantizedMesh::full_scale);

template <class T>
void append(Bytes& bytes, const T& value) {
    bytes.resize(bytes.size() + sizeof(T));
    std::memcpy(&bytes[bytes.size() - sizeof(T)], &value, sizeof(T));
}

template <class T>
void append_all(Bytes& bytes, const std::vector<T>& values) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
    bytes.insert(bytes.end(), first, first + values.size() * sizeof(T));
}

void append_differences(Bytes& bytes, std::vector<std::uint16_t> values) {
    int before = 0;
    for (std::uint16_t& value : values) {
        const int step = value - std::exchange(before, value);
        value = std::uint16_t(2 * step ^ step >> 31);  // Zig-zag coded.
    }
    append_all(bytes, values);
}

void append_extension(Bytes& bytes, QuantizedMesh::Extension id, const Bytes& content) {
    if (!content.empty()) {
        bytes.push_back(id);
        append(bytes, std::uint32_t(content.size()));
        append_all(bytes, content);
    }
}

void append_extensions(Bytes& bytes, const QuantizedMesh& mesh) {
    append_extension(bytes, QuantizedMesh::normals_extension, mesh.normals);
    append_extension(bytes, QuantizedMesh::water_extension, mesh.water_mask);
}

Bytes serialize(const QuantizedMesh& mesh) {
    Bytes bytes;
    bytes.reserve(1024 + 8 * mesh.u.size() + 2 * mesh.indices.size() + mesh.water_mask.size());
    append(bytes, mesh.header);
    append(bytes, std::uint32_t(mesh.u.size()));
    for (const auto* values : {&mesh.u, &mesh.v, &mesh.height}) {
        append_differences(bytes, *values);
    }
    // An index is stored as its distance below the high-water mark, the first unused vertex.
    std::vector<std::uint16_t> codes(mesh.indices.size());
    std::ranges::transform(mesh.indices, codes.begin(), [mark = 0U](std::uint32_t index) mutable {
        return std::uint16_t(std::exchange(mark, std::max(mark, index + 1)) - index);
    });
    append(bytes, std::uint32_t(codes.size() / 3));
    append_all(bytes, codes);

    std::vector<std::uint16_t> on_border;
    for (std::size_t i = 0; i < mesh.u.size(); ++i) {
        if (std::min(mesh.u[i], mesh.v[i]) == 0 || std::max(mesh.u[i], mesh.v[i]) == mesh_scale) {
            on_border.push_back(std::uint16_t(i));
        }
    }
    // West, south, east and north, each in order along it.
    for (int edge = 0; edge < 4; ++edge) {
        const auto& across = edge % 2 == 0 ? mesh.u : mesh.v;
        const auto& along = edge % 2 == 0 ? mesh.v : mesh.u;
        std::vector<std::uint16_t> on_edge;
        std::ranges::copy_if(on_border, std::back_inserter(on_edge), [&](std::uint16_t i) {
            return across[i] == (edge < 2 ? 0 : mesh_scale);
        });
        std::ranges::sort(on_edge, [&](auto a, auto b) { return along[a] < along[b]; });
        append(bytes, std::uint32_t(on_edge.size()));
        append_all(bytes, on_edge);
    }
    append_extensions(bytes, mesh);
    return bytes;
}

/// The directions at the posts of a tile, which serve for the vertices near each.
class PostAxes {
public:
    PostAxes(const Tiling& tiling, const TileKey& key) {
        const double tiles = tiles_per_root(key.level);
        const auto lat_deg = [&](double row) {
            return tiling.lat_deg((double(key.y) + row / tile_cells) / tiles);
        };
        const double step =
            (tiling.lon_deg(1) - tiling.lon_deg(0)) * radians_per_degree / tiles / tile_cells;
        const double west = tiling.lon_deg(double(key.x) / tiles) * radians_per_degree;
        for (int i = 0; i < tile_posts; ++i) {
            const double lat = std::lerp(lat_deg(tile_cells), lat_deg(0), double(i) / tile_cells) *
                               radians_per_degree;
            meridians_[i] = {std::cos(west + i * step), std::sin(west + i * step)};
            ups_[i] = {std::cos(lat), std::sin(lat)};
            const double east_m = step * earth_radius_m * ups_[i].x;
            // Web Mercator's cells are square on the ground.
            const double north_m = tiling.is_geographic() ? step * earth_radius_m : east_m;
            cells_per_metre_[i] = {east_m > 1e-6 ? 1 / east_m : 0, 1 / north_m};
        }
    }

    /// From the metres that the ground gains per post towards the east and the south.
    glm::vec3 normal(const MeshVertex& vertex, glm::vec2 slope) const {
        const auto nearest_post = [](int place) { return (place + 256) * tile_cells >> 15; };
        const int row = nearest_post(vertex.v);
        const glm::vec2 m = meridians_[nearest_post(vertex.u)];
        const glm::vec2 up = ups_[row];
        slope *= cells_per_metre_[row];
        return {m * (up.x - up.y * slope.y) + glm::vec2(m.y, -m.x) * slope.x,
                up.y + up.x * slope.y};
    }

private:
    std::array<glm::vec2, tile_posts> meridians_{};
    std::array<glm::vec2, tile_posts> ups_{};  ///< From the south.
    std::array<glm::vec2, tile_posts> cells_per_metre_{};
};

/// The nearest point along `direction` that is hidden by the globe only if all `points` are, in
/// units of the ellipsoid's radii (Ring, "Computing the horizon occlusion point", 2013).
Vec3 horizon_point(std::span<const Vec3> points, const Vec3& direction) {
    constexpr double far_away = 1e6;  // A tile that spans a hemisphere has no such point.
    const Ellipsoid earth;
    const Vec3 to_radii =
        1.0 / (earth.equatorial_radius_m * Vec3(1, 1, std::sqrt(1 - earth.squared_eccentricity)));
    const Vec3 axis = glm::normalize(direction * to_radii);
    double least_cosine = 1;
    for (const Vec3& point : points) {
        const Vec3 scaled = point * to_radii;
        const double length = glm::length(scaled);
        const double beyond = std::max(1.0, length);
        const double cosine = (glm::dot(scaled, axis) - glm::length(glm::cross(scaled, axis)) *
                                                            std::sqrt(beyond * beyond - 1)) /
                              (length * beyond);
        least_cosine = std::min(least_cosine, cosine);
    }
    // No point can stand for Web Mercator's root, which is the whole globe, and Cesium never hides
    // one that is not a number.
    if (least_cosine < -0.5) {
        return Vec3(NAN);
    }
    return axis / std::max(least_cosine, 1 / far_away);
}

/// Points that hold all of a tile between them. Deep tiles are nearly flat, so the corners and the
/// middles of their boxes will do.
std::vector<Vec3> hull_of(const QuantizedMesh& mesh, const Tiling& tiling, const TileKey& key) {
    if (constexpr int first_flat_level = 6; key.level < first_flat_level) {
        return earth_centred_vertices(mesh, tiling, key);
    }
    QuantizedMesh box{.header = mesh.header};
    for (int i = 0; i < 3 * 3 * 2; ++i) {
        box.u.push_back(std::uint16_t(i % 3 * mesh_scale / 2));
        box.v.push_back(std::uint16_t(i / 3 % 3 * mesh_scale / 2));
        box.height.push_back(std::uint16_t(i / 9 * mesh_scale));
    }
    return earth_centred_vertices(box, tiling, key);
}

void set_bounds(QuantizedMesh& mesh, const Tiling& tiling, const TileKey& key) {
    QuantizedMesh::Header& header = mesh.header;
    const std::vector<Vec3> points = hull_of(mesh, tiling, key);
    const double tiles = tiles_per_root(key.level);
    const Vec3 centre = Ellipsoid().point(tiling.lon_deg((double(key.x) + 0.5) / tiles),
                                          tiling.lat_deg((double(key.y) + 0.5) / tiles),
                                          (double(header.lowest_m) + header.highest_m) / 2);
    Box box;
    for (const Vec3& point : points) {
        box.add(point);
    }
    double squared_radius = 0;
    for (const Vec3& point : points) {
        squared_radius =
            std::max(squared_radius, glm::dot(point - box.centre(), point - box.centre()));
    }
    const auto stored = [](const Vec3& p) { return std::array{p.x, p.y, p.z}; };
    header.centre = stored(centre);
    header.sphere_centre = stored(box.centre());
    header.sphere_radius = std::sqrt(squared_radius) + 1e-3;
    header.horizon_point = stored(horizon_point(points, centre));
}

/// Onto an octahedron, then into two bytes (Cigolle and others, JCGT 3, 2014).
void store_normal(const glm::vec3& normal, std::uint8_t* bytes) {
    glm::vec2 flat =
        glm::vec2(normal) / (std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z));
    if (normal.z < 0) {
        flat = {std::copysign(1 - std::abs(flat.y), flat.x),
                std::copysign(1 - std::abs(flat.x), flat.y)};
    }
    bytes[0] = std::uint8_t(flat.x * 127.5F + 128);
    bytes[1] = std::uint8_t(flat.y * 127.5F + 128);
}

std::optional<Bytes> encode_mesh(const TileContent& content) {
    const TileMesh& shape = content.mesh;
    assert(!shape.vertices.empty());
    assert(shape.slopes.empty() || shape.slopes.size() == shape.vertices.size());
    QuantizedMesh mesh{.indices = shape.indices, .water_mask = content.masks.water};
    QuantizedMesh::Header& header = mesh.header;
    header.lowest_m = infinity;
    header.highest_m = -infinity;
    for (const MeshVertex& vertex : shape.vertices) {
        header.lowest_m = std::min(header.lowest_m, vertex.height_m);
        header.highest_m = std::max(header.highest_m, vertex.height_m);
    }
    const double range_m = double(header.highest_m) - header.lowest_m;
    const double steps_per_metre = range_m > 0 ? mesh_scale / range_m : 0;
    mesh.u.resize(shape.vertices.size());
    mesh.v = mesh.height = mesh.u;
    for (std::size_t i = 0; i < shape.vertices.size(); ++i) {
        const auto [u, v, height_m] = shape.vertices[i];
        mesh.u[i] = std::uint16_t(u);
        mesh.v[i] = std::uint16_t(v);
        const double steps = (double(height_m) - header.lowest_m) * steps_per_metre;
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
        mesh.height[i] = std::uint16_t(steps + 0.5);
    }
    if (!shape.slopes.empty()) {
        const PostAxes axes(content.tiling, content.key);
        mesh.normals.resize(2 * shape.slopes.size());
        for (std::size_t i = 0; i < shape.slopes.size(); ++i) {
            store_normal(axes.normal(shape.vertices[i], shape.slopes[i]), &mesh.normals[2 * i]);
        }
    }
    set_bounds(mesh, content.tiling, content.key);
    return serialize(mesh);
}

/// Drops all extensions but normals and water, and replaces a header that would hide the tile.
Bytes mend_mesh(Bytes file, const TileContent& place) {
    const Tiling& tiling = place.tiling;
    const TileKey& key = place.key;
    QuantizedMesh mesh = parse_mesh(file);
    // Cesium fails on a list of tiles in a mesh unless layer.json has "metadataAvailability".
    file.resize(mesh.extensions_offset);
    append_extensions(file, mesh);
    if (const CullingFaults faults = culling_faults(mesh, tiling, key);
        !faults.sphere.empty() || !faults.horizon_point.empty()) {
        set_bounds(mesh, tiling, key);
        std::memcpy(file.data(), &mesh.header, sizeof(mesh.header));
    }
    return file;
}

}  // namespace

constinit const Codec mesh_codec = {
    .name = "quantized-mesh-1.0",
    .keyword = "MESH",
    .manifest_format = "quantized-mesh-1.x",
    .manifest_stem = "quantized-mesh-",
    .is_mesh = true,
    .step_per_range = 1.0 / QuantizedMesh::full_scale,
    .recognise = [](ByteSpan file) { return try_parse_mesh(file).has_value(); },
    .limit_bytes = [](const TileFormat&) { return QuantizedMesh::limit_bytes; },
    .decode = [](ByteSpan file, const TileFormat&) { return make_mesh_tile(parse_mesh(file)); },
    .encode = encode_mesh,
    .mend = mend_mesh,
};

double cesium_error_m(const Tiling& tiling, int level) {
    return 0.25 * 2 * std::numbers::pi * earth_radius_m /
           (tile_posts * double(tiling.columns(level)));
}

double mesh_row_fraction(const Tiling& tiling, const TileKey& key, double row) {
    if (tiling.is_geographic()) {
        return row / tile_cells;
    }
    const auto lat_deg = [&](double post) {
        return tiling.lat_deg((double(key.y) + post / tile_cells) / tiles_per_root(key.level));
    };
    return (lat_deg(0) - lat_deg(row)) / (lat_deg(0) - lat_deg(tile_cells));
}

}  // namespace cesium_terrain
