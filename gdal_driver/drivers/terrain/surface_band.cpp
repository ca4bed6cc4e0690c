#include "gdal_driver/drivers/terrain/surface_band.hpp"

#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {
namespace {

constexpr int block_side = 256;

/// Large reads go strip by strip, which bounds scratch memory and lets the caller cancel.
constexpr int pixels_per_strip = 1 << 23;
constexpr int pixels_per_row_buffer = 1 << 22;

}  // namespace

SurfaceBand::SurfaceBand(SurfaceView view, GDALDataType type) : view_(std::move(view)) {
    eDataType = type;
    nRasterXSize = view_.frame.x.size;
    nRasterYSize = view_.frame.y.size;
    nBlockXSize = std::min(block_side, nRasterXSize);
    nBlockYSize = std::min(block_side, nRasterYSize);
}

GDALRasterBand* SurfaceBand::GetOverview(int index) {
    return index >= 0 && index < GetOverviewCount() ? overviews_[index] : nullptr;
}

CPLErr SurfaceBand::AdviseRead(int x, int y, int /*width*/, int /*height*/, int buffer_width,
                               int buffer_height, GDALDataType /*type*/, OptionList /*options*/) {
    return guarded(CE_Failure, [&] {
        return view_.guard->advise(*this, x, y, buffer_width, buffer_height), CE_None;
    });
}

GDALColorInterp SurfaceBand::GetColorInterpretation() {
    view_.guard->watch_for_warp(*this);
    return GCI_GrayIndex;
}

GDALRasterBand* SurfaceBand::keeper_of(const char* domain, bool will_change) {
    if (!kept_ || (domain != nullptr && *domain != '\0')) {
        return nullptr;
    }
    return guarded<GDALRasterBand*>(
        nullptr, [&] { return will_change ? &kept_->to_change() : &kept_->to_read(); });
}

MetadataList SurfaceBand::GetMetadata(const char* domain) {
    GDALRasterBand* keeper = keeper_of(domain, false);
    return keeper != nullptr ? keeper->GetMetadata(domain) : GDALRasterBand::GetMetadata(domain);
}

const char* SurfaceBand::GetMetadataItem(const char* name, const char* domain) {
    GDALRasterBand* keeper = keeper_of(domain, false);
    return keeper != nullptr ? keeper->GetMetadataItem(name, domain)
                             : GDALRasterBand::GetMetadataItem(name, domain);
}

char** SurfaceBand::GetMetadataDomainList() {
    char** domains = GDALRasterBand::GetMetadataDomainList();
    return kept_ && GetMetadata("") != nullptr ? CSLAddString(domains, "") : domains;
}

CPLErr SurfaceBand::SetMetadata(MetadataList items, const char* domain) {
    GDALRasterBand* keeper = keeper_of(domain, true);
    return keeper != nullptr ? keeper->SetMetadata(items, domain)
                             : GDALRasterBand::SetMetadata(items, domain);
}

CPLErr SurfaceBand::SetMetadataItem(const char* name, const char* value, const char* domain) {
    GDALRasterBand* keeper = keeper_of(domain, true);
    return keeper != nullptr ? keeper->SetMetadataItem(name, value, domain)
                             : GDALRasterBand::SetMetadataItem(name, value, domain);
}

CPLErr SurfaceBand::GetHistogram(double least, double most, int buckets, GUIntBig* counts,
                                 int includes_outliers, int may_approximate,
                                 GDALProgressFunc progress, void* progress_data) {
    GDALRasterBand* keeper = keeper_of("", true);
    return keeper != nullptr
               ? keeper->GetHistogram(least, most, buckets, counts, includes_outliers,
                                      may_approximate, progress, progress_data)
               : GDALRasterBand::GetHistogram(least, most, buckets, counts, includes_outliers,
                                              may_approximate, progress, progress_data);
}

CPLErr SurfaceBand::GetDefaultHistogram(double* least, double* most, int* buckets,
                                        GUIntBig** counts, int may_compute,
                                        GDALProgressFunc progress, void* progress_data) {
    GDALRasterBand* keeper = keeper_of("", may_compute != 0);
    return keeper != nullptr
               ? keeper->GetDefaultHistogram(least, most, buckets, counts, may_compute, progress,
                                             progress_data)
               : GDALRasterBand::GetDefaultHistogram(least, most, buckets, counts, may_compute,
                                                     progress, progress_data);
}

CPLErr SurfaceBand::SetDefaultHistogram(double least, double most, int buckets, GUIntBig* counts) {
    GDALRasterBand* keeper = keeper_of("", true);
    return keeper != nullptr ? keeper->SetDefaultHistogram(least, most, buckets, counts)
                             : GDALRasterBand::SetDefaultHistogram(least, most, buckets, counts);
}

