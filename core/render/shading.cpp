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

/// Adds the light of the sky and the ground, and the sky's mirror image in what is glossy.
void add_sky(const Fragments& at, const Lighting& lighting, bool has_highlights,
             VectorBatch& light) {
    const glm::vec3 axis = lighting.sky_axis / 2.0F;
    const int count = at.count;
    FloatBatch upwards;
    FloatBatch mirrored;
    for (int i = 0; i < count; ++i) {
        upwards[i] =
            0.5F + at.normal[0][i] * axis.x + at.normal[1][i] * axis.y + at.normal[2][i] * axis.z;
        mirrored[i] = 0;
    }
    for (int i = 0; has_highlights && i < count; ++i) {
        // A surface reflects more at a glancing angle, as Fresnel's equations have it.
        const float glance = std::clamp(1 - dot(at.normal, at.to_eye, i), 0.0F, 1.0F);
        mirrored[i] = std::min(0.85F, 6 * at.gloss[i]) * glance * glance * glance;
    }
    for (int c = 0; c < 3; ++c) {
        const float ground = lighting.ground[c];
        const float sky = lighting.sky[c];
        for (int i = 0; i < count; ++i) {
            light[c][i] +=
                at.open_sky[i] *
                ((ground + (sky - ground) * upwards[i]) * at.colour[c][i] + sky * mirrored[i]);
        }
    }
}

/// Leaves dark tones alone, and bends the rest so that `white` becomes 1. All three channels are
/// scaled alike, so a wall in the evening sun stays golden.
void map_tones(float white, int count, VectorBatch& light) {
    constexpr float knee = 0.7F;
    const float bend = 1 / (1 - knee) - 1 / (white - knee);
    FloatBatch over;
    for (int i = 0; i < count; ++i) {
        over[i] = std::max(knee, std::max(light[0][i], std::max(light[1][i], light[2][i]))) - knee;
    }
    for (int i = 0; i < count; ++i) {
        const float bent = 1 + over[i] * bend;
        const float scale = (knee * bent + over[i]) / ((knee + over[i]) * bent);
        set(light, i, glm::vec3(light[0][i], light[1][i], light[2][i]) * scale);
    }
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
    if (lighting.has_sky()) {
        add_sky(fragments, lighting, has_highlights, light);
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
        // Part of the sun's light stands for the bright sky around it, so sunlit corners darken
        // too.
        for (int i = 0; lighting.has_sky() && in_shadow == 0 && i < count; ++i) {
            diffuse[i] *= 0.7F + 0.3F * fragments.open_sky[i];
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
    if (lighting.white > 1) {
        map_tones(lighting.white, count, light);
    }
}

}  // namespace cesium_terrain
