// The parsers of tiles, and of the files that hold and describe them.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/base/error.hpp"
#include "core/formats/lerc1.hpp"
#include "core/formats/lerc_format.hpp"
#include "core/formats/manifest.hpp"
#include "core/formats/mesh_placement.hpp"
#include "core/formats/mesh_tile.hpp"
#include "core/formats/path_template.hpp"
#include "core/formats/picture.hpp"
#include "core/formats/zip_directory.hpp"
#include "core/stores/coverage.hpp"
#include "core/stores/pmtiles_archive.hpp"
#include "core/terrain/availability.hpp"
#include "core/terrain/data_extent.hpp"
#include "core/tiler/checkpoint.hpp"
#include "core/tiler/tile_encoder.hpp"
#include "tests/fuzz/parsers.hpp"

using namespace cesium_terrain;

namespace {

std::vector<Bytes> tile_seeds(const Codec& codec) {
    const TileKey key{12, 4000, 1000};
    PostGrid posts(tile_posts, tile_posts, 5);
    posts.at(16, 32) = 400;
    TileSettings settings;
    settings.codec = &codec;
    BorderSlopes slopes;
    slopes.fill(std::vector<float>(tile_posts));
    const Bytes tile = encode_tile(settings, {key, Posts::from(posts, key.level), 0, slopes}).file;
    return {tile, gzip(tile)};
}

constexpr TileKey covered_key{9, 500, 120};

std::vector<Bytes> coverage_seeds() {
    Coverage kinds(coverage_side, coverage_side, PostKind::bridged);
    kinds.view().part(0, 0, 30, 40).fill(PostKind::outside);
    const Bytes file =
        encode_coverage(covered_key, {{covered_key, kinds}, {covered_key.child(1), kinds}});
    return {file, gunzip(file, std::size_t{1} << 20).value()};
}

void exercise_coverage(Input input) {
    const CoverageByTile tiles = decode_coverage(covered_key, input);
    require(
        decode_coverage(covered_key, encode_coverage(covered_key, tiles)).size() == tiles.size(),
        "what was decoded can be encoded again");
}

/// A grid of heights is the same as its points, one by one. The places are off any mesh's edges.
void sample(const Tile& tile, int cells) {
    std::array<double, 24> places{};
    for (std::size_t i = 0; i < places.size(); ++i) {
        places[i] = cells * (double(i) + 0.3137 + 0.01 * std::sqrt(double(i))) / places.size();
    }
    const auto rows = std::span(places).subspan(1);
    Grid<double> heights_m(int(places.size()), int(rows.size()));
    tile.fill(places, rows, double(NAN), heights_m.view());
    for (int i = 0; i < heights_m.height(); ++i) {
        const int x = i * 7 % heights_m.width();
        const double alone_m = tile.height_m(places[x], rows[i]);
        require(alone_m == heights_m.at(x, i) ||
                    (std::isnan(alone_m) && std::isnan(heights_m.at(x, i))),
                "a grid and a point disagree");
        require(!std::isinf(alone_m), "a height is infinite");
    }
    tile.height_m(cells, cells);
    tile.water(water_mask_side - 1, water_mask_side - 1);
}

/// Inputs of a few hundred bytes stand for custom structures, which their first bytes choose.
void exercise_heightmap(Input input) {
    HeightmapFormat format;
    if (input.size() >= 3 && input.size() < 1000 && !has_gzip_header(input)) {
        format.width = format.height = 2 + input[0] % 3;
        format.element_type = ElementType(input[1] % 8);
        format.elements_per_height = 1 + input[2] % 3;
        format.stride = format.elements_per_height + input[2] / 3 % 2;
        format.big_endian = input[2] >= 128;
        input = input.subspan(3);
    }
    sample(*decode_heightmap(input, format), format.width - 1);
}

void exercise_mesh(Input input) {
    QuantizedMesh mesh = parse_mesh(input);
    place_by_header(mesh.header);
    place_by_numbers(mesh.header, {12, 4000, 3095});
    const std::string metadata = mesh.metadata;
    sample(*make_mesh_tile(std::move(mesh)), mesh_cells);
    parse_tile_metadata(metadata, Tiling(), 11);
}

/// Esri's library decodes the later versions.
void exercise_lerc1(Input input) {
    if (is_lerc1(input)) {
        sample(*decode_lerc(input, 5, 5), 4);
    }
}

class NoTiles final : public TileSource {
    std::optional<Bytes> read(const TileKey& /*key*/, std::size_t /*limit*/) const override {
        return std::nullopt;
    }
    std::string name(const TileKey& /*key*/) const override { return "a tile"; }
};

void exercise_manifest(Input input) {
    const bool is_claimed = is_terrain_manifest(text_of(input));
    const Manifest manifest = parse_manifest(text_of(input));
    require(is_claimed || text_of(input).find('\\') != std::string_view::npos,
            "a manifest is not claimed");
    const Availability availability(manifest.available);
    const Surface surface(manifest.tiling, availability, std::make_unique<NoTiles>(),
                          {.threads = 1});
    const int level = availability.deepest_level();
    const auto [north_west, south_east] = DataExtent(surface, manifest, level).on_level(level);
    require(north_west.east < south_east.east && north_west.south < south_east.south,
            "the extent is empty");
    for (const TileKey& key : availability.levels().back().keys(level, 3)) {
        const TileNumbers numbers = TileNumbers::of(key, manifest.row_order);
        require(
            availability.contains(key) && numbers.key(manifest.tiling, manifest.row_order) == key,
            "a listed tile is outside its grid");
        const PathTemplate pattern(manifest.url_templates.front(), manifest.version);
        pattern.match_end(split(pattern.expand(numbers), "/"));
    }
}

/// Returns how many files under `folder` could be read.
int read_all(const ZipDirectory& directory, const std::string& folder,
             const ZipDirectory::ReadAt& read_at) {
    int count = 0;
    for (const std::string& name : directory.list(folder)) {
        const std::string path = folder + name;
        require(directory.has_file(path) || directory.has_folder(path), "a listed name is absent");
        count += int(directory.try_read(path, 1 << 16, read_at).has_value());
        count += path.size() < 20 ? read_all(directory, path + '/', read_at) : 0;
    }
    return count;
}

void exercise_zip(Input input) {
    const auto read_at = [input](std::uint64_t offset, std::size_t size) {
        const Input rest = input.subspan(std::min<std::uint64_t>(offset, input.size()));
        return Bytes(rest.begin(), rest.begin() + std::ptrdiff_t(std::min(size, rest.size())));
    };
    if (read_all(ZipDirectory(input.size(), read_at, std::identity()), "", read_at) < 2) {
        throw Error("fewer files can be read than each seed has");
    }
}

/// Without gzip, whose checksum would stop nearly every mutation. The root leads to one leaf.
std::vector<Bytes> pmtiles_seeds() {
    const Bytes leaf =
        encode_pmtiles_directory(std::array{PmtilesEntry{5, 0, 2, 3}, PmtilesEntry{9, 2, 1}});
    const Bytes root = encode_pmtiles_directory(
        std::array{PmtilesEntry{0, 0, 2}, PmtilesEntry{5, 0, std::uint32_t(leaf.size()), 0}});
    PmtilesHeader header;
    header.internal_compression = PmtilesHeader::none;
    header.root = {PmtilesHeader::size, root.size()};
    header.leaves = {header.root.offset + root.size(), leaf.size()};
    header.tiles = {header.leaves.offset + leaf.size(), 3};
    Bytes file = header.encode();
    for (const Bytes& part : {root, leaf, Bytes(3)}) {
        std::ranges::copy(part, std::back_inserter(file));
    }
    return {file};
}

void exercise_pmtiles(Input input) {
    const PmtilesArchive archive("archive", [input]() -> RangeReader {
        return [input](std::uint64_t offset, std::size_t size) {
            const Input rest = input.subspan(std::min<std::uint64_t>(offset, input.size()));
            return Bytes(rest.begin(), rest.begin() + std::ptrdiff_t(std::min(size, rest.size())));
        };
    });
    archive.metadata();
    int count = 0;
    archive.find_tiles([&](const TileKey& key) {
        archive.read(key, 1000);
        return ++count == 100;
    });
}

std::vector<Bytes> rgb_seeds() {
    Grid<PicturePixel> pixels(tile_cells, tile_cells, {1, 140, 7, 255});
    pixels.at(9, 5) = {};
    return {encode_lossless(pixels, PictureType::png), encode_lossless(pixels, PictureType::webp)};
}

void exercise_rgb(Input input) {
    sample(*TileFormat{.codec = &mapbox_codec, .rgb = {.side = tile_cells}}.decode(input),
           tile_cells);
}

std::vector<Bytes> checkpoint_seeds() {
    Checkpoint part;
    part.top.posts = Posts::outside(3);
    part.files = {{.key = {2, 5, 1}, .size = 3, .bytes = {1, 2, 3}}};
    return {part.encode(false), part.encode(true)};
}

void exercise_checkpoint(Input input) {
    const auto part = Checkpoint::decode(Bytes(input.begin(), input.end()));
    if (!part) {
        throw Error("is damaged");
    }
    const auto again = Checkpoint::decode(part->encode(true));
    require(again && again->files.size() == part->files.size(), "a checkpoint loses its files");
}

std::vector<Bytes> heightmap_seeds() {
    std::vector<Bytes> seeds = tile_seeds(heightmap_codec);
    for (const auto& [type, bytes] :
         {std::pair(ElementType::int16, 2), std::pair(ElementType::float64, 8)}) {
        seeds.emplace_back(3 + 4 * bytes, 0)[1] = std::uint8_t(type);
    }
    return seeds;
}

/// 5 by 5 posts, the first of them masked, in blocks of each kind.
std::vector<Bytes> lerc1_seeds() {
    Bytes tile = bytes_of({"CntZImage "}).front();
    const auto add = [&tile]<class... Values>(Values... values) {
        const auto add_bytes = [&tile](const auto& bytes) {
            tile.insert(tile.end(), bytes.begin(), bytes.end());
        };
        (add_bytes(std::bit_cast<std::array<std::uint8_t, sizeof(Values)>>(values)), ...);
    };
    add(11, 8, 5, 5, 0.05);
    add(0, 0, 8, 1.0F, std::to_array<std::uint8_t>({1, 0, 0x7F, 0xFD, 0xFF, 0xFF, 0, 0x80}));
    add(2, 2, 23, 99.0F, std::to_array<std::uint8_t>({0x81, 7, 0x85, 3, 0x44, 0x19}));
    add(std::to_array<std::uint8_t>({2, 3}), 4.5F,
        std::to_array<std::uint8_t>({2, 2, 2, 0x83, 9, 2, 0}), 8.0F);
    return {tile};
}

std::vector<Bytes> manifest_seeds() {
    return bytes_of(
        {R"({"format":"heightmap-1.0","version":"1","scheme":"slippyMap","bounds":[0,-9,18,9],
        "tiles":["{z}/{x}/{y}.terrain?v={version}"],"available":[[{"startX":0,"startY":0,"endX":1,"endY":0}],
        [{"startX":2,"startY":0,"endX":3,"endY":1},{"startX":0,"startY":1,"endX":2,"endY":1}]]})",
         R"({"format":"quantized-mesh-1.0","projection":"EPSG:3857","tiles":["a%20b/{z}_{x}_{y}"],"maxzoom":9,
        "parentUrl":"../up","extensions":["metadata"],"metadataAvailability":0,
        "available":[[],[{"startX":0,"startY":0,"endX":0,"endY":0}]]})"});
}

