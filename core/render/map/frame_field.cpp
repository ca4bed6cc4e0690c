#include "core/render/map/frame_field.hpp"

#include "core/base/vectorize.hpp"

namespace cesium_terrain {
namespace {

constexpr int spacing = 16;
constexpr int nodes_per_side = batch_size / spacing + 1;

/// Whether shading with one frame or the other differs by under a quarter of a grey level.
bool are_alike(const GroundFrame& a, const GroundFrame& b) {
    constexpr double tolerance = 1e-3;
    const glm::dmat2 change = glm::inverse(a.metres_per_pixel) * b.metres_per_pixel - glm::dmat2(1);
    return glm::length(change[0]) < tolerance && glm::length(change[1]) < tolerance &&
           glm::distance(a.axes[2], b.axes[2]) < tolerance;
}

glm::vec4 samples_per_metre(const GroundFrame& frame) {
    const glm::dmat2 inverse = glm::inverse(frame.metres_per_pixel);
    return {inverse[0], inverse[1]};
}

/// Calls `visit(x, value)` along row `y` with the nodes' values interpolated; one node is constant.
template <class Visit>
void along_row(const Grid<glm::vec4>& nodes, int y, Visit&& visit) {
    if (nodes.size() == 1) {
        const glm::vec4 value = nodes.at(0, 0);
        for (int x = 0; x < batch_size; ++x) {
            visit(x, value);
        }
        return;
    }
    const auto in_row = [&](int node) {
        return glm::mix(nodes.at(node, y / spacing), nodes.at(node, y / spacing + 1),
                        float(y % spacing) / spacing);
    };
    for (int node = 0; node + 1 < nodes_per_side; ++node) {
        const glm::vec4 first = in_row(node);
        const glm::vec4 step = (in_row(node + 1) - first) / float(spacing);
        for (int x = 0; x < spacing; ++x) {
            visit(node * spacing + x, first + step * float(x));
        }
    }
}

}  // namespace

FrameField::FrameField(const GroundGeometry& geometry, const SampleWindow& window) {
    const auto frames = [&](int count) {
        const double apart = double(batch_size) / (count - 1);
        Grid<GroundFrame> found =
            geometry.frames({window.origin, window.step * apart, count, count});
        for (GroundFrame& frame : found) {
            frame = frame.scaled(window.step);
        }
        return found;
    };
    const Grid<GroundFrame> few = frames(3);
    centre_ = few.at(1, 1);
    if (std::ranges::all_of(few, [this](const GroundFrame& f) { return are_alike(centre_, f); })) {
        samples_per_metre_ = {1, 1, samples_per_metre(centre_)};
        return;
    }
    // Nodes off the globe, or on a pole, take the frame of the nearest one that is valid.
    const Grid<GroundFrame> found = frames(nodes_per_side);
    nodes_ = found;
    samples_per_metre_ = {nodes_per_side, nodes_per_side};
    for (int i = 0; i < int(found.size()); ++i) {
        int nearest = found.data()[i].is_valid() ? 0 : std::numeric_limits<int>::max();
        for (int j = 0; nearest > 0 && j < int(found.size()); ++j) {
            const int dx = i % nodes_per_side - j % nodes_per_side;
            const int dy = i / nodes_per_side - j / nodes_per_side;
            if (dx * dx + dy * dy < nearest && found.data()[j].is_valid()) {
                nearest = dx * dx + dy * dy;
                nodes_.data()[i] = found.data()[j];
            }
        }
        nodes_.data()[i] = nodes_.data()[i].is_valid() ? nodes_.data()[i] : GroundFrame{};
        samples_per_metre_.data()[i] = samples_per_metre(nodes_.data()[i]);
    }
    centre_ = nodes_.at(nodes_per_side / 2, nodes_per_side / 2);
}

VECTORIZED void FrameField::normals(int y, const float* slope_x, const float* slope_y,
                                    VectorBatch& normals) const {
    along_row(samples_per_metre_, y, [&](int x, const glm::vec4& per_metre) {
        const float east = slope_x[x] * per_metre.x + slope_y[x] * per_metre.y;
        const float north = slope_x[x] * per_metre.z + slope_y[x] * per_metre.w;
        const float scale = 1 / std::sqrt(east * east + north * north + 1);
        set(normals, x, {-east * scale, -north * scale, scale});
    });
}

Grid<glm::vec4> FrameField::sun_at_nodes(const Sun& sun) const {
    if (nodes_.size() == 0 || !sun.is_true()) {
        return {1, 1, glm::vec4(sun.seen_from(centre_.axes), 0)};
    }
    Grid<glm::vec4> suns(nodes_per_side, nodes_per_side);
    std::ranges::transform(nodes_, suns.begin(), [&](const GroundFrame& frame) {
        return glm::vec4(sun.seen_from(frame.axes), 0);
    });
    return suns;
}

VECTORIZED void FrameField::sun_along(const Grid<glm::vec4>& at_nodes, int y, VectorBatch& to_sun) {
    along_row(at_nodes, y, [&](int x, const glm::vec4& direction) { set(to_sun, x, direction); });
}

}  // namespace cesium_terrain
