// The job seam. A job is a function from a typed request and a Context to a result.
//
// A job promises to take its threads and its memory from the context, to send every warning there,
// and to report its progress often enough to be cancelled. It reads no option by name and no global
// setting. If it fails or is cancelled, it throws, and leaves what was there before.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "core/base/text.hpp"
#include "core/base/workers.hpp"

namespace cesium_terrain {

/// Thrown when the caller asks to stop.
struct Cancelled : std::exception {
    const char* what() const noexcept override { return "User terminated"; }
};

/// Tells the caller what share of the work is done. Use it only on the caller's own thread.
struct Progress {
    /// Returns whether to go on. It may be empty.
    std::function<bool(double)> listener;

    bool allows(double done) const { return !listener || listener(done); }

    /// As allows(), but throws Cancelled.
    void report(double done) const {
        if (!allows(done)) {
            throw Cancelled();
        }
    }

    /// The progress of a part of the work, which lies between two shares of the whole.
    Progress part(double from, double to) const {
        return {[whole = *this, from, to](double done) {
            return whole.allows(from + (to - from) * done);
        }};
    }

    /// As Workers::for_each, with a report whenever the calling thread has done an index.
    void for_each(const Workers& workers, std::size_t count,
                  const std::function<void(std::size_t)>& work) const {
        const std::thread::id caller = std::this_thread::get_id();
        workers.for_each(count, [&](std::size_t i) {
            work(i);
            if (std::this_thread::get_id() == caller) {
                report(double(i) / double(count));
            }
        });
    }
};

/// What the host lends to a job. Copies share the threads. A dataset keeps a copy without progress,
/// since it outlives the call that opened it.
struct Context {
    std::shared_ptr<const Workers> threads = std::make_shared<Workers>();
    /// Each of a job's caches takes a fixed share of this. A DEM's decoded blocks may take it all.
    std::size_t memory_bytes = std::size_t{512} << 20;
    /// May be empty, and may be called from any thread.
    std::function<void(const std::string&)> on_warning;
    Progress progress;

    const Workers& workers() const { return *threads; }

    /// For a part of the job: see Progress::part().
    Context part(double from, double to) const {
        return {threads, memory_bytes, on_warning, progress.part(from, to)};
    }
    /// For work within a loop that has the threads already.
    Context alone() const { return {std::make_shared<Workers>(1), memory_bytes, on_warning, {}}; }

    std::size_t memory_share(double share) const {
        return std::size_t(share * double(memory_bytes));
    }

    template <class... Parts>
    void warn(const Parts&... parts) const {
        if (on_warning) {
            on_warning(concat(parts...));
        }
    }
};

}  // namespace cesium_terrain
