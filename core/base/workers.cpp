#include "core/base/workers.hpp"

namespace cesium_terrain {

Workers::Workers(int threads, Load load) : load_(load) {
    const int cores = threads == 1 ? 1 : usable_cores();
    // A few more threads than cores do no harm, and let a small machine test what a larger one
    // does.
    const int most = load == Load::waiting ? threads : std::max(cores, 8);
    quota_.most_helpers = (threads > 0 ? std::min(threads, most) : cores) - 1;
}

std::size_t Workers::chunk_size(std::size_t count) const {
    constexpr std::size_t chunks_per_thread = 32;
    return load_ == Load::waiting ? 1 : count / (chunks_per_thread * threads()) + 1;
}

void Workers::run(std::size_t count, std::size_t chunk_size,
                  const std::function<void(std::size_t)>& work) const {
    if (count <= 1 || threads() == 1) {
        for (std::size_t i = 0; i < count; ++i) {
            work(i);
        }
    } else if (const auto failure =
                   SharedLoop(quota_, count, chunk_size, work, SharedLoop::Kind::awaited)
                       .finish()) {
        std::rethrow_exception(failure);
    }
}

void Workers::for_each(std::size_t count, const std::function<void(std::size_t)>& work) const {
    run(count, chunk_size(count), work);
}

void Workers::for_each_in_turn(std::size_t count,
                               const std::function<void(std::size_t)>& work) const {
    run(count, 1, work);
}

BackgroundJob::BackgroundJob(const Workers& workers, std::size_t count,
                             std::function<void(std::size_t)> work)
    : work_(std::move(work)),
      loop_(workers.quota_, count, workers.chunk_size(count), work_, SharedLoop::Kind::background) {
}

}  // namespace cesium_terrain
