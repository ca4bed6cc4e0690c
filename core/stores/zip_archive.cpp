// The host can read these paths too. But GDAL is slow to list an archive, opens it anew for each
// file, and does not check a stored file's checksum, so only rare compressions are left to it.

#include "core/stores/zip_archive.hpp"

#include "core/base/error.hpp"
#include "core/base/native_path.hpp"
#include "core/formats/zip_directory.hpp"
#include "core/stores/file_handles.hpp"
#include "core/stores/paths.hpp"

namespace cesium_terrain {
namespace {

class ZipArchive final : public FileTree {
public:
    /// `root` is the path of the archive's top, with a slash at the end.
    ZipArchive(const StoreHost& host, std::string root, const std::string& file, std::uint64_t size)
        : outside_(host.files),
          root_(std::move(root)),
          handles_([this, whole = absolute_path(file)] {
              return std::make_shared<RangeReader>(outside_->open(whole));
          }),
          directory_(size, read_range_, host.recode_zip_name) {}

    std::optional<Bytes> read(const std::string& path, std::size_t limit_bytes) const override {
        const auto name = inside(path);
        if (!name || !directory_.has_file(*name)) {
            return name ? std::nullopt : outside_->read(path, limit_bytes);
        }
        auto file =
            about(path, [&] { return directory_.try_read(*name, limit_bytes, read_range_); });
        try {
            file = file ? std::move(file) : outside_->read(path, limit_bytes);
        } catch (const Error&) {
            file.reset();  // The message below says more than the host's.
        }
        if (!file) {
            throw Error(
                path, ": is damaged, or packed in a way that this GDAL lacks; zip it with Deflate");
        }
        return file;
    }

    std::vector<std::string> list(const std::string& folder) const override {
        const auto name = inside(folder);
        return name ? directory_.list(*name) : outside_->list(folder);
    }

    bool has(const std::string& path) const override {
        const auto name = inside(path);
        return name ? directory_.has_file(*name) || directory_.has_folder(*name)
                    : outside_->has(path);
    }

private:
    /// The name that a path has in the archive; nothing if it leads out of it.
    std::optional<std::string> inside(const std::string& path) const {
        if (!join_path(path, "").starts_with(root_)) {
            return std::nullopt;
        }
        const auto given = native_path("./" + path.substr(std::min(root_.size(), path.size())));
        const std::string name = path_text(given.lexically_normal());
        return name.starts_with("..") ? std::nullopt : std::optional(name == "." ? "" : name);
    }

    std::shared_ptr<const FileSystem> outside_;
    std::string root_;
    FileHandles<RangeReader> handles_;
    RangeReader read_range_ = [this](std::uint64_t offset, std::size_t size) {
        return handles_.use([&](const RangeReader& file) { return file(offset, size); });
    };
    ZipDirectory directory_;
};

}  // namespace

std::shared_ptr<const FileTree> files_for(const std::string& path, const StoreHost& host) {
    const std::string whole = path.starts_with(zip_prefix) ? join_path(path, "") : "";
    for (std::size_t slash = whole.find('/', zip_prefix.size() + 1); slash != std::string::npos;
         slash = whole.find('/', slash + 1)) {
        std::string file = whole.substr(zip_prefix.size(), slash - zip_prefix.size());
        // Between braces, an archive may have any name.
        const bool is_braced = file.starts_with('{') && file.ends_with('}');
        file = is_braced ? file.substr(1, file.size() - 2) : file;
        const bool may_be_zip = is_braced || lower_case(file).ends_with(".zip");
        if (const auto size = may_be_zip ? host.files->size_of(file) : std::nullopt) {
            try {
                return std::make_shared<ZipArchive>(host, whole.substr(0, slash + 1), file, *size);
            } catch (const Error&) {
                break;  // The host may still be able to read it.
            }
        }
    }
    return host.files;
}

}  // namespace cesium_terrain
