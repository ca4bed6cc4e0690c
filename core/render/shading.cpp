#include "core/render/shading.hpp"

#include "core/base/vectorize.hpp"

namespace cesium_terrain {
namespace {

float dot(const VectorBatch& a, const VectorBatch& b, int i) {
    return a[0][i] * b[0][i] + a[1][i] * b[1][i] + a[2][i] * b[2][i];
}

/// The cosine between the normal and the direction halfway from light to eye, to the 32nd power.
float highlight(const Fragments& at, const VectorBatch& to_light, int i) {
    const float halfway_length = std::sqrt(std::max(1e-6F, 2 + 2 * dot(to_light, at.to_eye, i)));
    float power =
        std::max(0.0F, dot(at.normal, to_light, i) + dot(at.normal, at.to_eye, i)) / halfway_length;
    for (int squaring = 0; squaring < 5; ++squaring) {
        power *= power;
    }
    return power;
}

}  // namespace

VECTORIZED void shade(const Fragments& fragments, const Lighting& lighting, Channels channels,
                      VectorBatch& light) {
    const int count = fragments.count;
    const int channel_count = channels == Channels::grey ? 1 : 3;
    const bool has_highlights =
        channels == Channels::colour &&
        std::count(fragments.gloss.begin(), fragments.gloss.begin() + count, matte) < count;
    for (int c = 0; c < channel_count; ++c) {
        const float ambient = lighting.ambient[c];
        for (int i = 0; i < count; ++i) {
            light[c][i] = ambient * fragments.colour[c][i];
        }
    }
    VectorBatch fixed_direction;
    FloatBatch diffuse;
    FloatBatch specular;
    std::fill_n(specular.begin(), count, 0);
    for (const Light& source : lighting.lights) {
        const VectorBatch* to_light =
            source.from == Light::From::sun ? &fragments.to_sun : &fragments.to_eye;
        if (source.from == Light::From::direction) {
            fill(fixed_direction, source.direction, count);
            to_light = &fixed_direction;
        }
        const float on_terrain = source.on_terrain ? 1 : 0;
        const float on_buildings = source.on_buildings ? 1 : 0;
        const float in_shadow = source.from == Light::From::sun ? 0 : 1;
        for (int i = 0; i < count; ++i) {
            const float reaches =
                (on_terrain + (on_buildings - on_terrain) * fragments.is_building[i]) *
                std::max(in_shadow, fragments.sunlit[i]);
            diffuse[i] = reaches * std::max(0.0F, dot(fragments.normal, *to_light, i));
        }
        if (has_highlights) {
            for (int i = 0; i < count; ++i) {
                specular[i] = diffuse[i] * fragments.gloss[i] * highlight(fragments, *to_light, i);
            }
        }
        for (int c = 0; c < channel_count; ++c) {
            const float strength = source.colour[c];
            for (int i = 0; i < count; ++i) {
                light[c][i] += strength * (diffuse[i] * fragments.colour[c][i] + specular[i]);
            }
        }
    }
}

}  // namespace cesium_terrain
