// What all of a process's datasets share.

#pragma once

#include <atomic>
#include <memory>

#include "core/base/thread_pool.hpp"

namespace cesium_terrain {

/// The process's one `Shared`, which is never destroyed. A forked child gets a new one, because the
/// inherited one may be locked, and its files and sockets are the parent's.
template <class Shared>
Shared& process_wide() {
    struct Instance {
        Shared shared;
        ForkWatch fork;
        const Instance* inherited = nullptr;  ///< So that a leak checker still sees it.
    };
    static std::atomic<Instance*> current = nullptr;
    Instance* seen = current;
    if (seen == nullptr || ForkWatch(seen->fork).has_forked()) {
        auto fresh = std::make_unique<Instance>();
        fresh->inherited = seen;
        if (current.compare_exchange_strong(seen, fresh.get())) {
            seen = fresh.release();
        }
    }
    return seen->shared;
}

}  // namespace cesium_terrain
