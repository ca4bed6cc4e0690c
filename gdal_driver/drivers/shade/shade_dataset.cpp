#include "gdal_driver/drivers/shade/shade_dataset.hpp"

#include "gdal_driver/drivers/terrain/terrain_dataset.hpp"
#include "gdal_driver/drivers/vrt/open_source.hpp"
#include "gdal_driver/host/caption_metadata.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/write_raster.hpp"

namespace cesium_terrain {
namespace {

constexpr int tile_side = map_tile_side;

GDALDataType data_type_of(MapProduct::Pixel pixel) {
    using enum MapProduct::Pixel;
    return pixel == float32 ? GDT_Float32 : pixel == building_id ? GDT_UInt32 : GDT_Byte;
}

}  // namespace

class ShadeDataset::Band final : public GDALRasterBand {
public:
    Band(const MapProduct& product, GDALColorInterp meaning)
        : product_(product), meaning_(meaning) {
        eDataType = data_type_of(product.pixel);
        nBlockXSize = nBlockYSize = tile_side;
    }

    GDALColorInterp GetColorInterpretation() override {
        map().guard_->watch_for_warp(*this);
        return meaning_;
    }
    const char* GetUnitType() override { return product_.unit; }

    double GetNoDataValue(int* success) override {
        if (success != nullptr) {
            *success = product_.nodata ? TRUE : FALSE;
        }
        return product_.nodata.value_or(0);
    }

    int GetOverviewCount() override {
        return poDS->AreOverviewsEnabled() ? int(map().overviews_.size()) : 0;
    }
    GDALRasterBand* GetOverview(int index) override {
        return index >= 0 && index < GetOverviewCount()
                   ? map().overviews_[index]->GetRasterBand(nBand)
                   : nullptr;
    }

    CPLErr AdviseRead(int x, int y, int /*width*/, int /*height*/, int buffer_width,
                      int buffer_height, GDALDataType /*type*/, OptionList /*options*/) override {
        return guarded(CE_Failure, [&] {
            return map().guard_->advise(*this, x, y, buffer_width, buffer_height), CE_None;
        });
    }

private:
    ShadeDataset& map() { return *static_cast<ShadeDataset*>(poDS); }

    const std::byte* values_in(const TilePixels& tile, glm::ivec2 pixel) const {
        const int index = ((nBand - 1) * tile_side + pixel.y) * tile_side + pixel.x;
        return &tile.bytes[std::size_t(index) * GDALGetDataTypeSizeBytes(eDataType)];
    }

    CPLErr IReadBlock(int block_x, int block_y, void* data) override {
        return guarded(CE_Failure, Task::drawing, map().GetDescription(), [&] {
            const auto tile = map().renderer_->tile(map().size(), {block_x, block_y});
            std::copy_n(values_in(*tile, {0, 0}),
                        tile_side * tile_side * GDALGetDataTypeSizeBytes(eDataType),
                        static_cast<std::byte*>(data));
            return CE_None;
        });
    }

    CPLErr IRasterIO(GDALRWFlag direction, int x, int y, int width, int height, void* data,
                     int buffer_width, int buffer_height, GDALDataType buffer_type,
                     GSpacing pixel_space, GSpacing line_space,
                     GDALRasterIOExtraArg* extra) override {
        return map().IRasterIO(direction, x, y, width, height, data, buffer_width, buffer_height,
                               buffer_type, 1, &nBand, pixel_space, line_space, 0, extra);
    }

    template <class... Arguments>
    CPLErr resample(Arguments... arguments) {
        return GDALRasterBand::IRasterIO(arguments...);
    }

    friend ShadeDataset;

