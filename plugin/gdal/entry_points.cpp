// The symbols that the loadable module exports: GDAL's, and those that the Python package calls.

#include <gdal_priv.h>

#include "gdal_driver/drivers.hpp"
#include "gdal_driver/errors.hpp"
#include "gdal_driver/tiles/terrain_dataset.hpp"

#ifdef _WIN32
#define EXPORTED extern "C" __declspec(dllexport)
#else
#define EXPORTED extern "C" __attribute__((visibility("default")))
#endif

using namespace cesium_terrain;

namespace {

/// Runs `work`. Returns null, or its error as text that lasts until this thread's next call.
template <class Work>
const char* error_of(Work&& work) {
    thread_local std::string message;
    const ErrorTrap trap;
    if (guarded(false, [&] { return work(), true; })) {
        return nullptr;
    }
    message = trap.cause();
    return message.c_str();
}

}  // namespace

EXPORTED void GDALRegister_CesiumTerrain() {
    if (GDAL_CHECK_VERSION("CesiumTerrain")) {
        guarded(false, [] { return register_drivers(), true; });
    }
}

/// Writes the heights of `count` points, from `dataset` or, if that is null, from the tileset
/// `name`. `level` may be null. Returns null or an error.
EXPORTED const char* CesiumTerrainSample(GDALDatasetH dataset, const char* name, const int* level,
                                         std::size_t count, const double* lon_deg,
                                         const double* lat_deg, double* heights_m) {
    return error_of([&] {
        const auto opened = dataset == nullptr ? TerrainDataset::open(name, nullptr) : nullptr;
        const auto* terrain =
            opened ? opened.get() : dynamic_cast<TerrainDataset*>(GDALDataset::FromHandle(dataset));
        if (terrain == nullptr) {
            throw Error(name, ": not a CesiumTerrain dataset");
        }
        terrain->sample({lon_deg, count}, {lat_deg, count}, {heights_m, count},
                        level != nullptr ? std::optional(*level) : std::nullopt);
    });
}
