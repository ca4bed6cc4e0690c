#include "core/light/solid_shadows.hpp"

#include "core/base/vectorize.hpp"
#include "core/light/receiver_packets.hpp"

namespace cesium_terrain {
namespace {

/// Metres from the receivers' origin: x across the rays, y up across them, z towards the light.
struct LightSpace {
    glm::dmat3 from_model;
    Vec3 origin;
    float disc_rad;

    LightSpace(const Receivers& receivers, const LightRay& ray)
        : origin(receivers.origin), disc_rad(ray.disc_rad) {
        const Vec3& to_light = ray.to_light;
        const Vec3 level(to_light.y, -to_light.x, 0);
        Vec3 across = glm::length(level) > 1e-9 ? glm::normalize(level) : Vec3(1, 0, 0);
        const Vec3 up = glm::cross(to_light, across);
        // If model space is a mirror image, so is this one, and a triangle's front stays its front.
        across *= glm::determinant(receivers.metres_per_unit) < 0 ? -1.0 : 1.0;
        from_model = glm::transpose(glm::dmat3(across, up, to_light)) * receivers.metres_per_unit;
    }

    Vec3 of(const Vec3& point) const { return from_model * (point - origin); }

    Box of(const Box& box) const {
        const Vec3 half = box.size() / 2.0;
        const Vec3 turned = glm::abs(from_model[0]) * half.x + glm::abs(from_model[1]) * half.y +
                            glm::abs(from_model[2]) * half.z;
        return {of(box.centre()) - turned, of(box.centre()) + turned};
    }

    /// A caster's box in this space, widened by the rim that its shadow has on `block`.
    Box with_rim(const Box& caster, const Box& block) const {
        const Vec3 rim(Vec2(disc_rad * std::max(0.0, caster.high.z - block.low.z)), 0);
        return {caster.low - rim, caster.high + rim};
    }

    /// `caster` is in model space, and `block` in this one.
    bool may_shade(const Box& caster, const Box& block) const {
        const Box own = with_rim(of(caster), block);
        return own.overlaps_in_plan(block) && own.high.z >= block.low.z;
    }
};

/// A block of receivers and their light, cut into packets for triangles to shade.
class IrregularZBuffer {
public:
    IrregularZBuffer(const LightSpace& space, glm::ivec2 size, float tolerance_m)
        : space_(space),
          tolerance_m_(tolerance_m),
          packets_(Grid<Packet>::unfilled(size.x / Packet::side, size.y / Packet::side)) {}

    /// Returns the box in light space around the receivers that have any light to lose.
    VECTORIZED Box load(const Receivers& receivers, GridView<float> light) {
        const glm::mat3 m(space_.from_model[0] * receivers.unit.x,
                          space_.from_model[1] * receivers.unit.y,
                          space_.from_model[2] * receivers.unit.z);
        all_.resize(packets_.size());
        Box lit;
        std::size_t count = 0;
        for (int index = 0; Packet & packet : packets_) {
            const glm::ivec2 corner = corner_of(index++);
            for (int row = 0; row < Packet::side; ++row) {
                const float* x = &receivers.x.at(corner.x, corner.y + row);
                const float* y = &receivers.y.at(corner.x, corner.y + row);
                const float* z = &receivers.z.at(corner.x, corner.y + row);
                const float* share = &light.at(corner.x, corner.y + row);
#pragma omp simd
                for (int i = 0; i < Packet::side; ++i) {
                    const int at = row * Packet::side + i;
                    const float z_if_lit = z[i] + (share[i] > 0 ? 0 : no_value);
                    packet.x[at] = m[0].x * x[i] + m[1].x * y[i] + m[2].x * z_if_lit;
                    packet.y[at] = m[0].y * x[i] + m[1].y * y[i] + m[2].y * z_if_lit;
                    packet.z[at] = m[0].z * x[i] + m[1].z * y[i] + m[2].z * z_if_lit;
                    packet.passing[at] = 1;
                }
            }
            const Interval x = Interval().add(packet.x.data(), Packet::size);
            const Interval y = Interval().add(packet.y.data(), Packet::size);
            if (x.low > x.high) {
                continue;
            }
            const float back = Interval().add(packet.z.data(), Packet::size).low;
            lit.add(Box{{x.low, y.low, back}, {x.high, y.high, back}});
            all_.left[count] = x.low;
            all_.right[count] = x.high;
            all_.bottom[count] = y.low;
            all_.top[count] = y.high;
            all_.back[count] = back;
            all_.packets[count++] = &packet;
        }
        all_.resize(count);
        lit_ = lit.widened(tolerance_m_);
        return lit_;
    }

    VECTORIZED void cast(const Mesh& mesh, const SolidPiece& piece, float share) {
        const Box box = space_.with_rim(space_.of(piece.box), lit_).widened(tolerance_m_);
        near_.packets.clear();
        found_.clear();
        all_.for_each_behind(box, [this](int i) {
            found_.push_back(i);
            near_.packets.push_back(all_.packets[i]);
        });
        constexpr std::size_t most_to_gather = 12;
        const bool are_few =
            found_.size() <= most_to_gather && few_.gather(near_.packets, box, share);
        if (are_few && few_.lanes() == 0) {
            return;
        }
        if (!are_few) {
            near_.take(all_, found_);
        }
        for (auto t = piece.first_triangle; t < piece.end_triangle; ++t) {
            const auto [a, b, c] = mesh.corners(t);
            cast_triangle(space_.of(a), space_.of(b), space_.of(c), piece.solid, share, are_few);
        }
        if (are_few) {
            few_.put_back();
        }
    }

