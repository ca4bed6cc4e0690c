#include "core/stores/work_lock.hpp"

#include <chrono>
#include <thread>

#include "core/base/error.hpp"
#include "core/base/native_path.hpp"
#include "core/stores/paths.hpp"

namespace cesium_terrain {
namespace {

[[noreturn]] void throw_busy(const std::string& folder) {
    throw Error("another writer is at work in ", folder, "; wait for it, or choose another place");
}

}  // namespace

WorkLock::WorkLock(std::shared_ptr<const FileSystem> files, std::string folder, std::size_t index,
                   std::size_t count)
    : files_(std::move(files)),
      folder_(std::move(folder)),
      made_parent_(!files_->has(folder_of(folder_))) {
    if (is_virtual(folder_)) {
        return;
    }
    // A writer that is leaving has the whole lock for a moment.
    for (int tries_left = 5; !file_; --tries_left) {
        files_->make_folders(folder_);
        file_ = LockFile::try_open(join_path(folder_, file_name), index, count);
        if (!file_ && tries_left == 0) {
            throw_busy(folder_);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(file_ ? 0 : 30));
    }
}

void WorkLock::claim_all() const {
    if (file_ && !file_->try_claim_all()) {
        throw_busy(folder_);
    }
}

WorkLock::~WorkLock() {
    if (!file_) {
        files_->remove_if_empty(folder_);
        return;
    }
    if (std::error_code ignored; file_->try_claim_all()) {
        std::filesystem::remove(native_path(join_path(folder_, file_name)), ignored);
        file_.reset();  // On Windows, the file stays in its folder until it is closed.
        if (files_->remove_if_empty(folder_) && made_parent_) {
            files_->remove_if_empty(folder_of(folder_));
        }
    }
}

}  // namespace cesium_terrain
