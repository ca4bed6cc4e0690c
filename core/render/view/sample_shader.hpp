// Turns the samples of a view into fragments, shades those, and hands their light back to the
// samples. Where a matte face is evenly lit, a span of samples on it is one fragment.
#pragma once

#include "core/render/rasterizer.hpp"
#include "core/render/view/camera_rays.hpp"
#include "core/render/view/frame_state.hpp"

namespace cesium_terrain {

/// Red, green and blue light for a batch of samples, and room to write a whole vector past its end.
using LightBatch = std::array<std::array<float, batch_size + 8>, 3>;

/// Turns a point on a triangle of a patch into a place in its texture. It works in world space, so
/// it is right in perspective.
struct TextureMap {
    glm::vec3 corner;  ///< From the eye.
    glm::vec2 texel;
    glm::mat3x2 per_metre;

    TextureMap() = default;
    /// `id` counts from the first patch's.
    TextureMap(const FrameState& frame, std::uint32_t id, const Vec3& eye) {
        const std::size_t patch = id / PatchShape::most_triangles;
        const PatchShape& shape = *frame.shapes[patch];
        const auto [a, b, c] =
            shape.triangle(frame.coarseness[patch], id % PatchShape::most_triangles);
        const Vec3 to_b = shape.vertices[b] - shape.vertices[a];
        const Vec3 to_c = shape.vertices[c] - shape.vertices[a];
        const Vec3 normal = glm::cross(to_b, to_c);
        const Vec3 scaled = normal / glm::dot(normal, normal);
        corner = shape.vertices[a] - eye;
        texel = shape.texel_of(a);
        per_metre = glm::outerProduct(shape.texel_of(b) - Vec2(texel), glm::cross(to_c, scaled)) +
                    glm::outerProduct(shape.texel_of(c) - Vec2(texel), glm::cross(scaled, to_b));
    }

    glm::vec2 at(const glm::vec3& point) const { return texel + per_metre * (point - corner); }
};

class SampleShader {
public:
    SampleShader(const FrameState& frame, const Camera& camera, const CameraRays& rays,
                 glm::ivec2 corner, int samples);

    void shade(const Samples& samples, LightBatch& light);

private:
    /// Consecutive samples that get their light in the same way.
    struct Span {
        enum Kind { fragment_per_sample, one_fragment, unlit, sky };

        int begin, end;
        Kind kind;
    };

    struct CachedMap {
        std::uint32_t id = no_triangle;
        PatchTexels texture;
        TextureMap map;
    };

    using Texel = PatchMaterial::Texel;

    const VectorBatch& offsets();
    std::span<const int> find_span_ends();
    void add_span(int begin, int end, Span::Kind kind);
    int add_fragments(int begin, int end, FaceKey face);
    void load_building(const Solid& solid, glm::vec3 normal, int begin, int end);
    void load_base(std::uint32_t triangle, int begin, int end);
    void load_ground(std::uint32_t id, int begin, int end);
    void unpack_texels();
    void look_up_lattice();
    void spread(const VectorBatch& shaded, LightBatch& light);
    void paint_sky(int begin, int end, LightBatch& light) const;
    void add_haze(LightBatch& light);

    const FrameState& frame_;
    const CameraRays& rays_;
    Vec3 eye_;
    glm::vec3 shadow_normal_;
    bool faces_are_uniform_;  ///< Their light does not depend on where the eye is.
    std::uint32_t first_patch_id_;
    std::uint32_t first_base_id_;
    std::uint32_t first_line_id_;
    glm::vec2 first_node_;  ///< The place on the frame's lattice of the screen tile's corner.
    float nodes_per_sample_;
    std::array<CachedMap, 256> maps_;

    // These describe the batch that is being shaded.
    Samples samples_;
    bool has_offsets_ = false;
    VectorBatch offsets_;
    std::array<int, batch_size> ends_;
    std::array<Span, batch_size> spans_;
    std::size_t span_count_ = 0;
    bool has_ground_ = false;
    std::array<Texel, batch_size> texels_;  ///< The material of each fragment.
    Fragments fragments_{};
    FloatBatch fragment_x_;
    FloatBatch fragment_y_;
    std::array<FaceKey, batch_size> fragment_faces_;
};

}  // namespace cesium_terrain
