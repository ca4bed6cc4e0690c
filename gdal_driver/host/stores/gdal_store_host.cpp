#include "gdal_driver/host/stores/gdal_store_host.hpp"

#include <cpl_vsi_error.h>
#include <gdal_priv.h>

#include "core/stores/access_probe.hpp"
#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/host/settings.hpp"

namespace cesium_terrain {
namespace {

class GdalFiles final : public FileSystem {
public:
    std::optional<Bytes> read(const std::string& path, std::size_t limit_bytes) const override {
        const BorrowedConfig borrowed(config_);
        try {
            return read_file(whole(path), limit_bytes);
        } catch (const Error& error) {
            const bool is_refused = VSIGetLastErrorNo() == VSIE_AWSAccessDenied ||
                                    std::string_view(VSIGetLastErrorMsg()).ends_with(": 403");
            forget(path);  // GDAL 3.6 would remember a refused file as an absent one.
            if (is_refused) {
                throw RefusedReply(error.what(), "403");
            }
            throw;
        }
    }

    std::vector<std::string> list(const std::string& folder) const override {
        return list_folder(whole(folder));
    }

    bool can_list(const std::string& folder) const override {
        const ErrorTrap trap;
        return !list(folder).empty();
    }

    bool has(const std::string& path) const override {
        const BorrowedConfig borrowed(config_);
        const bool is_there = exists(whole(path));
        if (!is_there) {
            forget(path);  // It may have been refused, which a read must find out.
        }
        return is_there;
    }

    bool is_folder(const std::string& path) const override {
        return cesium_terrain::is_folder(path);
    }

    std::optional<std::uint64_t> size_of(const std::string& path) const override {
        const BorrowedConfig borrowed(config_);
        VSIStatBufL status;
        const bool is_file = VSIStatL(path.c_str(), &status) == 0 && VSI_ISREG(status.st_mode);
        return is_file ? std::optional<std::uint64_t>(status.st_size) : std::nullopt;
    }

    RangeReader open(const std::string& path) const override {
        const BorrowedConfig borrowed(config_);
        VSILFILE* const opened = VSIFOpenL(path.c_str(), "rb");
        if (opened == nullptr) {
            throw Error("cannot be opened: ", VSIStrerror(errno));
        }
        const std::shared_ptr<VSILFILE> file(opened, &VSIFCloseL);
        return [file, config = config_](std::uint64_t offset, std::size_t size) {
            const BorrowedConfig borrowed(config);
            const ErrorTrap trap;
            Bytes bytes(size);
            const bool is_there = size > 0 && VSIFSeekL(file.get(), offset, SEEK_SET) == 0;
            bytes.resize(is_there ? VSIFReadL(bytes.data(), 1, size, file.get()) : 0);
            trap.check();
            return bytes;
        };
    }

    bool is_remote(const std::string& path) const override { return !VSIIsLocal(path.c_str()); }

    void forget(const std::string& path) const override {
        if (is_virtual(path) && is_remote(path)) {
            const BorrowedConfig borrowed(config_);
            VSICurlPartialClearCache(path.c_str());
        }
    }

    void write(const std::string& path, std::span<const std::uint8_t> bytes) const override {
        write_file(path, bytes);
    }

    void move(const std::string& from, const std::string& to) const override {
        move_file(from, to);
    }
    void make_folders(const std::string& path) const override {
        cesium_terrain::make_folders(path);
    }

    void remove(const std::string& path) const override { remove_file(path); }
    void remove_tree(const std::string& folder) const override {
        VSIRmdirRecursive(folder.c_str());
    }

    bool remove_if_empty(const std::string& folder) const override {
        // GDAL's files in memory let a folder go that is not empty.
        return CPLStringList(is_virtual(folder) ? VSIReadDir(folder.c_str()) : nullptr).empty() &&
               VSIRmdir(folder.c_str()) == 0;
    }

private:
    /// Tiles are read long after opening, when the program may have changed its working folder.
    std::string whole(const std::string& path) const {
        return CPLIsFilenameRelative(path.c_str()) != 0 && !working_folder_.empty()
                   ? join_path(working_folder_, path)
                   : path;
    }

    std::string working_folder_ = take_text(CPLGetCurrentDir());
    /// rasterio, for one, keeps credentials here, where other threads would not see them.
    CPLStringList config_{CPLGetThreadLocalConfigOptions()};
};

std::optional<double> vertical_unit_m(const std::string& name) {
    const ErrorTrap trap;
    OGRSpatialReference crs;
    if (crs.SetFromUserInput(name.c_str()) != OGRERR_NONE || crs.IsVertical() == 0) {
        return std::nullopt;
    }
    OGRAxisOrientation direction = OAO_Up;
    crs.GetAxis("VERT_CS", 0, &direction);
    return crs.GetTargetLinearUnits("VERT_CS") * (direction == OAO_Down ? -1 : 1);
}

std::string recode_as_vsizip_does(const std::string& name) {
    const char* const encoding = CPLGetConfigOption("CPL_ZIP_ENCODING", "CP437");
    return take_text(CPLRecode(name.c_str(), encoding, CPL_ENC_UTF8));
}

std::string extensions_of_drivers() {
    std::string extensions;
    GDALDriverManager& drivers = *GetGDALDriverManager();
    for (int i = 0; i < drivers.GetDriverCount(); ++i) {
        const char* own = drivers.GetDriver(i)->GetMetadataItem(GDAL_DMD_EXTENSIONS);
        extensions += concat(' ', own != nullptr ? own : "");
    }
    return extensions;
}

}  // namespace

StoreHost gdal_store_host() {
    return {std::make_shared<GdalFiles>(), gdal_transport, vertical_unit_m, recode_as_vsizip_does,
            extensions_of_drivers};
}

}  // namespace cesium_terrain
