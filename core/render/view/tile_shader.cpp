#include "core/render/view/tile_shader.hpp"

#include <numeric>

#include "core/render/view/pipeline.hpp"
#include "core/render/view/sample_shader.hpp"

namespace cesium_terrain {
namespace {

constexpr int width = screen_tile_width;
static_assert(width == batch_size);

/// Owns the arrays that a Samples points to.
template <int Capacity>
struct SampleList {
    std::array<float, Capacity> x, y, nearness, sunlit;
    std::array<std::uint32_t, Capacity> ids;

    Samples part(int first, int count, bool has_shadows) const {
        return {count,       &x[first],
                &y[first],   &nearness[first],
                &ids[first], has_shadows ? &sunlit[first] : nullptr};
    }
};

class TileShader {
public:
    TileShader(const FrameState& frame, const Camera& camera, glm::ivec2 corner,
               const DepthBuffer& seen, int samples)
        : frame_(frame),
          seen_(seen),
          rays_(camera, corner),
          shader_(frame, camera, rays_, corner, samples) {
        std::iota(columns_.begin(), columns_.end(), 0);
        all_lit_.fill(1);
        if (frame.scene.look.shadows && frame.scene.casters.has_rest() && !frame.plain_fill &&
            frame.to_sun.z > 0) {
            ask_casters(camera.eye());
        }
    }

    void shade_row(int y, LightBatch& light) { shader_.shade(row(y), light); }

    /// Gives each quad of four samples, in rows `y` and `y + 1`, their mean light. As in
    /// multisampling, a quad is shaded only once unless a face or a shadow ends in it.
    void shade_quads(int y, LightBatch& light) {
        const int extra_count = 3 * list_quads(y);
        const bool has_shadows = sunlit_.size() > 0;
        shader_.shade(quads_.part(0, width / 2, has_shadows), light);
        for (int c = 0; c < 3; ++c) {
            std::transform(light[c].begin(), light[c].begin() + width / 2, light[c].begin(),
                           clamped);
        }
        constexpr int most_at_once = batch_size / 3 * 3;
        LightBatch extra;
        for (int first = 0; first < extra_count; first += most_at_once) {
            const int count = std::min(most_at_once, extra_count - first);
            shader_.shade(extras_.part(first, count, has_shadows), extra);
            for (int i = 0; i < count; i += 3) {
                const int quad = int(extras_.x[first + i]) / 2;
                for (int c = 0; c < 3; ++c) {
                    float& mean = light[c][quad];
                    mean = (mean + clamped(extra[c][i]) + clamped(extra[c][i + 1]) +
                            clamped(extra[c][i + 2])) /
                           4;
                }
            }
        }
    }

private:
    static float clamped(float light) { return std::min(light, 1.0F); }

    Samples row(int y) {
        row_.fill(float(y));
        return {width,
                columns_.data(),
                row_.data(),
                seen_.nearness.row(y),
                seen_.triangle.row(y),
                sunlit_.size() > 0 ? sunlit_.row(y) : nullptr};
    }

