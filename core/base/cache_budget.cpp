#include "core/base/cache_budget.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace cesium_terrain {
namespace {

/// Guards the members of every budget.
std::mutex budgets_mutex;

#ifndef _WIN32
// A child must not inherit a cache that another dataset's thread was emptying. These handlers are
// registered at load time, before the thread pool's, so a fork takes the lock only after
// background work, which may need it, has stepped out.
[[maybe_unused]] const int fork_handlers = pthread_atfork(
    [] { budgets_mutex.lock(); }, [] { budgets_mutex.unlock(); }, [] { budgets_mutex.unlock(); });
#endif

}  // namespace

void CacheBudget::join(Member& member, std::size_t capacity_bytes) {
    const std::lock_guard lock(budgets_mutex);
    entries_.push_back({&member, capacity_bytes});
    capacity_bytes_ = std::max(capacity_bytes_.load(), capacity_bytes);
}

void CacheBudget::leave(Member& member) {
    const std::lock_guard lock(budgets_mutex);
    std::erase_if(entries_, [&](const Entry& entry) { return entry.member == &member; });
    std::size_t largest = 0;
    for (const Entry& entry : entries_) {
        largest = std::max(largest, entry.capacity_bytes);
    }
    capacity_bytes_ = largest;
}

void CacheBudget::enforce() {
    if (used_bytes_ <= capacity_bytes_) {
        return;
    }
    const std::lock_guard lock(budgets_mutex);
    while (used_bytes_ > capacity_bytes_) {
        Member* stalest = nullptr;
        std::uint64_t earliest = std::numeric_limits<std::uint64_t>::max();
        for (const Entry& entry : entries_) {
            if (const auto use = entry.member->oldest_use(); use && *use < earliest) {
                earliest = *use;
                stalest = entry.member;
            }
        }
        if (stalest == nullptr) {
            return;
        }
        // Many values go at once, so that the members are not searched for each new one.
        stalest->give_up(capacity_bytes_ / 128 + 1);
    }
}

}  // namespace cesium_terrain
