// A header, then two sections: a run-length coded bit for each post, and the valid posts' values
// block by block.

#include "core/formats/lerc1.hpp"

#include <array>
#include <string_view>

#include "core/formats/byte_reader.hpp"
#include "core/geo/geometry.hpp"

namespace cesium_terrain {
namespace {

constexpr std::string_view magic = "CntZImage ";
struct SectionHeader {
    std::int32_t block_rows;
    std::int32_t block_columns;
    std::uint32_t bytes;
    float largest_value;
};

void require(bool holds, const char* what) {
    if (!holds) {
        throw Error("the LERC tile's ", what, " is damaged");
    }
}

/// 0 for each valid post, and NaN for the others.
Grid<float> read_mask(ByteReader& file, int width, int height) {
    const auto header = file.read<SectionHeader>("mask");
    require(header.block_rows == 0 && header.block_columns == 0, "mask");
    if (header.bytes == 0) {
        return {width, height, header.largest_value > 0 ? 0 : no_value};
    }
    auto posts = Grid<float>::unfilled(width, height);
    ByteReader runs = file.part(header.bytes, "mask");
    Bytes bits;
    while (8 * bits.size() < posts.size()) {
        const int count = runs.read<std::int16_t>("mask");
        if (count < 0) {
            bits.insert(bits.end(), -count, runs.read<std::uint8_t>("mask"));
        } else {
            const auto literal = runs.take(count, "mask");
            bits.insert(bits.end(), literal.begin(), literal.end());
        }
    }
    require(bits.size() == (posts.size() + 7) / 8, "mask");
    for (std::size_t i = 0; i < posts.size(); ++i) {
        posts.data()[i] = (bits[i / 8] << i % 8 & 0x80) != 0 ? 0 : no_value;
    }
    return posts;
}

/// A number whose type the top two bits of `tag` choose.
template <class Widest, class Middle, class Narrowest>
Widest read_tagged(ByteReader& reader, std::uint8_t tag) {
    const int choice = tag >> 6;
    require(choice < 3, "list of heights");
    return choice == 0   ? reader.read<Widest>("heights")
           : choice == 1 ? Widest(reader.read<Middle>("heights"))
                         : Widest(reader.read<Narrowest>("heights"));
}

/// Whole numbers of equally many bits, packed from the top down into little-endian words.
std::vector<std::uint32_t> read_packed(ByteReader& reader, std::size_t count) {
    const auto tag = reader.read<std::uint8_t>("heights");
    const int bits = tag & 63;
    const auto stored = read_tagged<std::uint32_t, std::uint16_t, std::uint8_t>(reader, tag);
    require(bits < 32 && stored == count, "list of heights");
    const auto bytes = reader.take((count * bits + 7) / 8, "heights");
    std::vector<std::uint32_t> words(bytes.size() / 4 + 2);
    std::ranges::copy(bytes, reinterpret_cast<std::uint8_t*>(words.data()));
    if (const std::size_t tail = bytes.size() % 4; tail > 0) {
        words[bytes.size() / 4] <<= 8 * (4 - tail);  // Its unused low bytes are not stored.
    }
    std::vector<std::uint32_t> values(count);
    for (std::size_t i = 0, at = 0; bits > 0 && i < count; ++i, at += bits) {
        const std::uint64_t pair = std::uint64_t{words[at / 32]} << 32 | words[at / 32 + 1];
        values[i] = std::uint32_t(pair << at % 32 >> (64 - bits));
    }
    return values;
}

std::vector<float> read_block(ByteReader& reader, std::size_t count, double step, float largest) {
    enum Kind { floats, steps_from_offset, zeros, constant };
    const auto tag = reader.read<std::uint8_t>("heights");
    const int kind = tag & 63;
    require(kind <= constant, "list of heights");
    if (kind == floats) {
        return reader.read_list<float>(count, "heights");
    }
    const float offset =
        kind == zeros ? 0 : read_tagged<float, std::int16_t, std::int8_t>(reader, tag);
    std::vector<float> values(count, offset);
    if (kind == steps_from_offset) {
        const std::vector<std::uint32_t> steps = read_packed(reader, count);
        std::ranges::transform(steps, values.begin(), [&](std::uint32_t own) {
            return float(std::min<double>(offset + own * step, largest));
        });
    }
    return values;
}

void read_values(ByteReader& file, double step, Grid<float>& posts) {
    const auto header = file.read<SectionHeader>("heights");
    require(header.block_rows >= 1 && header.block_rows <= posts.height() &&
                header.block_columns >= 1 && header.block_columns <= posts.width(),
            "count of blocks");
    ByteReader blocks = file.part(header.bytes, "heights");
    // What the division leaves over is one more row and column of blocks, which may be larger.
    const auto end_of = [](int block, int blocks_along, int side) {
        return block < blocks_along ? (block + 1) * (side / blocks_along) : side;
    };
    std::vector<float*> valid;
    for (int row = 0, top = 0; top < posts.height(); ++row) {
        const int bottom = end_of(row, header.block_rows, posts.height());
        for (int column = 0, left = 0; left < posts.width(); ++column) {
            const int right = end_of(column, header.block_columns, posts.width());
            valid.clear();
            for (int y = top; y < bottom; ++y) {
                for (float& post : std::span(posts.row(y) + left, right - left)) {
                    if (post == 0) {
                        valid.push_back(&post);
                    }
                }
            }
            auto post = valid.begin();
            for (const float value : read_block(blocks, valid.size(), step, header.largest_value)) {
                **post++ = value;
            }
            left = right;
        }
        top = bottom;
    }
    require(blocks.left() <= 1, "list of heights");
}

}  // namespace

bool is_lerc1(ByteSpan file) {
    return file.size() >= magic.size() && std::equal(magic.begin(), magic.end(), file.begin());
}

Grid<float> decode_lerc1(ByteSpan file, int width, int height) {
    ByteReader reader(file, "LERC tile");
    reader.take(magic.size(), "header");
    const auto [version, type, rows, columns] = reader.read<std::array<std::int32_t, 4>>("header");
    const auto largest_error = reader.read<double>("header");
    require(version == 11 && type == 8, "header");
    if (columns != width || rows != height) {
        throw Error("has ", columns, " by ", rows, " posts, but its service has ", width, " by ",
                    height);
    }
    Grid<float> posts = read_mask(reader, width, height);
    // A blank tile need not have any blocks.
    if (std::ranges::find(posts, 0.0F) != posts.end()) {
        read_values(reader, 2 * largest_error, posts);
    }
    return posts;
}

}  // namespace cesium_terrain
