// A bounding volume hierarchy, which finds among many boxes the few that pass a test.
#pragma once

#include "core/base/large_vector.hpp"
#include "core/base/workers.hpp"
#include "core/geo/geometry.hpp"

namespace cesium_terrain {

class BoxTree {
public:
    BoxTree() = default;
    BoxTree(std::span<const Box> boxes, const Workers& workers);

    Box bounds() const { return nodes_.empty() ? Box() : nodes_.front().box; }

    /// Calls `visit(index, box)` for each box that `test(box)` accepts, in a fixed order. The
    /// test must also accept any box around one that it accepts.
    template <class Test, class Visit>
    void search(Test&& test, Visit&& visit) const {
        for (std::size_t i = 0; i < nodes_.size();) {
            const Node& node = nodes_[i];
            const bool accepted = test(node.box);
            if (accepted && node.subtree_end == i + 1) {
                visit(node.item, node.box);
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

    /// Fills the nodes from `root` on.
    void set_subtree(std::size_t root, std::span<const Box> boxes, std::span<Item> items,
                     const Workers& workers);

    LargeVector<Node> nodes_;
};

}  // namespace cesium_terrain
