#include "core/render/lattice.hpp"

#include "core/base/vectorize.hpp"

namespace cesium_terrain {
namespace {

/// Copies the values of the four nodes from each of `firsts` on.
template <class Value>
void gather(const Grid<Value>& values, std::span<const int> firsts,
            std::array<std::array<Value, batch_size>, 4>& around) {
    const int width = values.width();
    for (std::size_t i = 0; i < firsts.size(); ++i) {
        const Value* first = values.data() + firsts[i];
        around[0][i] = first[0];
        around[1][i] = first[1];
        around[2][i] = first[width];
        around[3][i] = first[width + 1];
    }
}

VECTORIZED void weigh(const PictureLattice& lattice, const LatticeBatch& places,
                      std::array<int, batch_size>& firsts, std::array<FloatBatch, 4>& weights) {
    const int count = places.count;
    const glm::ivec2 size = lattice.size();
    FloatBatch across;
    FloatBatch down;
    for (int i = 0; i < count; ++i) {
        const int x = std::clamp(int(places.x[i]), 0, size.x - 2);
        const int y = std::clamp(int(places.y[i]), 0, size.y - 2);
        firsts[i] = y * size.x + x;
        across[i] = places.x[i] - float(x);
        down[i] = places.y[i] - float(y);
    }
    // No node may count for nothing, since it may be the only one on the face.
    for (int i = 0; i < count; ++i) {
        across[i] = std::min(0.98F, std::max(0.02F, across[i]));
        down[i] = std::min(0.98F, std::max(0.02F, down[i]));
    }
    std::array<std::array<FaceKey, batch_size>, 4> faces;
    gather(lattice.faces, std::span(firsts).first(count), faces);
#pragma omp simd
    for (int i = 0; i < count; ++i) {
        const auto kinship = [&](int node) {
            return select(-int(faces[node][i] == places.faces[i]), 1.0F, stranger_weight);
        };
        const float north_west = (1 - across[i]) * (1 - down[i]) * kinship(0);
        const float north_east = across[i] * (1 - down[i]) * kinship(1);
        const float south_west = (1 - across[i]) * down[i] * kinship(2);
        const float south_east = across[i] * down[i] * kinship(3);
        const float scale = 1 / (north_west + north_east + south_west + south_east);
        weights[0][i] = north_west * scale;
        weights[1][i] = north_east * scale;
        weights[2][i] = south_west * scale;
        weights[3][i] = south_east * scale;
    }
}

}  // namespace

LatticeBlend::LatticeBlend(const PictureLattice& lattice, const LatticeBatch& places)
    : count_(places.count) {
    weigh(lattice, places, firsts_, weights_);
}

VECTORIZED void LatticeBlend::apply(const Grid<float>& values, FloatBatch& blended) const {
    std::array<FloatBatch, 4> around;
    gather(values, std::span(firsts_).first(count_), around);
    for (int i = 0; i < count_; ++i) {
        blended[i] = around[0][i] * weights_[0][i] + around[1][i] * weights_[1][i] +
                     around[2][i] * weights_[2][i] + around[3][i] * weights_[3][i];
    }
}

}  // namespace cesium_terrain
