#include "core/render/view/pipeline.hpp"

#include "core/base/vectorize.hpp"
#include "core/geo/clip.hpp"

namespace cesium_terrain {
namespace {

constexpr std::size_t triangles_per_batch = 16384;

double beyond_near_plane(const Vec3& view) {
    return view.z - Camera::near_m;
}

/// Some consecutive triangles or segments, sorted into the screen tiles that they touch.
class Batch {
public:
    explicit Batch(const Camera& camera)
        : camera_(&camera),
          last_pixel_(camera.size() - 1),
          columns_((camera.size().x - 1) / screen_tile_width + 1) {}

    /// `screen` has the mesh's vertices; NaN for those behind the near plane.
    VECTORIZED void add_triangles(const DrawnMesh& mesh, const Vec3* screen, std::size_t begin,
                                  std::size_t end) {
        mesh_ = &mesh;
        screen_ = screen;
        items_.reserve(end - begin);
        for (auto t = std::uint32_t(begin); t < end; ++t) {
            const auto [a, b, c] = mesh.triangles[t];
            // The screen's y points down, which reverses the winding.
            const double area = twice_area(screen[a], screen[c], screen[b]);
            if (area > 0 || (area < 0 && sides_of(t) == Sides::both)) {
                bin({screen[a], screen[c], screen[b]}, t);
            } else if (std::isnan(area) &&
                       !(std::isnan(screen[a].z) && std::isnan(screen[b].z) &&
                         std::isnan(screen[c].z)) &&
                       !std::isnan(mesh.vertices[a].z + mesh.vertices[b].z + mesh.vertices[c].z)) {
                add_clipped({mesh.vertices[a], mesh.vertices[c], mesh.vertices[b]},
                            mesh.first_id + t, sides_of(t));
            }
        }
        std::ranges::stable_sort(bins_, {}, &Bin::tile);
    }

    void add_segments(const DrawnLines& lines, std::size_t begin, std::size_t end) {
        for (const auto& [from, to] : lines.segments.subspan(begin, end - begin)) {
            std::array ends{camera_->to_view(from), camera_->to_view(to)};
            if (beyond_near_plane(ends[0]) < 0 || beyond_near_plane(ends[1]) < 0) {
                const std::vector<Vec3> kept = clip({ends[0], ends[1]}, beyond_near_plane);
                if (kept.empty()) {
                    continue;
                }
                ends = {kept.front(), kept[kept.front() == kept[1] ? 2 : 1]};
            }
            for (Vec3& end_point : ends) {
                const double lift_m =
                    std::min(end_point.z / 2,
                             (lines.lift_px + lines.width_px) * camera_->pixel_size_m(end_point.z));
                end_point = {Vec2(camera_->to_screen(end_point)),
                             camera_->to_screen(end_point - Vec3(0, 0, lift_m)).z};
            }
            const Vec2 direction(ends[1] - ends[0]);
            if (const double length = glm::length(direction); length > lines.shortest_px) {
                const Vec3 along(direction * (lines.width_px / 2 / length), 0);
                const Vec3 across(-along.y, along.x, 0);
                const Vec3 start = ends[0] - along;
                const Vec3 stop = ends[1] + along;
                add_made({start - across, stop - across, stop + across}, lines.id, Sides::both);
                add_made({start - across, stop + across, start + across}, lines.id, Sides::both);
            }
        }
        std::ranges::stable_sort(bins_, {}, &Bin::tile);
    }

    void draw(int tile, glm::ivec2 corner, const DepthBuffer& target) const {
        const Vec3 shift(corner, 0);
        for (const Bin& found : std::ranges::equal_range(bins_, tile, {}, &Bin::tile)) {
            for (const std::uint32_t item : std::span(items_).subspan(found.first, found.count)) {
                if ((item & made_flag) != 0) {
                    const auto& [c, id, sides] = made_[item & ~made_flag];
                    rasterize({c[0] - shift, c[1] - shift, c[2] - shift}, id, sides, target);
                } else {
                    const auto [a, b, c] = mesh_->triangles[item];
                    rasterize({screen_[a] - shift, screen_[c] - shift, screen_[b] - shift},
                              mesh_->first_id + item, Sides::both, target);
                }
            }
        }
    }

private:
    /// Marks a triangle that was made here, by clipping or from a segment.
    static constexpr std::uint32_t made_flag = 0x80000000;

    struct MadeTriangle {
        ScreenTriangle corners;
        std::uint32_t id;
        Sides sides;
    };

    /// Consecutive items that touch one screen tile.
    struct Bin {
        int tile = 0;
        std::uint32_t first = 0;
        std::uint32_t count = 0;
    };

    Sides sides_of(std::uint32_t t) const {
        return mesh_->solids != nullptr ? mesh_->solids->owner(t).sides : Sides::both;
    }

    void add_clipped(std::vector<Vec3> corners, std::uint32_t id, Sides sides) {
        std::ranges::transform(corners, corners.begin(),
                               [this](const Vec3& p) { return camera_->to_view(p); });
        corners = clip(corners, beyond_near_plane);
        for (std::size_t i = 2; i < corners.size(); ++i) {
            add_made({camera_->to_screen(corners[0]), camera_->to_screen(corners[i - 1]),
                      camera_->to_screen(corners[i])},
                     id, sides);
        }
    }

