#include "core/light/sensors.hpp"

#include <array>

#include "core/base/vectorize.hpp"

namespace cesium_terrain {
namespace {

/// Sensors are grouped by squares of so many pixels, which each have one ground frame.
constexpr int square_bits = 8;
constexpr std::size_t largest_block = 8192;

glm::ivec2 square_of(const Sensor& sensor, int bits = square_bits) {
    return glm::ivec2(glm::floor(Vec2(sensor.place))) >> bits;
}

/// The sensors' indices by square, and within each along a Z-order curve.
std::vector<std::uint32_t> in_spatial_order(std::span<const Sensor> sensors) {
    std::vector<std::array<std::int32_t, 4>> keys(sensors.size());
    for (std::size_t i = 0; i < sensors.size(); ++i) {
        const glm::ivec2 pixel = glm::floor(Vec2(sensors[i].place));
        std::int32_t curve = 0;
        for (int bit = 0; bit < square_bits; ++bit) {
            curve |= (pixel.x >> bit & 1) << 2 * bit | (pixel.y >> bit & 1) << (2 * bit + 1);
        }
        keys[i] = {square_of(sensors[i]).y, square_of(sensors[i]).x, curve, std::int32_t(i)};
    }
    std::ranges::sort(keys);
    std::vector<std::uint32_t> order(keys.size());
    std::ranges::transform(keys, order.begin(), [](const auto& key) { return key.back(); });
    return order;
}

/// Some sensors of one square, laid out as a block of receivers.
class SensorBlock {
public:
    SensorBlock(std::span<const Sensor> sensors, std::span<const std::uint32_t> indices,
                const GroundGeometry& geometry)
        : indices_(indices),
          origin_((Vec2(square_of(sensors[indices.front()])) + 0.5) * double(1 << square_bits), 0),
          frame_(geometry.frame_at(origin_)) {
        const int rows =
            (int(indices.size() - 1) / (width * receiver_multiple) + 1) * receiver_multiple;
        places_.fill({width, rows, no_value});
        normals_.fill({width, rows});
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const Sensor& sensor = sensors[indices[i]];
            for (int axis = 0; axis < 3; ++axis) {
                places_[axis].data()[slot_of(i)] = float(sensor.place[axis] - origin_[axis]);
                normals_[axis].data()[slot_of(i)] = float(sensor.normal[axis]);
            }
        }
    }

    void receive(std::span<const Beam> beams, Incidence incidence, const Surroundings& surroundings,
                 std::vector<std::vector<Received>>& results) const {
        const Receivers receivers{places_[0].view(), places_[1].view(),
                                  places_[2].view(), origin_,
                                  Vec3(1),           glm::dmat3(frame_.metres_per_pixel)};
        Grid<float> shared(width, places_[0].height());
        Grid<float> own = shared;
        std::vector<std::vector<Received>> sums(results.size(),
                                                std::vector<Received>(shared.size()));
        for (const Beam& beam : beams) {
            const LightRay ray{beam.sun.seen_from(frame_.axes), beam.sun.in_leaf()};
            if (ray.to_light.z <= 0 || !face(ray.to_light, incidence, shared)) {
                continue;
            }
            surroundings.shared.attenuate(receivers, ray, shared.view());
            for (std::size_t state = 0; state < sums.size(); ++state) {
                std::ranges::copy(shared, own.begin());
                if (const Casters* casters = surroundings.states[state]) {
                    casters->attenuate(receivers, ray, own.view());
                }
                add(beam, own, sums[state]);
            }
        }
        for (std::size_t state = 0; state < sums.size(); ++state) {
            for (std::size_t i = 0; i < indices_.size(); ++i) {
                results[state][indices_[i]] = sums[state][slot_of(i)];
            }
        }
    }

private:
    static constexpr int width = receiver_multiple;

    /// Each run of 64 sensors fills a square of the block, so that near ones stay near.
    static std::size_t slot_of(std::size_t i) {
        static_assert(width == 16);
        return i / 128 * 128 + i % 64 / 8 * width + i / 64 % 2 * 8 + i % 8;
    }

    /// Sets the light that each would get in the open. Returns whether any would.
    VECTORIZED bool face(glm::vec3 to_light, Incidence incidence, Grid<float>& light) const {
        int facing = 0;
        for (std::size_t i = 0; i < light.size(); ++i) {
            const float cosine = normals_[0].data()[i] * to_light.x +
                                 normals_[1].data()[i] * to_light.y +
                                 normals_[2].data()[i] * to_light.z;
            light.data()[i] = cosine <= 0 ? 0 : incidence == Incidence::any ? 1 : cosine;
            facing |= int(cosine > 0);
        }
        return facing != 0;
    }

    static void add(const Beam& beam, const Grid<float>& light, std::vector<Received>& sums) {
        const double half_step_s = beam.weight * 1800;
        for (std::size_t i = 0; i < light.size(); ++i) {
            Received& own = sums[i];
            const bool is_lit = light.data()[i] >= 0.5F;
            own.sum += beam.weight * light.data()[i];
            own.first_unix_s =
                std::min(own.first_unix_s, is_lit ? beam.unix_s - half_step_s : infinity);
            own.last_unix_s =
                std::max(own.last_unix_s, is_lit ? beam.unix_s + half_step_s : -infinity);
        }
    }

    std::span<const std::uint32_t> indices_;
    Vec3 origin_;
    GroundFrame frame_;
    std::array<Grid<float>, 3> places_;
    std::array<Grid<float>, 3> normals_;
};

}  // namespace

std::vector<std::vector<Received>> receive(std::span<const Sensor> sensors,
                                           std::span<const Beam> beams, Incidence incidence,
                                           const Surroundings& surroundings,
                                           const Context& context) {
    const std::vector<std::uint32_t> order = in_spatial_order(sensors);
    std::vector<std::span<const std::uint32_t>> blocks;
    const auto end_of_square = [&](std::size_t first, int bits) {
        std::size_t end = first;
        while (end < std::min(order.size(), first + largest_block) &&
               square_of(sensors[order[end]], bits) == square_of(sensors[order[first]], bits)) {
            ++end;
        }
        return end;
    };
    for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
        // The terrain's work grows with a block's area, so a few sensors are taken in small groups.
        constexpr std::size_t few = 16;
        end = end_of_square(first, square_bits);
        end = end - first <= few ? end_of_square(first, square_bits - 3) : end;
        blocks.push_back(std::span(order).subspan(first, end - first));
    }
    std::vector<std::vector<Received>> results(surroundings.states.size(),
                                               std::vector<Received>(sensors.size()));
    context.progress.for_each(context.workers(), blocks.size(), [&](std::size_t i) {
        SensorBlock(sensors, blocks[i], surroundings.geometry)
            .receive(beams, incidence, surroundings, results);
    });
    return results;
}

}  // namespace cesium_terrain
