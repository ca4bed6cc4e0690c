#include "core/workers.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <mutex>
#include <optional>

namespace cesium_terrain {

struct Workers::Arena {
    int wanted_threads = 0;
    Load load = Load::computing;
    std::once_flag started;
    std::optional<tbb::global_control> raised_limit;
    tbb::task_arena arena;

    tbb::task_arena& get() {
        std::call_once(started, [this] {
            const int cores = tbb::info::default_concurrency();
            if (load == Load::waiting && wanted_threads > cores) {
                raised_limit.emplace(tbb::global_control::max_allowed_parallelism,
                                     wanted_threads + cores);
            }
            const int most = raised_limit ? wanted_threads : cores;
            arena.initialize(wanted_threads > 0 ? std::min(wanted_threads, most) : cores);
        });
        return arena;
    }
};

Workers::Workers(int threads, Load load) : arena_(std::make_unique<Arena>()) {
    arena_->wanted_threads = threads;
    arena_->load = load;
}

Workers::~Workers() = default;

int Workers::threads() const {
    return arena_->get().max_concurrency();
}

void Workers::for_each(std::size_t count, const std::function<void(std::size_t)>& work) const {
    if (count <= 1 || arena_->wanted_threads == 1) {
        for (std::size_t i = 0; i < count; ++i) {
            work(i);
        }
        return;
    }
    arena_->get().execute([&] {
        // Isolated, so that a failure in an enclosing loop cannot cut this one short unnoticed.
        tbb::task_group_context context(tbb::task_group_context::isolated);
        if (arena_->load == Load::waiting) {
            tbb::parallel_for(std::size_t{0}, count, work, tbb::simple_partitioner(), context);
        } else {
            tbb::parallel_for(std::size_t{0}, count, work, context);
        }
    });
}

struct BackgroundJob::State {
    explicit State(tbb::task_arena& shared_arena) : arena(shared_arena) {}

    tbb::task_arena& arena;
    tbb::task_group group;
};

BackgroundJob::BackgroundJob(const Workers& workers, std::size_t count,
                             std::function<void(std::size_t)> work)
    : state_(std::make_unique<State>(workers.arena_->get())) {
    state_->arena.execute([&] {
        state_->group.run([count, work = std::move(work)] {
            try {
                tbb::parallel_for(std::size_t{0}, count, work);
            } catch (const std::exception&) {
                return;
            }
        });
    });
}

BackgroundJob::~BackgroundJob() {
    state_->group.cancel();
    finish();
}

void BackgroundJob::finish() {
    state_->arena.execute([this] { state_->group.wait(); });
}

}  // namespace cesium_terrain