    void add_made(const ScreenTriangle& corners, std::uint32_t id, Sides sides) {
        if (bin(corners, made_flag | std::uint32_t(made_.size()))) {
            made_.push_back({corners, id, sides});
        }
    }

    /// Returns false if its box holds no pixel centre, as is common for distant triangles.
    bool bin(const ScreenTriangle& t, std::uint32_t item) {
        constexpr double snap = 1.0 / 256;
        const Vec2 low = glm::min(glm::min(Vec2(t[0]), Vec2(t[1])), Vec2(t[2]));
        const Vec2 high = glm::max(glm::max(Vec2(t[0]), Vec2(t[1])), Vec2(t[2]));
        const glm::ivec2 first(glm::clamp(low + (1 - snap), Vec2(0), last_pixel_ + 1.0));
        const glm::ivec2 last =
            glm::ivec2(glm::clamp(high + (1 + snap), Vec2(0), last_pixel_ + 1.0)) - 1;
        if (first.x > last.x || first.y > last.y) {
            return false;
        }
        for (int y = first.y / screen_tile_height; y <= last.y / screen_tile_height; ++y) {
            for (int x = first.x / screen_tile_width; x <= last.x / screen_tile_width; ++x) {
                add_to_bin(y * columns_ + x);
            }
        }
        items_.push_back(item);
        return true;
    }

    /// Puts the item that comes next into a bin of that tile.
    void add_to_bin(int tile) {
        if (bins_.empty() || bins_.back().tile != tile) {
            bins_.push_back({tile, std::uint32_t(items_.size())});
        }
        ++bins_.back().count;
    }

    const Camera* camera_;
    Vec2 last_pixel_;
    int columns_;
    const DrawnMesh* mesh_ = nullptr;
    const Vec3* screen_ = nullptr;
    std::vector<MadeTriangle> made_;
    std::vector<std::uint32_t> items_;  ///< The triangles that may be seen.
    std::vector<Bin> bins_;
};

struct Range {
    std::size_t owner;
    std::size_t begin;
    std::size_t end;
};

template <class Owner, class List>
std::vector<Range> in_batches(std::span<const Owner> owners, List Owner::*list) {
    std::vector<Range> ranges;
    for (std::size_t owner = 0; owner < owners.size(); ++owner) {
        const std::size_t size = (owners[owner].*list).size();
        for (std::size_t begin = 0; begin < size; begin += triangles_per_batch) {
            ranges.push_back({owner, begin, std::min(size, begin + triangles_per_batch)});
        }
    }
    return ranges;
}

}  // namespace

void find_visible(const Camera& camera, std::span<const DrawnMesh> meshes,
                  std::span<const DrawnLines> lines, const Workers& workers,
                  const std::function<void(glm::ivec2, const DepthBuffer&)>& finish) {
    std::vector<LargeVector<Vec3>> on_screen;
    for (const DrawnMesh& mesh : meshes) {
        on_screen.emplace_back(mesh.vertices.size());
    }
    const std::vector<Range> vertex_ranges = in_batches(meshes, &DrawnMesh::vertices);
    workers.for_each(vertex_ranges.size(), [&](std::size_t range) {
        const auto [mesh, begin, end] = vertex_ranges[range];
        for (std::size_t i = begin; i < end; ++i) {
            const Vec3 view = camera.to_view(meshes[mesh].vertices[i]);
            on_screen[mesh][i] =
                beyond_near_plane(view) >= 0 ? camera.to_screen(view) : Vec3(no_value);
        }
    });

    const std::vector<Range> triangle_ranges = in_batches(meshes, &DrawnMesh::triangles);
    const std::vector<Range> segment_ranges = in_batches(lines, &DrawnLines::segments);
    std::vector<Batch> batches(triangle_ranges.size() + segment_ranges.size(), Batch(camera));
    workers.for_each(batches.size(), [&](std::size_t i) {
        if (i < triangle_ranges.size()) {
            const auto [mesh, begin, end] = triangle_ranges[i];
            batches[i].add_triangles(meshes[mesh], on_screen[mesh].data(), begin, end);
        } else {
            const auto [set, begin, end] = segment_ranges[i - triangle_ranges.size()];
            batches[i].add_segments(lines[set], begin, end);
        }
    });

    const glm::ivec2 tile_size(screen_tile_width, screen_tile_height);
    const glm::ivec2 tiles = (camera.size() - 1) / tile_size + 1;
    workers.for_each(std::size_t(tiles.x) * tiles.y, [&](std::size_t tile) {
        const glm::ivec2 corner = glm::ivec2(tile % tiles.x, tile / tiles.x) * tile_size;
        Grid<float> nearness(tile_size.x, tile_size.y, -infinity);
        Grid<std::uint32_t> seen(tile_size.x, tile_size.y, no_triangle);
        const glm::ivec2 used = glm::min(tile_size, camera.size() - corner);
        const int width = std::max(used.x, 8);
        const DepthBuffer inside{nearness.view().part(0, 0, width, used.y),
                                 seen.view().part(0, 0, width, used.y)};
        for (const Batch& batch : batches) {
            batch.draw(int(tile), corner, inside);
        }
        finish(corner, {nearness.view(), seen.view()});
    });
}

}  // namespace cesium_terrain
