#include "gdal_driver/stores/zip_archive.hpp"

#include <zip.h>

#include "core/text.hpp"
#include "gdal_driver/files.hpp"

namespace cesium_terrain {

struct ZipArchive::Handle {
    explicit Handle(const std::string& file)
        : zip(zip_open(file.c_str(), ZIP_RDONLY, nullptr), &zip_discard) {}

    std::unique_ptr<zip_t, decltype(&zip_discard)> zip;
};

std::unique_ptr<ZipArchive> ZipArchive::holding(const std::string& folder) {
    constexpr std::string_view prefix = "/vsizip/";
    const std::string path =
        folder.starts_with(prefix) ? join_path(folder.substr(prefix.size()), "") : "";
    const std::size_t dot = lower_case(path).find(".zip/");
    if (dot == std::string::npos || is_virtual(path)) {
        return nullptr;
    }
    return std::make_unique<ZipArchive>(absolute_path(path.substr(0, dot + 4)),
                                        path.substr(dot + 5));
}

ZipArchive::ZipArchive(const std::string& file, std::string folder_inside)
    : folder_inside_(std::move(folder_inside)),
      handles_([file] { return std::make_unique<Handle>(file); }) {}

ZipArchive::~ZipArchive() = default;

std::optional<Bytes> ZipArchive::try_read(const std::string& name, std::size_t limit_bytes) const {
    return handles_.use([&](Handle& handle) -> std::optional<Bytes> {
        zip_stat_t entry;
        if (!handle.zip ||
            zip_stat(handle.zip.get(), (folder_inside_ + name).c_str(), 0, &entry) != 0 ||
            entry.size > limit_bytes) {
            return std::nullopt;
        }
        const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
            zip_fopen_index(handle.zip.get(), entry.index, 0), &zip_fclose);
        Bytes bytes(entry.size);
        // The checksum is compared on a read past the end.
        if (char past = 0; !file ||
                           zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
                           zip_fread(file.get(), &past, 1) != 0) {
            return std::nullopt;
        }
        return bytes;
    });
}

}  // namespace cesium_terrain
