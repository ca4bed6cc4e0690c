#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace cesium_terrain {

/// A bounded share of the process's threads. None start until there is work for more than one.
class Workers {
public:
    enum class Load {
        computing,  ///< No more threads than cores.
        waiting     ///< As many as were asked for.
    };

    /// `threads` counts the caller's own; 0 means every core.
    explicit Workers(int threads = 0, Load load = Load::computing);
    ~Workers();

    int threads() const;

    /// Calls `work(i)` for each i below `count`, in any order, and rethrows what it throws.
    void for_each(std::size_t count, const std::function<void(std::size_t)>& work) const;

private:
    friend class BackgroundJob;
    struct Arena;
    std::unique_ptr<Arena> arena_;
};

/// Optional work that runs while the caller does something else. Its failures are dropped, since
/// whoever needs the result meets them again. Destroying the job cancels what has not begun.
class BackgroundJob {
public:
    BackgroundJob(const Workers& workers, std::size_t count, std::function<void(std::size_t)> work);
    ~BackgroundJob();

    /// Helps with what is left, and returns when all is done.
    void finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace cesium_terrain
