"""Sets of tiles as producers lay them out, and where they lie."""

from support.tilesets import block, tile_to_degrees, with_ancestors


def padded(tiles):
    """With ancestors, and all the siblings of each but the deepest, as CesiumLab writes them."""
    deepest = max(z for z, _, _ in tiles)
    quads = [block(z, x & ~1, y & ~1, 2, 2) for z, x, y in with_ancestors(tiles) if 0 < z < deepest]
    return sorted({*with_ancestors(tiles), *(tile for quad in quads for tile in quad)})


def box_of(z, x, y, columns, rows):
    """West, south, east and north of a block of geographic tiles."""
    corners = [*tile_to_degrees(z, x, y), *tile_to_degrees(z, x + columns, y + rows)]
    return [float(side) for side in corners]
