// What the module's exported functions share. Those that the Python package calls return null, or
// an error as text that lasts until the thread's next call.
#pragma once

#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/gdal_context.hpp"

#ifdef _WIN32
#define EXPORTED extern "C" __declspec(dllexport)
#else
#define EXPORTED extern "C" __attribute__((visibility("default")))
#endif

namespace cesium_terrain {

template <class Work>
const char* error_of(Task task, const char* name, Work&& work) {
    thread_local std::string message;
    const ErrorTrap trap(ErrorTrap::Warnings::pass_on);
    if (guarded(false, task, name, [&] { return work(), true; })) {
        return nullptr;
    }
    message = trap.cause();
    return message.c_str();
}

}  // namespace cesium_terrain
