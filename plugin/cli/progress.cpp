#include "plugin/cli/progress.hpp"

#include <csignal>
#include <iostream>

namespace cesium_terrain {
namespace {

volatile std::sig_atomic_t interrupted = 0;

void interrupt(int signal) {
    interrupted = signal;
    std::signal(signal, SIG_DFL);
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
    return {quiet ? silent : bar};
}

void end_if_interrupted() {
    if (interrupted != 0) {
        std::raise(interrupted);
    }
}

}  // namespace cesium_terrain
