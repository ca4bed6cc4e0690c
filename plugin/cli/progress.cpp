#include "plugin/cli/progress.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <iostream>

#include "plugin/cli/console.hpp"

namespace cesium_terrain {
namespace {

volatile std::sig_atomic_t interrupted = 0;
std::atomic<bool> is_line_open = false;

/// Only Ctrl-C is repeated on purpose. A closing terminal and `timeout` each send their signal
/// twice.
void interrupt(int signal) {
    interrupted = signal;
    std::signal(signal, signal == SIGINT ? SIG_DFL : interrupt);
}

int CPL_STDCALL silent(double /*done*/, const char* /*message*/, void* /*data*/) {
    return interrupted == 0 ? TRUE : FALSE;
}

/// GDALTermProgress writes to standard output, where the result may be going.
int CPL_STDCALL bar(double done, const char* message, void* data) {
    constexpr int ticks = 40;
    static int shown = -1;
    while (shown < ticks && shown < int(done * ticks + 1e-6)) {
        ++shown;
        std::cerr << (shown % 4 == 0 ? std::to_string(shown / 4 * 10) : ".")
                  << (shown == ticks ? " - done.\n" : "");
        is_line_open = shown < ticks;
    }
    return silent(done, message, data);
}

/// On a terminal it redraws one line. A log gets a line for each tenth.
int CPL_STDCALL bar_with_time(double done, const char* message, void* data) {
    using Clock = std::chrono::steady_clock;
    constexpr int ticks = 40;
    static const bool is_terminal = is_a_terminal(stderr);
    static Clock::time_point start = Clock::now();
    static Clock::time_point last_shown;
    static int last_tenth = 0;
    const Clock::time_point now = Clock::now();
    start = done == 0 ? now : start;  // Opening the sources says nothing of the time that is left.
    const bool is_due = is_terminal ? now - last_shown > std::chrono::milliseconds(200)
                                    : int(done * 10) > last_tenth;
    if (done > 0 && last_tenth < 10 && (is_due || done == 1)) {
        last_shown = now;
        last_tenth = int(done * 10);
        const auto left_s =
            std::lround(std::chrono::duration<double>(now - start).count() * (1 - done) / done);
        const std::string left = left_s >= 7200  ? concat(left_s / 3600, " h")
                                 : left_s >= 120 ? concat(left_s / 60, " min")
                                                 : concat(left_s, " s");
        const std::string filled(std::size_t(done * ticks), '#');
        std::cerr << concat(is_terminal ? "\r" : "", '[', filled,
                            std::string(ticks - filled.size(), ' '), "] ", int(done * 100), "%, ",
                            left, " left", is_terminal ? "\033[K" : "",
                            is_terminal && done < 1 ? "" : "\n");
        is_line_open = is_terminal && done < 1;
    }
    return silent(done, message, data);
}

}  // namespace

Progress start_progress(bool quiet, ProgressStyle style) {
    std::signal(SIGINT, interrupt);
    std::signal(SIGTERM, interrupt);
#ifndef _WIN32
    for (const int signal : {SIGHUP, SIGPIPE}) {
        struct sigaction current = {};
        if (sigaction(signal, nullptr, &current) == 0 && current.sa_handler != SIG_IGN) {
            std::signal(signal, interrupt);  // Under nohup it stays ignored.
        }
    }
#endif
    return gdal_progress(quiet ? silent : style == ProgressStyle::as_in_gdal ? bar : bar_with_time);
}

void end_progress_line() {
    if (is_line_open.exchange(false)) {
        std::cerr << '\n';
    }
}

void fail_on_file_size_limit() {
#ifndef _WIN32
    std::signal(SIGXFSZ, SIG_IGN);
#endif
}

void end_if_interrupted() {
    if (interrupted != 0) {
        const int signal = interrupted;
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }
}

}  // namespace cesium_terrain
