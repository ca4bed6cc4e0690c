#include "gdal_driver/host/stores/transfers.hpp"

#include <chrono>
#include <map>

#include "core/base/process_wide.hpp"

namespace cesium_terrain {
namespace {

/// How often a waiting thread looks whether its work is still needed.
constexpr std::chrono::milliseconds patience{100};

struct InUse {
    std::mutex mutex;
    std::map<std::string, std::weak_ptr<Transfers>> by_origin;
};

/// Whether the reply could be a server's way to say "not so many".
bool may_mean_overload(CURL* handle, CURLcode failure) {
    long status = 0;
    curl().easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    return failure != CURLE_OK || status == 403 || status == 408 || status >= 420;
}

/// From the request to the end of the reply, without the time that a new connection takes.
double reply_seconds(CURL* handle) {
    double asked_s = 0;
    double done_s = 0;
    curl().easy_getinfo(handle, CURLINFO_PRETRANSFER_TIME, &asked_s);
    curl().easy_getinfo(handle, CURLINFO_TOTAL_TIME, &done_s);
    return done_s - asked_s;
}

}  // namespace

std::shared_ptr<Transfers> Transfers::shared_for(const std::string& origin) {
    auto& [mutex, by_origin] = process_wide<InUse>();
    const std::lock_guard lock(mutex);
    std::erase_if(by_origin, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<Transfers> transfers = by_origin[origin].lock();
    if (!transfers) {
        by_origin[origin] = transfers = std::make_shared<Transfers>();
    }
    return transfers;
}

Transfers::~Transfers() {
    if (fork_.has_forked()) {
        // Closing a parent's connections would say goodbye in its name.
        static_cast<void>(multi_.release());
    }
}

Transfers::Outcome Transfers::perform(CURL* handle) {
    Job job{handle};
    std::unique_lock lock(mutex_);
    if (!multi_) {
        multi_.reset(curl().multi_init());
    }
    waiting_.push_back(&job);
    if (has_driver_ && running_.size() < window_.size()) {
        curl().multi_wakeup(multi_.get());
    }
    while (!job.wake.wait_for(lock, patience, [&] { return job.outcome || !has_driver_; })) {
        abandon_if_needless(job);
    }
    if (!job.outcome) {
        has_driver_ = true;
        for (abandon_if_needless(job); !job.outcome; abandon_if_needless(job)) {
            advance(lock);
        }
        has_driver_ = false;
        // The newest job will last longest.
        if (!waiting_.empty() || !running_.empty()) {
            (waiting_.empty() ? running_.back() : waiting_.back())->wake.notify_one();
        }
    }
    return *job.outcome;
}

void Transfers::abandon_if_needless(Job& job) {
    job.is_abandoned = current_need() == Need::none;
    if (job.is_abandoned && std::erase(waiting_, &job) > 0) {
        job.outcome = {CURLE_ABORTED_BY_CALLBACK};
    }
}

void Transfers::start_waiting_jobs() {
    for (; !waiting_.empty() && running_.size() < window_.size(); waiting_.pop_front()) {
        Job& job = *running_.emplace_back(waiting_.front());
        // Without this, idle connections would go on filling a server that has had enough.
        curl().multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, long(window_.size()));
        if (curl().multi_add_handle(multi_.get(), job.handle) != CURLM_OK) {
            finish(job, CURLE_OUT_OF_MEMORY);
        }
    }
    for (Job* job : running_) {
        job->is_crowded = job->is_crowded || running_.size() > RequestWindow::least;
    }
}

/// Waits until something happens, and lets libcurl deal with it.
void Transfers::advance(std::unique_lock<std::mutex>& lock) {
    start_waiting_jobs();
    lock.unlock();
    int count = 0;
    const bool works =
        curl().multi_poll(multi_.get(), nullptr, 0, int(patience.count()), nullptr) == CURLM_OK &&
        curl().multi_perform(multi_.get(), &count) == CURLM_OK;
    lock.lock();
    while (const CURLMsg* done = curl().multi_info_read(multi_.get(), &count)) {
        const auto is_it = [done](const Job* job) { return job->handle == done->easy_handle; };
        finish(**std::ranges::find_if(running_, is_it), done->data.result);
    }
    for (Job* job : std::vector(running_)) {
        if (!works || job->is_abandoned) {
            finish(*job, works ? CURLE_ABORTED_BY_CALLBACK : CURLE_RECV_ERROR);
        }
    }
}

void Transfers::finish(Job& job, CURLcode failure) {
    curl().multi_remove_handle(multi_.get(), job.handle);
    std::erase(running_, &job);
    const bool is_refused = !job.is_abandoned && may_mean_overload(job.handle, failure);
    if (is_refused) {
        window_.note_trouble();
    } else if (!job.is_abandoned) {
        window_.note_reply(reply_seconds(job.handle), !waiting_.empty());
    }
    job.outcome = {failure, is_refused && job.is_crowded};
    job.wake.notify_one();
}

}  // namespace cesium_terrain
