#include "gdal_driver/inputs/rasters/dem_chunks.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/host/options.hpp"
#include "gdal_driver/inputs/rasters/band_posts.hpp"

namespace cesium_terrain {
namespace {

bool is_geotiff(GDALDataset& dem) {
    return EQUAL(dem.GetDriverName(), "GTiff");
}

bool is_compressed(GDALDataset& dem) {
    return dem.GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE") != nullptr;
}

bool may_be_mapped(GDALDataset& dem) {
    return is_geotiff(dem) && !is_compressed(dem) &&
           CPLTestBool(CPLGetConfigOption(map_dem_setting, "NO"));
}

/// Formats without blocks of their own, such as XYZ, would be parsed again for each thread.
bool is_slow_but_has_blocks(GDALDataset& dem) {
    return is_geotiff(dem) ? is_compressed(dem) : EQUAL(dem.GetDriverName(), "VRT");
}

/// Tells a file from one that has taken its place. Empty if there is none.
std::string stamp_of(const std::string& path) {
    VSIStatBufL status;
    return VSIStatL(path.c_str(), &status) == 0
               ? concat(status.st_ino, ' ', status.st_size, ' ', status.st_mtime)
               : "";
}

/// Generous, since a scene reads its ground more than once.
std::size_t cache_bytes() {
    constexpr std::size_t usual = std::size_t{512} << 20;
    return CPLGetConfigOption("GDAL_CACHEMAX", nullptr) != nullptr ? GDALGetCacheMax64() : usual;
}

}  // namespace

std::unique_ptr<DemChunks> DemChunks::of(GDALDataset& dem, double unit_m, const Open& open,
                                         Lend lend) {
    constexpr double usual_side = 512;
    glm::ivec2 block;
    dem.GetRasterBand(1)->GetBlockSize(&block.x, &block.y);
    const double width =
        block.x * std::ceil(std::min<double>(usual_side, dem.GetRasterXSize()) / block.x);
    const double height = block.y * std::ceil(usual_side * usual_side / width / block.y);
    // On a /vsi path, other threads would lack the caller's credentials.
    const bool suits = (is_slow_but_has_blocks(dem) || may_be_mapped(dem)) &&
                       !is_virtual(dem.GetDescription()) && exists(dem.GetDescription()) &&
                       width * height <= 16 * usual_side * usual_side &&
                       double(dem.GetRasterXSize()) * dem.GetRasterYSize() > 4 * width * height;
    return suits ? std::make_unique<DemChunks>(dem, glm::ivec2(width, height), unit_m, open,
                                               std::move(lend))
                 : nullptr;
}

DemChunks::DemChunks(GDALDataset& dem, glm::ivec2 chunk_size, double unit_m, const Open& open,
                     Lend lend)
    : size_(dem.GetRasterXSize(), dem.GetRasterYSize()),
      chunk_size_(chunk_size),
      counts_((size_ - 1) / chunk_size + 1),
      unit_m_(unit_m),
      is_mapped_(may_be_mapped(dem)),
      lend_(std::move(lend)),
      open_if_same_([open, path = absolute_path(dem.GetDescription()),
                     first = stamp_of(dem.GetDescription()), is_mapped = is_mapped_] {
          // Only for these datasets: when it shrinks, a mapped one picks other pixels.
          const CPLConfigOptionSetter mapping("GTIFF_VIRTUAL_MEM_IO",
                                              is_mapped ? "IF_ENOUGH_RAM" : "NO", true);
          auto again = stamp_of(path) == first ? open() : nullptr;
          return stamp_of(path) == first ? again : nullptr;
      }),
      readers_([this] { return std::make_unique<Reader>(Reader{open_if_same_()}); }),
      cache_(is_mapped_ ? 0 : cache_bytes()),
      workers_(configured_threads()) {}

glm::ivec2 DemChunks::corner_of(std::int64_t index) const {
    return glm::ivec2(index % counts_.x, index / counts_.x) * chunk_size_;
}

void DemChunks::decode(glm::ivec2 first, GridView<float> heights_m) const {
    BandUnits units;
    const auto read_from = [&](GDALDataset& dem) {
        units = read_posts(*dem.GetRasterBand(1), {size_, first}, unit_m_, heights_m);
        if (!is_mapped_ && is_geotiff(dem)) {
            dem.GetRasterBand(1)->FlushCache();  // No other chunk has these blocks.
        }
    };
    readers_.use([&](Reader& own) {
        // Pages count as this process's memory until their mapping is closed.
        if (constexpr std::int64_t most_mapped = 8 << 20;
            is_mapped_ && own.posts_read > most_mapped) {
            own = {open_if_same_()};
        }
        own.posts_read += std::int64_t{heights_m.width} * heights_m.height;
        own.dem ? read_from(*own.dem) : lend_(read_from);
    });
    units.apply(heights_m);
}

std::shared_ptr<const DemChunks::Chunk> DemChunks::chunk(std::int64_t index) const {
    return cache_.get(index, [&] {
        const glm::ivec2 size = glm::min(chunk_size_, size_ - corner_of(index));
        auto posts = Grid<float>::unfilled(size.x, size.y);
        decode(corner_of(index), posts.view());
        return std::make_shared<Chunk>(Chunk{std::move(posts)});
    });
}

void DemChunks::read(glm::ivec2 first, GridView<float> heights_m) const {
    if (is_mapped_) {
        return decode(first, heights_m);
    }
    const glm::ivec2 end = first + glm::ivec2(heights_m.width, heights_m.height);
    std::vector<std::int64_t> needed;
    for (int y = first.y / chunk_size_.y; y <= (end.y - 1) / chunk_size_.y; ++y) {
        for (int x = first.x / chunk_size_.x; x <= (end.x - 1) / chunk_size_.x; ++x) {
            needed.push_back(y * counts_.x + x);
        }
    }
    for (const std::int64_t index : needed) {
        // The other threads are about to wait for the same chunk, so their cores decode the next.
        if (!cache_.contains(index)) {
            const auto count =
                std::min<std::int64_t>(workers_.threads(), counts_.x * counts_.y - index);
            BackgroundJob(workers_, count, [&](std::int64_t i) { chunk(index + i); }).finish();
        }
        const std::shared_ptr<const Chunk> own = chunk(index);
        const glm::ivec2 corner = corner_of(index);
        const glm::ivec2 low = glm::max(first, corner);
        const glm::ivec2 high = corner + glm::min(end - corner, chunk_size_);
        for (int y = low.y; y < high.y; ++y) {
            std::copy_n(&own->heights_m.at(low.x - corner.x, y - corner.y), high.x - low.x,
                        &heights_m.at(low.x - first.x, y - first.y));
        }
    }
}

float DemChunks::highest_m() const {
    std::vector<float> highest(counts_.x * counts_.y);
    workers_.for_each_in_turn(highest.size(), [&](std::int64_t index) {
        const std::shared_ptr<const Chunk> own = chunk(index);
        const float* const heights_m = own->heights_m.data();
        float most = -infinity;
#pragma omp simd reduction(max : most)
        for (std::size_t i = 0; i < own->heights_m.size(); ++i) {
            most = heights_m[i] > most ? heights_m[i] : most;
        }
        highest[index] = most;
    });
    return *std::max_element(highest.begin(), highest.end());
}

}  // namespace cesium_terrain
