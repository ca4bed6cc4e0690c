// Open files that are kept between reads, under one bound for the whole process.

#pragma once

#include <functional>
#include <memory>

namespace cesium_terrain {

/// One owner's part of the process's idle handles. Those that have been idle longest are closed,
/// whoever owns them, so that any number of datasets can be open.
class IdleHandles {
public:
    IdleHandles() = default;
    ~IdleHandles();
    IdleHandles(const IdleHandles&) = delete;
    IdleHandles& operator=(const IdleHandles&) = delete;

    /// Null if none is left.
    std::shared_ptr<void> take() const;
    void keep(std::shared_ptr<void> handle) const;
};

/// Handles on one file, each for one thread at a time. A forked child opens its own.
template <class Handle>
class FileHandles {
public:
    explicit FileHandles(std::function<std::shared_ptr<Handle>()> open) : open_(std::move(open)) {}

    /// Returns `work(handle)`. A handle whose work throws is closed.
    template <class Work>
    auto use(Work&& work) const {
        std::shared_ptr<void> handle = idle_.take();
        if (!handle) {
            handle = open_();
        }
        auto result = work(*static_cast<Handle*>(handle.get()));
        idle_.keep(std::move(handle));
        return result;
    }

private:
    std::function<std::shared_ptr<Handle>()> open_;
    IdleHandles idle_;
};

}  // namespace cesium_terrain
