// The codecs of RGB terrain. Each reads a pixel as the number n = 65536 R + 256 G + B.

#include <bit>

#include "core/base/error.hpp"
#include "core/formats/codec.hpp"
#include "core/formats/pixel_tile.hpp"

namespace cesium_terrain {
namespace {

constexpr int rgb_values = 1 << 24;

/// Metres are `step_m` n + `offset_m`.
struct RgbScale {
    double step_m;
    double offset_m;
    bool is_signed = false;  ///< Then n is in two's complement.

    /// The lowest value is nodata, which is black unless n has a sign.
    int nodata() const { return is_signed ? -rgb_values / 2 : 0; }
};

constexpr RgbScale mapbox_scale{0.1, -10'000};
constexpr RgbScale terrarium_scale{1.0 / 256, -32'768};
constexpr RgbScale gsi_scale{0.01, 0, true};

template <const RgbScale& scale>
std::shared_ptr<const Tile> decode_rgb(ByteSpan file, const TileFormat& format) {
    const Grid<PicturePixel> pixels = decode_lossless(file, longest_rgb_side);
    if (pixels.width() != format.rgb.side || pixels.height() != format.rgb.side) {
        throw Error("has ", pixels.width(), " by ", pixels.height(),
                    " pixels, but its tileset's tiles have ", format.rgb.side, " a side");
    }
    auto heights_m = Grid<float>::unfilled(pixels.width(), pixels.height());
    std::ranges::transform(pixels, heights_m.begin(), [](const PicturePixel& pixel) {
        const auto word = std::bit_cast<std::uint32_t>(pixel);
        const int plain = int((word & 0xFF) << 16 | (word & 0xFF00) | (word >> 16 & 0xFF));
        const int n = scale.is_signed ? (plain ^ rgb_values / 2) - rgb_values / 2 : plain;
        const auto height_m = float(n * scale.step_m + scale.offset_m);
        return (int(n == scale.nodata()) | int(word >> 24 == 0)) != 0 ? no_value : height_m;
    });
    return std::make_shared<PixelTile>(std::make_shared<Grid<float>>(std::move(heights_m)));
}

template <const RgbScale& scale>
std::optional<Bytes> encode_rgb(const TileContent& content) {
    const GridView<const float>& heights_m = content.heights_m;
    const int stride =
        int(std::bit_floor(unsigned(std::max(1.0, content.rgb.step_m / scale.step_m + 1e-6))));
    // Steps count from 0 m, so that the sea stays there.
    const int zero = int(std::lround(-scale.offset_m / scale.step_m));
    auto pixels = Grid<PicturePixel>::unfilled(heights_m.width, heights_m.height);
    int misfits = 0;
    for (int y = 0; y < heights_m.height; ++y) {
        const float* const row = heights_m.row(y);
        PicturePixel* const out = pixels.row(y);
        for (int x = 0, width = heights_m.width; x < width; ++x) {
            constexpr double bias = rgb_values;  // With this, cutting off a fraction rounds down.
            const double steps = std::min(bias, std::max(-bias, row[x] / (scale.step_m * stride)));
            const auto n = unsigned(int(steps + (bias + 0.5)) - rgb_values) * unsigned(stride) +
                           unsigned(zero);
            misfits |=
                int(n - 1 >= unsigned(rgb_values - 1)) | int(std::abs(steps) * stride >= bias);
            out[x] =
                std::bit_cast<PicturePixel>((n >> 16 & 0xFF) | (n & 0xFF00) | (n & 0xFF) << 16);
        }
    }
    return misfits != 0 ? std::nullopt
                        : std::optional(encode_lossless(pixels, content.rgb.picture));
}

constexpr Codec rgb_codec(const char* name) {
    return {.name = name,
            .is_above_sea_level = true,
            .is_rgb = true,
            .recognise = [](ByteSpan) { return false; },
            .limit_bytes = [](const TileFormat&) { return std::size_t{20} << 20; },
            .decode = [](ByteSpan, const TileFormat&) -> std::shared_ptr<const Tile> {
                throw Error("nothing says how its colours stand for heights");
            }};
}

template <const RgbScale& scale>
constexpr Codec scaled_codec(const char* name, const char* keyword) {
    Codec codec = rgb_codec(name);
    codec.fixed_step_m = scale.step_m;
    codec.decode = decode_rgb<scale>;
    if (keyword != nullptr) {
        codec.keyword = keyword;
        codec.lowest_m = float(scale.offset_m + scale.step_m);
        codec.highest_m = float(scale.offset_m + scale.step_m * (rgb_values - 1));
        codec.encode = encode_rgb<scale>;
    }
    return codec;
}

}  // namespace

constinit const Codec mapbox_codec = scaled_codec<mapbox_scale>("mapbox", "MAPBOX");
constinit const Codec terrarium_codec = scaled_codec<terrarium_scale>("terrarium", "TERRARIUM");
constinit const Codec gsi_codec = scaled_codec<gsi_scale>("gsi", nullptr);
constinit const Codec unknown_rgb_codec = rgb_codec("pictures");

}  // namespace cesium_terrain
