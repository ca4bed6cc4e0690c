// Turns footprints and models into solids that stand on a height field.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/workers.hpp"
#include "core/city/building_batch.hpp"
#include "core/city/building_colours.hpp"
#include "core/city/raised_cells.hpp"
#include "core/city/solids.hpp"
#include "core/terrain/height_field.hpp"

namespace cesium_terrain {

/// What becomes of a solid's own Z.
enum class Grounding {
    check,  ///< It is kept, but a layer that would mostly be buried or float is refused.
    clamp,  ///< Each solid is set on its lowest ground.
    keep,
    stand  ///< For level ground without a height of its own: see stand_on_level_ground().
};

struct PlacementOptions {
    double default_height_m = 9;
    Grounding grounding = Grounding::check;
    double z_offset_m = 0;

    BuildingColours colours;

    /// As in GroundFrame. Roofs are shaped in metres.
    glm::dmat2 metres_per_pixel{1};

    /// If this is set, footprints without a height get the median of its heights over them.
    const HeightRaster* heights = nullptr;
};

/// What became of the buildings.
struct BuildingCounts {
    std::size_t drawn = 0;
    std::size_t default_height = 0;
    std::size_t measured = 0;      ///< Those whose height comes from PlacementOptions::heights.
    std::size_t out_of_reach = 0;  ///< Features too far from the map to be read.
    std::map<std::string, std::size_t> skipped;  ///< By reason.
    std::map<std::string, std::string> doubts;   ///< About the heights of solids, by file.

    void add(const BuildingCounts& other);

    /// "12 buildings drawn, 3 with the default height; 2 skipped (2 off the terrain)".
    std::string summary() const;
};

/// The buildings of one layer of a file.
struct BuildingGroup {
    std::string name;  ///< The file's, which its other layers share.
    std::vector<BuildingBatch> batches;
};

/// Stands buildings, given in the scene's coordinates, on the terrain.
void place_buildings(std::vector<BuildingGroup> groups, const HeightField& terrain,
                     const PlacementOptions& options, const Workers& workers, Solids& solids,
                     BuildingCounts& counts);

}  // namespace cesium_terrain
