#include "core/formats/lerc_format.hpp"

#include <Lerc_c_api.h>

#include <array>

#include "core/base/error.hpp"
#include "core/formats/codec.hpp"
#include "core/formats/lerc1.hpp"

namespace cesium_terrain {
namespace {

/// The first band, as in Cesium.
Grid<float> decode_lerc2(ByteSpan file, int width, int height) {
    enum Info { version, type, depth, columns, rows, bands, valid_posts, bytes, masks, info_size };
    std::array<unsigned, info_size> info{};
    const auto size = unsigned(file.size());
    if (lerc_getBlobInfo(file.data(), size, info.data(), nullptr, info_size, 0) != 0) {
        throw Error(size, " bytes that are not a whole LERC tile", describe_if_text(file));
    }
    if (info[columns] != unsigned(width) || info[rows] != unsigned(height) || info[depth] != 1) {
        throw Error("has ", info[columns], " by ", info[rows], " posts of ", info[depth],
                    " values, but its service has ", width, " by ", height, " of one");
    }
    if (info[masks] > 1) {
        throw Error("has ", info[bands],
                    " LERC bands with different masks, so it is no elevation tile");
    }
    Grid<double> values(width, height);
    Bytes valid(values.size());
    if (lerc_decodeToDouble(file.data(), size, 1, valid.data(), 1, width, height, 1,
                            values.data()) != 0) {
        throw Error("the LERC stream is damaged");
    }
    auto posts = Grid<float>::unfilled(width, height);
    std::transform(values.begin(), values.end(), valid.begin(), posts.begin(),
                   [](double value, std::uint8_t is_valid) {
                       return is_valid != 0 ? float(value) : no_value;
                   });
    return posts;
}

Grid<float> decode_posts(ByteSpan file, int width, int height, std::optional<float> nodata) {
    Grid<float> posts = (is_lerc1(file) ? decode_lerc1 : decode_lerc2)(file, width, height);
    constexpr float nodata_from = 1e30F;
    const auto is_nodata = [stated = nodata.value_or(nodata_from)](float post) {
        return std::abs(post) >= nodata_from || post == stated;
    };
    std::replace_if(posts.begin(), posts.end(), is_nodata, no_value);
    return posts;
}

bool is_lerc(ByteSpan file) {
    const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
    return text.starts_with("CntZImage") || text.starts_with("Lerc2");
}

std::shared_ptr<const Tile> decode_lerc_tile(ByteSpan file, const TileFormat& format) {
    const HeightmapFormat& posts = format.heightmap;
    return decode_lerc(file, posts.width, posts.height, posts.scale, format.lerc_nodata);
}

}  // namespace

constinit const Codec lerc_codec = {
    .name = "LERC",
    .is_above_sea_level = true,
    .fixed_step_m = 0.2,  // Each service chooses its own, so a heightmap's is assumed.
    .recognise = is_lerc,
    .limit_bytes = [](const TileFormat&) { return std::size_t{64} << 20; },
    .decode = decode_lerc_tile,
};

std::shared_ptr<const Tile> decode_lerc(ByteSpan file, int width, int height, HeightScale scale,
                                        std::optional<float> nodata) {
    return make_heightmap_tile(decode_posts(file, width, height, nodata), scale, {});
}

bool is_blank_lerc(ByteSpan file, int width, int height, std::optional<float> nodata) {
    // One value all over packs into less than a bit a post, so real tiles are not decoded twice.
    constexpr std::size_t header_bytes = 256;
    if (file.empty() || file.size() > header_bytes + std::size_t(width) * height / 8) {
        return file.empty();
    }
    try {
        const Grid<float> posts = decode_posts(file, width, height, nodata);
        return std::ranges::all_of(posts, [](float post) { return std::isnan(post); });
    } catch (const Error&) {
        return false;  // It is an error for whoever needs that tile.
    }
}

}  // namespace cesium_terrain
