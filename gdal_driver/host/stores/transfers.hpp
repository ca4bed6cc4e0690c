// Shares connections between threads and datasets, through the libcurl that GDAL calls.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "core/base/thread_pool.hpp"
#include "core/stores/request_window.hpp"
#include "gdal_driver/host/stores/gdal_curl.hpp"

namespace cesium_terrain {

/// Runs libcurl's transfers side by side, for threads that each wait for one. They share their
/// connections: over HTTP/2, a single one. One of the waiting threads does the work of all.
/// A forked child may destroy those that it inherits, but must not use them.
class Transfers {
public:
    struct Outcome {
        CURLcode failure = CURLE_OK;
        /// It failed or was refused among more than RequestWindow::least, perhaps for that reason.
        bool was_crowded_out = false;
    };

    /// Those of every dataset on that origin. The connections close with the last of them.
    static std::shared_ptr<Transfers> shared_for(const std::string& origin);

    Transfers() = default;
    ~Transfers();

    /// As curl_easy_perform, once there is room. It gives up when nobody needs the result any more.
    Outcome perform(CURL* handle);

private:
    struct Job {
        CURL* handle;
        bool is_crowded = false;
        bool is_abandoned = false;
        std::optional<Outcome> outcome;
        std::condition_variable wake;
    };

    void abandon_if_needless(Job& job);
    void start_waiting_jobs();
    void advance(std::unique_lock<std::mutex>& lock);
    void finish(Job& job, CURLcode failure);

    std::mutex mutex_;  ///< Guards all but `multi_`, which is the driving thread's.
    std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{nullptr, curl().multi_cleanup};
    bool has_driver_ = false;
    std::deque<Job*> waiting_;
    std::vector<Job*> running_;
    RequestWindow window_;
    ForkWatch fork_;
};

}  // namespace cesium_terrain