    VECTORIZED void store(GridView<float> light) const {
        for (int index = 0; const Packet& packet : packets_) {
            const glm::ivec2 corner = corner_of(index++);
            for (int row = 0; row < Packet::side; ++row) {
                float* share = &light.at(corner.x, corner.y + row);
#pragma omp simd
                for (int i = 0; i < Packet::side; ++i) {
                    share[i] *= packet.passing[row * Packet::side + i];
                }
            }
        }
    }

private:
    glm::ivec2 corner_of(int packet) const {
        return glm::ivec2(packet % packets_.width(), packet / packets_.width()) * Packet::side;
    }

    void cast_triangle(const Vec3& a, Vec3 b, Vec3 c, const Solid& solid, float share,
                       bool are_few) {
        // A ray towards the light enters a closed solid through a back face, so those are enough.
        // One may begin inside a tree's crown, so there the faces through which it leaves are used.
        const double area = twice_area(a, b, c);
        if (std::abs(area) < 1e-9 ||
            (solid.sides == Sides::front && (area > 0) != solid.is_tree())) {
            return;
        }
        if (area < 0) {
            std::swap(b, c);
        }
        const Box box{glm::min(a, glm::min(b, c)), glm::max(a, glm::max(b, c))};
        const Box reach = space_.with_rim(box, lit_);
        if (are_few && !few_.is_any_behind(reach.widened(tolerance_m_), share)) {
            return;
        }
        const Vec3 exact_normal = glm::normalize(glm::cross(b - a, c - a));
        Blocker blocker{{EdgeFunction(a, b), EdgeFunction(b, c), EdgeFunction(c, a)},
                        exact_normal,
                        float(glm::dot(exact_normal, a)) - tolerance_m_,
                        box,
                        share};
        const float disc_rad = space_.disc_rad;
        for (EdgeFunction& edge : blocker.edges) {
            edge = disc_rad > 0 ? edge.as_distance() : edge;
        }
        const auto shade = [&](Packet& packet, int count) {
            disc_rad > 0 ? blocker.shade_softly(disc_rad, packet, count)
                         : blocker.shade(packet, count);
        };
        if (are_few) {
            return shade(few_.packet, few_.lanes());
        }
        near_.for_each_behind(reach, [&](int index) {
            const auto highest = [&](const EdgeFunction& edge) {
                return std::max(edge.per_x * near_.left[index], edge.per_x * near_.right[index]) +
                       std::max(edge.per_y * near_.bottom[index], edge.per_y * near_.top[index]) +
                       edge.offset;
            };
            const auto& [ab, bc, ca] = blocker.edges;
            const float rim_m = disc_rad * (float(blocker.box.high.z) - near_.back[index]);
            if (std::min({highest(ab), highest(bc), highest(ca)}) >= -rim_m) {
                shade(*near_.packets[index], Packet::size);
            }
        });
    }

    LightSpace space_;
    float tolerance_m_;
    Grid<Packet> packets_;
    Box lit_;
    PacketBoxes all_;
    PacketBoxes near_;  ///< Those behind the building that is being cast.
    std::vector<int> found_;
    FewReceivers few_;
};

}  // namespace

bool may_shade(const Box& caster, const Box& receivers, const glm::dmat3& metres_per_unit,
               const Vec3& to_light) {
    const LightSpace space({.metres_per_unit = metres_per_unit}, {to_light});
    return !caster.empty() && !receivers.empty() && space.may_shade(caster, space.of(receivers));
}

bool cast_solids(const Solids& solids, const std::function<float(const Solid&)>& share_through,
                 const Receivers& receivers, const LightRay& ray, GridView<float> light) {
    assert(light.width % Packet::side == 0 && light.height % Packet::side == 0);
    const Box bounds = receivers.bounds();
    if (bounds.empty()) {
        return false;
    }
    const LightSpace space(receivers, ray);
    Box block = space.of(bounds);
    const auto is_in_the_way = [&](const Box& box) { return space.may_shade(box, block); };
    // This is just enough that rounding cannot put a face in its own shadow.
    const double tolerance_m = 0.002 + 5e-7 * glm::length(glm::max(-block.low, block.high));
    std::optional<IrregularZBuffer> buffer;
    solids.search(is_in_the_way, [&](const SolidPiece& piece) {
        const float share = share_through(piece.solid);
        if (share >= 1) {
            return;
        }
        if (!buffer) {
            buffer.emplace(space, glm::ivec2(light.width, light.height), float(tolerance_m));
            block = buffer->load(receivers, light);
        }
        buffer->cast(solids.mesh(), piece, share);
    });
    if (buffer) {
        buffer->store(light);
    }
    return buffer.has_value();
}

}  // namespace cesium_terrain
