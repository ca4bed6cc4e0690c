#include "core/view/tile_shader.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "core/render/solid_shadows.hpp"
#include "core/vectorize.hpp"
#include "core/view/pipeline.hpp"

namespace cesium_terrain {
namespace {

constexpr int width = screen_tile_width;
static_assert(width == run_length);

/// Turns a point on a triangle of a patch into a place in its texture. It works in the world, so
/// it is right in perspective.
struct TextureMap {
    glm::vec3 corner;  ///< From the eye.
    glm::vec2 texel;
    glm::mat3x2 per_metre;

    TextureMap(const PatchShape& shape, const TriangleIndices& triangle, const Vec3& eye) {
        const auto [a, b, c] = triangle;
        const Vec3 to_b = shape.vertices[b] - shape.vertices[a];
        const Vec3 to_c = shape.vertices[c] - shape.vertices[a];
        const Vec3 normal = glm::cross(to_b, to_c);
        const Vec3 scaled = normal / glm::dot(normal, normal);
        corner = shape.vertices[a] - eye;
        texel = PatchShape::texel_of(a);
        per_metre =
            glm::outerProduct(PatchShape::texel_of(b) - Vec2(texel), glm::cross(to_c, scaled)) +
            glm::outerProduct(PatchShape::texel_of(c) - Vec2(texel), glm::cross(scaled, to_b));
    }

    glm::vec2 at(const glm::vec3& point) const { return texel + per_metre * (point - corner); }
};

class TileShader {
public:
    TileShader(const Stage& stage, const Camera& camera, glm::ivec2 corner, const DepthBuffer& seen)
        : stage_(stage), camera_(camera), corner_(corner), seen_(seen), axes_(camera.axes()) {
        fill(fragments_.to_sun, stage.to_sun);
        if (stage.look->shadows && stage.buildings->size() > 0 && !stage.plain_fill) {
            cast_building_shadows();
        }
    }

    void shade_row(int y, Run3& light) {
        locate_row(y);
        const std::uint32_t* const ids = seen_.triangle.row(y);
        const std::uint32_t first_line_id = stage_.first_line_id();
        bool has_unlit = false;
        bool has_lines = false;
        for (int begin = 0, end = 0; begin < width; begin = end) {
            const std::uint32_t id = ids[begin];
            while (end < width && ids[end] == id) {
                ++end;
            }
            if (id >= first_line_id || stage_.plain_fill) {
                has_unlit = true;
                has_lines = has_lines || id != no_triangle;
            } else if (id < stage_.first_patch_id()) {
                load_building(id, begin, end);
            } else {
                load_ground(id - stage_.first_patch_id(), begin, end);
            }
        }
        if (by_buildings_.size() > 0) {
            std::transform(fragments_.sunlit.begin(), fragments_.sunlit.end(), by_buildings_.row(y),
                           fragments_.sunlit.begin(), std::multiplies());
        }
        shade(fragments_, stage_.look->lighting, Channels::colour, light);
        const bool has_flat_colour = has_lines || stage_.plain_fill;
        for (int x = 0; has_flat_colour && x < width; ++x) {
            if (ids[x] >= first_line_id && ids[x] != no_triangle) {
                set(light, x, stage_.line_colours[ids[x] - first_line_id]);
            } else if (stage_.plain_fill) {
                set(light, x, *stage_.plain_fill);
            }
        }
        if (has_unlit || stage_.haze_per_m > 0) {
            add_air(ids, light);
        }
    }

private:
    /// Sets each sample's offset from the eye, its distance and the direction back.
    void locate_row(int y) {
        const bool is_flat = camera_.is_orthographic();
        const auto distance_m = float(camera_.distance_m());
        const double unit_nearness = is_flat ? 0 : 1;
        const glm::vec3 first = camera_.from_screen({corner_.x, corner_.y + y, unit_nearness});
        const auto step = float(camera_.pixel_size_m(1));
        const float* const nearness = seen_.nearness.row(y);
        const float spreads = is_flat ? 0 : 1;
        Run depths_m;
        Run inverse_lengths;
        for (int x = 0; x < width; ++x) {
            const float across = first.x + step * float(x);
            const float length = std::sqrt(1 + spreads * (across * across + first.y * first.y));
            const float flat_m = distance_m - nearness[x];
            const float spread_m = 1 / nearness[x];
            depths_m[x] = spreads > 0 ? spread_m : flat_m;
            inverse_lengths[x] = 1 / length;
            distances_m_[x] = depths_m[x] * length;
        }
        for (int axis = 0; axis < 3; ++axis) {
            const float start = axes_[0][axis] * first.x + axes_[1][axis] * first.y;
            const float per_x = axes_[0][axis] * step;
            const float ahead = axes_[2][axis];
            for (int x = 0; x < width; ++x) {
                const float sideways = start + per_x * float(x);
                const float ray = ahead + sideways * spreads;
                offsets_[axis][x] = ray * depths_m[x] + sideways * (1 - spreads);
                fragments_.to_eye[axis][x] = -ray * inverse_lengths[x];
            }
        }
    }

