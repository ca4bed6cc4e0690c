// Which part of a write one run does, when several processes or machines share the work.
#pragma once

#include <cstddef>

namespace cesium_terrain {

struct Shard {
    enum class Kind { whole, one_of_many, finish };

    Kind kind = Kind::whole;
    std::size_t index = 0;  ///< From 0.
    std::size_t count = 1;
};

}  // namespace cesium_terrain
