#include "gdal_driver/inputs/rasters/dem_chunks.hpp"

#include "gdal_driver/host/files.hpp"
#include "gdal_driver/inputs/rasters/band_posts.hpp"

namespace cesium_terrain {
namespace {

bool is_geotiff(GDALDataset& dem) {
    return EQUAL(dem.GetDriverName(), "GTiff");
}

/// Tells a file from one that has taken its place. Empty if there is none.
std::string stamp_of(const std::string& path) {
    VSIStatBufL status;
    return VSIStatL(path.c_str(), &status) == 0
               ? concat(status.st_ino, ' ', status.st_size, ' ', status.st_mtime)
               : "";
}

/// The chunks stand in for GDAL's block cache, so a limit that was set for that holds for them.
std::size_t cache_bytes(GDALDataset& dem, glm::ivec2 chunk_size, const Context& context) {
    const std::size_t most = CPLGetConfigOption("GDAL_CACHEMAX", nullptr) != nullptr
                                 ? GDALGetCacheMax64()
                                 : context.memory_share(1);
    if (!is_geotiff(dem) || dem.GetMetadataItem("COMPRESSION", "IMAGE_STRUCTURE") != nullptr) {
        return most;
    }
    // To read plain blocks again costs less than to touch new memory, so only the rows around
    // those that are being drawn are kept.
    const std::size_t rows = 768 + chunk_size.y;
    return std::min(most, rows * dem.GetRasterXSize() * sizeof(float));
}

}  // namespace

std::unique_ptr<DemChunks> DemChunks::of(GDALDataset& dem, double unit_m, const Open& open,
                                         Lend lend, const Context& context) {
    constexpr double usual_side = 512;
    glm::ivec2 block;
    dem.GetRasterBand(1)->GetBlockSize(&block.x, &block.y);
    const double width =
        block.x * std::ceil(std::min<double>(usual_side, dem.GetRasterXSize()) / block.x);
    const double height = block.y * std::ceil(usual_side * usual_side / width / block.y);
    // Formats without blocks of their own, such as XYZ, would be parsed again for each thread. On a
    // /vsi path, other threads would lack the caller's credentials.
    const bool suits = (is_geotiff(dem) || EQUAL(dem.GetDriverName(), "VRT")) &&
                       !is_virtual(dem.GetDescription()) && exists(dem.GetDescription()) &&
                       width * height <= 16 * usual_side * usual_side &&
                       double(dem.GetRasterXSize()) * dem.GetRasterYSize() > 4 * width * height;
    return suits ? std::make_unique<DemChunks>(dem, glm::ivec2(width, height), unit_m, open,
                                               std::move(lend), context)
                 : nullptr;
}

DemChunks::DemChunks(GDALDataset& dem, glm::ivec2 chunk_size, double unit_m, const Open& open,
                     Lend lend, const Context& context)
    : size_(dem.GetRasterXSize(), dem.GetRasterYSize()),
      chunk_size_(chunk_size),
      counts_((size_ - 1) / chunk_size + 1),
      unit_m_(unit_m),
      lend_(std::move(lend)),
      readers_([open, path = absolute_path(dem.GetDescription()),
                first = stamp_of(dem.GetDescription())] {
          const Reader again = stamp_of(path) == first ? open() : nullptr;
          return std::make_unique<Reader>(stamp_of(path) == first ? again : nullptr);
      }),
      cache_(cache_bytes(dem, chunk_size, context)),
      workers_(context.threads) {}

glm::ivec2 DemChunks::corner_of(std::int64_t index) const {
    return glm::ivec2(index % counts_.x, index / counts_.x) * chunk_size_;
}

std::shared_ptr<const DemChunks::Chunk> DemChunks::chunk(std::int64_t index) const {
    return cache_.get(index, [&] {
        const glm::ivec2 size = glm::min(chunk_size_, size_ - corner_of(index));
        auto posts = Grid<float>::unfilled(size.x, size.y);
        BandUnits units;
        const auto read_from = [&](GDALDataset& dem) {
            units = read_posts(
                *dem.GetRasterBand(1),
                {.size = size_, .first = corner_of(index), .is_whole_blocks = is_geotiff(dem)},
                unit_m_, posts.view());
        };
        readers_.use([&](const Reader& own) { own ? read_from(*own) : lend_(read_from); });
        units.apply(posts.view());
        return std::make_shared<Chunk>(Chunk{std::move(posts)});
    });
}

void DemChunks::read(glm::ivec2 first, GridView<float> heights_m) const {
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
                std::min<std::int64_t>(workers_->threads(), counts_.x * counts_.y - index);
            BackgroundJob(*workers_, count, [&](std::int64_t i) { chunk(index + i); }).finish();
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
    workers_->for_each_in_turn(highest.size(), [&](std::int64_t index) {
        const std::shared_ptr<const Chunk> own = chunk(index);
        const float* const heights_m = own->heights_m.data();
        float most = -infinity;
#pragma omp simd reduction(max : most)
        for (std::size_t i = 0; i < own->heights_m.size(); ++i) {
            most = heights_m[i] > most ? heights_m[i] : most;
        }
        highest[index] = most;
    });
    return *std::ranges::max_element(highest);
}

}  // namespace cesium_terrain
