#include "core/formats/mesh_codec.hpp"

#include <cstring>

#include "core/formats/culling.hpp"
#include "core/formats/mesh_tile.hpp"
#include "core/geo/ground_frame.hpp"

namespace cesium_terrain {
namespace {

constexpr double last_step = QuantizedMesh::full_scale;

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
        return std::uint16_t(std::exchange(mark, mark + (index == mark)) - index);
    });
    append(bytes, std::uint32_t(codes.size() / 3));
    append_all(bytes, codes);

    // West, south, east and north, each in order along it.
    for (int edge = 0; edge < 4; ++edge) {
        const auto& across = edge % 2 == 0 ? mesh.u : mesh.v;
        const auto& along = edge % 2 == 0 ? mesh.v : mesh.u;
        std::vector<std::uint16_t> on_edge;
        for (std::size_t i = 0; i < across.size(); ++i) {
            if (across[i] == (edge < 2 ? 0 : QuantizedMesh::full_scale)) {
                on_edge.push_back(std::uint16_t(i));
            }
        }
        std::ranges::sort(on_edge, [&](auto a, auto b) { return along[a] < along[b]; });
        append(bytes, std::uint32_t(on_edge.size()));
        append_all(bytes, on_edge);
    }
    append_extensions(bytes, mesh);
    return bytes;
}

/// The Earth-centred places of a tile's posts, where a reader will put them after quantizing.
class PostPlaces {
public:
    PostPlaces(const Tiling& tiling, const TileKey& key) {
        const double tiles = tiles_per_root(key.level);
        const double north_deg = tiling.lat_deg(double(key.y) / tiles);
        const double south_deg = tiling.lat_deg(double(key.y + 1) / tiles);
        for (int i = 0; i < tile_posts; ++i) {
            u[i] = std::uint16_t(std::lround(last_step * i / tile_cells));
            v[i] = std::uint16_t(std::lround(last_step * (1 - mesh_row_fraction(tiling, key, i))));
            const double lon =
                tiling.lon_deg((double(key.x) + u[i] / last_step) / tiles) * radians_per_degree;
            const double lat_deg = std::lerp(south_deg, north_deg, v[i] / last_step);
            meridians_[i] = {std::cos(lon), std::sin(lon)};
            grounds_[i] = Ellipsoid().point(0, lat_deg);
            ups_[i] = axes_at(0, lat_deg)[2];
        }
    }

    Vec3 point(glm::ivec2 post, double height_m) const {
        return turned(grounds_[post.y] + ups_[post.y] * height_m, post.x);
    }

    /// From the metres that the ground gains per post towards the east and the south.
    Vec3 normal(glm::ivec2 post, Vec2 slope) const {
        const Vec3& up = ups_[post.y];
        const int row = std::min(post.y, tile_cells - 1);
        const double east_m = glm::distance(meridians_[0], meridians_[1]) * grounds_[post.y].x;
        const double north_m = glm::distance(grounds_[row], grounds_[row + 1]);
        const Vec3 tilt = Vec3(0, east_m > 1e-6 ? -slope.x / east_m : 0, 0) +
                          Vec3(-up.z, 0, up.x) * (slope.y / north_m);
        return turned(up + tilt, post.x);
    }

    std::array<std::uint16_t, tile_posts> u{};
    std::array<std::uint16_t, tile_posts> v{};

private:
    Vec3 turned(const Vec3& on_prime_meridian, int column) const {
        const Vec2 m = meridians_[column];
        return {m * on_prime_meridian.x + Vec2(-m.y, m.x) * on_prime_meridian.y,
                on_prime_meridian.z};
    }

    std::array<Vec2, tile_posts> meridians_{};
    std::array<Vec3, tile_posts> grounds_{};
    std::array<Vec3, tile_posts> ups_{};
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

void set_bounds(QuantizedMesh::Header& header, std::span<const Vec3> points, const Vec3& centre) {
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
void append_normal(Bytes& bytes, const Vec3& normal) {
    Vec2 flat = Vec2(normal) / (std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z));
    if (normal.z < 0) {
        flat = {std::copysign(1 - std::abs(flat.y), flat.x),
                std::copysign(1 - std::abs(flat.x), flat.y)};
    }
    bytes.push_back(std::uint8_t(flat.x * 127.5 + 128));
    bytes.push_back(std::uint8_t(flat.y * 127.5 + 128));
}

std::optional<Bytes> encode_mesh(const TileContent& content) {
    const TileMesh& shape = content.mesh;
    assert(!shape.vertices.empty());
    assert(shape.slopes.empty() || shape.slopes.size() == shape.vertices.size());
    QuantizedMesh mesh{.indices = shape.indices, .water_mask = content.masks.water};
    QuantizedMesh::Header& header = mesh.header;
    const auto height_of = [&](glm::ivec2 post) { return content.heights_m.at(post.x, post.y); };
    header.lowest_m = infinity;
    header.highest_m = -infinity;
    for (const glm::ivec2 post : shape.vertices) {
        header.lowest_m = std::min(header.lowest_m, height_of(post));
        header.highest_m = std::max(header.highest_m, height_of(post));
    }
    const double range_m = double(header.highest_m) - header.lowest_m;
    const double steps_per_metre = range_m > 0 ? last_step / range_m : 0;

    const PostPlaces places(content.tiling, content.key);
    std::vector<Vec3> points(shape.vertices.size());
    mesh.u.resize(points.size());
    mesh.v = mesh.height = mesh.u;
    for (std::size_t i = 0; i < points.size(); ++i) {
        const glm::ivec2 post = shape.vertices[i];
        mesh.u[i] = places.u[post.x];
        mesh.v[i] = places.v[post.y];
        const double steps = (double(height_of(post)) - header.lowest_m) * steps_per_metre;
        mesh.height[i] =
            std::uint16_t(steps + 0.5);  // NOLINT(bugprone-incorrect-roundings): never negative.
        points[i] = places.point(post, mesh.height_m(i));
        if (!shape.slopes.empty()) {
            append_normal(mesh.normals, places.normal(post, shape.slopes[i]));
        }
    }
    set_bounds(header, points,
               places.point(glm::ivec2(tile_cells / 2), header.lowest_m + range_m / 2));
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
        const double middle_m = (double(mesh.header.lowest_m) + mesh.header.highest_m) / 2;
        set_bounds(mesh.header, earth_centred_vertices(mesh, tiling, key),
                   PostPlaces(tiling, key).point(glm::ivec2(tile_cells / 2), middle_m));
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

double mesh_row_fraction(const Tiling& tiling, const TileKey& key, int row) {
    if (tiling.is_geographic()) {
        return double(row) / tile_cells;
    }
    const auto lat_deg = [&](int post) {
        return tiling.lat_deg((double(key.y) + double(post) / tile_cells) /
                              tiles_per_root(key.level));
    };
    return (lat_deg(0) - lat_deg(row)) / (lat_deg(0) - lat_deg(tile_cells));
}

}  // namespace cesium_terrain
