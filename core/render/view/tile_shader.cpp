#include "core/render/view/tile_shader.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/vectorize.hpp"
#include "core/light/solid_shadows.hpp"
#include "core/render/view/pipeline.hpp"
#include "core/render/view/sample_shader.hpp"

namespace cesium_terrain {
namespace {

constexpr int width = screen_tile_width;
static_assert(width == batch_size);

/// Samples in memory of their own.
template <int Room>
struct SampleList {
    std::array<float, Room> x, y, nearness, unshadowed;
    std::array<std::uint32_t, Room> ids;

    Samples part(int first, int count, bool has_shadows) const {
        return {count,       &x[first],
                &y[first],   &nearness[first],
                &ids[first], has_shadows ? &unshadowed[first] : nullptr};
    }
};

class TileShader {
public:
    TileShader(const FrameState& stage, const Camera& camera, glm::ivec2 corner,
               const DepthBuffer& seen)
        : stage_(stage), seen_(seen), sight_(camera, corner), shader_(stage, camera, sight_) {
        std::iota(columns_.begin(), columns_.end(), 0);
        all_lit_.fill(1);
        if (stage.look->shadows && stage.buildings->size() > 0 && !stage.plain_fill) {
            cast_building_shadows(camera.eye());
        }
    }

    void shade_row(int y, LightBatch& light) { shader_.shade(row(y), light); }

    /// Gives each square of four samples, in rows `y` and `y + 1`, their mean light. As in
    /// multisampling, a square is shaded only once unless an edge or a shadow's runs through it.
    void shade_squares(int y, LightBatch& light) {
        const int extra_count = 3 * list_squares(y);
        const bool has_shadows = unshadowed_.size() > 0;
        shader_.shade(squares_.part(0, width / 2, has_shadows), light);
        for (int c = 0; c < 3; ++c) {
            std::transform(light[c].begin(), light[c].begin() + width / 2, light[c].begin(), shown);
        }
        constexpr int most_at_once = batch_size / 3 * 3;
        LightBatch extra;
        for (int first = 0; first < extra_count; first += most_at_once) {
            const int count = std::min(most_at_once, extra_count - first);
            shader_.shade(extras_.part(first, count, has_shadows), extra);
            for (int i = 0; i < count; i += 3) {
                const int square = int(extras_.x[first + i]) / 2;
                for (int c = 0; c < 3; ++c) {
                    float& own = light[c][square];
                    own = (own + shown(extra[c][i]) + shown(extra[c][i + 1]) +
                           shown(extra[c][i + 2])) /
                          4;
                }
            }
        }
    }

private:
    static float shown(float light) { return std::min(light, 1.0F); }

    Samples row(int y) {
        row_.fill(float(y));
        return {width,
                columns_.data(),
                row_.data(),
                seen_.nearness.row(y),
                seen_.triangle.row(y),
                unshadowed_.size() > 0 ? unshadowed_.row(y) : nullptr};
    }

    /// Lists the middle of each plain square, and the first sample of each other one, whose
    /// remaining three go among the extras. Returns how many of those squares there are.
    int list_squares(int y) {
        const std::array ids{seen_.triangle.row(y), seen_.triangle.row(y + 1)};
        const std::array near{seen_.nearness.row(y), seen_.nearness.row(y + 1)};
        const bool has_shadows = unshadowed_.size() > 0;
        const std::array lit{has_shadows ? unshadowed_.row(y) : all_lit_.data(),
                             has_shadows ? unshadowed_.row(y + 1) : all_lit_.data()};
        const std::uint32_t first_ground = stage_.first_patch_id();
        const std::uint32_t ground_ids = stage_.first_line_id() - first_ground;
        std::array<int, width / 2> is_plain;
#pragma omp simd
        for (int i = 0; i < width / 2; ++i) {
            const std::uint32_t own = ids[0][2 * i];
            const auto is_alike = [&](int down, int x) {
                const std::uint32_t other = ids[down][x];
                const int is_ground =
                    int(own - first_ground < ground_ids) & int(other - first_ground < ground_ids);
                return (int(other == own) |
                        (is_ground & int(PatchShape::are_neighbours(own, other)))) &
                       int(lit[down][x] == lit[0][2 * i]);
            };
            is_plain[i] = is_alike(0, 2 * i + 1) & is_alike(1, 2 * i) & is_alike(1, 2 * i + 1);
            const float first = near[0][2 * i];
            const float middle = (first + near[1][2 * i + 1]) / 2;
            squares_.x[i] = float(2 * i) + 0.5F * float(is_plain[i]);
            squares_.y[i] = float(y) + 0.5F * float(is_plain[i]);
            squares_.nearness[i] = is_plain[i] != 0 ? middle : first;
            squares_.unshadowed[i] = lit[0][2 * i];
            squares_.ids[i] = own;
        }
        int count = 0;
        for (int i = 0; i < width / 2; ++i) {
            for (int sample = 1; is_plain[i] == 0 && sample < 4; ++sample, ++count) {
                const int x = 2 * i + sample % 2;
                const int down = sample / 2;
                extras_.x[count] = float(x);
                extras_.y[count] = float(y + down);
                extras_.nearness[count] = near[down][x];
                extras_.unshadowed[count] = lit[down][x];
                extras_.ids[count] = ids[down][x];
            }
        }
        return count / 3;
    }

    void cast_building_shadows(const Vec3& eye) {
        constexpr float hair = 2e-5F;  // Towards the eye, and more than a depth can be off.
        std::array<Grid<float>, 3> points;
        std::generate(points.begin(), points.end(),
                      [] { return Grid<float>::unfilled(width, screen_tile_height); });
        VectorBatch offsets;
        for (int y = 0; y < screen_tile_height; ++y) {
            const Samples samples = row(y);
            sight_.locate(samples, offsets, hair);
            for (int axis = 0; axis < 3; ++axis) {
                std::transform(offsets[axis].begin(), offsets[axis].end(), samples.ids,
                               points[axis].row(y), [](float place, std::uint32_t id) {
                                   return id != no_triangle ? place : no_value;
                               });
            }
        }
        Grid<float> lit(width, screen_tile_height, 1);
        const auto& [x, y, z] = std::as_const(points);
        if (SolidShadows().cast(*stage_.buildings,
                                SunSpace::facing(stage_.to_sun, glm::dmat3(1), eye),
                                {x.view(), y.view(), z.view()}, lit.view())) {
            unshadowed_ = std::move(lit);
        }
    }

    const FrameState& stage_;
    DepthBuffer seen_;
    SightLines sight_;
    SampleShader shader_;
    Grid<float> unshadowed_;  ///< The sunlight that buildings let through; empty if that is all.
    FloatBatch columns_;
    FloatBatch row_;
    FloatBatch all_lit_;
    SampleList<width / 2> squares_;
    SampleList<3 * width / 2> extras_;
};

}  // namespace

VECTORIZED void shade_screen_tile(const FrameState& stage, const Camera& camera, glm::ivec2 corner,
                                  const DepthBuffer& seen, int samples, Image& image) {
    TileShader shader(stage, camera, corner, seen);
    const glm::ivec2 first = corner / samples;
    const int columns = std::min(width / samples, image[0].width() - first.x);
    const int rows = std::min(screen_tile_height / samples, image[0].height() - first.y);
    LightBatch light;
    for (int y = 0; y < rows; ++y) {
        samples == 2 ? shader.shade_squares(2 * y, light) : shader.shade_row(y, light);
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
