// Loops that run on several threads, in the foreground or the background.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>

#include "core/base/thread_pool.hpp"

namespace cesium_terrain {

/// A bounded share of the process's threads. None start until there is work for more than one.
class Workers {
public:
    enum class Load {
        computing,  ///< No more threads than cores, or than eight.
        waiting     ///< As many as were asked for.
    };

    /// `threads` counts the caller's own; 0 means every core.
    explicit Workers(int threads = 0, Load load = Load::computing);

    int threads() const { return quota_.most_helpers + 1; }

    /// Calls `work(i)` for each i below `count`, and rethrows what it throws. Threads take chunks
    /// of indices, from the lowest up.
    void for_each(std::size_t count, const std::function<void(std::size_t)>& work) const;

    /// As for_each, but one index at a time, so that the threads stay close together.
    void for_each_in_turn(std::size_t count, const std::function<void(std::size_t)>& work) const;

    /// Calls `work(run)` for runs of several thousand of the items.
    template <class T, class Work>
    void for_each_run(std::span<T> items, Work&& work) const {
        constexpr std::size_t length = 16384;
        for_each((items.size() + length - 1) / length, [&](std::size_t i) {
            work(items.subspan(i * length, std::min(length, items.size() - i * length)));
        });
    }

private:
    friend class BackgroundJob;

    std::size_t chunk_size(std::size_t count) const;
    void run(std::size_t count, std::size_t chunk_size,
             const std::function<void(std::size_t)>& work) const;

    Load load_;
    mutable ThreadQuota quota_;
};

/// Optional work that runs while the caller does something else. Its failures are dropped, since
/// whoever needs the result meets them again. Destroying the job cancels what has not begun.
class BackgroundJob {
public:
    BackgroundJob(const Workers& workers, std::size_t count, std::function<void(std::size_t)> work);

    /// Helps with what is left, and returns when all is done.
    void finish() { loop_.finish(); }

private:
    std::function<void(std::size_t)> work_;
    SharedLoop loop_;
};

}  // namespace cesium_terrain