    const MapProduct& product_;
    GDALColorInterp meaning_;
};

std::unique_ptr<ShadeDataset> ShadeDataset::open(const std::string& name,
                                                 CSLConstList open_options) {
    return open_as_vrt_source<ShadeDataset>(name, open_options, Unrecorded::first_grid);
}

OpenRequest ShadeDataset::with_grid_version(OpenRequest request, int version) {
    // A VRT keeps only the last of an option that is repeated, so all go into one.
    std::string joined = "TERRAIN_OPTION=";
    std::erase_if(request.options, [&](const std::string& option) {
        const bool is_terrains = option_name(option) == "terrain_option";
        joined += is_terrains ? option_value(option) + '|' : "";
        return is_terrains;
    });
    if (joined.ends_with('|')) {
        request.options.push_back(joined.substr(0, joined.size() - 1));
    }
    return TerrainDataset::with_grid_version(std::move(request), version);
}

std::unique_ptr<ShadeDataset> ShadeDataset::open_plainly(const OpenRequest& request) {
    auto wanted = parse_request<ShadeRequest>(to_string_list(request.options).List());
    wanted.terrain = without_prefix(request.name, driver_name).value_or(request.name);
    wanted.is_stored = is_opened_by_vrt();
    return of(shade_map(wanted, gdal_context()));
}

std::unique_ptr<ShadeDataset> ShadeDataset::of(const ShadedMap& map) {
    std::unique_ptr<ShadeDataset> dataset(new ShadeDataset(map.renderer, map.grid));
    dataset->depends_on_grid_version_ = map.depends_on_grid_version;
    dataset->files_ = map.files;
    for (const auto& [key, value] : map.metadata) {
        dataset->SetMetadataItem(key.c_str(), value.c_str());
    }
    if (map.renderer->product().pixel == MapProduct::Pixel::mask) {
        dataset->SetMetadataItem(shadow_mask_item, "YES");
    }
    store_caption(map.caption, *dataset);
    for (glm::ivec2 size = dataset->size(); std::max(size.x, size.y) > tile_side;) {
        size = (size + 1) / 2;
        dataset->overviews_.emplace_back(new ShadeDataset(map.renderer, map.grid.resized(size)))
            ->guard_ = dataset->guard_;
    }
    return dataset;
}

ShadeDataset::ShadeDataset(std::shared_ptr<const MapRenderer> renderer, const MapGrid& grid)
    : renderer_(std::move(renderer)), crs_(grid.crs) {
    nRasterXSize = grid.width;
    nRasterYSize = grid.height;
    place(grid.transform);
    const std::vector<GDALColorInterp> colour = {GCI_RedBand, GCI_GreenBand, GCI_BlueBand,
                                                 GCI_AlphaBand};
    for (const GDALColorInterp meaning :
         renderer_->product().is_in_colour() ? colour : std::vector{GCI_GrayIndex}) {
        SetBand(nBands + 1, new Band(renderer_->product(), meaning));
    }
    if (nBands > 1) {
        SetMetadataItem("INTERLEAVE", "PIXEL", "IMAGE_STRUCTURE");
    }
}

char** ShadeDataset::GetFileList() {
    return to_string_list(files_).StealList();
}

CPLErr ShadeDataset::IRasterIO(GDALRWFlag direction, int x, int y, int width, int height,
                               void* data, int buffer_width, int buffer_height,
                               GDALDataType buffer_type, int band_count, int* band_numbers,
                               GSpacing pixel_space, GSpacing line_space, GSpacing band_space,
                               GDALRasterIOExtraArg* extra) {
    const glm::ivec2 first(x, y);
    const glm::ivec2 count(width, height);
    const auto band = [&](int i) { return static_cast<Band*>(GetRasterBand(band_numbers[i])); };
    const auto buffer = [&](int i) { return static_cast<std::byte*>(data) + i * band_space; };
    const auto copy = [&](const TilePixels& tile, glm::ivec2 place) {
        const glm::ivec2 corner = place * tile_side;
        const glm::ivec2 begin = glm::max(first, corner);
        const glm::ivec2 end = glm::min(first + count, corner + tile_side);
        for (int i = 0; i < band_count; ++i) {
            const GDALDataType type = band(i)->GetRasterDataType();
            for (int row = begin.y; row < end.y; ++row) {
                GDALCopyWords(band(i)->values_in(tile, glm::ivec2(begin.x, row) - corner), type,
                              GDALGetDataTypeSizeBytes(type),
                              buffer(i) + (row - y) * line_space + (begin.x - x) * pixel_space,
                              buffer_type, int(pixel_space), end.x - begin.x);
            }
        }
    };
    return guarded(CE_Failure, Task::drawing, GetDescription(), [&] {
        const bool has_fractions = extra->bFloatingPointWindowValidity != 0 &&
                                   (Vec2(extra->dfXOff, extra->dfYOff) != Vec2(first) ||
                                    Vec2(extra->dfXSize, extra->dfYSize) != Vec2(count));
        if (direction == GF_Read && count == glm::ivec2(buffer_width, buffer_height) &&
            !has_fractions) {
            guard_->check(*band(0), x, y);
            const Progress progress = gdal_progress(extra->pfnProgress, extra->pProgressData);
            for_each_tile(first, count, progress, copy);
            progress.report(1);
            return CE_None;
        }
        // GDAL resamples block by block, so the tiles are drawn side by side first, unless it
        // is about to turn to an overview.
        constexpr double overview_ratio = 1.66;
        const bool stays_here =
            width < overview_ratio * buffer_width || height < overview_ratio * buffer_height;
        if (stays_here && double(width) * height < double(renderer_->cache_bytes()) / 8) {
            for_each_tile(first, count, {}, [](const TilePixels&, glm::ivec2) {});
        }
        CPLErr result = CE_None;
        for (int i = 0; i < band_count && result == CE_None; ++i) {
            const std::unique_ptr<void, decltype(&GDALDestroyScaledProgress)> share(
                GDALCreateScaledProgress(double(i) / band_count, double(i + 1) / band_count,
                                         extra->pfnProgress, extra->pProgressData),
                &GDALDestroyScaledProgress);
            GDALRasterIOExtraArg own_extra = *extra;
            own_extra.pfnProgress = share ? GDALScaledProgress : nullptr;
            own_extra.pProgressData = share.get();
            result =
                band(i)->resample(direction, x, y, width, height, buffer(i), buffer_width,
                                  buffer_height, buffer_type, pixel_space, line_space, &own_extra);
        }
        return result;
    });
}

void ShadeDataset::for_each_tile(glm::ivec2 first, glm::ivec2 count, const Progress& progress,
                                 const std::function<void(const TilePixels&, glm::ivec2)>& use) {
    const glm::ivec2 first_tile = first / tile_side;
    const glm::ivec2 tiles = (first + count - 1) / tile_side + 1 - first_tile;
    if (ahead_job_ && ahead_tile_row_ >= first_tile.y && ahead_tile_row_ < first_tile.y + tiles.y) {
        ahead_job_->finish();
        ahead_job_.reset();
    }
    const auto use_one = [&](std::size_t i) {
        const glm::ivec2 place = first_tile + glm::ivec2(i % tiles.x, i / tiles.x);
        use(*renderer_->tile(size(), place), place);
    };
    progress.for_each(renderer_->workers(), std::size_t(tiles.x) * tiles.y, use_one);

    if (first.y == next_row_of_scan_ && count.x == nRasterXSize) {
        next_row_of_scan_ = first.y + count.y;
        draw_ahead({0, first_tile.y + tiles.y}, {tiles.x, first_tile.y + 2 * tiles.y});
    }
}

void ShadeDataset::draw_ahead(glm::ivec2 first_tile, glm::ivec2 end_tile) {
    const int rows = std::min(end_tile.y, (nRasterYSize - 1) / tile_side + 1) - first_tile.y;
    const std::size_t count = std::size_t(end_tile.x) * rows;
    const std::size_t bytes = count * tile_side * tile_side * nBands *
                              GDALGetDataTypeSizeBytes(GetRasterBand(1)->GetRasterDataType());
    if (first_tile.y == ahead_tile_row_ || rows <= 0 || 2 * bytes >= renderer_->cache_bytes() ||
        renderer_->workers().threads() == 1) {
        return;
    }
    // A scan does not come back, and memory that is used again is much faster than fresh pages.
    renderer_->shrink_cache_to(bytes + bytes / 4);
    ahead_tile_row_ = first_tile.y;
    ahead_job_ = std::make_unique<BackgroundJob>(
        renderer_->workers(), count, [this, first_tile, columns = end_tile.x](std::size_t i) {
            renderer_->tile(size(), first_tile + glm::ivec2(i % columns, i / columns));
        });
}

}  // namespace cesium_terrain
