#include "gdal_driver/drivers/terrain/kept_statistics.hpp"

#include <gdal_pam.h>

#include <set>

#include "core/base/native_path.hpp"
#include "gdal_driver/host/files.hpp"

namespace cesium_terrain {
namespace {

constexpr const char* stamp_name = "TILESET_STAMP";

/// Lends its pixels to GDAL's own code for histograms and their storage.
class MirrorBand final : public GDALPamRasterBand {
public:
    explicit MirrorBand(GDALRasterBand& real) : real_(real) {
        eDataType = real.GetRasterDataType();
        real.GetBlockSize(&nBlockXSize, &nBlockYSize);
    }

    double GetNoDataValue(int* success) override { return real_.GetNoDataValue(success); }
    int GetOverviewCount() override { return real_.GetOverviewCount(); }
    GDALRasterBand* GetOverview(int index) override { return real_.GetOverview(index); }

private:
    CPLErr IReadBlock(int x, int y, void* data) override { return real_.ReadBlock(x, y, data); }

    GDALRasterBand& real_;
};

/// The file or folder beside which the statistics go: the manifest, or the zip file around it.
/// Empty where that cannot be written.
std::string anchor_of(std::string path) {
    if (constexpr std::string_view zip = "/vsizip/"; path.starts_with(zip)) {
        const std::size_t end = lower_case(path + '/').find(".zip/");
        path = end == std::string::npos ? "" : path.substr(zip.size(), end + 4 - zip.size());
    }
    if (path.empty() || (is_virtual(path) && !path.starts_with("/vsimem/"))) {
        return "";
    }
    path = absolute_path(path);
    return path.substr(0, path.find_last_not_of('/') + 1);
}

std::string size_and_time(const std::string& path) {
    VSIStatBufL status;
    if (VSIStatL(path.c_str(), &status) != 0) {
        return "";
    }
    // GDAL has the time only in seconds, and a small tileset is written in less.
    std::error_code not_an_ordinary_file;
    const auto time = std::filesystem::last_write_time(native_path(path), not_an_ordinary_file);
    return concat(status.st_size, ' ', status.st_mtime, ' ',
                  std::int64_t(time.time_since_epoch().count()));
}

}  // namespace

class KeptStatistics::Sidecar final : public GDALPamDataset {
public:
    Sidecar(GDALRasterBand& band, const std::string& path, const std::string& entry) {
        nRasterXSize = band.GetXSize();
        nRasterYSize = band.GetYSize();
        SetBand(1, new MirrorBand(band));
        SetDescription(path.c_str());
        SetPhysicalFilename(path.c_str());
        SetSubdatasetName(entry.c_str());
    }

    void load() { TryLoadXML(); }

    const char* stamp() { return GetMetadataItem(stamp_name); }

    void set_stamp(const std::string& stamp) {
        SetMetadataItem(stamp_name, stamp.c_str());
        nPamFlags &= ~GPF_DIRTY;  // A stamp alone is no reason to write the file.
    }
};

std::unique_ptr<KeptStatistics> KeptStatistics::of(GDALRasterBand& band, const TilesetFiles& files,
                                                   const std::string& content,
                                                   const OpenRequest& request) {
    const std::string path = files.manifests.empty() ? "" : anchor_of(files.manifests.front());
    if (path.empty()) {
        return nullptr;
    }
    static const std::set<std::string> change_no_pixel = {"token", "header", "connections",
                                                          "cache_mb"};
    std::set<std::string> options;
    for (const std::string& option : request.options) {
        if (!change_no_pixel.contains(option_name(option))) {
            options.insert(concat(' ', option_name(option), '=', option_value(option)));
        }
    }
    const std::string& manifest = files.manifests.front();
    const std::size_t zip_end = lower_case(manifest).find(".zip/");
    const bool is_zipped = is_virtual(manifest) && zip_end != std::string::npos;
    std::string entry = content + (is_zipped ? " of " + manifest.substr(zip_end + 4) : "");
    for (const std::string& option : options) {
        entry += option;
    }
    return std::make_unique<KeptStatistics>(band, is_zipped ? TilesetFiles{{path}} : files, path,
                                            entry);
}

KeptStatistics::KeptStatistics(GDALRasterBand& band, TilesetFiles files, std::string path,
                               std::string entry)
    : band_(band), files_(std::move(files)), path_(std::move(path)), entry_(std::move(entry)) {
    for (std::string& manifest : files_.manifests) {
        manifest = absolute_path(manifest);  // The working folder may change.
    }
}

KeptStatistics::~KeptStatistics() {
    save();
}

/// A digest of the raster's size, and of the sizes and times of the tileset's files.
std::string KeptStatistics::stamp() const {
    std::multiset<std::string> facts = {concat(band_.GetXSize(), 'x', band_.GetYSize())};
    for (const std::string& file : files_.list()) {
        facts.insert(size_and_time(file));
    }
    const std::string text = join(std::vector(facts.begin(), facts.end()), ",");
    return concat(std::hex, std::hash<std::string>()(text));
}

GDALRasterBand& KeptStatistics::to_read() {
    if (!sidecar_) {
        auto loaded = std::make_unique<Sidecar>(band_, path_, entry_);
        loaded->load();
        const bool is_current = loaded->stamp() != nullptr && loaded->stamp() == stamp();
        sidecar_ = is_current ? std::move(loaded) : std::make_unique<Sidecar>(band_, path_, entry_);
    }
    return *sidecar_->GetRasterBand(1);
}

GDALRasterBand& KeptStatistics::to_change() {
    GDALRasterBand& band = to_read();
    if (sidecar_->stamp() == nullptr) {
        sidecar_->set_stamp(stamp());
    }
    return band;
}

void KeptStatistics::save() {
    if (sidecar_) {
        sidecar_->FlushCache(false);
    }
}

void KeptStatistics::clear() {
    to_read();
    sidecar_->ClearStatistics();
}

}  // namespace cesium_terrain
