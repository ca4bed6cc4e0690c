#include "core/base/thread_pool.hpp"

#include <algorithm>
#include <condition_variable>
#include <iterator>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#ifndef _WIN32
#include <pthread.h>
#include <sched.h>
#endif

namespace cesium_terrain {

namespace {

thread_local const SharedLoop* current_loop = nullptr;

constinit WarningRelay warning_relay{
    [](const std::function<void()>& work) { return work(), std::vector<std::string>(); },
    [](const std::string&) {}};

}  // namespace

/// Threads start on demand and last as long as the process, so a pool is never destroyed.
class ThreadPool {
public:
    static ThreadPool& instance() { return *current(); }

    int forks() const { return forks_; }

    bool must_rest(const SharedLoop& loop) const {
        return loop.kind_ == SharedLoop::Kind::background && pauses_ > 0;
    }

    void open(SharedLoop& loop) {
        std::unique_lock lock(mutex_);
        loops_.push_back(&loop);
        const int wanted =
            int(std::min<std::size_t>(loop.count_, loop.quota_.most_helpers - loop.quota_.helpers));
        try {
            for (; idle_ < wanted; ++idle_) {
                std::thread(&ThreadPool::serve, this).detach();
            }
        } catch (const std::system_error&) {
            return;  // The system has no more threads to give; whoever waits does the work.
        }
        lock.unlock();
        for (int i = 0; i < wanted; ++i) {
            work_came_.notify_one();
        }
    }

    void close(SharedLoop& loop) {
        std::unique_lock lock(mutex_);
        std::erase(loops_, &loop);
        helper_left_.wait(lock, [&loop] { return loop.helpers_ == 0; });
    }

private:
    explicit ThreadPool(int forks) : forks_(forks) {}

    static ThreadPool*& current() {
        static ThreadPool* pool = [] {
#ifndef _WIN32
            pthread_atfork([] { instance().pause(); }, [] { instance().resume(); },
                           [] { current() = new ThreadPool(instance().forks_ + 1); });
#endif
            return new ThreadPool(0);
        }();
        return pool;
    }

    /// The newest loop that can use another thread: older ones may be waiting for it.
    SharedLoop* find_work() const {
        const auto found = std::find_if(loops_.rbegin(), loops_.rend(), [this](SharedLoop* loop) {
            return loop->next_ < loop->count_ && !must_rest(*loop) &&
                   loop->quota_.helpers < loop->quota_.most_helpers;
        });
        return found != loops_.rend() ? *found : nullptr;
    }

    void count_helper(SharedLoop& loop, int change) {
        idle_ -= change;
        loop.helpers_ += change;
        loop.quota_.helpers += change;
        in_background_ += loop.kind_ == SharedLoop::Kind::background ? change : 0;
    }

    [[noreturn]] void serve() {
        for (std::unique_lock lock(mutex_);;) {
            SharedLoop* loop = nullptr;
            work_came_.wait(lock, [&] { return (loop = find_work()) != nullptr; });
            count_helper(*loop, 1);
            lock.unlock();
            std::vector<std::string> warnings = warning_relay.hold([&] {
                while (loop->advance() && !must_rest(*loop)) {
                }
            });
            lock.lock();
            std::move(warnings.begin(), warnings.end(), std::back_inserter(loop->warnings_));
            count_helper(*loop, -1);
            helper_left_.notify_all();
        }
    }

    /// A child must not inherit a lock that background work was holding.
    void pause() {
        std::unique_lock lock(mutex_);
        ++pauses_;
        helper_left_.wait(lock, [this] { return in_background_ == 0; });
    }

    void resume() {
        const std::lock_guard lock(mutex_);
        --pauses_;
        work_came_.notify_all();
    }

    const int forks_;
    std::mutex mutex_;
    std::condition_variable work_came_;
    std::condition_variable helper_left_;
    std::vector<SharedLoop*> loops_;
    int idle_ = 0;
    int in_background_ = 0;
    std::atomic<int> pauses_ = 0;
};

void set_warning_relay(WarningRelay relay) noexcept {
    warning_relay = relay;
}

int usable_cores() {
#ifdef __linux__
    if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
    return std::max(1, int(std::thread::hardware_concurrency()));
}

Need current_need() {
    if (current_loop == nullptr) {
        return Need::awaited;
    }
    if (current_loop->failed_ || ThreadPool::instance().must_rest(*current_loop)) {
        return Need::none;
    }
    return current_loop->kind_ == SharedLoop::Kind::background ? Need::optional : Need::awaited;
}

int ForkWatch::forks() {
    return ThreadPool::instance().forks();
}

bool ForkWatch::has_forked() {
    return std::exchange(seen_, forks()) != forks();
}

SharedLoop::SharedLoop(ThreadQuota& quota, std::size_t count, std::size_t chunk_size,
                       const std::function<void(std::size_t)>& work, Kind kind)
    : quota_(quota), count_(count), chunk_size_(chunk_size), work_(work), kind_(kind) {
    ThreadPool::instance().open(*this);
}

SharedLoop::~SharedLoop() {
    next_ = count_;
    failed_ = true;
    ThreadPool::instance().close(*this);
}

std::exception_ptr SharedLoop::finish() {
    while (advance()) {
    }
    ThreadPool::instance().close(*this);
    for (const std::string& warning : std::exchange(warnings_, {})) {
        warning_relay.show(warning);
    }
    return failure_;
}

bool SharedLoop::advance() {
    const std::size_t begin = next_.fetch_add(chunk_size_);
    const SharedLoop* const outer = std::exchange(current_loop, this);
    bool has_worked = begin < count_;
    try {
        for (std::size_t i = begin; i < std::min(count_, begin + chunk_size_); ++i) {
            work_(i);
        }
    } catch (...) {
        next_ = count_;
        if (!failed_.exchange(true)) {
            failure_ = std::current_exception();
        }
        has_worked = false;
    }
    current_loop = outer;
    return has_worked;
}

}  // namespace cesium_terrain
