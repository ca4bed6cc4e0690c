#include "core/render/box_tree.hpp"

#include <algorithm>

namespace cesium_terrain {

BoxTree::BoxTree(std::span<const Box> boxes) {
    std::vector<Item> items(boxes.size());
    for (std::uint32_t i = 0; i < boxes.size(); ++i) {
        items[i] = {glm::vec2(boxes[i].centre()), i};
    }
    if (!items.empty()) {
        nodes_.reserve(boxes.size() * 3 / 2);
        add_subtree(boxes, items);
    }
}

Box BoxTree::add_subtree(std::span<const Box> boxes, std::span<Item> items) {
    constexpr std::size_t leaves_per_node = 8;
    const std::size_t own = nodes_.size();
    nodes_.emplace_back();
    Box box;
    if (items.size() == 1) {
        box = boxes[items.front().index];
    } else if (items.size() <= leaves_per_node) {
        for (Item& item : items) {
            box.add(add_subtree(boxes, {&item, 1}));
        }
    } else {
        Box centres;
        for (const Item& item : items) {
            centres.add(Vec3(item.centre, 0));
        }
        const int axis = centres.size().x > centres.size().y ? 0 : 1;
        const std::size_t half = items.size() / 2;
        std::nth_element(
            items.begin(), items.begin() + std::ptrdiff_t(half), items.end(),
            [axis](const Item& a, const Item& b) { return a.centre[axis] < b.centre[axis]; });
        box = add_subtree(boxes, items.first(half));
        box.add(add_subtree(boxes, items.subspan(half)));
    }
    nodes_[own] = {box, std::uint32_t(nodes_.size()), items.front().index};
    return box;
}

}  // namespace cesium_terrain
