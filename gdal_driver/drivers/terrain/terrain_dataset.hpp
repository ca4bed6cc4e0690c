// A tileset, or its water mask, as a GDAL dataset.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gdal_driver/drivers/terrain/surface_band.hpp"
#include "gdal_driver/drivers/vrt/open_request.hpp"
#include "gdal_driver/inputs/tilesets/tileset.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"

namespace cesium_terrain {

class TerrainDataset final : public TilesetDataset {
public:
    /// `name` is a path, perhaps with the driver's prefix, or the name of a subdataset.
    static std::unique_ptr<TerrainDataset> open(const std::string& name, CSLConstList open_options);

    // The parts of `open`, as open_as_vrt_source() describes them.
    static std::unique_ptr<TerrainDataset> open_plainly(const OpenRequest& request);
    static OpenRequest with_grid_version(OpenRequest request, int version);

    const Surface& placed_surface() const override;
    const RasterFrame& frame() const override { return view_.frame; }
    int level() const override { return view_.detail.level; }
    bool is_water_mask() const override { return content_ == Content::water_mask; }
    bool has_given_extent() const override { return has_given_extent_; }
    bool depends_on_grid_version() const override { return depends_on_grid_version_; }
    bool declares(std::string_view extension) const override;
    std::optional<int> sea_level_epsg() const override { return sea_level_epsg_; }
    std::unique_ptr<TilesetDataset> above(
        std::shared_ptr<const VerticalDatum> datum) const override;
    std::unique_ptr<TilesetDataset> water_mask() const override;
    std::unique_ptr<TilesetDataset> widened() const override;
    void read_heights(const PixelWindow& window, GridView<float> heights_m) const override {
        band().read_floats(window, heights_m);
    }
    void sample(std::span<const double> lon_deg, std::span<const double> lat_deg,
                std::span<double> heights_m, std::optional<int> level = {}) const override;

    const OGRSpatialReference* GetSpatialRef() const override;
    char** GetFileList() override;
    void list_only_first_file() { lists_only_first_file_ = true; }
    std::vector<std::string> files() const override { return files_.list(); }
    MetadataList GetMetadata(const char* domain) override;
    const char* GetMetadataItem(const char* name, const char* domain) override;
    char** GetMetadataDomainList() override;
    void ClearStatistics() override;

private:
    enum class Content { heights, water_mask };

    static std::unique_ptr<TerrainDataset> open_heights(const std::string& name,
                                                        CSLConstList open_options);

    TerrainDataset(SurfaceView view, Content content, bool is_placed);

    SurfaceBand& band() const { return *static_cast<SurfaceBand*>(papoBands[0]); }
    void tag_datum(const std::string& definition);
    void add_overviews(std::int64_t oversample, int grid_version = 2);
    void describe(const Manifest& manifest);
    void list_subdatasets(const char* domain);

    SurfaceView view_;
    Content content_;
    Extent extent_;
    std::string shown_name_;
    int point_level_ = 0;  ///< Deeper than the raster where a server may have more than is known.
    bool is_placed_;
    bool has_given_extent_ = false;
    bool ends_with_its_data_ = false;  ///< All the rest of the world is nodata.
    std::vector<std::string> extensions_;
    std::optional<int> sea_level_epsg_;
    bool depends_on_grid_version_ = false;
    bool lists_only_first_file_ = false;
    bool has_listed_subdatasets_ = false;
    TilesetFiles files_;
    std::vector<std::unique_ptr<TerrainDataset>> overviews_;
    mutable std::optional<OGRSpatialReference> crs_;  ///< Lazy: PROJ's database is slow to open.
};

}  // namespace cesium_terrain
