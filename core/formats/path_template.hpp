// Turns a tile's numbers into the path of its file, and a path back into numbers.
#pragma once

#include "core/formats/manifest.hpp"

namespace cesium_terrain {

/// The numbers in a tile's file name, as far as they are known.
struct TileNumbers {
    std::optional<std::int64_t> z;
    std::optional<std::int64_t> x;
    std::optional<std::int64_t> y;

    static TileNumbers of(const TileKey& key, RowOrder row_order);

    /// Which of `count` templates Cesium uses for this tile.
    std::size_t template_index(std::size_t count) const { return (*z + *x + *y) % count; }

    /// The tile, if all three are known and name one in the grid.
    std::optional<TileKey> key(const Tiling& tiling, RowOrder row_order) const;
};

/// A URL template such as "{z}/{x}/{y}.terrain?v={version}", read as the relative file path that a
/// static web server would look up.
class PathTemplate {
public:
    explicit PathTemplate(std::string_view url_template, std::string_view version = "");

    /// The number of folder names plus one for the file's.
    std::size_t depth() const { return names_.size(); }

    /// The whole path. All three numbers are known.
    std::string expand(const TileNumbers& numbers) const;

    /// The name at `index` in the path, if `numbers` settle it.
    std::optional<std::string> expand_name(std::size_t index, const TileNumbers& numbers) const;

    /// `known` plus the numbers in `name`, if that name fits at `index` in the path.
    std::optional<TileNumbers> match_name(std::size_t index, std::string_view name,
                                          TileNumbers known) const;

    /// The numbers in the last depth() of `names`, if they fit.
    std::optional<TileNumbers> match_end(const std::vector<std::string_view>& names) const;

private:
    /// Literal text, then perhaps a number.
    struct Piece {
        std::string text;
        std::optional<std::int64_t> TileNumbers::*number = nullptr;
    };
    std::vector<std::vector<Piece>> names_;
};

}  // namespace cesium_terrain
