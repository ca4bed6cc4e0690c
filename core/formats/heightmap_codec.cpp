// The codec of heightmap-1.0: 65 by 65 posts in steps of 0.2 m, a child mask and a water mask.

#include <algorithm>
#include <array>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/vectorize.hpp"
#include "core/formats/codec.hpp"

namespace cesium_terrain {
namespace {

using StoredPosts = std::array<std::uint16_t, std::size_t{tile_posts} * tile_posts>;

/// A heightmap has no signature. It is told by its size and its child mask, and any other codec
/// that knows the file comes first.
bool is_heightmap(ByteSpan file) {
    const auto claims = [file](const Codec* other) {
        return other != &heightmap_codec && other->recognise(file);
    };
    try {
        return decode_heightmap(file, {})->child_mask().value_or(0xFF) <= all_children &&
               std::ranges::none_of(codecs(), claims);
    } catch (const Error&) {
        return false;
    }
}

/// Rounds to the format's steps. Returns whether all heights fit.
VECTORIZED bool quantize(GridView<const float> heights_m, std::uint16_t* values) {
    constexpr HeightScale scale;
    int misfits = 0;
    for (int y = 0; y < tile_posts; ++y) {
        const float* row = heights_m.row(y);
        for (int x = 0; x < tile_posts; ++x) {
            const double steps = (row[x] - scale.offset_m) * (1 / scale.metres_per_unit) + 0.5;
            misfits += int(steps < 0) | int(steps >= 65536);
            values[y * tile_posts + x] = std::uint16_t(int(std::clamp(steps, 0.0, 65535.0)));
        }
    }
    return misfits == 0;
}

/// Cesium needs a child mask and at least a byte of water, which some producers leave out.
Bytes with_masks(Bytes file, const TileContent& place) {
    file.resize(std::max(file.size(), sizeof(StoredPosts) + 2));
    file[sizeof(StoredPosts)] = place.masks.children.value();
    return file;
}

std::optional<Bytes> encode_heightmap(const TileContent& content) {
    StoredPosts values;
    if (!quantize(content.heights_m, values.data())) {
        return std::nullopt;
    }
    const Bytes& water = content.masks.water;
    Bytes file(sizeof(values) + 1 + std::max<std::size_t>(water.size(), 1));
    std::memcpy(file.data(), values.data(), sizeof(values));
    std::ranges::copy(water, &file[sizeof(values) + 1]);
    return with_masks(std::move(file), content);
}

}  // namespace

constinit const Codec heightmap_codec = {
    .name = "heightmap-1.0",
    .keyword = "HEIGHTMAP",
    .manifest_format = "heightmap-1.0",
    .manifest_stem = "heightmap-1.",
    .has_masks = true,
    .lowest_m = -1000,
    .highest_m = 12107,
    .fixed_step_m = HeightScale().metres_per_unit,
    .recognise = is_heightmap,
    // Twice the largest tile leaves room for gzip's header and for data that it cannot shrink.
    .limit_bytes = [](const TileFormat& own) { return 2 * own.heightmap.largest_tile_bytes(); },
    .decode = [](ByteSpan file,
                 const TileFormat& own) { return decode_heightmap(file, own.heightmap); },
    .encode = encode_heightmap,
    .mend = with_masks,
};

}  // namespace cesium_terrain
