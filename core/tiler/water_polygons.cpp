#include "core/tiler/water_polygons.hpp"

namespace cesium_terrain {

WaterPolygons::WaterPolygons(const std::vector<Ring>& rings, const Workers& workers) {
    std::vector<Box> boxes;
    for (const auto& [corners, is_hole] : rings) {
        double area = 0;
        for (std::size_t i = 1; i + 1 < corners.size(); ++i) {
            area += twice_area(corners[0], corners[i], corners[i + 1]);
        }
        const int turn = (area > 0) == is_hole ? 1 : -1;
        const double east_end = box_of(corners).high.x;
        for (std::size_t i = 0; i < corners.size(); ++i) {
            const Vec2 from = corners[i];
            const Vec2 to = corners[(i + 1) % corners.size()];
            if (from.y != to.y) {
                edges_.push_back(from.y < to.y ? Edge{from, to, turn} : Edge{to, from, -turn});
                boxes.push_back(
                    {Vec3(glm::min(from, to), 0), Vec3(east_end, std::max(from.y, to.y), 0)});
            }
        }
    }
    tree_ = BoxTree(boxes, workers);
}

Bytes WaterPolygons::mask_of(const TileKey& key) const {
    constexpr int side = water_mask_side;
    const Vec2 corner = Vec2(key.x, key.y) / tiles_per_root(key.level);
    const double pixels_per_root = tiles_per_root(key.level) * side;
    const Box area{Vec3(corner, 0), Vec3(corner + side / pixels_per_root, 0)};
    const auto first_past = [](double place) {
        return int(std::clamp<double>(std::ceil(place - 0.5), 0, side));
    };
    Grid<int> steps;
    tree_.search([&](const Box& box) { return box.overlaps_in_plan(area); },
                 [&](std::uint32_t i, const Box&) {
                     if (steps.size() == 0) {
                         steps = {side + 1, side};
                     }
                     const Vec2 north = (edges_[i].north - corner) * pixels_per_root;
                     const Vec2 south = (edges_[i].south - corner) * pixels_per_root;
                     for (int y = first_past(north.y); y < first_past(south.y); ++y) {
                         const double x =
                             std::lerp(north.x, south.x, (y + 0.5 - north.y) / (south.y - north.y));
                         steps.at(first_past(x), y) += edges_[i].winding;
                     }
                 });
    Bytes mask(steps.size() == 0 ? 1 : side * side);
    for (int y = 0; y < steps.height(); ++y) {
        for (int x = 0, inside = 0; x < side; ++x) {
            inside += steps.at(x, y);
            mask[y * side + x] = inside > 0 ? 255 : 0;
        }
    }
    return shortened_mask(std::move(mask));
}

}  // namespace cesium_terrain