CPLErr SurfaceBand::FlushCache(bool is_closing) {
    if (kept_) {
        kept_->save();
    }
    return GDALRasterBand::FlushCache(is_closing);
}

CPLErr SurfaceBand::IReadBlock(int block_x, int block_y, void* data) {
    return guarded(CE_Failure, Task::reading, poDS->GetDescription(), [&] {
        view_.guard->check(*this, block_x * nBlockXSize, block_y * nBlockYSize);
        int width = 0;
        int height = 0;
        GetActualBlockSize(block_x, block_y, &width, &height);
        const PixelWindow window{double(block_x) * nBlockXSize, double(block_y) * nBlockYSize,
                                 double(width), double(height)};
        if (width < nBlockXSize || height < nBlockYSize) {
            std::fill_n(static_cast<std::byte*>(data),
                        nBlockXSize * nBlockYSize * GDALGetDataTypeSizeBytes(eDataType),
                        std::byte{});
        }
        sample(view_.frame.lattice(window, width, height), view_.detail, eDataType, data,
               nBlockXSize);
        return CE_None;
    });
}

CPLErr SurfaceBand::IRasterIO(GDALRWFlag direction, int x, int y, int width, int height, void* data,
                              int buffer_width, int buffer_height, GDALDataType buffer_type,
                              GSpacing pixel_space, GSpacing line_space,
                              GDALRasterIOExtraArg* extra) {
    const PixelWindow window =
        extra->bFloatingPointWindowValidity != 0
            ? PixelWindow{extra->dfXOff, extra->dfYOff, extra->dfXSize, extra->dfYSize}
            : PixelWindow{double(x), double(y), double(width), double(height)};
    const Buffer buffer{static_cast<std::byte*>(data),
                        buffer_width,
                        buffer_height,
                        buffer_type,
                        pixel_space,
                        line_space};
    return guarded(CE_Failure, Task::reading, poDS->GetDescription(), [&] {
        if (!buffer.shrinks(window)) {
            view_.guard->check(*this, x, y);
        }
        if (direction == GF_Read && is_own_read(window, buffer, extra->eResampleAlg)) {
            if (!read_lone_pixel(window, buffer) && !read_from_rows(window, buffer)) {
                return read(window, buffer, *extra);
            }
            gdal_progress(extra->pfnProgress, extra->pProgressData).report(1);
            return CE_None;
        }
        return GDALRasterBand::IRasterIO(direction, x, y, width, height, data, buffer_width,
                                         buffer_height, buffer_type, pixel_space, line_space,
                                         extra);
    });
}

bool SurfaceBand::is_own_read(const PixelWindow& window, const Buffer& buffer,
                              GDALRIOResampleAlg resampling) const {
    return buffer.is_one_to_one(window) || resampling == GRIORA_NearestNeighbour ||
           (resampling == GRIORA_Bilinear && interpolates() && !buffer.shrinks(window));
}

Detail SurfaceBand::detail_for(const PixelWindow& window, const Buffer& buffer) {
    Detail detail = view_.detail;
    if (!buffer.shrinks(window)) {
        return detail;
    }
    // The coarsest overview whose pixels are no larger than the buffer's, give or take rounding.
    constexpr double slack = 1.01;
    for (int i = 0; i < GetOverviewCount(); ++i) {
        const SurfaceBand* overview = overviews_[i];
        if (slack * window.width * overview->nRasterXSize / nRasterXSize >= buffer.width &&
            slack * window.height * overview->nRasterYSize / nRasterYSize >= buffer.height) {
            detail = overview->view_.detail;
        }
    }
    return detail;
}

CPLErr SurfaceBand::read(const PixelWindow& window, const Buffer& buffer,
                         const GDALRasterIOExtraArg& extra) {
    if (ahead_job_ && window.y + window.height > ahead_.y && window.y < ahead_.y + ahead_.height) {
        ahead_job_->finish();
        ahead_job_.reset();
    }
    const Detail detail = may_use_overviews(extra) ? detail_for(window, buffer) : view_.detail;
    Lattice strip = view_.frame.lattice(window, buffer.width, buffer.height);
    const std::vector<double> souths = std::move(strip.souths);
    const int strip_rows = std::max(1, pixels_per_strip / buffer.width);
    for (int done = 0; done < buffer.height;) {
        Buffer part = buffer;
        part.data += done * buffer.line_space;
        part.height = std::min(strip_rows, buffer.height - done);
        strip.souths.assign(souths.begin() + done, souths.begin() + done + part.height);
        read_strip(strip, detail, part);
        done += part.height;
        gdal_progress(extra.pfnProgress, extra.pProgressData).report(double(done) / buffer.height);
    }
    read_ahead_of(window, buffer, detail);
    return CE_None;
}

void SurfaceBand::read_floats(const PixelWindow& window, GridView<float> values) {
    assert(eDataType == GDT_Float32);
    sample(view_.frame.lattice(window, values.width, values.height),
           detail_for(window, {.width = values.width, .height = values.height}), GDT_Float32,
           values.data, values.row_stride);
}

