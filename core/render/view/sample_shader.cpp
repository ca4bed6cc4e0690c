#include "core/render/view/sample_shader.hpp"

namespace cesium_terrain {
namespace {

constexpr int lanes = 8;

/// It writes whole vectors and so overshoots `end`. Spans must be filled from left to right.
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

SampleShader::SampleShader(const FrameState& frame, const Camera& camera, const CameraRays& rays,
                           glm::ivec2 corner, int samples)
    : frame_(frame),
      rays_(rays),
      eye_(camera.eye()),
      shadow_normal_(frame.shadow_normal()),
      faces_are_uniform_(frame.scene.look.building_gloss == matte &&
                         !frame.lighting.has_headlight() && !frame.lattice),
      first_patch_id_(frame.first_patch_id()),
      first_base_id_(frame.first_base_id()),
      first_line_id_(frame.first_line_id()),
      first_node_((glm::vec2(corner) + 0.5F) / float(samples * lattice_spacing_px) - 0.5F),
      nodes_per_sample_(1 / float(samples * lattice_spacing_px)) {
    fill(fragments_.to_sun, frame.to_sun);
}

/// From the eye to what each sample sees. They are found on first use in a batch.
const VectorBatch& SampleShader::offsets() {
    if (!std::exchange(has_offsets_, true)) {
        rays_.locate(samples_, offsets_);
    }
    return offsets_;
}

/// Finds where each span of samples with the same id ends.
std::span<const int> SampleShader::find_span_ends() {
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

void SampleShader::add_span(int begin, int end, Span::Kind kind) {
    if (kind == Span::fragment_per_sample && span_count_ > 0 &&
        spans_[span_count_ - 1].kind == kind) {
        spans_[span_count_ - 1].end = end;
    } else {
        spans_[span_count_++] = {begin, end, kind};
    }
}

/// One for each of these samples, with the sunlight that it has so far. Returns the first.
int SampleShader::add_fragments(int begin, int end, FaceKey face) {
    const int shift = fragments_.count - begin;
    const float is_building = face != ground_face && face != no_face ? 1 : 0;
    const Samples samples = samples_;
    for (int at = begin; at < end; ++at) {
        fragment_x_[at + shift] = samples.x[at];
        fragment_y_[at + shift] = samples.y[at];
        fragment_faces_[at + shift] = face;
        fragments_.is_building[at + shift] = is_building;
        fragments_.sunlit[at + shift] = samples.sunlit != nullptr ? samples.sunlit[at] : 1;
    }
    fragments_.count = end + shift;
    return begin + shift;
}

void SampleShader::load_building(const Solid& solid, glm::vec3 normal, int begin, int end) {
    if (solid.sides == Sides::both) {
        normal *=
            std::copysign(1.0F, -glm::dot(normal, rays_.ray(samples_.x[begin], samples_.y[begin])));
    }
    const WallShadow* const tops =
        frame_.wall_shadows.empty()
            ? nullptr
            : frame_.wall_shadows[frame_.scene.solids.index_of(solid)].get();
    const VectorBatch* const places = tops != nullptr ? &offsets() : nullptr;
    const auto past_terrain = [&](int at) {
        const glm::vec3 place((*places)[0][at], (*places)[1][at], (*places)[2][at]);
        const glm::vec2 heights_m = tops->tops_at(place);
        return share_in_penumbra(glm::dot(shadow_normal_, place), heights_m.x, heights_m.y);
    };
    const float daylight = frame_.to_sun.z > 0 ? 1 : 0;
    const bool is_even = faces_are_uniform_ && places == nullptr && samples_.sunlit == nullptr;
    const int first = add_fragments(begin, is_even ? begin + 1 : end,
                                    face_of(frame_.scene.solids, solid, normal));
    const Colour& colour = solid.paint.on(normal.z);
    const Texel texel = {colour.x, colour.y, colour.z, frame_.scene.look.building_gloss,
                         normal.x, normal.y, normal.z, 1};
    for (int i = first; i < fragments_.count; ++i) {
        texels_[i] = texel;
        fragments_.sunlit[i] *= places != nullptr ? past_terrain(i - first + begin) : daylight;
    }
    add_span(begin, end, is_even ? Span::one_fragment : Span::fragment_per_sample);
}

void SampleShader::load_base(std::uint32_t triangle, int begin, int end) {
    static const Colour earth = rgb(0xA79C90);
    const auto [a, b, c] = frame_.base.corners(triangle);
    glm::vec3 normal = glm::normalize(glm::cross(b - a, c - a));
    normal *=
        std::copysign(1.0F, -glm::dot(normal, rays_.ray(samples_.x[begin], samples_.y[begin])));
    const int i = add_fragments(begin, begin + 1, no_face);
    texels_[i] = {earth.x, earth.y, earth.z, matte, normal.x, normal.y, normal.z, 1};
    fragments_.sunlit[i] = frame_.to_sun.z > 0 ? 1 : 0;
    add_span(begin, end, Span::one_fragment);
}

void SampleShader::load_ground(std::uint32_t id, int begin, int end) {
    CachedMap& cached = maps_[id * 0x9E3779B1U >> 24];
    if (cached.id != id) {
        cached = {
            id, frame_.textures[id / PatchShape::most_triangles].texels(), {frame_, id, eye_}};
    }
    const auto& [east, north, up] = offsets();
    const TextureMap map = cached.map;
    const PatchTexels texture = cached.texture;
    const int shift = add_fragments(begin, end, ground_face) - begin;
    for (int at = begin; at < end; ++at) {
        fragments_.sunlit[at + shift] *=
            texture.blend_at(map.at({east[at], north[at], up[at]}), texels_[at + shift]);
    }
    has_ground_ = true;
    add_span(begin, end, Span::fragment_per_sample);
}

/// Turns the texels of the fragments into an array for each of their parts.
void SampleShader::unpack_texels() {
    using enum PatchMaterial::Part;
    for (int i = 0; i < fragments_.count; ++i) {
        const Texel& texel = texels_[i];
        set(fragments_.colour, i, {texel[red], texel[green], texel[blue]});
        fragments_.gloss[i] = texel[gloss];
        set(fragments_.normal, i, {texel[normal_x], texel[normal_y], texel[normal_z]});
        fragments_.open_sky[i] = texel[open_sky];
    }
}

void SampleShader::look_up_lattice() {
    const int count = fragments_.count;
    LatticeBatch batch(count, fragment_faces_.data());
    for (int i = 0; i < count; ++i) {
        batch.x[i] = first_node_.x + fragment_x_[i] * nodes_per_sample_;
        batch.y[i] = first_node_.y + fragment_y_[i] * nodes_per_sample_;
    }
    const LatticeBlend blend(*frame_.lattice, batch);
    FloatBatch values;
    if (frame_.open_sky.size() > 0) {
        blend.apply(frame_.open_sky, values);
        for (int i = 0; i < count; ++i) {
            fragments_.open_sky[i] *= fragment_faces_[i] != no_face ? values[i] : 1;
        }
    }
    for (int c = 0; c < 3 && frame_.layer_paint[c].size() > 0; ++c) {
        blend.apply(frame_.layer_paint[c], values);
        for (int i = 0; i < count; ++i) {
            if (fragment_faces_[i] != no_face && fragment_faces_[i] != tree_face) {
                fragments_.colour[c][i] = values[i];
                fragments_.gloss[i] = matte;
            }
        }
    }
}

void SampleShader::paint_sky(int begin, int end, LightBatch& light) const {
    const Colour horizon = frame_.horizon;
    const Colour to_zenith = frame_.zenith - horizon;
    if (to_zenith == Colour(0)) {
        fill_ahead(light, begin, end, horizon);
        return;
    }
    const CameraRays rays = rays_;
    for (int i = begin; i < end; ++i) {
        const glm::vec3 ray = rays.ray(samples_.x[i], samples_.y[i]);
        const float up = std::max(0.0F, ray.z);
        const float blue = up / (up + 0.15F * glm::length(ray));
        for (int c = 0; c < 3; ++c) {
            light[c][i] = horizon[c] + to_zenith[c] * blue;
        }
    }
}

void SampleShader::spread(const VectorBatch& shaded, LightBatch& light) {
    int next = 0;
    for (const auto [begin, end, kind] : std::span(spans_.data(), span_count_)) {
        if (kind == Span::one_fragment) {
            fill_ahead(light, begin, end, {shaded[0][next], shaded[1][next], shaded[2][next]});
            ++next;
        } else if (kind == Span::fragment_per_sample) {
            for (int c = 0; c < 3; ++c) {
                std::copy_n(&shaded[c][next], end - begin, &light[c][begin]);
            }
            next += end - begin;
        } else if (const std::uint32_t id = samples_.ids[begin]; kind == Span::unlit) {
            fill_ahead(light, begin, end,
                       id >= first_line_id_ ? frame_.line_colours[id - first_line_id_]
                                            : *frame_.plain_fill);
        } else {
            paint_sky(begin, end, light);
        }
    }
}

void SampleShader::add_haze(LightBatch& light) {
    const auto from_m = float(frame_.haze_from_m);
    const auto per_m = float(frame_.haze_per_m);
    const Colour horizon = frame_.horizon;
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
    span_count_ = 0;
    has_ground_ = false;
    const std::uint32_t first_unlit_id = frame_.plain_fill ? 0 : first_line_id_;
    const std::span<const int> ends = find_span_ends();
    // Normals are fetched in a loop of their own, which lets the cache misses overlap.
    std::array<glm::vec3, batch_size> normals;
    for (std::size_t i = 0; first_patch_id_ > 0 && i < ends.size(); ++i) {
        normals[i] =
            frame_.scene.solids.normal(std::min(samples.ids[ends[i] - 1], first_patch_id_ - 1));
    }
    for (std::size_t i = 0; i < ends.size(); ++i) {
        const int begin = i > 0 ? ends[i - 1] : 0;
        const int end = ends[i];
        if (const std::uint32_t id = samples.ids[begin]; id >= first_unlit_id) {
            add_span(begin, end, id == no_triangle ? Span::sky : Span::unlit);
        } else if (id < first_patch_id_) {
            load_building(frame_.scene.solids.owner(id), normals[i], begin, end);
        } else if (id < first_base_id_) {
            load_ground(id - first_patch_id_, begin, end);
        } else {
            load_base(id - first_base_id_, begin, end);
        }
    }
    unpack_texels();
    if (frame_.lattice) {
        look_up_lattice();
    }
    if (has_ground_ || !faces_are_uniform_) {
        rays_.look_back(fragment_x_, fragment_y_, fragments_.count, fragments_.to_eye);
    }
    VectorBatch shaded;
    cesium_terrain::shade(fragments_, frame_.lighting, Channels::colour, shaded);
    spread(shaded, light);
    if (frame_.haze_per_m > 0 && (span_count_ > 1 || spans_[0].kind != Span::sky)) {
        add_haze(light);
    }
}

}  // namespace cesium_terrain
