#include "gdal_driver/inputs/tilesets/zip_archive.hpp"

#include <cpl_string.h>
#include <cpl_vsi.h>

#include <filesystem>

#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {

struct ZipArchive::Handle {
    explicit Handle(const std::string& path) : file(VSIFOpenL(path.c_str(), "rb"), &VSIFCloseL) {}

    std::unique_ptr<VSILFILE, decltype(&VSIFCloseL)> file;
};

std::shared_ptr<const FileTree> ZipArchive::holding(const std::string& path) {
    const std::string whole = path.starts_with(zip_prefix) ? join_path(path, "") : "";
    for (std::size_t slash = whole.find('/', zip_prefix.size() + 1); slash != std::string::npos;
         slash = whole.find('/', slash + 1)) {
        std::string file = whole.substr(zip_prefix.size(), slash - zip_prefix.size());
        // Between braces, GDAL takes a file of any name.
        const bool is_braced = file.starts_with('{') && file.ends_with('}');
        file = is_braced ? file.substr(1, file.size() - 2) : file;
        if (VSIStatBufL status; (is_braced || lower_case(file).ends_with(".zip")) &&
                                VSIStatL(file.c_str(), &status) == 0 && VSI_ISREG(status.st_mode)) {
            try {
                return std::make_shared<ZipArchive>(whole.substr(0, slash + 1), file,
                                                    status.st_size);
            } catch (const Error&) {
                break;  // GDAL may make more of it.
            }
        }
    }
    return nullptr;
}

ZipArchive::ZipArchive(std::string root, const std::string& file, std::uint64_t file_size)
    : root_(std::move(root)),
      handles_([whole = absolute_path(file)] { return std::make_shared<Handle>(whole); }),
      directory_(file_size, reader(), [](const std::string& name) {
          const char* const encoding =
              CPLGetConfigOption("CPL_ZIP_ENCODING", "CP437");  // As GDAL has it.
          return take_text(CPLRecode(name.c_str(), encoding, CPL_ENC_UTF8));
      }) {}

ZipArchive::~ZipArchive() = default;

ZipDirectory::ReadAt ZipArchive::reader() const {
    return [this](std::uint64_t offset, std::size_t size) {
        return handles_.use([&](Handle& handle) {
            VSILFILE* const file = handle.file.get();
            if (file == nullptr) {
                throw Error("the zip file cannot be opened any more");
            }
            const ErrorTrap trap;
            Bytes bytes(size);
            const bool is_there = size > 0 && VSIFSeekL(file, offset, SEEK_SET) == 0;
            bytes.resize(is_there ? VSIFReadL(bytes.data(), 1, size, file) : 0);
            trap.check();
            return bytes;
        });
    };
}

std::optional<std::string> ZipArchive::inside(const std::string& path) const {
    if (!join_path(path, "").starts_with(root_)) {
        return std::nullopt;
    }
    const std::filesystem::path given = "./" + path.substr(std::min(root_.size(), path.size()));
    const std::string name = given.lexically_normal().generic_string();
    return name.starts_with("..") ? std::nullopt : std::optional(name == "." ? "" : name);
}

std::optional<Bytes> ZipArchive::read(const std::string& path, std::size_t limit_bytes) const {
    const auto name = inside(path);
    if (!name || !directory_.has_file(*name)) {
        return name ? std::nullopt : FileTree::read(path, limit_bytes);
    }
    auto file = about(path, [&] { return directory_.try_read(*name, limit_bytes, reader()); });
    if (const ErrorTrap trap; !file) {
        file = guarded(file, [&] { return FileTree::read(path, limit_bytes); });
    }
    if (!file) {
        throw Error(path,
                    ": is damaged, or packed in a way that this GDAL lacks; zip it with Deflate");
    }
    return file;
}

std::vector<std::string> ZipArchive::list(const std::string& folder) const {
    const auto name = inside(folder);
    return name ? directory_.list(*name) : FileTree::list(folder);
}

bool ZipArchive::has(const std::string& path) const {
    const auto name = inside(path);
    return name ? directory_.has_file(*name) || directory_.has_folder(*name) : FileTree::has(path);
}

}  // namespace cesium_terrain
