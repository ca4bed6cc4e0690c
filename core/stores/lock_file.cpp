#include "core/stores/lock_file.hpp"

#include <cerrno>
#include <system_error>

#include "core/base/error.hpp"
#include "core/base/native_path.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace cesium_terrain {

bool LockFile::try_claim(std::size_t index, std::size_t count) {
    const std::size_t begin = all_bytes * index / count;
    const std::size_t end = all_bytes * (index + 1) / count;
    if (!try_lock(begin, end)) {
        return false;
    }
    held_begin_ = begin;
    held_end_ = end;
    return true;
}

#ifdef _WIN32

std::unique_ptr<LockFile> LockFile::try_open(const std::string& path, std::size_t index,
                                             std::size_t count) {
    const HANDLE handle = CreateFileW(native_path(path).c_str(), GENERIC_READ | GENERIC_WRITE,
                                      FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                      nullptr, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, nullptr);
    if (handle == INVALID_HANDLE_VALUE) {
        // A removed file keeps its name, and refuses access, until its last handle is closed.
        const DWORD cause = GetLastError();
        if (cause == ERROR_PATH_NOT_FOUND || cause == ERROR_ACCESS_DENIED) {
            return nullptr;
        }
        throw Error(path, ": cannot be written: ", std::system_category().message(int(cause)));
    }
    auto file = std::make_unique<LockFile>(std::intptr_t(handle));
    FILE_STANDARD_INFO status{};
    const bool is_ours =
        file->try_claim(index, count) &&
        !(GetFileInformationByHandleEx(handle, FileStandardInfo, &status, sizeof status) &&
          status.DeletePending);
    return is_ours ? std::move(file) : nullptr;
}

LockFile::~LockFile() {
    CloseHandle(HANDLE(handle_));
}

bool LockFile::try_lock(std::size_t begin, std::size_t end) const {
    const auto lock = [this](std::size_t from, std::size_t to) {
        OVERLAPPED start{};
        start.Offset = DWORD(from);
        return from == to ||
               LockFileEx(HANDLE(handle_), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0,
                          DWORD(to - from), 0, &start) ||
               GetLastError() != ERROR_LOCK_VIOLATION;
    };
    if (held_begin_ == held_end_) {
        return lock(begin, end);
    }
    // A lock may not overlap even those of its own handle, so only the two sides are added.
    if (!lock(begin, held_begin_)) {
        return false;
    }
    if (!lock(held_end_, end)) {
        UnlockFile(HANDLE(handle_), DWORD(begin), 0, DWORD(held_begin_ - begin), 0);
        return false;
    }
    return true;
}

#else

std::unique_ptr<LockFile> LockFile::try_open(const std::string& path, std::size_t index,
                                             std::size_t count) {
    const int handle = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (handle < 0) {
        if (errno == ENOENT) {
            return nullptr;
        }
        throw Error(path, ": cannot be written: ", std::generic_category().message(errno));
    }
    auto file = std::make_unique<LockFile>(handle);
    struct stat held {};
    struct stat named {};
    const bool is_ours = file->try_claim(index, count) && fstat(handle, &held) == 0 &&
                         stat(path.c_str(), &named) == 0 && held.st_ino == named.st_ino;
    return is_ours ? std::move(file) : nullptr;
}

LockFile::~LockFile() {
    close(int(handle_));
}

bool LockFile::try_lock(std::size_t begin, std::size_t end) const {
    if (begin == held_begin_ && end == held_end_) {
        return true;
    }
#ifdef F_OFD_SETLK
    struct flock range {};
    range.l_type = F_WRLCK;
    range.l_whence = SEEK_SET;
    range.l_start = off_t(begin);
    range.l_len = off_t(end - begin);
    const int status = fcntl(int(handle_), F_OFD_SETLK, &range);
#else
    // Here an open file can be locked only as a whole. Shards share that lock, which keeps out a
    // whole write, but not a second writer of one shard.
    const int status =
        flock(int(handle_), (end - begin == all_bytes ? LOCK_EX : LOCK_SH) | LOCK_NB);
#endif
    return status == 0 || (errno != EAGAIN && errno != EACCES);
}

#endif

}  // namespace cesium_terrain
