// Receivers in light space, in packets that suit vector instructions, and the triangles that shade
// them. They are parts of solid_shadows.cpp.
#pragma once

#include <array>
#include <cstring>
#include <span>
#include <vector>

#include "core/base/vectorize.hpp"
#include "core/geo/geometry.hpp"

namespace cesium_terrain {

/// It is not negative on the inner side of an edge. Two triangles get exact opposites for the edge
/// that they share, so no light leaks between them.
struct EdgeFunction {
    float per_x, per_y, offset;

    EdgeFunction(const Vec3& from, const Vec3& to)
        : per_x(float(from.y - to.y)),
          per_y(float(to.x - from.x)),
          offset(float(from.x * to.y - to.x * from.y)) {}

    float at(float x, float y) const { return per_x * x + per_y * y + offset; }

    /// The same with metres for its unit.
    EdgeFunction as_distance() const {
        EdgeFunction scaled = *this;
        const float scale = 1 / std::sqrt(per_x * per_x + per_y * per_y);
        scaled.per_x *= scale;
        scaled.per_y *= scale;
        scaled.offset *= scale;
        return scaled;
    }
};

/// A square of receivers in light space. Those that are dark already have NaN for coordinates.
struct Packet {
    static constexpr int side = 8;
    static constexpr int size = side * side;
    std::array<float, size> x, y, z;
    std::array<float, size> passing;  ///< The share of their light that the solids leave them.
};

/// A triangle in light space.
struct Blocker {
    std::array<EdgeFunction, 3> edges;
    glm::vec3 normal;  ///< Of its side that faces the light.
    float plane;       ///< A receiver is behind it if its place along `normal` is no more.
    Box box;
    float share;  ///< Of the light that it lets pass.

    float inside(float x, float y) const {
        return std::min(std::min(edges[0].at(x, y), edges[1].at(x, y)), edges[2].at(x, y));
    }
    float behind(float x, float y, float z) const {
        return plane - (normal.x * x + normal.y * y + normal.z * z);
    }

    void shade(Packet& packet, int count) const {
        const Blocker own = *this;  // A copy cannot alias the packet.
#pragma omp simd
        for (int i = 0; i < count; ++i) {
            const float x = packet.x[i];
            const float y = packet.y[i];
            const float through =
                std::min(own.inside(x, y), own.behind(x, y, packet.z[i])) >= 0 ? own.share : 1;
            packet.passing[i] = std::min(through, packet.passing[i]);
        }
    }

    /// The edges are distances here. The box cuts off the long mitres of sharp corners.
    void shade_softly(float disc_rad, Packet& packet, int count) const {
        const Blocker own = *this;
        const glm::vec3 low = box.low;
        const glm::vec3 high = box.high;
        const float per_behind = 1 / normal.z;
        // As one loop, this has branches that GCC does not vectorize.
        const auto least = [](float a, float b) { return a < b ? a : b; };
        const auto most = [](float a, float b) { return a > b ? a : b; };
        std::array<float, Packet::size> through;
        for (int i = 0; i < count; ++i) {
            const float x = packet.x[i];
            const float y = packet.y[i];
            const float away_m =
                least(own.behind(x, y, packet.z[i]) * per_behind, high.z - packet.z[i]);
            const float in_box_m =
                least(least(x - low.x, high.x - x), least(y - low.y, high.y - y));
            const float outwards = -least(own.inside(x, y), in_box_m) / (disc_rad * away_m);
            through[i] = select(-int(away_m > 0), outwards, 1.0F);
        }
        for (int i = 0; i < count; ++i) {
            through[i] = most(least(through[i], 1), 0);
        }
        for (int i = 0; i < count; ++i) {
            const float t = through[i];
            packet.passing[i] =
                least(own.share + (1 - own.share) * t * t * (3 - 2 * t), packet.passing[i]);
        }
    }
};

/// The boxes around some packets, with an array for each face, which suits vector instructions.
struct PacketBoxes {
    std::vector<float> left, right, bottom, top, back;
    std::vector<Packet*> packets;

    void resize(std::size_t count) {
        for (auto* faces : {&left, &right, &bottom, &top, &back}) {
            faces->resize(count);
        }
        packets.resize(count);
    }