    void cast_building_shadows() {
        std::array<Grid<float>, 3> points;
        points.fill({width, screen_tile_height});
        for (int y = 0; y < screen_tile_height; ++y) {
            locate_row(y);
            for (int axis = 0; axis < 3; ++axis) {
                // A hair towards the eye, which is more than a depth can be off.
                for (int x = 0; x < width; ++x) {
                    const float place =
                        offsets_[axis][x] + fragments_.to_eye[axis][x] * 2e-5F * distances_m_[x];
                    points[axis].at(x, y) =
                        seen_.triangle.at(x, y) != no_triangle ? place : no_value;
                }
            }
        }
        by_buildings_ = {width, screen_tile_height, 1};
        const auto& [x, y, z] = std::as_const(points);
        SolidShadows().cast(*stage_.buildings,
                            SunSpace::facing(stage_.to_sun, glm::dmat3(1), camera_.eye()),
                            {x.view(), y.view(), z.view()}, by_buildings_.view());
    }

    void load_building(std::uint32_t triangle, int begin, int end) {
        const Solids& buildings = *stage_.buildings;
        const Solid& solid = buildings.owner(triangle);
        glm::vec3 normal = buildings.normal(triangle);
        const glm::vec3 to_eye(fragments_.to_eye[0][begin], fragments_.to_eye[1][begin],
                               fragments_.to_eye[2][begin]);
        normal *= std::copysign(1.0F, glm::dot(normal, to_eye));
        const float shadow_top =
            stage_.building_shadow_tops.empty()
                ? -infinity
                : stage_.building_shadow_tops[buildings.index_of(solid)] - float(camera_.eye().z);
        const Colour colour = solid.colour;
        const float gloss = stage_.look->building_gloss;
        for (int x = begin; x < end; ++x) {
            set(fragments_.normal, x, normal);
            set(fragments_.colour, x, colour);
            fragments_.gloss[x] = gloss;
            fragments_.is_building[x] = 1;
            fragments_.sunlit[x] = offsets_[2][x] >= shadow_top ? 1 : 0;
        }
    }

    void load_ground(std::uint32_t id, int begin, int end) {
        const auto triangles = PatchShape::triangles();
        const std::size_t patch = id / triangles.size();
        const TextureMap map(*stage_.shapes[patch], triangles[id % triangles.size()],
                             camera_.eye());
        for (int x = begin; x < end; ++x) {
            const auto [material, light] = stage_.textures[patch]->at(
                map.at({offsets_[0][x], offsets_[1][x], offsets_[2][x]}));
            set(fragments_.normal, x, light);
            set(fragments_.colour, x, material);
            fragments_.gloss[x] = material.w;
            fragments_.is_building[x] = 0;
            fragments_.sunlit[x] = light.w;
        }
    }

    void add_air(const std::uint32_t* ids, Run3& light) const {
        const auto from_m = float(stage_.haze_from_m);
        const auto per_m = float(stage_.haze_per_m);
        Run clearness;
        Run blueness;
        for (int x = 0; x < width; ++x) {
            const float thickness = std::max(0.0F, distances_m_[x] - from_m) * per_m;
            const float up = std::max(0.0F, -fragments_.to_eye[2][x]);
            const float clear = 1 / (1 + thickness + thickness * thickness / 2);
            const float blue = up / (up + 0.15F);
            clearness[x] = ids[x] == no_triangle ? 0 : clear;
            blueness[x] = ids[x] == no_triangle ? blue : 0;
        }
        for (int c = 0; c < 3; ++c) {
            const float horizon = stage_.horizon[c];
            const float to_zenith = stage_.zenith[c] - horizon;
            for (int x = 0; x < width; ++x) {
                const float through = (light[c][x] - horizon) * clearness[x];
                light[c][x] = horizon + (clearness[x] > 0 ? through : 0) + to_zenith * blueness[x];
            }
        }
    }

    const Stage& stage_;
    const Camera& camera_;
    glm::ivec2 corner_;
    DepthBuffer seen_;
    glm::mat3 axes_;
    Grid<float> by_buildings_;
    Fragments fragments_{};
    Run3 offsets_{};
    Run distances_m_{};
};

}  // namespace

VECTORIZED void shade_screen_tile(const Stage& stage, const Camera& camera, glm::ivec2 corner,
                                  const DepthBuffer& seen, int samples, Image& image) {
    TileShader shader(stage, camera, corner, seen);
    const glm::ivec2 first = corner / samples;
    const int columns = std::min(width / samples, image[0].width() - first.x);
    const int rows = std::min(screen_tile_height / samples, image[0].height() - first.y);
    Run3 light;
    Run3 second;
    for (int y = 0; y < rows; ++y) {
        shader.shade_row(y * samples, light);
        if (samples == 2) {
            shader.shade_row(2 * y + 1, second);
        }
        for (int c = 0; c < 3; ++c) {
            Run averaged;
            const auto shown = [](float value) { return std::min(value, 1.0F); };
            for (int x = 0; samples == 2 && x < width / 2; ++x) {
                averaged[x] = (shown(light[c][2 * x]) + shown(light[c][2 * x + 1]) +
                               shown(second[c][2 * x]) + shown(second[c][2 * x + 1])) /
                              4;
            }
            const float* const values = samples == 2 ? averaged.data() : light[c].data();
            std::array<std::uint8_t, width> bytes;
#pragma omp simd
            for (int x = 0; x < columns; ++x) {
                bytes[x] = to_byte(to_display(values[x]));
            }
            std::copy_n(bytes.begin(), columns, &image[c].at(first.x, first.y + y));
        }
    }
}

}  // namespace cesium_terrain
