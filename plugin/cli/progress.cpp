#include "plugin/cli/progress.hpp"

#include <csignal>
#include <iostream>

namespace cesium_terrain {
namespace {

volatile std::sig_atomic_t interrupted = 0;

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
    }
    return silent(done, message, data);
}

}  // namespace

Progress start_progress(bool quiet) {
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
    return gdal_progress(quiet ? silent : bar);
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
