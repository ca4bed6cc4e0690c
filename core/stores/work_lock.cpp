#include "core/stores/work_lock.hpp"

#include <cerrno>
#include <chrono>
#include <thread>

#include "core/base/error.hpp"
#include "core/stores/paths.hpp"

#ifndef _WIN32
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace cesium_terrain {
namespace {

[[noreturn]] void throw_busy(const std::string& folder) {
    throw Error("another writer is at work in ", folder, "; wait for it, or choose another place");
}

// These locks belong to an open file and not to a process, so they hold between threads too.
#ifdef F_OFD_SETLK

/// Each shard locks its own range of the file's bytes. False if another writer has some of them.
bool try_lock(int file, std::size_t index, std::size_t count) {
    constexpr std::size_t bytes = std::size_t{1} << 30;
    struct flock range {};
    range.l_type = F_WRLCK;
    range.l_whence = SEEK_SET;
    range.l_start = off_t(bytes * index / count);
    range.l_len = off_t(bytes * (index + 1) / count) - range.l_start;
    return fcntl(file, F_OFD_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

/// The open file, or -1 if it is taken or has just been removed.
int open_locked(const std::string& path, std::size_t index, std::size_t count) {
    const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0 && errno != ENOENT) {
        throw Error(path, ": cannot be written: ", std::generic_category().message(errno));
    }
    struct stat held {};
    struct stat named {};
    if (file < 0 || (try_lock(file, index, count) && fstat(file, &held) == 0 &&
                     stat(path.c_str(), &named) == 0 && held.st_ino == named.st_ino)) {
        return file;
    }
    close(file);
    return -1;
}

void close_lock(int file) {
    close(file);
}

constexpr bool has_locks = true;
#else
constexpr bool has_locks = false;

bool try_lock(int, std::size_t, std::size_t) {
    return true;
}
int open_locked(const std::string&, std::size_t, std::size_t) {
    return -1;
}
void close_lock(int) {}
#endif

}  // namespace

WorkLock::WorkLock(std::shared_ptr<const FileSystem> files, std::string folder, std::size_t index,
                   std::size_t count)
    : files_(std::move(files)),
      folder_(std::move(folder)),
      made_parent_(!files_->has(folder_of(folder_))) {
    if (!has_locks || is_virtual(folder_)) {
        return;
    }
    // A writer that is leaving has the whole lock for a moment.
    for (int tries_left = 5; file_ < 0; --tries_left) {
        files_->make_folders(folder_);
        file_ = open_locked(join_path(folder_, file_name), index, count);
        if (file_ < 0 && tries_left == 0) {
            throw_busy(folder_);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(file_ < 0 ? 30 : 0));
    }
}

void WorkLock::claim_all() const {
    if (file_ >= 0 && !try_lock(file_, 0, 1)) {
        throw_busy(folder_);
    }
}

WorkLock::~WorkLock() {
    if (file_ < 0) {
        files_->remove_if_empty(folder_);
        return;
    }
    if (std::error_code ignored; try_lock(file_, 0, 1)) {
        std::filesystem::remove(join_path(folder_, file_name), ignored);
        if (files_->remove_if_empty(folder_) && made_parent_) {
            files_->remove_if_empty(folder_of(folder_));
        }
    }
    close_lock(file_);
}

}  // namespace cesium_terrain
