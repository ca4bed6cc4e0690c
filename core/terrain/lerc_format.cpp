#include "core/terrain/lerc_format.hpp"

#include <Lerc_c_api.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "core/error.hpp"
#include "core/terrain/heightmap_tile.hpp"

namespace cesium_terrain {

namespace {

/// Lerc decodes a version 1 tile even to describe it, and takes gigabytes if its header says so.
void check_lerc1_size(std::span<const std::uint8_t> file, int width, int height) {
    constexpr std::string_view magic = "CntZImage ";
    enum Word { version, type, rows, columns, words };
    std::array<std::int32_t, words> header{};
    if (file.size() >= magic.size() + sizeof header &&
        std::equal(magic.begin(), magic.end(), file.begin())) {
        std::memcpy(header.data(), &file[magic.size()], sizeof header);
        if (header[columns] != width || header[rows] != height) {
            throw Error("has ", header[columns], " by ", header[rows],
                        " posts, but its service has ", width, " by ", height);
        }
    }
}

}  // namespace

std::shared_ptr<const Tile> decode_lerc(std::span<const std::uint8_t> file, int width, int height) {
    enum Info { version, data_type, values_per_post, columns, rows, bands, info_size };
    std::array<unsigned, info_size> info{};
    const auto size = unsigned(file.size());
    check_lerc1_size(file, width, height);
    if (lerc_getBlobInfo(file.data(), size, info.data(), nullptr, info_size, 0) != 0) {
        throw Error(size, " bytes that are not a whole LERC tile", describe_if_text(file));
    }
    if (info[columns] != unsigned(width) || info[rows] != unsigned(height) ||
        info[values_per_post] != 1) {
        throw Error("has ", info[columns], " by ", info[rows], " posts of ", info[values_per_post],
                    " values, but its service has ", width, " by ", height, " of one");
    }
    Grid<double> values(width, height);
    Bytes valid(values.size());
    if (lerc_decodeToDouble(file.data(), size, 1, valid.data(), 1, width, height, 1,
                            values.data()) != 0) {
        throw Error("the LERC stream is damaged");
    }
    Grid<float> posts(width, height);
    std::transform(values.begin(), values.end(), valid.begin(), posts.begin(),
                   [](double value, std::uint8_t is_valid) {
                       constexpr double nodata_from = 1e30;
                       return is_valid != 0 && std::abs(value) < nodata_from
                                  ? float(value)
                                  : std::numeric_limits<float>::quiet_NaN();
                   });
    return make_heightmap_tile(std::move(posts), {1, 0}, {});
}

}  // namespace cesium_terrain
