#include "core/render/view/sample_shader.hpp"

#include <algorithm>
#include <utility>

#include "core/base/vectorize.hpp"

namespace cesium_terrain {
namespace {

constexpr int lanes = 8;

/// Writes whole vectors, so what follows `end` must be written later.
void fill_ahead(LightBatch& light, int begin, int end, Colour colour) {
    for (int first = begin; first < end; first += lanes) {
#pragma omp simd
        for (int i = 0; i < lanes; ++i) {
            light[0][first + i] = colour.x;
            light[1][first + i] = colour.y;
            light[2][first + i] = colour.z;
        }
    }
}

}  // namespace

SampleShader::SampleShader(const FrameState& stage, const Camera& camera, const SightLines& sight)
    : stage_(stage),
      sight_(sight),
      eye_(camera.eye()),
      shadow_normal_(stage.shadow_normal()),
      buildings_are_even_(stage.look->building_gloss == matte &&
                          !stage.look->lighting.has_headlight()),
      first_patch_id_(stage.first_patch_id()),
      first_line_id_(stage.first_line_id()) {
    fill(fragments_.to_sun, stage.to_sun);
}

/// From the eye to what each sample sees. Many runs never need them.
const VectorBatch& SampleShader::offsets() {
    if (!std::exchange(has_offsets_, true)) {
        sight_.locate(samples_, offsets_);
    }
    return offsets_;
}

/// Where each run of one id ends.
std::span<const int> SampleShader::find_ends() {
    const std::uint32_t* const ids = samples_.ids;
    const int count = samples_.count;
    std::size_t found = 0;
    for (int first = 1; first < count; first += lanes) {
        const int end = std::min(first + lanes, count);
        if (end - first < lanes || !std::equal(ids + first, ids + first + lanes, ids + first - 1)) {
            for (int i = first; i < end; ++i) {
                ends_[found] = i;
                found += ids[i] != ids[i - 1] ? 1 : 0;
            }
        }
    }
    ends_[found] = count;
    return {ends_.data(), found + 1};
}

void SampleShader::add_stretch(int begin, int end, Stretch::Kind kind) {
    if (kind == Stretch::each_a_fragment && stretch_count_ > 0 &&
        stretches_[stretch_count_ - 1].kind == kind) {
        stretches_[stretch_count_ - 1].end = end;
    } else {
        stretches_[stretch_count_++] = {begin, end, kind};
    }
}

int SampleShader::add_fragment(int sample, bool is_building) {
    const int i = fragments_.count++;
    fragment_x_[i] = samples_.x[sample];
    fragment_y_[i] = samples_.y[sample];
    fragments_.is_building[i] = is_building ? 1 : 0;
    return i;
}

void SampleShader::load_building(const Solid& solid, glm::vec3 normal, int begin, int end) {
    if (solid.sides == Sides::both) {
        normal *= std::copysign(
            1.0F, -glm::dot(normal, sight_.ray(samples_.x[begin], samples_.y[begin])));
    }
    const ShadowTops* const tops =
        stage_.building_shadow_tops.empty()
            ? nullptr
            : stage_.building_shadow_tops[stage_.buildings->index_of(solid)].get();
    const VectorBatch* const places = tops != nullptr ? &offsets() : nullptr;
    const auto is_under_top = [&](int at) {
        const glm::vec3 place((*places)[0][at], (*places)[1][at], (*places)[2][at]);
        return glm::dot(shadow_normal_, place) < tops->at(place);
    };
    const bool is_night = stage_.to_sun.z <= 0;
    const float* const unshadowed = samples_.unshadowed;
    const auto sunlit = [&](int at) {
        return is_night || (places != nullptr && is_under_top(at)) ? 0
               : unshadowed != nullptr                             ? unshadowed[at]
                                                                   : 1;
    };
    const bool is_all_alike = buildings_are_even_ && places == nullptr && unshadowed == nullptr;
    for (int first = begin, next = 0; first < end; first = next) {
        const int i = add_fragment(first, true);
        set(fragments_.normal, i, normal);
        set(fragments_.colour, i, solid.colour);
        fragments_.gloss[i] = stage_.look->building_gloss;
        fragments_.sunlit[i] = sunlit(first);
        next = is_all_alike ? end : first + 1;
        while (next < end && buildings_are_even_ && sunlit(next) == fragments_.sunlit[i]) {
            ++next;
        }
        add_stretch(first, next, Stretch::one_fragment);
    }
}

void SampleShader::load_ground(std::uint32_t id, int begin, int end) {
    KnownMap& known = maps_[id * 0x9E3779B1U >> 24];
    if (known.id != id) {
        const auto triangles = PatchShape::triangles();
        const std::size_t patch = id / triangles.size();
        known = {id,
                 &*stage_.textures[patch],
                 {*stage_.shapes[patch], triangles[id % triangles.size()], eye_}};
    }
    const auto& [east, north, up] = offsets();
    for (int at = begin; at < end; ++at) {
        lookups_[lookup_count_++] = {known.texture, known.map.at({east[at], north[at], up[at]}),
                                     add_fragment(at, false),
                                     samples_.unshadowed != nullptr ? samples_.unshadowed[at] : 1};
    }
    add_stretch(begin, end, Stretch::each_a_fragment);
}

/// A loop of its own lets the cache misses overlap.
void SampleShader::look_up_texels() {
    using enum PatchTexture::Part;
    // In this order, NaN becomes 0.
    const auto within = [](float value) {
        return std::min(std::max(0.0F, value), patch_texels - 1e-3F);
    };
    for (const auto& [texture, place, i, unshadowed] : std::span(lookups_.data(), lookup_count_)) {
        PatchTexture::Texel texel;
        texture->blend_at(within(place.x), within(place.y), texel);
        set(fragments_.normal, i, {texel[normal_x], texel[normal_y], texel[normal_z]});
        set(fragments_.colour, i, {texel[red], texel[green], texel[blue]});
        fragments_.gloss[i] = texel[gloss];
        fragments_.sunlit[i] = texel[sunlit] * unshadowed;
    }
}

void SampleShader::paint_sky(int begin, int end, LightBatch& light) const {
    const Colour horizon = stage_.horizon;
    const Colour to_zenith = stage_.zenith - horizon;
    if (to_zenith == Colour(0)) {
        fill_ahead(light, begin, end, horizon);
        return;
    }
    const SightLines sight = sight_;
    for (int i = begin; i < end; ++i) {
        const glm::vec3 ray = sight.ray(samples_.x[i], samples_.y[i]);
        const float up = std::max(0.0F, ray.z);
        const float blue = up / (up + 0.15F * glm::length(ray));
        for (int c = 0; c < 3; ++c) {
            light[c][i] = horizon[c] + to_zenith[c] * blue;
        }
    }
}

void SampleShader::spread(const VectorBatch& shaded, LightBatch& light) {
    int next = 0;
    for (const auto [begin, end, kind] : std::span(stretches_.data(), stretch_count_)) {
        if (kind == Stretch::one_fragment) {
            fill_ahead(light, begin, end, {shaded[0][next], shaded[1][next], shaded[2][next]});
            ++next;
        } else if (kind == Stretch::each_a_fragment) {
            for (int c = 0; c < 3; ++c) {
                std::copy_n(&shaded[c][next], end - begin, &light[c][begin]);
            }
            next += end - begin;
        } else if (const std::uint32_t id = samples_.ids[begin]; kind == Stretch::unlit) {
            fill_ahead(light, begin, end,
                       id >= first_line_id_ ? stage_.line_colours[id - first_line_id_]
                                            : *stage_.plain_fill);
        } else {
            paint_sky(begin, end, light);
        }
    }
}

void SampleShader::add_haze(LightBatch& light) {
    const auto from_m = float(stage_.haze_from_m);
    const auto per_m = float(stage_.haze_per_m);
    const Colour horizon = stage_.horizon;
    const Samples samples = samples_;
    const auto& [east, north, up] = offsets();
    for (int i = 0; i < samples.count; ++i) {
        const float distance_m = glm::length(glm::vec3(east[i], north[i], up[i]));
        const float thickness = std::max(0.0F, distance_m - from_m) * per_m;
        const float clear = 1 / (1 + thickness + thickness * thickness / 2);
        const float hazy = samples.ids[i] == no_triangle ? 0 : 1 - clear;
        for (int c = 0; c < 3; ++c) {
            light[c][i] += (horizon[c] - light[c][i]) * hazy;
        }
    }
}

VECTORIZED void SampleShader::shade(const Samples& samples, LightBatch& light) {
    samples_ = samples;
    has_offsets_ = false;
    fragments_.count = 0;
    stretch_count_ = lookup_count_ = 0;
    const std::uint32_t first_unlit_id = stage_.plain_fill ? 0 : first_line_id_;
    const std::span<const int> ends = find_ends();
    // A loop of its own lets the cache misses overlap.
    std::array<glm::vec3, batch_size> normals;
    for (std::size_t run = 0; first_patch_id_ > 0 && run < ends.size(); ++run) {
        normals[run] =
            stage_.buildings->normal(std::min(samples.ids[ends[run] - 1], first_patch_id_ - 1));
    }
    for (std::size_t run = 0; run < ends.size(); ++run) {
        const int begin = run > 0 ? ends[run - 1] : 0;
        const int end = ends[run];
        if (const std::uint32_t id = samples.ids[begin]; id >= first_unlit_id) {
            add_stretch(begin, end, id == no_triangle ? Stretch::sky : Stretch::unlit);
        } else if (id < first_patch_id_) {
            load_building(stage_.buildings->owner(id), normals[run], begin, end);
        } else {
            load_ground(id - first_patch_id_, begin, end);
        }
    }
    look_up_texels();
    if (lookup_count_ > 0 || !buildings_are_even_) {
        sight_.look_back(fragment_x_, fragment_y_, fragments_.count, fragments_.to_eye);
    }
    VectorBatch shaded;
    cesium_terrain::shade(fragments_, stage_.look->lighting, Channels::colour, shaded);
    spread(shaded, light);
    if (stage_.haze_per_m > 0 && (stretch_count_ > 1 || stretches_[0].kind != Stretch::sky)) {
        add_haze(light);
    }
}

}  // namespace cesium_terrain
