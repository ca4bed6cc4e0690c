// A shaded scene as a GDAL dataset, drawn window by window.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gdal_driver/drivers/vrt/open_request.hpp"
#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/gdal_context.hpp"
#include "gdal_driver/host/map_grid.hpp"
#include "gdal_driver/host/size_guard.hpp"
#include "gdal_driver/jobs/shade/shade_job.hpp"

namespace cesium_terrain {

class ShadeDataset final : public PlacedDataset {
public:
    static constexpr const char* driver_name = "TerrainShade";

    /// `name` is the terrain's, with or without this driver's prefix.
    static std::unique_ptr<ShadeDataset> open(const std::string& name, CSLConstList open_options);

    /// Its grid may be one that `resized()` made from the renderer's.
    static std::unique_ptr<ShadeDataset> of(const ShadedMap& map);

    // The parts of `open`, as open_as_vrt_source() describes them.
    static std::unique_ptr<ShadeDataset> open_plainly(const OpenRequest& request);
    static OpenRequest with_grid_version(OpenRequest request, int version);
    bool depends_on_grid_version() const { return depends_on_grid_version_; }

    const OGRSpatialReference* GetSpatialRef() const override {
        return crs_.IsEmpty() ? nullptr : &crs_;
    }
    char** GetFileList() override;

private:
    class Band;

    ShadeDataset(std::shared_ptr<const MapRenderer> renderer, const MapGrid& grid);

    CPLErr IRasterIO(GDALRWFlag direction, int x, int y, int width, int height, void* data,
                     int buffer_width, int buffer_height, GDALDataType buffer_type, int band_count,
                     int* band_numbers, GSpacing pixel_space, GSpacing line_space,
                     GSpacing band_space, GDALRasterIOExtraArg* extra) override;

    glm::ivec2 size() const { return {nRasterXSize, nRasterYSize}; }

    /// Calls `use(tile, place)`, from any thread, for each tile under a window of pixels.
    void for_each_tile(glm::ivec2 first, glm::ivec2 count, const Progress& progress,
                       const std::function<void(const TilePixels&, glm::ivec2)>& use);
    void draw_ahead(glm::ivec2 first_tile, glm::ivec2 end_tile);

    std::shared_ptr<const MapRenderer> renderer_;
    OGRSpatialReference crs_;
    std::shared_ptr<SizeGuard> guard_ =
        std::make_shared<SizeGuard>("narrow it with the open option EXTENT or RESOLUTION");
    std::vector<std::string> files_;
    bool depends_on_grid_version_ = false;
    std::vector<std::unique_ptr<ShadeDataset>> overviews_;

    // While the caller handles one row of tiles of a scan, the next is drawn.
    int next_row_of_scan_ = 0;
    int ahead_tile_row_ = -1;
    std::unique_ptr<BackgroundJob> ahead_job_;
};

}  // namespace cesium_terrain