    /// Lists one sample for each quad: the middle of a uniform quad, or else the first of its four.
    /// The other three then go among the extras. Returns how many quads are not uniform.
    int list_quads(int y) {
        const std::array ids{seen_.triangle.row(y), seen_.triangle.row(y + 1)};
        const std::array near{seen_.nearness.row(y), seen_.nearness.row(y + 1)};
        const bool has_shadows = sunlit_.size() > 0;
        const std::array lit{has_shadows ? sunlit_.row(y) : all_lit_.data(),
                             has_shadows ? sunlit_.row(y + 1) : all_lit_.data()};
        const std::uint32_t first_ground = frame_.first_patch_id();
        const std::uint32_t ground_ids = frame_.first_base_id() - first_ground;
        std::array<int, width / 2> is_uniform;
#pragma omp simd
        for (int i = 0; i < width / 2; ++i) {
            const std::uint32_t id = ids[0][2 * i];
            const auto is_alike = [&](int down, int x) {
                const std::uint32_t other = ids[down][x];
                const int is_ground =
                    int(id - first_ground < ground_ids) & int(other - first_ground < ground_ids);
                return (int(other == id) |
                        (is_ground & int(PatchShape::are_neighbours(id, other)))) &
                       int(std::abs(lit[down][x] - lit[0][2 * i]) < 0.03F);
            };
            is_uniform[i] = is_alike(0, 2 * i + 1) & is_alike(1, 2 * i) & is_alike(1, 2 * i + 1);
            const float first = near[0][2 * i];
            const float middle = (first + near[1][2 * i + 1]) / 2;
            quads_.x[i] = float(2 * i) + 0.5F * float(is_uniform[i]);
            quads_.y[i] = float(y) + 0.5F * float(is_uniform[i]);
            quads_.nearness[i] = is_uniform[i] != 0 ? middle : first;
            const float mean_lit =
                (lit[0][2 * i] + lit[0][2 * i + 1] + (lit[1][2 * i] + lit[1][2 * i + 1])) / 4;
            quads_.sunlit[i] = select(-is_uniform[i], mean_lit, lit[0][2 * i]);
            quads_.ids[i] = id;
        }
        int count = 0;
        for (int i = 0; i < width / 2; ++i) {
            for (int sample = 1; is_uniform[i] == 0 && sample < 4; ++sample, ++count) {
                const int x = 2 * i + sample % 2;
                const int down = sample / 2;
                extras_.x[count] = float(x);
                extras_.y[count] = float(y + down);
                extras_.nearness[count] = near[down][x];
                extras_.sunlit[count] = lit[down][x];
                extras_.ids[count] = ids[down][x];
            }
        }
        return count / 3;
    }

    void ask_casters(const Vec3& eye) {
        std::array<Grid<float>, 3> points;
        std::generate(points.begin(), points.end(),
                      [] { return Grid<float>::unfilled(width, screen_tile_height); });
        VectorBatch offsets;
        for (int y = 0; y < screen_tile_height; ++y) {
            const Samples samples = row(y);
            rays_.locate(samples, offsets, depth_bias);
            for (int axis = 0; axis < 3; ++axis) {
                std::transform(offsets[axis].begin(), offsets[axis].end(), samples.ids,
                               points[axis].row(y), [](float place, std::uint32_t id) {
                                   return id != no_triangle ? place : no_value;
                               });
            }
        }
        Grid<float> lit(width, screen_tile_height, 1);
        const auto& [x, y, z] = std::as_const(points);
        const Receivers receivers{x.view(), y.view(), z.view(), eye};
        if (frame_.scene.casters.attenuate_rest(
                receivers, with_sun_disc({frame_.to_sun, frame_.in_leaf}), lit.view())) {
            sunlit_ = std::move(lit);
        }
    }

    const FrameState& frame_;
    DepthBuffer seen_;
    CameraRays rays_;
    SampleShader shader_;
    Grid<float> sunlit_;  ///< From Casters::attenuate_rest(). Empty if that is all 1.
    FloatBatch columns_;
    FloatBatch row_;
    FloatBatch all_lit_;
    SampleList<width / 2> quads_;
    SampleList<3 * width / 2> extras_;
};

}  // namespace

VECTORIZED void shade_screen_tile(const FrameState& frame, const Camera& camera, glm::ivec2 corner,
                                  const DepthBuffer& seen, int samples, Image& image) {
    assert(samples == 1 || samples == 2);
    TileShader shader(frame, camera, corner, seen, samples);
    const glm::ivec2 first = corner / samples;
    const int columns = std::min(width / samples, image[0].width() - first.x);
    const int rows = std::min(screen_tile_height / samples, image[0].height() - first.y);
    LightBatch light;
    for (int y = 0; y < rows; ++y) {
        samples == 2 ? shader.shade_quads(2 * y, light) : shader.shade_row(y, light);
        for (int c = 0; c < 3; ++c) {
            std::uint8_t* const bytes = &image[c].at(first.x, first.y + y);
#pragma omp simd
            for (int x = 0; x < columns; ++x) {
                bytes[x] = to_byte(to_display(light[c][x]));
            }
        }
    }
}

}  // namespace cesium_terrain
