// The process's list of idle file handles.

#include "core/stores/file_handles.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "core/base/process_wide.hpp"

namespace cesium_terrain {
namespace {

/// A quarter of the files that macOS lets a process open.
constexpr std::size_t most_idle_handles = 64;

struct IdleList {
    struct Entry {
        const IdleHandles* owner;
        std::shared_ptr<void> handle;
    };

    std::mutex mutex;
    std::vector<Entry> oldest_first;
};

}  // namespace

IdleHandles::~IdleHandles() {
    while (take()) {
    }
}

std::shared_ptr<void> IdleHandles::take() const {
    auto& [mutex, entries] = process_wide<IdleList>();
    const std::lock_guard lock(mutex);
    const auto found = std::find_if(entries.rbegin(), entries.rend(),
                                    [this](const IdleList::Entry& e) { return e.owner == this; });
    if (found == entries.rend()) {
        return nullptr;
    }
    std::shared_ptr<void> handle = std::move(found->handle);
    entries.erase(std::next(found).base());
    return handle;
}

void IdleHandles::keep(std::shared_ptr<void> handle) const {
    std::shared_ptr<void> dropped;  // It is closed after the lock is released.
    auto& [mutex, entries] = process_wide<IdleList>();
    const std::lock_guard lock(mutex);
    if (entries.size() == most_idle_handles) {
        dropped = std::move(entries.front().handle);
        entries.erase(entries.begin());
    }
    entries.push_back({this, std::move(handle)});
}

}  // namespace cesium_terrain
