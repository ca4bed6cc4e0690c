#include "core/formats/palette.hpp"

#include <glm/glm.hpp>

#include <cmath>
#include <functional>
#include <numeric>

namespace cesium_terrain {
namespace {

/// Colour space is cut into cells of so many bits along each axis.
constexpr int bits = 7;
constexpr int dropped = 8 - bits;

std::size_t cell_of(glm::ivec3 colour) {
    return std::size_t(((colour.x >> dropped << bits) + (colour.y >> dropped)) << bits) +
           (colour.z >> dropped);
}

int squared_distance(const Palette::Entry& entry, glm::ivec3 colour) {
    const glm::ivec3 apart = glm::ivec3(entry[0], entry[1], entry[2]) - colour;
    return apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
}

struct WeightedColour {
    glm::vec3 colour;
    float weight;
};

/// Some of the colours, which will share an entry.
struct Cluster {
    std::span<WeightedColour> members;
    glm::vec3 mean{0};
    glm::vec3 scatter{0};  ///< The weighted squares of their distances from the mean.

    explicit Cluster(std::span<WeightedColour> colours) : members(colours) {
        glm::dvec4 sum(0, 0, 0, 1e-9);
        for (const auto& [colour, weight] : members) {
            sum += glm::dvec4(colour, 1) * double(weight);
        }
        mean = glm::dvec3(sum) / sum.w;
        for (const auto& [colour, weight] : members) {
            scatter += (colour - mean) * (colour - mean) * weight;
        }
    }

    float error() const { return members.size() > 1 ? scatter.x + scatter.y + scatter.z : 0; }
};

/// A colour counts by the root of its pixels, so that small things keep their own.
std::vector<WeightedColour> colours_in(const Image& image) {
    const auto& [red, green, blue] = image;
    std::vector<std::uint32_t> codes;
    for (std::size_t i = 0; i < red.size(); i += red.size() / 100'000 | 1) {
        codes.push_back(red.data()[i] << 16 | green.data()[i] << 8 | blue.data()[i]);
    }
    std::ranges::sort(codes);
    std::vector<WeightedColour> colours;
    for (auto code = codes.begin(); code != codes.end();) {
        const auto end = std::upper_bound(code, codes.end(), *code);
        colours.push_back(
            {{*code >> 16, *code >> 8 & 255, *code & 255}, std::sqrt(float(end - code))});
        code = end;
    }
    return colours;
}

}  // namespace

void Palette::fit(const Image& image) {
    // The cluster with the most error is halved along its longest axis, again and again (Wan,
    // Prusinkiewicz and Wong, 1990).
    std::vector<WeightedColour> colours = colours_in(image);
    std::vector<Cluster> clusters = {Cluster(colours)};
    while (clusters.size() < size) {
        Cluster& worst = *std::ranges::max_element(clusters, {}, &Cluster::error);
        if (worst.error() == 0) {
            break;
        }
        const glm::vec3 scatter = worst.scatter;
        const int axis = scatter.x > std::max(scatter.y, scatter.z) ? 0
                         : scatter.y > scatter.z                    ? 1
                                                                    : 2;
        const auto upper = std::ranges::partition(worst.members, [&](const WeightedColour& own) {
            return own.colour[axis] <= worst.mean[axis];
        });
        worst = Cluster(worst.members.first(worst.members.size() - upper.size()));
        clusters.emplace_back(std::span(upper.begin(), upper.end()));
    }
    double error_if_kept = 0;
    for (std::size_t i = 0; i < colours.size() && !nearest_.empty(); ++i) {
        const glm::ivec3 own = colours[i].colour;
        error_if_kept +=
            colours[i].weight * squared_distance(entries_[nearest_to(own.x, own.y, own.z)], own);
    }
    const double error_if_new = std::transform_reduce(clusters.begin(), clusters.end(), 0.0,
                                                      std::plus(), std::mem_fn(&Cluster::error));
    if (!nearest_.empty() && error_if_kept < 1.5 * error_if_new) {
        return;
    }
    nearest_.assign(std::size_t{1} << 3 * bits, -1);
    for (std::size_t i = 0; i < size; ++i) {
        const glm::vec3 mean = glm::round(clusters[i % clusters.size()].mean);
        entries_[i] = {std::uint8_t(mean.x), std::uint8_t(mean.y), std::uint8_t(mean.z)};
    }
}

std::uint8_t Palette::nearest_to(int red, int green, int blue) {
    const glm::ivec3 wanted = glm::clamp(glm::ivec3(red, green, blue), 0, 255) >> dropped
                                                                                      << dropped;
    std::int16_t& nearest = nearest_[cell_of(wanted)];
    if (nearest < 0) {
        const auto distance = [&](const Entry& entry) {
            return squared_distance(entry, wanted + 1);
        };
        nearest = std::int16_t(std::ranges::min_element(entries_, {}, distance) - entries_.begin());
    }
    return std::uint8_t(nearest);
}

void Palette::map_row(const Image& image, int y, std::span<std::uint8_t> indices) {
    constexpr std::array<int, 16> bayer = {0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5};
    for (int x = 0; x < std::ssize(indices); ++x) {
        const glm::ivec3 own(image[0].at(x, y), image[1].at(x, y), image[2].at(x, y));
        indices[x] = nearest_to(own.x, own.y, own.z);
        // A colour that the palette has stays plain.
        if (const int nudge = bayer[y % 4 * 4 + x % 4] / 2 - 3;
            squared_distance(entries_[indices[x]], own) > 3) {
            indices[x] = nearest_to(own.x + nudge, own.y + nudge, own.z + nudge);
        }
    }
}

}  // namespace cesium_terrain