    /// Becomes some of the other's.
    void take(const PacketBoxes& other, std::span<const int> chosen) {
        resize(chosen.size());
        for (std::size_t i = 0; const int from : chosen) {
            left[i] = other.left[from];
            right[i] = other.right[from];
            bottom[i] = other.bottom[from];
            top[i] = other.top[from];
            back[i] = other.back[from];
            packets[i++] = other.packets[from];
        }
    }

    /// Calls `visit(i)` for each box that something inside `caster` could shade.
    template <class Visit>
    void for_each_behind(const Box& caster, Visit&& visit) const {
        constexpr int batch = 64;
        const glm::vec3 low = caster.low;
        const glm::vec3 high = caster.high;
        for (int first = 0; first < std::ssize(packets); first += batch) {
            const int count = std::min(batch, int(packets.size()) - first);
            std::array<float, batch> gaps;
            int hits = 0;
            for (int i = 0; i < count; ++i) {
                const float gap_x = std::max(left[first + i] - high.x, low.x - right[first + i]);
                const float gap_y = std::max(bottom[first + i] - high.y, low.y - top[first + i]);
                gaps[i] = std::max(std::max(gap_x, gap_y), back[first + i] - high.z);
                hits += gaps[i] <= 0 ? 1 : 0;
            }
            std::array<int, batch> found;
            for (int i = 0, next = 0; next < hits; ++i) {
                found[next] = first + i;
                next += gaps[i] <= 0 ? 1 : 0;
            }
            std::for_each_n(found.begin(), hits, visit);
        }
    }
};

/// The receivers behind a solid that has only a few, side by side. This spares each of its
/// triangles the search for packets, and most of their lanes.
class FewReceivers {
public:
    /// Takes those that are behind the box and have more than `share` of their light. Returns false
    /// if they are too many.
    bool gather(std::span<Packet* const> packets, const Box& box, float share) {
        count_ = 0;
        for (Packet* packet : packets) {
            std::array<std::uint8_t, Packet::size> is_behind;
            mark_behind(*packet, Packet::size, box, share, is_behind);
            for (int first = 0; first < Packet::size; first += 8) {
                // Most groups of eight have none.
                if (std::uint64_t group = 0;
                    std::memcpy(&group, &is_behind[first], 8), group == 0) {
                    continue;
                }
                for (int i = first; i < first + 8; ++i) {
                    homes_[count_] = {packet, i};
                    count_ += is_behind[i];
                }
                if (count_ > Packet::size - 8) {
                    return false;
                }
            }
        }
        for (int i = 0; i < count_; ++i) {
            const auto [home, lane] = homes_[i];
            packet.x[i] = home->x[lane];
            packet.y[i] = home->y[lane];
            packet.z[i] = home->z[lane];
            packet.passing[i] = home->passing[lane];
        }
        for (int i = count_; i < count_ + 8; ++i) {
            packet.x[i] = packet.y[i] = packet.z[i] = packet.passing[i] = no_value;
        }
        return true;
    }

    /// They fill whole vectors.
    int lanes() const { return (count_ + 7) / 8 * 8; }

    bool is_any_behind(const Box& box, float share) const {
        std::array<std::int32_t, Packet::size> is_behind;
        return mark_behind(packet, lanes(), box, share, is_behind);
    }

    void put_back() const {
        for (int i = 0; i < count_; ++i) {
            homes_[i].first->passing[homes_[i].second] = packet.passing[i];
        }
    }

    Packet packet;

private:
    template <class Marks>
    static bool mark_behind(const Packet& from, int count, const Box& box, float share,
                            Marks& marks) {
        const glm::vec3 low = box.low;
        const glm::vec3 high = box.high;
        int any = 0;
        for (int i = 0; i < count; ++i) {
            const int mark = int(from.x[i] >= low.x) & int(from.x[i] <= high.x) &
                             int(from.y[i] >= low.y) & int(from.y[i] <= high.y) &
                             int(from.z[i] <= high.z) & int(from.passing[i] > share);
            marks[i] = mark;
            any |= mark;
        }
        return any != 0;
    }

    int count_ = 0;
    std::array<std::pair<Packet*, int>, Packet::size> homes_;
};

}  // namespace cesium_terrain
