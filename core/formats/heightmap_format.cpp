#include "core/formats/heightmap_format.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

static_assert(std::endian::native == std::endian::little, "posts are copied as they are stored");

constexpr std::size_t child_mask_bytes = 1;
constexpr std::size_t water_mask_bytes = std::size_t{water_mask_side} * water_mask_side;

/// Calls `visit` with a value of the C++ type that stands for `type`.
template <class Visit>
auto with_element_type(ElementType type, Visit&& visit) {
    switch (type) {
        case ElementType::uint8:
            return visit(std::uint8_t{});
        case ElementType::int8:
            return visit(std::int8_t{});
        case ElementType::uint16:
            return visit(std::uint16_t{});
        case ElementType::int16:
            return visit(std::int16_t{});
        case ElementType::uint32:
            return visit(std::uint32_t{});
        case ElementType::int32:
            return visit(std::int32_t{});
        case ElementType::float32:
            return visit(float{});
        case ElementType::float64:
            break;
    }
    return visit(double{});
}

template <class Element>
Grid<double> combine_elements(ByteSpan bytes, const HeightmapFormat& format) {
    const int count = format.elements_per_height;
    const auto element = [&](std::size_t index) {
        std::array<std::uint8_t, sizeof(Element)> stored{};
        std::copy_n(&bytes[index * sizeof(Element)], sizeof(Element), stored.begin());
        if (format.big_endian && count == 1) {
            std::ranges::reverse(stored);
        }
        return double(std::bit_cast<Element>(stored));
    };
    Grid<double> posts(format.width, format.height);
    std::size_t first = 0;
    for (double& post : posts) {
        for (int i = 0; i < count; ++i) {
            post = post * format.element_multiplier +
                   element(first + (format.big_endian ? i : count - 1 - i));
        }
        if (!std::isfinite(post)) {
            throw Error("post ", first / format.stride, " is not a finite number");
        }
        first += format.stride;
    }
    return posts;
}

bool has_tile_size(ByteSpan bytes, const HeightmapFormat& format) {
    return (bytes.size() >= format.post_bytes() &&
            bytes.size() <= format.post_bytes() + child_mask_bytes + 1) ||
           bytes.size() == format.largest_tile_bytes();
}

/// Tells a raw tile that begins like gzip from a damaged gzip stream that has a tile's size.
bool ends_like_raw_tile(ByteSpan bytes, const HeightmapFormat& format) {
    return has_tile_size(bytes, format) && bytes.size() > format.post_bytes() &&
           bytes[format.post_bytes()] <= all_children;
}

[[noreturn]] void reject_size(ByteSpan bytes, const HeightmapFormat& format) {
    std::string hint = describe_if_text(bytes);
    if (hint.empty() && !bytes.empty()) {
        hint = "; it is cut short or in another format";
    }
    const std::size_t least = format.post_bytes();
    if (bytes.size() < least) {
        throw Error(bytes.size(), " bytes, but a heightmap tile has at least ", least, hint);
    }
    throw Error(bytes.size(), " bytes, but a heightmap tile has ", least, ", ", least + 1, ", ",
                least + 2, " or ", format.largest_tile_bytes(), hint);
}

std::shared_ptr<const Tile> decode_raw(ByteSpan bytes, const HeightmapFormat& format) {
    if (!has_tile_size(bytes, format)) {
        reject_size(bytes, format);
    }
    TileMasks masks;
    if (const ByteSpan tail = bytes.subspan(format.post_bytes()); !tail.empty()) {
        masks.children = tail.front();
        masks.water.assign(tail.begin() + child_mask_bytes, tail.end());
    }

    if (format.element_type == ElementType::uint16 && format.stride == 1 && !format.big_endian) {
        auto posts = Grid<std::uint16_t>::unfilled(format.width, format.height);
        std::memcpy(posts.data(), bytes.data(), format.post_bytes());
        return make_heightmap_tile(std::move(posts), format.scale, std::move(masks));
    }
    Grid<double> posts = with_element_type(format.element_type, [&](auto element) {
        return combine_elements<decltype(element)>(bytes, format);
    });
    return make_heightmap_tile(std::move(posts), format.scale, std::move(masks));
}

}  // namespace

std::size_t HeightmapFormat::post_bytes() const {
    const std::size_t size = with_element_type(element_type, [](auto e) { return sizeof(e); });
    return size * stride * width * height;
}

std::size_t HeightmapFormat::largest_tile_bytes() const {
    return post_bytes() + child_mask_bytes + water_mask_bytes;
}

std::shared_ptr<const Tile> decode_heightmap(ByteSpan file, const HeightmapFormat& format) {
    if (has_gzip_header(file)) {
        if (const auto inflated = gunzip(file, format.largest_tile_bytes())) {
            return decode_raw(*inflated, format);
        }
        if (!ends_like_raw_tile(file, format)) {
            throw Error("the gzip stream is damaged or cut short");
        }
    }
    return decode_raw(file, format);
}

}  // namespace cesium_terrain
