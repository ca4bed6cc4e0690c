// Joins building parts to their outlines.
#pragma once

#include <span>
#include <string_view>

#include "core/city/grounding.hpp"

namespace cesium_terrain {

/// The buildings of one layer, and the name of its file.
struct FileBuildings {
    std::string_view name;
    std::span<GroundedBatch> batches;
};

/// Leaves of each outline what its parts do not cover. Parts take their outline's ground, so that
/// they stack, and its height if they have none.
///
/// A part's outline is the one that it names, or else the smallest around it in its own file. In a
/// file of parts alone, it may be one of another file with which the part shares a corner.
void cut_parts_out_of_outlines(std::span<const FileBuildings> files, double default_height_m,
                               const Workers& workers);

}  // namespace cesium_terrain
