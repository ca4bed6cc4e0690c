#include "core/geo/box_tree.hpp"

#include <array>

namespace cesium_terrain {
namespace {

constexpr std::size_t leaves_per_node = 8;

std::size_t nodes_for(std::size_t items) {
    if (items <= leaves_per_node) {
        return items + (items > 1 ? 1 : 0);
    }
    const std::size_t first_half = nodes_for(items / 2);
    return 1 + first_half + (items % 2 == 0 ? first_half : nodes_for(items / 2 + 1));
}

}  // namespace

BoxTree::BoxTree(std::span<const Box> boxes, const Workers& workers)
    : nodes_(nodes_for(boxes.size())) {
    LargeVector<Item> items(boxes.size());
    for (std::uint32_t i = 0; i < boxes.size(); ++i) {
        items[i] = {glm::vec2(boxes[i].centre()), i};
    }
    if (!items.empty()) {
        set_subtree(0, boxes, items, workers);
    }
}

void BoxTree::set_subtree(std::size_t root, std::span<const Box> boxes, std::span<Item> items,
                          const Workers& workers) {
    Node& node = nodes_[root];
    if (items.size() <= leaves_per_node) {
        std::size_t leaf = root + (items.size() > 1 ? 1 : 0);
        for (const Item& item : items) {
            nodes_[leaf] = {boxes[item.index], std::uint32_t(leaf + 1), item.index};
            node.box.add(boxes[item.index]);
            node.subtree_end = std::uint32_t(++leaf);
        }
        return;
    }
    Box centres;
    for (const Item& item : items) {
        centres.add(Vec3(item.centre, 0));
    }
    const int axis = centres.size().x > centres.size().y ? 0 : 1;
    const std::size_t half = items.size() / 2;
    std::nth_element(
        items.begin(), items.begin() + std::ptrdiff_t(half), items.end(),
        [axis](const Item& a, const Item& b) { return a.centre[axis] < b.centre[axis]; });
    const std::array children{root + 1, root + 1 + nodes_for(half)};
    const auto set_child = [&](std::size_t i) {
        set_subtree(children[i], boxes, i == 0 ? items.first(half) : items.subspan(half), workers);
    };
    if (constexpr std::size_t worth_a_thread = 8192; items.size() > worth_a_thread) {
        workers.for_each(2, set_child);
    } else {
        set_child(0);
        set_child(1);
    }
    node.box = nodes_[children[0]].box;
    node.box.add(nodes_[children[1]].box);
    node.subtree_end = nodes_[children[1]].subtree_end;
}

}  // namespace cesium_terrain
