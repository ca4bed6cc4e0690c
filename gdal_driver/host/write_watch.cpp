#include "gdal_driver/host/write_watch.hpp"

#include <cpl_string.h>
#include <cpl_vsi.h>

#include <cerrno>
#include <map>
#include <mutex>
#include <new>
#include <string_view>

#include "gdal_driver/host/files.hpp"

namespace cesium_terrain {
namespace {

constexpr const char* prefix = "/vsiwatched/";

using Record = std::shared_ptr<std::atomic<int>>;

std::mutex records_mutex;
std::map<std::string, Record> records;  ///< By folder.

/// Null for a path that is in no watched folder.
Record record_for(std::string_view path) {
    const std::lock_guard lock(records_mutex);
    for (const auto& [folder, record] : records) {
        if (path.starts_with(folder)) {
            return record;
        }
    }
    return nullptr;
}

void note_failure(const Record& record) {
    int none = 0;
    record->compare_exchange_strong(none, errno != 0 ? errno : EIO);
}

bool is_lost_write(int error_number) {
#ifdef EDQUOT  // Windows reports a full quota as a full disk.
    if (error_number == EDQUOT) {
        return true;
    }
#endif
    return error_number == ENOSPC || error_number == EFBIG || error_number == EIO;
}

/// Any call may meet the failure of an earlier write that was buffered, without returning it.
template <class Call>
auto watched(const Record& record, Call&& call) {
    errno = 0;
    const auto result = call();
    if (is_lost_write(errno)) {
        note_failure(record);
    }
    return result;
}

/// For a call that returns 0 or has lost data.
template <class Call>
int checked(const Record& record, Call&& call) {
    const int status = watched(record, call);
    if (status != 0) {
        note_failure(record);
    }
    return status;
}

template <class Call>
int in_folder(const char* path, Call&& call) {
    const Record record = record_for(path);
    return record ? watched(record, call) : -1;
}

struct OpenFile {
    Record record;
    VSILFILE* file = nullptr;
    bool is_writable = false;
};

OpenFile& opened(void* handle) {
    return *static_cast<OpenFile*>(handle);
}

void set_folder_calls(VSIFilesystemPluginCallbacksStruct& calls) {
    calls.stat = [](void*, const char* path, VSIStatBufL* status, int flags) {
        return in_folder(path, [&] { return VSIStatExL(path, status, flags); });
    };
    calls.unlink = [](void*, const char* path) {
        return in_folder(path, [&] { return VSIUnlink(path); });
    };
    calls.rename = [](void*, const char* from, const char* to) {
        return in_folder(from, [&] { return VSIRename(from, to); });
    };
    calls.mkdir = [](void*, const char* path, long mode) {
        return in_folder(path, [&] { return VSIMkdir(path, mode); });
    };
    calls.rmdir = [](void*, const char* path) {
        return in_folder(path, [&] { return VSIRmdir(path); });
    };
    calls.read_dir = [](void*, const char* path, int most) {
        return record_for(path) ? VSIReadDirEx(path, most) : nullptr;
    };
    calls.open = [](void*, const char* path, const char* access) -> void* {
        const bool is_writable = std::string_view(access).find_first_of("wa+") != std::string::npos;
        std::unique_ptr<OpenFile> own(new (std::nothrow)
                                          OpenFile{record_for(path), nullptr, is_writable});
        if (!own || !own->record) {
            return nullptr;
        }
        own->file = watched(own->record, [&] { return VSIFOpenL(path, access); });
        return own->file != nullptr ? own.release() : nullptr;
    };
}

void set_file_calls(VSIFilesystemPluginCallbacksStruct& calls) {
    calls.tell = [](void* handle) { return VSIFTellL(opened(handle).file); };
    calls.eof = [](void* handle) { return VSIFEofL(opened(handle).file); };
    calls.seek = [](void* handle, vsi_l_offset offset, int whence) {
        const OpenFile& own = opened(handle);
        return watched(own.record, [&] { return VSIFSeekL(own.file, offset, whence); });
    };
    calls.read = [](void* handle, void* data, std::size_t size, std::size_t count) {
        const OpenFile& own = opened(handle);
        return watched(own.record, [&] { return VSIFReadL(data, size, count, own.file); });
    };
    calls.write = [](void* handle, const void* data, std::size_t size, std::size_t count) {
        const OpenFile& own = opened(handle);
        const std::size_t written =
            watched(own.record, [&] { return VSIFWriteL(data, size, count, own.file); });
        if (written < count && size > 0 && own.is_writable) {
            note_failure(own.record);
        }
        return written;
    };
    calls.flush = [](void* handle) {
        const OpenFile& own = opened(handle);
        return checked(own.record, [&] { return VSIFFlushL(own.file); });
    };
    calls.truncate = [](void* handle, vsi_l_offset size) {
        const OpenFile& own = opened(handle);
        return checked(own.record, [&] { return VSIFTruncateL(own.file, size); });
    };
    calls.close = [](void* handle) {
        // Newer versions of GDAL may close a file a second time, and then give null.
        const std::unique_ptr<OpenFile> own(static_cast<OpenFile*>(handle));
        return own ? checked(own->record, [&] { return VSIFCloseL(own->file); }) : 0;
    };
}

}  // namespace

void install_write_watch() {
    const std::unique_ptr<VSIFilesystemPluginCallbacksStruct,
                          decltype(&VSIFreeFilesystemPluginCallbacksStruct)>
        calls(VSIAllocFilesystemPluginCallbacksStruct(), &VSIFreeFilesystemPluginCallbacksStruct);
    set_folder_calls(*calls);
    set_file_calls(*calls);
    if (CPLStringList(VSIGetFileSystemsPrefixes()).FindString(prefix) < 0) {
        VSIInstallPluginHandler(prefix, calls.get());
    }
}

WriteWatch::WriteWatch(const std::string& folder)
    : folder_(absolute_path(folder)), error_number_(std::make_shared<std::atomic<int>>(0)) {
    const std::lock_guard lock(records_mutex);
    records[folder_] = error_number_;
}

WriteWatch::~WriteWatch() {
    const std::lock_guard lock(records_mutex);
    records.erase(folder_);
}

std::string WriteWatch::path() const {
    return prefix + folder_;
}

}  // namespace cesium_terrain
