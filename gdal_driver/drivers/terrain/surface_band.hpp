// A band whose reads are samples of a surface. It turns GDAL's windows into lattices and goes
// around the block cache, since the surface has a cache of its own.
#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "core/terrain/raster_frame.hpp"
#include "gdal_driver/drivers/terrain/kept_statistics.hpp"
#include "gdal_driver/drivers/terrain/row_buffer.hpp"
#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/size_guard.hpp"
#include "gdal_driver/host/vertical_datum.hpp"

namespace cesium_terrain {

/// A surface seen through a raster.
struct SurfaceView {
    std::shared_ptr<const Surface> surface;
    RasterFrame frame;
    Detail detail;
    std::shared_ptr<const VerticalDatum> datum;  ///< Null for heights above the ellipsoid.
    /// Heights are then right to a centimetre, and nodata instead of an error where the datum ends.
    bool is_datum_rough = false;
    std::shared_ptr<SizeGuard> guard = std::make_shared<SizeGuard>(
        "narrow it with the open option EXTENT=west,south,east,north or a lower LEVEL");
};

class SurfaceBand : public GDALRasterBand {
public:
    int GetOverviewCount() override {
        return poDS->AreOverviewsEnabled() ? int(overviews_.size()) : 0;
    }
    GDALRasterBand* GetOverview(int index) override;

    CPLErr AdviseRead(int x, int y, int width, int height, int buffer_width, int buffer_height,
                      GDALDataType type, OptionList options) override;

    GDALColorInterp GetColorInterpretation() override;

    // GDAL stores statistics as metadata. These go to the kept statistics, if there are any.
    MetadataList GetMetadata(const char* domain) override;
    const char* GetMetadataItem(const char* name, const char* domain) override;
    char** GetMetadataDomainList() override;
    CPLErr SetMetadata(MetadataList items, const char* domain) override;
    CPLErr SetMetadataItem(const char* name, const char* value, const char* domain) override;
    CPLErr GetHistogram(double least, double most, int buckets, GUIntBig* counts,
                        int includes_outliers, int may_approximate, GDALProgressFunc progress,
                        void* progress_data) override;
    CPLErr GetDefaultHistogram(double* least, double* most, int* buckets, GUIntBig** counts,
                               int may_compute, GDALProgressFunc progress,
                               void* progress_data) override;
    CPLErr SetDefaultHistogram(double least, double most, int buckets, GUIntBig* counts) override;
    CPLErr FlushCache(bool is_closing) override;

    void keep_statistics(std::unique_ptr<KeptStatistics> kept) { kept_ = std::move(kept); }
    KeptStatistics* kept_statistics() const { return kept_.get(); }

    /// From fine to coarse. They outlive this band's reads.
    void add_overview(SurfaceBand& overview) { overviews_.push_back(&overview); }

    /// A read that keeps no state, so that threads may share the band. It must hold floats.
    void read_floats(const PixelWindow& window, GridView<float> values);

protected:
    SurfaceBand(SurfaceView view, GDALDataType type);

    const SurfaceView& view() const { return view_; }

    /// Whether bilinear reads are this band's to answer, as well as nearest ones.
    virtual bool interpolates() const = 0;

    /// The type in which `sample` is to serve a buffer of `buffer_type`.
    virtual GDALDataType sample_type(GDALDataType buffer_type) const = 0;

    /// Writes one value of `type` for each crossing of the lattice.
    virtual void sample(const Lattice& lattice, Detail detail, GDALDataType type, void* values,
                        std::ptrdiff_t row_stride) const = 0;

    CPLErr IReadBlock(int block_x, int block_y, void* data) override;
    CPLErr IRasterIO(GDALRWFlag direction, int x, int y, int width, int height, void* data,
                     int buffer_width, int buffer_height, GDALDataType buffer_type,
                     GSpacing pixel_space, GSpacing line_space,
                     GDALRasterIOExtraArg* extra) override;

private:
    struct Buffer {
        std::byte* data;
        int width;
        int height;
        GDALDataType type;
        GSpacing pixel_space;
        GSpacing line_space;

        /// A fractional window's size is rounded to make the buffer's, and that is no shrinking.
        bool shrinks(const PixelWindow& window) const {
            return window.width >= width + 1.0 || window.height >= height + 1.0;
        }
        bool is_one_to_one(const PixelWindow& window) const {
            return window.width == width && window.height == height &&
                   window.x == std::floor(window.x) && window.y == std::floor(window.y);
        }

        /// From rows of `from_type` that lie one after another.
        void copy_from(const std::byte* values, GDALDataType from_type) const;
    };

    /// The band that has the metadata of this domain, or null if this one has it.
    GDALRasterBand* keeper_of(const char* domain, bool will_change);

    bool is_own_read(const PixelWindow& window, const Buffer& buffer,
                     GDALRIOResampleAlg resampling) const;
    Detail detail_for(const PixelWindow& window, const Buffer& buffer);
    CPLErr read(const PixelWindow& window, const Buffer& buffer, const GDALRasterIOExtraArg& extra);
    bool read_lone_pixel(const PixelWindow& window, const Buffer& buffer);
    bool read_from_rows(const PixelWindow& window, const Buffer& buffer);
    void read_strip(const Lattice& lattice, Detail detail, const Buffer& buffer) const;
    void read_ahead_of(const PixelWindow& window, const Buffer& buffer, Detail detail);

    SurfaceView view_;
    std::vector<SurfaceBand*> overviews_;
    std::unique_ptr<KeptStatistics> kept_;

    RowBuffer rows_;
    Lattice lone_pixel_;

    // While the caller handles one window of a scan, the tiles under the next are decoded.
    double next_row_of_scan_ = 0;
    PixelWindow ahead_;
    std::unique_ptr<BackgroundJob> ahead_job_;
};

}  // namespace cesium_terrain
