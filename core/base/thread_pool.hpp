// The process's threads. This is not oneTBB or OpenMP because Python programs fork, and their
// pools do not survive that. Use it through Workers.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <string>
#include <vector>

namespace cesium_terrain {

/// The cores that this process may run on.
int usable_cores();

/// Tells an object with an open file or socket that it now shares it with the parent process.
class ForkWatch {
public:
    /// True once after each fork, in the child.
    bool has_forked();

private:
    static int forks();

    int seen_ = forks();
};

/// How much the loop that the calling thread works for needs its result. Work that may wait long
/// should look now and then.
enum class Need {
    awaited,
    optional,  ///< It is background work.
    none       ///< The loop has failed or been cancelled, or a fork is waiting for it.
};
Need current_need();

/// Takes what a library warns of on the pool's threads to the thread that owns the loop, since only
/// that one has the caller's handler.
struct WarningRelay {
    /// Runs `work`, and returns its warnings instead of showing them.
    std::vector<std::string> (*hold)(const std::function<void()>& work);
    void (*show)(const std::string& warning);
};

/// Call it before any loop runs.
void set_warning_relay(WarningRelay relay) noexcept;

/// How many of the pool's threads may help with some loops at once.
struct ThreadQuota {
    int most_helpers = 0;
    int helpers = 0;  ///< Guarded by the pool.
};

/// A loop that the pool's threads help with, from its construction on.
class SharedLoop {
public:
    /// A fork waits until the helpers of background loops have stepped out.
    enum class Kind { awaited, background };

    SharedLoop(ThreadQuota& quota, std::size_t count, std::size_t chunk_size,
               const std::function<void(std::size_t)>& work, Kind kind);

    /// Cancels what has not begun, and waits for the rest.
    ~SharedLoop();

    /// Works until nothing is left, waits for the helpers, and returns the first failure, if any.
    std::exception_ptr finish();

private:
    friend class ThreadPool;
    friend Need current_need();

    /// Does the next chunk of indices. False if there was none, or it failed.
    bool advance();

    ThreadQuota& quota_;
    const std::size_t count_;
    const std::size_t chunk_size_;
    const std::function<void(std::size_t)>& work_;
    const Kind kind_;
    std::atomic<std::size_t> next_ = 0;
    std::atomic<bool> failed_ = false;  ///< Or cancelled.
    std::exception_ptr failure_;
    int helpers_ = 0;  ///< Guarded by the pool, as are their warnings.
    std::vector<std::string> warnings_;
};

}  // namespace cesium_terrain
