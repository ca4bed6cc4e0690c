#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/render/geometry.hpp"

namespace cesium_terrain {

/// Finds, among many boxes, those that pass a test which any box around them would pass too.
class BoxTree {
public:
    BoxTree() = default;
    explicit BoxTree(std::span<const Box> boxes);

    /// Calls `visit(index)` for each box that `test(box)` accepts, in a fixed order.
    template <class Test, class Visit>
    void search(Test&& test, Visit&& visit) const {
        for (std::size_t i = 0; i < nodes_.size();) {
            const Node& node = nodes_[i];
            const bool accepted = test(node.box);
            if (accepted && node.subtree_end == i + 1) {
                visit(node.item);
            }
            i = accepted ? i + 1 : node.subtree_end;
        }
    }

private:
    /// In depth-first order, so that a node's descendants follow it.
    struct Node {
        Box box;
        std::uint32_t subtree_end = 0;
        std::uint32_t item = 0;
    };
    struct Item {
        glm::vec2 centre;
        std::uint32_t index;
    };

    Box add_subtree(std::span<const Box> boxes, std::span<Item> items);

    std::vector<Node> nodes_;
};

}  // namespace cesium_terrain
