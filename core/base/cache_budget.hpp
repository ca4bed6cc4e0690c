// One bound on memory for several caches, so that ten open datasets keep no more than one does.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace cesium_terrain {

/// Holds its members, together, to the capacity of the largest. What was used longest ago goes
/// first, whichever member has it. Safe to use from several threads, and across a fork.
class CacheBudget {
public:
    /// The budget never waits for a member, because the thread that holds a member's lock may not
    /// exist in a forked child. A member that is busy answers as if it were empty.
    class Member {
    public:
        /// When its least recently used value was used, by the budget's clock.
        virtual std::optional<std::uint64_t> oldest_use() = 0;

        /// Drops about so many bytes of its least recently used values.
        virtual void give_up(std::size_t bytes) = 0;

    protected:
        ~Member() = default;
    };

    void join(Member& member, std::size_t capacity_bytes);
    void leave(Member& member);

    /// The clock advances with each value that is added, so that a hit only reads it.
    std::uint64_t now() const { return clock_.load(std::memory_order_relaxed); }

    void add(std::size_t bytes) {
        used_bytes_ += bytes;
        ++clock_;
    }
    void remove(std::size_t bytes) { used_bytes_ -= bytes; }

    /// Makes members give up values until all fit. The caller holds no member's lock.
    void enforce();

private:
    struct Entry {
        Member* member;
        std::size_t capacity_bytes;
    };

    std::vector<Entry> entries_;
    std::atomic<std::size_t> capacity_bytes_ = 0;
    std::atomic<std::size_t> used_bytes_ = 0;
    std::atomic<std::uint64_t> clock_ = 0;
};

}  // namespace cesium_terrain
