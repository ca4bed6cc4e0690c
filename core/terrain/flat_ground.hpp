// The height field of level ground without end.
#pragma once

#include "core/terrain/height_field.hpp"

namespace cesium_terrain {

class FlatGround final : public HeightField {
public:
    explicit FlatGround(float height_m) : height_m_(height_m) {}

    LargeVector<double> precise_heights_at(LargeVector<Vec2> points,
                                           const Workers& /*workers*/) const override {
        return LargeVector<double>(points.size(), height_m_);
    }
    SourceWindow source_window(const SampleWindow& window) const override {
        constexpr int side = 2 * SourceWindow::margin + 1;
        const SampleWindow nodes = SourceWindow().nodes_of(window);
        return {{Grid<float>(side, side, height_m_)},
                {nodes.width, nodes.height, Vec2(SourceWindow::margin)}};
    }
    Box bounds() const override { return {}; }
    float highest_m() const override { return height_m_; }
    double post_spacing() const override { return infinity; }

private:
    float height_m_;
};

}  // namespace cesium_terrain
