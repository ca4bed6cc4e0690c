// Connections, or the like, that one thread at a time may use, kept between uses. A forked child
// makes its own.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "core/base/thread_pool.hpp"

namespace cesium_terrain {

template <class Connection>
class Pool {
public:
    explicit Pool(std::function<std::unique_ptr<Connection>()> connect)
        : connect_(std::move(connect)) {}

    /// Returns `work(connection)`. A connection whose work throws is closed.
    template <class Work>
    auto use(Work&& work) {
        std::unique_ptr<Connection> connection = take();
        const auto give_back = [&] {
            const std::lock_guard lock(mutex_);
            idle_.push_back(std::move(connection));
        };
        if constexpr (std::is_void_v<decltype(work(*connection))>) {
            work(*connection);
            give_back();
        } else {
            auto result = work(*connection);
            give_back();
            return result;
        }
    }

    ~Pool() { forget_inherited(); }

private:
    /// Closing them would say goodbye in the parent's name.
    void forget_inherited() {
        if (fork_.has_forked()) {
            for (auto& connection : idle_) {
                static_cast<void>(connection.release());
            }
            idle_.clear();
        }
    }

    std::unique_ptr<Connection> take() {
        std::unique_lock lock(mutex_);
        forget_inherited();
        if (idle_.empty()) {
            lock.unlock();
            return connect_();
        }
        std::unique_ptr<Connection> connection = std::move(idle_.back());
        idle_.pop_back();
        return connection;
    }

    std::function<std::unique_ptr<Connection>()> connect_;
    std::mutex mutex_;
    ForkWatch fork_;
    std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace cesium_terrain
