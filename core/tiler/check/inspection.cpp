#include "core/tiler/check/inspection.hpp"

#include "core/formats/mesh_codec.hpp"
#include "core/formats/mesh_placement.hpp"
#include "core/formats/mesh_tile.hpp"

namespace cesium_terrain {
namespace {

std::optional<float> suspected_fill(const Grid<float>& heights_m, double cliff_m) {
    for (int y = 1; y + 1 < heights_m.height(); ++y) {
        for (int x = 1; x + 1 < heights_m.width(); ++x) {
            const float* own = &heights_m.at(x, y);
            for (const int step : {1, -1, heights_m.width(), -heights_m.width()}) {
                if ((*own == 0 || *own == -1000) && own[-step] == *own &&
                    std::abs(own[step] - *own) > cliff_m) {
                    return *own;
                }
            }
        }
    }
    return std::nullopt;
}

/// The format of a file that `expected` cannot read; empty if it is simply damaged.
std::string other_format_of(const Bytes& file, const Codec& expected) {
    if (const Codec* own = codec_of(file)) {
        return own != &expected ? own->name : "";
    }
    return picture_type_of(file) && !expected.is_rgb ? "pictures" : "";
}

/// A sphere that misses its tile may be right under another projection or order of rows.
std::string true_grid_of(const QuantizedMesh& mesh, const Manifest& manifest, const TileKey& key) {
    const auto place = place_by_numbers(mesh.header, TileNumbers::of(key, manifest.row_order));
    if (!place || !culling_faults(mesh, place->tiling, place->key).sphere.empty()) {
        return "";
    }
    return concat(R"("projection": "EPSG:)", place->tiling.epsg_code(), R"(" and "scheme": ")",
                  place->row_order == RowOrder::from_south ? "tms" : "slippyMap", '"');
}

std::shared_ptr<const Tile> decode(const Bytes& file, const Manifest& manifest, const TileKey& key,
                                   Inspection& found) {
    if (!manifest.format.codec->is_mesh) {
        return manifest.format.decode(file);
    }
    QuantizedMesh mesh = parse_mesh(file);
    found.culling = culling_faults(mesh, manifest.tiling, key);
    if (!found.culling.sphere.empty()) {
        found.true_grid = true_grid_of(mesh, manifest, key);
    }
    return make_mesh_tile(std::move(mesh));
}

void measure(const Tile& tile, const Manifest& manifest, int level, Inspection& found) {
    const auto places = [](int cells, int count) {
        std::vector<double> spread(count + 1);
        std::generate(spread.begin(), spread.end(),
                      [&, i = 0]() mutable { return double(cells) * i++ / count; });
        return spread;
    };
    const int across = manifest.format.cells_across();
    const int down = manifest.format.cells_down();
    for (const Border::Side side : Border::sides) {
        const bool is_vertical = Border::is_vertical(side);
        const auto columns = is_vertical ? std::vector<double>(1, side == Border::west ? 0 : across)
                                         : places(across, across);
        const auto rows = is_vertical ? places(down, down)
                                      : std::vector<double>(1, side == Border::north ? 0 : down);
        found.edges[side].resize(columns.size() * rows.size());
        tile.fill(
            columns, rows, NAN,
            {found.edges[side].data(), int(columns.size()), int(rows.size()), std::ssize(columns)});
    }
    Grid<float> heights_m(tile_posts, tile_posts);
    tile.fill(places(across, tile_cells), places(down, tile_cells), NAN, heights_m.view());
    const auto [lowest, highest] = std::minmax_element(heights_m.begin(), heights_m.end());
    found.range_m = std::fmax(0.0F, *highest - *lowest);
    // A real shore is seldom both steeper than 45° and higher than 50 m.
    found.fill_m =
        suspected_fill(heights_m, std::max(50.0, 4 * cesium_error_m(manifest.tiling, level)));
}

}  // namespace

Inspection inspect(const TileLayer& layer, const TileKey& key) {
    const Codec& codec = *layer.manifest.format.codec;
    Inspection found{.is_present = true};
    std::optional<Bytes> file;
    try {
        // A mesh has the highest limit, and may stand where a heightmap is expected.
        const std::size_t limit_bytes =
            std::max(layer.manifest.format.limit_bytes(), QuantizedMesh::limit_bytes);
        file = layer.store->read(key, limit_bytes);
        if (!file) {
            return {};
        }
        const auto tile = decode(*file, layer.manifest, key, found);
        found.is_gzipped = has_gzip_header(*file) && gunzip(*file, limit_bytes);
        found.child_mask = tile->child_mask();
        if (codec.has_masks && !found.child_mask) {
            throw Error("ends before its child mask, which Cesium needs");
        }
        if (!codec.is_rgb) {
            measure(*tile, layer.manifest, key.level, found);
        }
    } catch (const Error& error) {
        found.damage = error.what();
        found.other_format = file ? other_format_of(*file, codec) : "";
    }
    return found;
}

}  // namespace cesium_terrain
