// Where a mesh's header says that its tile lies, for when there is no layer.json to say it.
#pragma once

#include "core/formats/mesh_format.hpp"
#include "core/formats/path_template.hpp"

namespace cesium_terrain {

struct MeshPlace {
    Tiling tiling;
    RowOrder row_order = RowOrder::from_south;
    TileKey key;
};

/// The reading of a file's numbers that puts the tile where its header says it is, if any does.
std::optional<MeshPlace> place_by_numbers(const QuantizedMesh::Header& header,
                                          const TileNumbers& numbers);

/// The one tile of either tiling that has the header's centre and size, if that settles it.
std::optional<MeshPlace> place_by_header(const QuantizedMesh::Header& header);

}  // namespace cesium_terrain
