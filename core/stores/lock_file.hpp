// The operating system's lock on a file, which can be taken in equal shards.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace cesium_terrain {

/// The lock belongs to this object and not to its process, so it holds between threads too. It ends
/// with either. On a file system without locks, every claim succeeds.
class LockFile {
public:
    /// Makes the file if need be, and claims the `index`-th of `count` shards. It is null if
    /// another has any of that shard, or has just removed the file or its folder.
    static std::unique_ptr<LockFile> try_open(const std::string& path, std::size_t index,
                                              std::size_t count);

    explicit LockFile(std::intptr_t handle) : handle_(handle) {}
    ~LockFile();

    LockFile(const LockFile&) = delete;
    LockFile& operator=(const LockFile&) = delete;

    /// Claims the other shards too. It is false if another has any of them.
    bool try_claim_all() { return try_claim(0, 1); }

private:
    /// Each shard is a range of this many bytes, which the file need not have.
    static constexpr std::size_t all_bytes = std::size_t{1} << 30;

    bool try_claim(std::size_t index, std::size_t count);

    /// Locks a range that includes the one that is held.
    bool try_lock(std::size_t begin, std::size_t end) const;

    std::intptr_t handle_;
    std::size_t held_begin_ = 0;
    std::size_t held_end_ = 0;
};

}  // namespace cesium_terrain