/// From Python's zipfile: a stored "a" and a deflated "b/c", without and with Zip64's fields.
std::vector<Bytes> zip_seeds() {
    std::vector<Bytes> seeds;
    for (const std::string hex :
         {"504b0304140000000000000021009928e68f020000000200000001000000617879504b03041400000008"
          "0000002100312d33d7050000000900000003000000622f63abaa820200504b0102140314000000000000"
          "0021009928e68f020000000200000001000000000000000000000080010000000061504b010214031400"
          "0000080000002100312d33d70500000009000000030000000000000000000000800121000000622f6350"
          "4b0506000000000200020060000000470000000000",
          "504b03042d0000000000000021009928e68fffffffffffffffff01001400610100100002000000000000"
          "0002000000000000007879504b03042d000000080000002100312d33d7ffffffffffffffff0300140062"
          "2f630100100009000000000000000500000000000000abaa820200504b01022d032d0000000000000021"
          "009928e68fffffffffffffffff0100140000000000000000008001000000006101001000020000000000"
          "00000200000000000000504b01022d032d000000080000002100312d33d7ffffffffffffffff03001c00"
          "00000000000000008001ffffffff622f6301001800090000000000000005000000000000003500000000"
          "000000504b06062c000000000000002d002d000000000000000000020000000000000002000000000000"
          "0090000000000000006f00000000000000504b060700000000ff0000000000000001000000504b050600"
          "00000002000200900000006f0000000000"}) {
        Bytes& seed = seeds.emplace_back();
        for (std::size_t i = 0; i < hex.size(); i += 2) {
            seed.push_back(std::uint8_t(std::stoi(hex.substr(i, 2), nullptr, 16)));
        }
    }
    return seeds;
}

}  // namespace

std::vector<Parser> tileset_parsers() {
    return {
        {"heightmap", heightmap_seeds, exercise_heightmap},
        {"mesh", [] { return tile_seeds(mesh_codec); }, exercise_mesh},
        {"lerc1", lerc1_seeds, exercise_lerc1},
        {"manifest", manifest_seeds, exercise_manifest},
        {"coverage", coverage_seeds, exercise_coverage},
        {"zip", zip_seeds, exercise_zip},
        {"pmtiles", pmtiles_seeds, exercise_pmtiles},
        {"rgb", rgb_seeds, exercise_rgb},
        {"checkpoint", checkpoint_seeds, exercise_checkpoint},
    };
}