void SurfaceBand::read_strip(const Lattice& lattice, Detail detail, const Buffer& buffer) const {
    const GDALDataType type = sample_type(buffer.type);
    const int size = GDALGetDataTypeSizeBytes(type);
    if (buffer.type == type && buffer.pixel_space == size && buffer.line_space % size == 0 &&
        reinterpret_cast<std::uintptr_t>(buffer.data) % size == 0) {
        sample(lattice, detail, type, buffer.data, buffer.line_space / size);
        return;
    }
    std::vector<std::byte> values(std::size_t(buffer.width) * size * buffer.height);
    sample(lattice, detail, type, values.data(), buffer.width);
    buffer.copy_from(values.data(), type);
}

void SurfaceBand::Buffer::copy_from(const std::byte* values, GDALDataType from_type) const {
    const int size = GDALGetDataTypeSizeBytes(from_type);
    for (int y = 0; y < height; ++y) {
        GDALCopyWords(values + std::size_t(y) * width * size, from_type, size,
                      data + y * line_space, type, int(pixel_space), width);
    }
}

/// Allocates nothing, since that would take as long as the rest.
bool SurfaceBand::read_lone_pixel(const PixelWindow& window, const Buffer& buffer) {
    if (buffer.width > 1 || buffer.height > 1 || buffer.shrinks(window)) {
        return false;
    }
    const Position centre =
        view_.frame.position(window.x + window.width / 2, window.y + window.height / 2);
    lone_pixel_.easts = {centre.east};
    lone_pixel_.souths = {centre.south};
    const GDALDataType type = sample_type(buffer.type);
    alignas(double) std::array<std::byte, sizeof(double)> value{};
    sample(lone_pixel_, view_.detail, type, value.data(), 1);
    buffer.copy_from(value.data(), type);
    return true;
}

/// A row costs nearly as much as all the rows of its tiles, so a scan by rows gets them together.
bool SurfaceBand::read_from_rows(const PixelWindow& window, const Buffer& buffer) {
    constexpr int few_rows = 8;
    constexpr int few_columns = 32;
    if (rows_.has_failed || buffer.height > few_rows || buffer.width < few_columns ||
        !buffer.is_one_to_one(window)) {
        return false;
    }
    const int x = int(window.x);
    const int y = int(window.y);
    const GDALDataType type = sample_type(buffer.type);
    if (!rows_.has_columns(x, buffer.width, type) || !rows_.has_rows(y, buffer.height)) {
        // Also windows that overlap, as a filter's do.
        const bool is_scan =
            rows_.has_columns(x, buffer.width, type) && y >= rows_.y && y <= rows_.y + rows_.height;
        const int tile_rows =
            std::min(view_.surface->cells_down(), pixels_per_row_buffer / buffer.width);
        rows_ = {x, y, buffer.width, 0, type, std::move(rows_.bytes)};
        const int height =
            std::max(std::min(is_scan ? tile_rows : 0, nRasterYSize - y), buffer.height);
        rows_.bytes.resize(rows_.row_bytes() * height);
        try {
            read({window.x, window.y, window.width, double(height)},
                 {rows_.bytes.data(), buffer.width, height, type, GDALGetDataTypeSizeBytes(type),
                  GSpacing(rows_.row_bytes())},
                 {});
        } catch (const Error&) {
            rows_.has_failed = true;  // The bad tile may lie below the rows that were asked for.
            return false;
        }
        rows_.height = height;
    }
    buffer.copy_from(&rows_.bytes[rows_.row_bytes() * (y - rows_.y)], type);
    return true;
}

void SurfaceBand::read_ahead_of(const PixelWindow& window, const Buffer& buffer, Detail detail) {
    const double bottom = window.y + window.height;
    const bool continues_scan = std::abs(window.y - next_row_of_scan_) < 1;
    next_row_of_scan_ = bottom;
    if (!continues_scan) {
        ahead_job_.reset();
    }
    if (!continues_scan || ahead_job_ || buffer.width <= block_side ||
        view_.surface->workers().threads() == 1) {
        return;
    }
    const bool inside_last_job = ahead_.y <= bottom && bottom < ahead_.y + ahead_.height;
    const double top = inside_last_job ? ahead_.y + ahead_.height : bottom;
    const double row_height = window.height / buffer.height;
    const int rows = int(std::min<double>(std::max(buffer.height, block_side),
                                          std::ceil((nRasterYSize - top) / row_height)));
    if (rows > 0) {
        ahead_ = {window.x, top, window.width, rows * row_height};
        ahead_job_ =
            prefetch(*view_.surface, view_.frame.lattice(ahead_, buffer.width, rows), detail.level);
    }
}

}  // namespace cesium_terrain
