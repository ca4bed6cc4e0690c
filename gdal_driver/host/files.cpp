#include "gdal_driver/host/files.hpp"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <cpl_vsi.h>
#include <cpl_vsi_error.h>

#include <cerrno>

#include "core/base/native_path.hpp"
#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {
namespace {

/// Throws unless the open that has just failed did so because the file is not there.
void confirm_absent(const std::string& path, int error_number) {
    if (!is_virtual(path)) {
        if (error_number != ENOENT && error_number != ENOTDIR) {
            throw Error(path, ": ", VSIStrerror(error_number));
        }
        return;
    }
    const VSIErrorNum kind = VSIGetLastErrorNo();
    const std::string message = VSIGetLastErrorMsg();
    const bool server_refused =
        kind >= VSIE_HttpError && kind != VSIE_AWSObjectNotFound && !message.ends_with(": 404");
    if (server_refused || exists(path)) {
        throw Error(path, ": ", message.empty() ? "cannot be opened" : message);
    }
}

/// On Windows, GDAL's function refuses to replace an ordinary file.
std::error_code try_rename(const std::string& from, const std::string& to) {
    std::error_code error;
    if (!is_virtual(from) && !is_virtual(to)) {
        std::filesystem::rename(native_path(from), native_path(to), error);
    } else if (VSIRename(from.c_str(), to.c_str()) != 0) {
        error.assign(errno != 0 ? errno : EIO, std::generic_category());
    }
    return error;
}

}  // namespace

std::optional<Bytes> read_file(const std::string& path, std::size_t limit_bytes) {
    const ErrorTrap trap;
    VSIErrorReset();
    const std::unique_ptr<VSILFILE, decltype(&VSIFCloseL)> file(
        VSIFOpenExL(path.c_str(), "rb", is_virtual(path) ? TRUE : FALSE), &VSIFCloseL);
    if (!file) {
        confirm_absent(path, errno);
        return std::nullopt;
    }
    constexpr std::size_t first_read_bytes = 16384;
    Bytes bytes;
    std::size_t size = 0;
    while (size == bytes.size() && size <= limit_bytes) {
        bytes.resize(std::min(std::max(first_read_bytes, 4 * size), limit_bytes + 1));
        size += VSIFReadL(&bytes[size], 1, bytes.size() - size, file.get());
    }
    if (size > limit_bytes) {
        throw Error(path, ": larger than the limit of ", limit_bytes, " bytes for such a file");
    }
    if (trap.failed() || (!is_virtual(path) && VSIFEofL(file.get()) == 0)) {
        throw Error(path, ": cannot be read: ", trap.cause(VSIStrerror(errno)));
    }
    bytes.resize(size);
    return bytes;
}

void write_file(const std::string& path, std::span<const std::uint8_t> bytes) {
    // On cloud storage a file appears only when it is closed, and renaming would copy it.
    const std::string draft = is_virtual(path) ? path : path + ".partial";
    VSILFILE* file = VSIFOpenL(draft.c_str(), "wb");
    if (file == nullptr) {
        make_folders(folder_of(path));
        file = VSIFOpenL(draft.c_str(), "wb");
    }
    const bool written =
        file != nullptr && VSIFWriteL(bytes.data(), 1, bytes.size(), file) == bytes.size();
    if (file == nullptr || VSIFCloseL(file) != 0 || !written) {
        const std::string cause = VSIStrerror(errno);
        VSIUnlink(draft.c_str());
        throw Error(path, ": cannot be written: ", cause);
    }
    if (draft != path) {
        move_file(draft, path);
    }
}

void move_file(const std::string& from, const std::string& to) {
    if (try_rename(from, to) == std::error_code()) {
        return;
    }
    make_folders(folder_of(to));
    if (const std::error_code error = try_rename(from, to)) {
        throw Error(to, ": cannot be written: ", error.message());
    }
}

void remove_file(const std::string& path) {
    if (VSIUnlink(path.c_str()) != 0) {
        const std::string cause = VSIStrerror(errno);
        if (exists(path)) {
            throw Error(path, ": cannot be deleted: ", cause);
        }
    }
}

void make_folders(const std::string& path) {
    if (is_virtual(path)) {
        VSIMkdirRecursive(path.c_str(), 0755);
        return;
    }
    // Unlike GDAL's, this does not mind another thread making the same folders.
    if (std::error_code error;
        !std::filesystem::create_directories(native_path(path), error) && error) {
        throw Error(path, ": cannot be made: ", error.message());
    }
}

std::vector<std::string> list_folder(const std::string& path) {
    errno = 0;
    const CPLStringList names(VSIReadDir(path.c_str()));
    if (names.empty() && errno == EACCES && !is_virtual(path)) {
        throw Error(path, ": ", VSIStrerror(errno));
    }
    std::vector<std::string> entries(names.List(), names.List() + names.size());
    std::erase_if(entries, [](const std::string& name) { return name == "." || name == ".."; });
    return entries;
}

bool exists(const std::string& path) {
    VSIStatBufL status;
    return VSIStatExL(path.c_str(), &status, VSI_STAT_EXISTS_FLAG) == 0;
}

bool is_folder(const std::string& path) {
    VSIStatBufL status;
    return VSIStatExL(path.c_str(), &status, VSI_STAT_NATURE_FLAG) == 0 &&
           VSI_ISDIR(status.st_mode);
}

}  // namespace cesium_terrain
