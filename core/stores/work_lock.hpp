// Keeps two writers off one destination, and lets the shards of one write work side by side.
#pragma once

#include "core/stores/lock_file.hpp"
#include "core/stores/store_host.hpp"

namespace cesium_terrain {

/// A lock in a work folder, which ends with this object or with its process. Cloud storage and file
/// systems without locks get none.
class WorkLock {
public:
    /// Claims the `index`-th of `count` equal shards of the work, making the folder if need be.
    /// Throws if another writer has any of that shard.
    WorkLock(std::shared_ptr<const FileSystem> files, std::string folder, std::size_t index,
             std::size_t count);

    /// The last writer to leave takes the lock's file along, and the folders if they are empty.
    ~WorkLock();

    WorkLock(const WorkLock&) = delete;
    WorkLock& operator=(const WorkLock&) = delete;

    /// Claims the other shards too, or throws.
    void claim_all() const;

    /// The name of the lock's file in the folder.
    static constexpr const char* file_name = "lock";

private:
    std::shared_ptr<const FileSystem> files_;
    std::string folder_;
    bool made_parent_;
    std::unique_ptr<LockFile> file_;
};

}  // namespace cesium_terrain
